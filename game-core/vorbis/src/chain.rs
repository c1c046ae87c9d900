//! The streams of a file, one after another, and how to find a time in them.

use crate::bits::{Bits, PADDING};
use crate::comments::LoopTags;
use crate::error::require;
use crate::memory::{Allowance, push};
use crate::packets::{Cursor, Next};
use crate::pages::{Page, SIGNATURE, Source};
use crate::setup::{Format, Setup};
use crate::{Error, Result};
use alloc::vec::Vec;
use core::ops::Range;

const MOST_LINKS: usize = 256;
const MOST_STREAMS_AT_ONCE: usize = 64;
const LARGEST_SETUP: u32 = 256 << 10;
/// How many pages a seek tries to start from, before it walks from the start of the stream.
const SEEK_ATTEMPTS: usize = 4;

/// A place where decoding can start.
#[derive(Clone, Copy)]
pub struct Entry {
    pub cursor: Cursor,
    /// The granule at the centre of the next block, where its overlap with the one after it starts to give samples.
    pub granule: i64,
}

/// One Vorbis stream of the chain.
pub struct Link {
    pub setup: usize,
    pub sample_rate: u32,
    /// Its place in the whole track.
    pub samples: Range<u32>,
    start: Entry,
    /// Where its pages end in the file.
    end: u32,
}

pub struct Chain {
    /// Never empty.
    pub links: Vec<Link>,
    /// Links with the same headers share one.
    pub setups: Vec<Setup>,
    pub loop_range: Option<Range<u32>>,
}

/// Works out the time at `cursor` by counting back from the next granule. Also returns whether that granule was
/// the stream's last, which may have been lowered to trim the end.
pub fn find_entry(source: &mut Source, cursor: Cursor, setup: &Setup) -> Result<Option<(Entry, bool)>> {
    let (mut start, mut ahead, mut last_lines, mut samples) = (cursor, cursor, None, 0);
    loop {
        match ahead.next_packet(source)? {
            Next::End => return Ok(None),
            Next::Gap => (start, last_lines, samples) = (ahead, None, 0),
            Next::Packet => {
                let mut first = [u8::MAX];
                ahead.read(source, &mut first)?;
                ahead.finish(source)?;
                if let Some(lines) = setup.mode(first[0]).map(|mode| setup.lines(mode)) {
                    samples += last_lines.replace(lines).map_or(0, |last| (last + lines) as i64 / 2);
                }
                if let Some(granule) = ahead.granule(source)?.filter(|_| last_lines.is_some() && !ahead.broken) {
                    return Ok(Some((Entry { cursor: start, granule: granule - samples }, ahead.page.ends_stream())));
                }
            }
        }
    }
}

impl Link {
    /// The granule of a sample of the track. Any granules before zero are trimmed from the stream's start.
    pub fn granule(&self, sample: u32) -> i64 {
        self.start.granule.max(0) + i64::from(sample - self.samples.start)
    }

    /// An entry at or shortly before `sample`.
    pub fn locate(&self, source: &mut Source, setup: &Setup, sample: u32) -> Result<Entry> {
        let (headers, target) = (self.start.cursor.page, self.granule(sample));
        let mut end = if sample == self.samples.start { 0 } else { self.end };
        for _ in 0..SEEK_ATTEMPTS {
            let timed = |page: &Page| page.serial == headers.serial && page.granule.is_some();
            let Some(page) = source.bisect(headers.end..end, &timed, &|page| page.granule <= Some(target))? else {
                break;
            };
            let cursor = Cursor::new(source, page, self.end)?;
            match find_entry(source, cursor, setup)? {
                Some((entry, false)) if entry.granule <= target => return Ok(entry),
                _ => end = page.start,
            }
        }
        Ok(self.start)
    }
}

/// The streams that begin together.
struct Group {
    serials: Vec<u32>,
    /// The first Vorbis stream, after its identification header.
    cursor: Cursor,
    header: [u8; Format::HEADER_SIZE],
}

impl Group {
    fn read(source: &mut Source, mut offset: u32) -> Result<Self> {
        let (mut serials, mut vorbis, mut error) = (Vec::new(), None, Error::DamagedHeaders);
        while let Some(page) = source.first_page(offset..source.size, &|_| true)?.filter(Page::begins_stream) {
            require(push(&mut serials, page.serial)? < MOST_STREAMS_AT_ONCE)?;
            let (mut cursor, mut header) = (Cursor::new(source, page, source.size)?, [0; Format::HEADER_SIZE]);
            cursor.next_packet(source)?;
            cursor.read(source, &mut header)?;
            if header.starts_with(Format::SIGNATURE) {
                vorbis.get_or_insert((cursor, header));
            } else if error != Error::Opus {
                error = if header.starts_with(b"OpusHead") { Error::Opus } else { Error::NotVorbis };
            }
            offset = page.end;
        }
        vorbis.map(|(cursor, header)| Self { serials, cursor, header }).ok_or(error)
    }
}

/// What is only needed while a chain is being read.
struct Survey<'a> {
    chain: Chain,
    /// The packet that each setup came from.
    setup_packets: Vec<Vec<u8>>,
    last_page: Page,
    memory: &'a mut Allowance,
}

impl Survey<'_> {
    fn read_setup(&mut self, source: &mut Source, cursor: &mut Cursor, format: Format) -> Result<usize> {
        require(cursor.next_packet(source)? == Next::Packet)?;
        let size = { *cursor }.skip(source, LARGEST_SETUP + 1)?;
        if size > LARGEST_SETUP {
            return Err(Error::OutOfMemory);
        }
        let mut packet = self.memory.filled(size as usize + PADDING, 0)?;
        cursor.read(source, &mut packet)?;
        require(!cursor.broken)?;
        let mut known = self.chain.setups.iter().zip(&self.setup_packets);
        if let Some(index) = known.position(|(setup, known)| setup.format == format && *known == packet) {
            return Ok(index);
        }
        push(&mut self.chain.setups, Setup::read(Bits::new(&packet), format, self.memory)?)?;
        push(&mut self.setup_packets, packet)
    }

    /// Adds the link whose first page is at `offset`. Returns its tags and where it ends.
    fn read_link(&mut self, source: &mut Source, offset: u32) -> Result<(LoopTags, u32)> {
        let Group { serials, mut cursor, header } = Group::read(source, offset)?;
        let (format, sample_rate) = Format::read(&header)?;
        require(cursor.next_packet(source)? == Next::Packet)?;
        let tags = LoopTags::read(&mut cursor, source)?;
        let setup = self.read_setup(source, &mut cursor, format)?;

        let (headers, in_group) = (cursor.page, |page: &Page| serials.contains(&page.serial));
        let last_page = match in_group(&self.last_page) {
            true => self.last_page,
            false => source.bisect(headers.end..source.size, &|_| true, &in_group)?.unwrap_or(headers),
        };
        let (end, timed) = (last_page.end, |page: &Page| page.serial == headers.serial && page.granule.is_some());
        let last_timed =
            if timed(&last_page) { Some(last_page) } else { source.last_page(headers.end..end, &timed)? };
        cursor.limit = end;

        let start = match find_entry(source, cursor, &self.chain.setups[setup])? {
            // A stream of one page is trimmed at its end, not at its start.
            Some((entry, true)) => Entry { granule: entry.granule.max(0), ..entry },
            Some((entry, false)) => entry,
            None => Entry { cursor, granule: 0 },
        };
        let length = last_timed.and_then(|page| page.granule).unwrap_or(0) - start.granule.max(0);
        let first = self.chain.length();
        let samples = first..first.saturating_add(length.clamp(0, u32::MAX.into()) as u32);
        push(&mut self.chain.links, Link { setup, sample_rate, samples, start, end })?;
        Ok((tags, end))
    }
}

impl Chain {
    pub fn read(source: &mut Source, memory: &mut Allowance) -> Result<Self> {
        if source.bytes(0..SIGNATURE.len() as u32)? != SIGNATURE {
            return Err(Error::NotOgg);
        }
        let last_page = source.last_page(0..source.size, &|_| true)?.ok_or(Error::DamagedHeaders)?;
        let chain = Self { links: Vec::new(), setups: Vec::new(), loop_range: None };
        let mut survey = Survey { chain, setup_packets: Vec::new(), last_page, memory };
        let (tags, mut offset) = survey.read_link(source, 0)?;
        while offset < last_page.end && survey.chain.links.len() < MOST_LINKS {
            match survey.read_link(source, offset) {
                Ok((_, end)) if end > offset => offset = end,
                Err(error @ (Error::Storage(_) | Error::OutOfMemory)) => return Err(error),
                _ => break,
            }
        }
        survey.chain.loop_range = tags.range(survey.chain.length());
        Ok(survey.chain)
    }

    pub fn length(&self) -> u32 {
        self.links.last().map_or(0, |link| link.samples.end)
    }

    /// The index of the link that holds `sample`, or of the last one.
    pub fn link_at(&self, sample: u32) -> usize {
        self.links.partition_point(|link| link.samples.end <= sample).min(self.links.len() - 1)
    }
}
