//! Reads a packet's bits, lowest first.

/// Bytes that must follow a packet, so that a run of codewords can be read before checking for its end.
pub const PADDING: usize = LONGEST_RUN * 4 + 8;
/// The most codewords in such a run.
pub const LONGEST_RUN: usize = 64;

/// How many bits it takes to write `value`.
pub fn width(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

#[derive(Clone, Copy)]
pub struct Bits<'a> {
    /// The packet and its padding.
    bytes: &'a [u8],
    position: u32,
    end: u32,
}

impl<'a> Bits<'a> {
    /// `padded` is a packet and then [`PADDING`] bytes of anything.
    pub fn new(padded: &'a [u8]) -> Self {
        assert!((PADDING..1 << 24).contains(&padded.len()));
        Self { bytes: padded, position: 0, end: (padded.len() - PADDING) as u32 * 8 }
    }

    /// Whether more has been read than the packet holds.
    #[inline(always)]
    pub fn overrun(&self) -> bool {
        self.position > self.end
    }

    /// At least the next 25 bits.
    ///
    /// # Safety
    /// At most [`LONGEST_RUN`] times 32 bits were skipped since [`overrun`](Self::overrun) was false.
    #[inline(always)]
    pub unsafe fn peek_unchecked(&self) -> u32 {
        // SAFETY: the padding covers the caller's run, and four bytes more.
        let word = unsafe { self.bytes.as_ptr().add(self.position as usize / 8).cast::<u32>().read_unaligned() };
        u32::from_le(word) >> (self.position % 8)
    }

    /// At least the next 25 bits, or zeros after an overrun.
    #[inline(always)]
    pub fn peek(&self) -> u32 {
        // SAFETY: there is no overrun.
        if self.overrun() { 0 } else { unsafe { self.peek_unchecked() } }
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.position += count;
    }

    /// A number of up to 24 bits.
    #[inline]
    pub fn read(&mut self, count: u32) -> u32 {
        let value = self.peek() & ((1 << count) - 1);
        self.skip(count);
        value
    }

    #[inline]
    pub fn size(&mut self, count: u32) -> usize {
        self.read(count) as usize
    }

    #[inline]
    pub fn flag(&mut self) -> bool {
        self.read(1) != 0
    }
}
