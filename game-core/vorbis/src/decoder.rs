use crate::Result;
use crate::bits::{Bits, PADDING};
use crate::block::Synthesis;
use crate::chain::{Chain, Entry, Link, find_entry};
use crate::memory::Allowance;
use crate::packets::{Cursor, Next};
use crate::pages::Buffer;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;
use retrohal_hal::signal::{Kernels, Portable};
use retrohal_hal::storage::File;

const LEAST_PACKET_ROOM: usize = 4096;

/// How far a link has been decoded.
struct Progress {
    cursor: Cursor,
    /// The size of the last block, if there has been one since the entry.
    last_lines: Option<usize>,
    /// The granules of the samples that the last block gave. Any before them are lost, and play as silence.
    ready: Range<i64>,
}

impl Progress {
    fn new(Entry { cursor, granule }: Entry) -> Self {
        Self { cursor, last_lines: None, ready: granule..granule }
    }
}

/// Plays one Ogg Vorbis file. It does not keep the file: pass the same one to each call.
///
/// A sample is one instant of sound, whatever the number of channels.
pub struct Decoder<K = Portable> {
    chain: Chain,
    buffer: Buffer,
    packet: Vec<u8>,
    synthesis: Synthesis,
    position: u32,
    /// The index of the link that holds `position`.
    link: usize,
    /// `None` until the position has been found in the file.
    progress: Option<Progress>,
    /// The loop's start, and then the last other sample that was sought. Going to either again needs no search.
    bookmarks: [Option<(u32, Entry)>; 2],
    kernels: PhantomData<fn() -> K>,
}

impl Decoder {
    /// Reads the headers of every stream in the file, and allocates all that playing them needs.
    pub fn open(file: &mut impl File) -> Result<Self> {
        Self::open_with_kernels(file)
    }
}

impl<K: Kernels> Decoder<K> {
    /// Like [`open`](Decoder::open), for a decoder that uses a console's own arithmetic.
    pub fn open_with_kernels(file: &mut impl File) -> Result<Self> {
        let memory = &mut Allowance::new();
        let mut buffer = Buffer::new(memory)?;
        let chain = Chain::read(&mut buffer.on(file), memory)?;
        let rooms = chain.setups.iter().map(|setup| 2 * setup.format.lines[1] * setup.format.channels);
        let mut decoder = Self {
            packet: memory.filled(rooms.fold(LEAST_PACKET_ROOM, usize::max) + PADDING, 0)?,
            synthesis: Synthesis::new(&chain.setups, memory)?,
            link: chain.link_at(0),
            chain,
            buffer,
            position: 0,
            progress: None,
            bookmarks: [None; 2],
            kernels: PhantomData,
        };
        if let Some(Range { start, .. }) = decoder.loop_range() {
            decoder.bookmarks[0] = Some((start, decoder.locate(file, start)?));
        }
        Ok(decoder)
    }

    /// Samples a second, at the current position.
    pub fn sample_rate(&self) -> u32 {
        self.current().sample_rate
    }

    /// One or two, at the current position.
    pub fn channels(&self) -> u8 {
        self.chain.setups[self.current().setup].format.channels as u8
    }

    /// The number of samples in all the chained streams together.
    pub fn length(&self) -> u32 {
        self.chain.length()
    }

    /// The loop that the first stream's tags give, in any letter case: from `LOOPSTART`, for `LOOPLENGTH` samples,
    /// or else up to `LOOPEND`, or else to the end. It is never empty, and never goes past [`length`](Self::length).
    pub fn loop_range(&self) -> Option<Range<u32>> {
        self.chain.loop_range.clone()
    }

    /// The next sample that [`decode`](Self::decode) gives.
    pub fn position(&self) -> u32 {
        self.position
    }

    /// Writes left and right samples, and returns how many. Mono goes to both sides.
    ///
    /// It fills all of `out`, unless the track ends or a chained stream changes the [sample rate](Self::sample_rate).
    /// After an error the position is as it was, and the call can be tried again.
    pub fn decode(&mut self, file: &mut impl File, out: &mut [[i16; 2]]) -> Result<usize> {
        let start = self.position;
        self.fill(file, out).inspect_err(|_| self.move_to(start))
    }

    /// Goes to exactly this sample, or to the end if it is past that.
    ///
    /// The start of the track, the start of its loop and the last sample that was sought need no search of the file.
    pub fn seek(&mut self, file: &mut impl File, sample: u32) -> Result<()> {
        let sample = sample.min(self.length());
        if sample != self.position {
            let entry = self.locate(file, sample)?;
            self.move_to(sample);
            self.progress = Some(Progress::new(entry));
        }
        Ok(())
    }

    fn current(&self) -> &Link {
        &self.chain.links[self.link]
    }

    fn move_to(&mut self, sample: u32) {
        (self.position, self.link, self.progress) = (sample, self.chain.link_at(sample), None);
    }

    fn locate(&mut self, file: &mut dyn File, sample: u32) -> Result<Entry> {
        if let Some((_, entry)) = self.bookmarks.iter().flatten().find(|(marked, _)| *marked == sample) {
            return Ok(*entry);
        }
        let link = &self.chain.links[self.chain.link_at(sample)];
        let entry = link.locate(&mut self.buffer.on(file), &self.chain.setups[link.setup], sample)?;
        if sample != link.samples.start {
            self.bookmarks[1] = Some((sample, entry));
        }
        Ok(entry)
    }

    fn fill(&mut self, file: &mut dyn File, out: &mut [[i16; 2]]) -> Result<usize> {
        let (sample_rate, mut filled) = (self.sample_rate(), 0);
        while filled < out.len() && self.position < self.length() && self.sample_rate() == sample_rate {
            let (now, end) = (self.current().granule(self.position), self.current().samples.end);
            let ready = match &self.progress {
                Some(progress) if progress.ready.end > now => progress.ready.clone(),
                _ => {
                    self.advance(file, now)?;
                    continue;
                }
            };
            let until = if now < ready.start { ready.start } else { ready.end };
            let count = (until - now).min((end - self.position).into()).min((out.len() - filled) as i64) as usize;
            let out = &mut out[filled..][..count];
            if now < ready.start {
                out.fill([0; 2]);
            } else {
                crate::bulk::copy(&self.synthesis.samples[(now - ready.start) as usize..][..count], out);
            }
            filled += count;
            self.position += count as u32;
            if self.position == end {
                self.move_to(end);
            }
        }
        Ok(filled)
    }

    /// Takes one step towards having the sample at granule `wanted`.
    fn advance(&mut self, file: &mut dyn File, wanted: i64) -> Result<()> {
        let Some(progress) = &mut self.progress else {
            self.progress = Some(Progress::new(self.locate(file, self.position)?));
            return Ok(());
        };
        let (source, cursor) = (&mut self.buffer.on(file), &mut progress.cursor);
        let setup = &self.chain.setups[self.chain.links[self.link].setup];
        let next = cursor.next_packet(source)?;
        if next != Next::Packet {
            let entry = if next == Next::Gap { find_entry(source, *cursor, setup)? } else { None };
            let silence = Entry { cursor: *cursor, granule: i64::MAX };
            *progress = Progress::new(entry.map_or(silence, |(entry, _)| entry));
            return Ok(());
        }
        let room = self.packet.len() - PADDING;
        let mut length = cursor.read(source, &mut self.packet[..1])?;
        let Some(mode) = setup.mode(self.packet[0]).filter(|_| length != 0) else { return Ok(()) };
        let (lines, start) = (setup.lines(mode), progress.ready.end);
        let end = start + progress.last_lines.map_or(0, |last| (last + lines) as i64 / 2);
        // A block is not needed if even the longest one after it would end too soon.
        if end + (lines + setup.format.lines[1]) as i64 / 2 > wanted {
            length += cursor.read(source, &mut self.packet[1..room])?;
            if cursor.broken {
                return Ok(());
            }
            let bits = Bits::new(&self.packet[..length + PADDING]);
            self.synthesis.decode::<K>(setup, mode, bits, progress.last_lines.unwrap_or(lines));
        }
        (progress.last_lines, progress.ready) = (Some(lines), start..end);
        Ok(())
    }
}
