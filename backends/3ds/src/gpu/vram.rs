//! Shares out VRAM. The CPU cannot write it, so the bookkeeping lives elsewhere.

use alloc::vec::Vec;
use core::alloc::Layout;
use core::ops::Range;

/// The offsets of the blocks of VRAM that are taken, in order.
#[derive(Default)]
pub struct VramMap(Vec<Range<usize>>);

impl VramMap {
    /// The size of VRAM.
    pub const BYTES: usize = 2 * Self::BANK;
    /// A colour buffer must not straddle the two banks.
    const BANK: usize = 3 << 20;

    /// All of it free.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Takes the first gap that fits within one bank, and returns its offset.
    pub fn allocate(&mut self, layout: Layout) -> Option<usize> {
        if layout.size() > Self::BANK || layout.align() > 1 << 20 {
            return None;
        }
        self.0.try_reserve(1).ok()?;
        let gap_starts = [0].into_iter().chain(self.0.iter().map(|block| block.end));
        let gap_ends = self.0.iter().map(|block| block.start).chain([Self::BYTES]);
        let (index, start) = gap_starts.zip(gap_ends).enumerate().find_map(|(index, (from, to))| {
            let start = from.next_multiple_of(layout.align());
            let straddles = start < Self::BANK && start + layout.size() > Self::BANK;
            let start = if straddles { Self::BANK } else { start };
            (start + layout.size() <= to).then_some((index, start))
        })?;
        self.0.insert(index, start..start + layout.size());
        Some(start)
    }

    /// Gives back the block at `offset`.
    pub fn free(&mut self, offset: usize) {
        self.0.retain(|block| block.start != offset);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_stay_within_a_bank_and_gaps_are_reused() {
        let mut map = VramMap::new();
        let block = |size| Layout::from_size_align(size, 128).unwrap();
        assert_eq!([2 << 20, 2 << 20, 2 << 20].map(|size| map.allocate(block(size))), [Some(0), Some(3 << 20), None]);
        assert_eq!([100, 100].map(|size| map.allocate(block(size))), [Some(2 << 20), Some((2 << 20) + 128)]);
        map.free(3 << 20);
        assert_eq!([4 << 20, 3 << 20].map(|size| map.allocate(block(size))), [None, Some(3 << 20)]);
    }
}
