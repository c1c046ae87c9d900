//! Finds Ogg pages in a file, through a small buffer.

use crate::Result;
use crate::memory::Allowance;
use alloc::vec::Vec;
use core::ops::Range;
use retrohal_hal::storage::File;

const BUFFER_SIZE: u32 = 8192;
const HEADER_SIZE: u32 = 27;
/// The capture pattern and the version.
pub const SIGNATURE: &[u8; 5] = b"OggS\0";
const CHECKSUM: Range<usize> = 22..26;
/// After this many bad checksums, a search trusts bad pages' lengths, so that it reads no byte many times.
const PATIENCE: u32 = 16;

static CRC_TABLE: [u32; 256] = {
    let (mut table, mut step) = ([0u32; 256], 0);
    while step < 256 * 8 {
        let crc = if step % 8 == 0 { (step as u32 / 8) << 24 } else { table[step / 8] };
        table[step / 8] = (crc << 1) ^ ((crc >> 31) * 0x04c1_1db7);
        step += 1;
    }
    table
};

/// Ogg's CRC is not reflected, so it is not the one that `crc32fast` computes.
#[inline(never)]
fn extend_crc(crc: u32, bytes: &[u8]) -> u32 {
    let shift = |crc: u32| (crc << 8) ^ CRC_TABLE[(crc >> 24) as usize];
    let (words, rest) = bytes.as_chunks::<4>();
    let crc = words.iter().fold(crc, |crc, word| shift(shift(shift(shift(crc ^ u32::from_be_bytes(*word))))));
    rest.iter().fold(crc, |crc, byte| shift(crc ^ u32::from(*byte) << 24))
}

#[derive(Clone, Copy)]
pub struct Page {
    pub start: u32,
    pub body: u32,
    pub end: u32,
    pub serial: u32,
    pub sequence: u32,
    /// The stream's time after the last packet that ends here.
    pub granule: Option<i64>,
    flags: u8,
    checksum: u32,
}

impl Page {
    pub fn continues_packet(&self) -> bool {
        self.flags & 1 != 0
    }

    pub fn begins_stream(&self) -> bool {
        self.flags & 2 != 0
    }

    pub fn ends_stream(&self) -> bool {
        self.flags & 4 != 0
    }

    /// Where the lengths of its segments are.
    pub fn lacing(&self) -> Range<u32> {
        self.start + HEADER_SIZE..self.body
    }
}

/// The part of the file that was read last.
pub struct Buffer {
    bytes: Vec<u8>,
    held: Range<u32>,
}

impl Buffer {
    pub fn new(memory: &mut Allowance) -> Result<Self> {
        Ok(Self { bytes: memory.filled(BUFFER_SIZE as usize, 0)?, held: 0..0 })
    }

    pub fn on<'a>(&'a mut self, file: &'a mut dyn File) -> Source<'a> {
        // The margin keeps the end of any page within a `u32`.
        Source { size: file.size().min(u32::MAX - (1 << 17)), buffer: self, file }
    }
}

/// A file and its buffer, for the length of one call.
pub struct Source<'a> {
    buffer: &'a mut Buffer,
    file: &'a mut dyn File,
    pub size: u32,
}

impl Source<'_> {
    /// The bytes of `range`, up to the end of the file or the size of the buffer.
    pub fn bytes(&mut self, range: Range<u32>) -> Result<&[u8]> {
        let Buffer { bytes, held } = &mut *self.buffer;
        let start = range.start.min(self.size);
        let most = (self.size - start).min(BUFFER_SIZE);
        let length = (range.end - range.start).min(most);
        if start < held.start || start + length > held.end {
            *held = 0..0;
            self.file.read_at(start, &mut bytes[..most as usize])?;
            *held = start..start + most;
        }
        Ok(&bytes[(start - held.start) as usize..][..length as usize])
    }

    /// The page that seems to start here. Its checksum is not tested.
    pub fn unverified_page(&mut self, start: u32) -> Result<Option<Page>> {
        let bytes = self.bytes(start..start + HEADER_SIZE + 255)?;
        let Some((header, rest)) = bytes.split_first_chunk::<{ HEADER_SIZE as usize }>() else { return Ok(None) };
        let Some(lacing) = rest.get(..header[26].into()).filter(|_| header.starts_with(SIGNATURE)) else {
            return Ok(None);
        };
        let word = |at: usize| u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
        let body = start + HEADER_SIZE + lacing.len() as u32;
        let granule = i64::from(word(10)) << 32 | i64::from(word(6));
        let page = Page {
            start,
            body,
            end: body + lacing.iter().map(|length| u32::from(*length)).sum::<u32>(),
            serial: word(14),
            sequence: word(18),
            granule: (0..1 << 62).contains(&granule).then_some(granule),
            flags: header[5],
            checksum: word(CHECKSUM.start),
        };
        Ok((page.end <= self.size).then_some(page))
    }

    fn is_intact(&mut self, page: &Page) -> Result<bool> {
        let first = self.bytes(page.start..page.end)?;
        let mut crc = [&first[..CHECKSUM.start], &[0; 4], &first[CHECKSUM.end..]].into_iter().fold(0, extend_crc);
        for start in (page.start..page.end).step_by(BUFFER_SIZE as usize).skip(1) {
            crc = extend_crc(crc, self.bytes(start..page.end)?);
        }
        Ok(crc == page.checksum)
    }

    /// The first intact page that starts in `range` and is `wanted`.
    pub fn first_page(&mut self, range: Range<u32>, wanted: &dyn Fn(&Page) -> bool) -> Result<Option<Page>> {
        let (mut start, end, mut failures) = (range.start, range.end.min(self.size), 0);
        while start < end {
            let ahead = self.bytes(start..start + 256)?;
            let gap = ahead.iter().position(|byte| *byte == SIGNATURE[0]).unwrap_or(ahead.len());
            if gap != 0 {
                start += gap as u32;
                continue;
            }
            start = match self.unverified_page(start)? {
                Some(page) if self.is_intact(&page)? => match wanted(&page) {
                    true => return Ok(Some(page)),
                    false => page.end,
                },
                Some(page) => {
                    failures += 1;
                    if failures > PATIENCE { page.end } else { start + 1 }
                }
                None => start + 1,
            };
        }
        Ok(None)
    }

    /// The last intact page that starts in `range` and is `wanted`.
    pub fn last_page(&mut self, range: Range<u32>, wanted: &dyn Fn(&Page) -> bool) -> Result<Option<Page>> {
        let (mut end, mut span, mut last) = (range.end, BUFFER_SIZE, None);
        while last.is_none() && end > range.start {
            let start = end.saturating_sub(span).max(range.start);
            while let Some(page) = self.first_page(last.map_or(start, |page: Page| page.end)..end, wanted)? {
                last = Some(page);
            }
            (end, span) = (start, span.saturating_mul(2));
        }
        Ok(last)
    }

    /// Of the `wanted` pages in `range`, the last that is `early`. The early ones must all come first.
    pub fn bisect(
        &mut self,
        mut range: Range<u32>,
        wanted: &dyn Fn(&Page) -> bool,
        early: &dyn Fn(&Page) -> bool,
    ) -> Result<Option<Page>> {
        let mut last = None;
        while !range.is_empty() {
            let middle = if range.len() > BUFFER_SIZE as usize { range.start.midpoint(range.end) } else { range.start };
            match self.first_page(middle..range.end, wanted)?.filter(early) {
                Some(page) => (range.start, last) = (page.end, Some(page)),
                None => range.end = middle,
            }
        }
        Ok(last)
    }
}
