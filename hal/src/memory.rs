//! Aligned memory that the GPU and other devices can see.

use crate::{Error, Result};
use core::alloc::Layout;
use core::marker::PhantomData;
use core::ops::{Deref, Range};
use core::ptr::NonNull;
use core::slice;

/// A kind of memory. On some consoles two regions are one pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// Where `Box` and `Vec` live.
    Main,
    /// Plentiful memory that the GPU and other devices can read.
    Gpu,
    /// Scarce memory that the GPU reads fastest.
    Video,
}

impl Region {
    /// Every region.
    pub const ALL: [Self; 3] = [Self::Main, Self::Gpu, Self::Video];

    /// Its name in messages.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Gpu => "GPU",
            Self::Video => "video",
        }
    }
}

/// How much of a region is taken, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// In use now.
    pub used: usize,
    /// The most that was ever in use.
    pub high_water: usize,
    /// The size of the region.
    pub capacity: usize,
    /// Allocations made so far, which wraps.
    pub allocations: u32,
}

/// A console's allocators and data cache. Use it through [`Buffer`].
///
/// # Safety
///
/// `allocate` must return blocks that fit the layout and overlap no other live block. The CPU must be able to
/// read them, and to write them unless they are in video memory that is not `VIDEO_IS_WRITABLE`.
pub unsafe trait Memory: 'static {
    /// The least alignment and size step of a [`Buffer`]: a cache line, or more if the GPU needs it.
    const ALIGN: usize;

    /// Whether the CPU may write [`Region::Video`]. If not, writes go through [`upload`](Self::upload).
    const VIDEO_IS_WRITABLE: bool = true;

    /// Takes a block of a size that is not zero.
    fn allocate(region: Region, layout: Layout) -> Option<NonNull<u8>>;

    /// Gives a block back.
    ///
    /// # Safety
    ///
    /// `block` came from `allocate` with the same region and layout, and nothing uses it any more.
    unsafe fn free(region: Region, block: NonNull<u8>, layout: Layout);

    /// Writes `bytes` from the data cache to memory, so that devices see them.
    fn write_back(bytes: &[u8]);

    /// Copies `bytes`, which are in [`Region::Gpu`] and written back, to video memory, and waits for the copy.
    ///
    /// # Safety
    ///
    /// `to` is a live block of video memory at least as long as `bytes`, and nothing else is using it.
    unsafe fn upload(to: NonNull<u8>, bytes: &[u8]) {
        // SAFETY: the caller vouches for the destination, and this default is for writable video memory.
        unsafe { to.copy_from_nonoverlapping(NonNull::from(bytes).cast(), bytes.len()) }
    }

    /// How much of a region is taken.
    fn usage(region: Region) -> Usage;
}

/// Owns whole cache lines in one [`Region`]. It is built in place, never on the stack, and every change
/// is written back from the cache, so devices always see what the CPU sees.
pub struct Buffer<M: Memory> {
    start: NonNull<u8>,
    len: usize,
    layout: Layout,
    region: Region,
    memory: PhantomData<M>,
}

impl<M: Memory> Buffer<M> {
    /// Takes `len` zero bytes, aligned to `align` (a power of two) or more.
    pub fn zeroed(region: Region, len: usize, align: usize) -> Result<Self> {
        Self::build(region, len, align, |_| Ok(()))
    }

    /// Takes `len` zero bytes, aligned to `align` (a power of two) or more, and lets `fill` write them.
    pub fn build<E: From<Error>>(
        region: Region,
        len: usize,
        align: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let full = Error::OutOfMemory(region);
        let size = len.max(1).checked_next_multiple_of(M::ALIGN).ok_or(full)?;
        let layout = Layout::from_size_align(size, align.max(M::ALIGN)).map_err(|_| full)?;
        let start = M::allocate(region, layout).ok_or(full)?;
        let mut buffer = Self { start, len, layout, region, memory: PhantomData };
        if buffer.is_writable() {
            // SAFETY: the block is ours, writable and `size` long.
            let whole = unsafe {
                start.write_bytes(0, size);
                slice::from_raw_parts_mut(start.as_ptr(), size)
            };
            fill(&mut whole[..len])?;
            M::write_back(whole);
        } else {
            buffer.upload(fill)?;
        }
        Ok(buffer)
    }

    /// Lets `change` write the bytes in `range`. Fails only where video memory needs a temporary copy.
    pub fn edit(&mut self, range: Range<usize>, change: impl FnOnce(&mut [u8])) -> Result<()> {
        if self.is_writable() {
            // SAFETY: the block is ours, writable and initialised, and `self` is borrowed exclusively.
            let bytes = &mut unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }[range];
            change(bytes);
            M::write_back(bytes);
            return Ok(());
        }
        let (start, len) = (self.start, self.len);
        self.upload(|copy| {
            // SAFETY: the block is readable and initialised, and is replaced only after this closure returns.
            copy.copy_from_slice(unsafe { slice::from_raw_parts(start.as_ptr(), len) });
            change(&mut copy[range]);
            Ok(())
        })
    }

    /// The region that it is in.
    pub fn region(&self) -> Region {
        self.region
    }

    /// Its first byte, for code that hands the memory to a device or writes it piece by piece.
    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    fn is_writable(&self) -> bool {
        M::VIDEO_IS_WRITABLE || self.region != Region::Video
    }

    fn upload<E: From<Error>>(&mut self, fill: impl FnOnce(&mut [u8]) -> Result<(), E>) -> Result<(), E> {
        let staging = Self::zeroed(Region::Gpu, self.layout.size(), M::ALIGN)?;
        // SAFETY: GPU memory is writable, and `staging` is ours, initialised and at least `len` long.
        fill(unsafe { slice::from_raw_parts_mut(staging.start.as_ptr(), self.len) })?;
        M::write_back(&staging);
        // SAFETY: the block is as long as `staging`, and `self` is borrowed exclusively.
        unsafe { M::upload(self.start, &staging) };
        Ok(())
    }
}

impl<M: Memory> Deref for Buffer<M> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the block is ours and readable, and `build` initialised it.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<M: Memory> Drop for Buffer<M> {
    fn drop(&mut self) {
        // SAFETY: the block came from `allocate` with this region and layout.
        unsafe { M::free(self.region, self.start, self.layout) }
    }
}
