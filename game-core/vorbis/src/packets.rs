//! Reads one logical stream's packets from its pages, a piece at a time.

use crate::Result;
use crate::pages::{Page, Source};

/// What comes next in a stream.
#[derive(PartialEq)]
pub enum Next {
    Packet,
    /// Pages are missing. Packets go on after them.
    Gap,
    End,
}

/// A place in a stream. It is small, so a copy can look ahead or be kept for later.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub page: Page,
    /// Where the stream's pages end in the file.
    pub limit: u32,
    /// The file offsets of the next segment length, and of the next byte.
    lacing: u32,
    offset: u32,
    /// The bytes of this packet that are left on this page.
    left: u32,
    /// Whether this packet goes on to the next page.
    unfinished: bool,
    /// Whether pages went missing since this packet began.
    pub broken: bool,
}

impl Cursor {
    /// Before the first packet that begins on `page` or after it.
    pub fn new(source: &mut Source, page: Page, limit: u32) -> Result<Self> {
        let mut cursor = Self { page, limit, lacing: 0, offset: 0, left: 0, unfinished: false, broken: false };
        cursor.enter(source, page)?;
        Ok(cursor)
    }

    /// Moves to a page, and to the part of an earlier packet that it starts with, if any.
    fn enter(&mut self, source: &mut Source, page: Page) -> Result<()> {
        (self.page, self.lacing, self.offset) = (page, page.lacing().start, page.body);
        (self.left, self.unfinished) = (0, false);
        if page.continues_packet() { self.measure(source) } else { Ok(()) }
    }

    fn measure(&mut self, source: &mut Source) -> Result<()> {
        self.unfinished = true;
        for &length in source.bytes(self.lacing..self.page.body)? {
            self.lacing += 1;
            self.left += u32::from(length);
            if length < u8::MAX {
                self.unfinished = false;
                break;
            }
        }
        Ok(())
    }

    /// Moves to the stream's next page, if it has one. A page within `unwanted` bytes of this packet is not verified.
    fn turn_page(&mut self, source: &mut Source, unwanted: u32) -> Result<bool> {
        let Page { serial, sequence, end, .. } = self.page;
        let follows = |page: &Page| page.serial == serial && page.sequence == sequence.wrapping_add(1);
        let is_filler = |page: &Page| page.end - page.body == page.lacing().len() as u32 * u32::from(u8::MAX);
        let skipped = |page: &Page| follows(page) && is_filler(page) && page.end - page.body < unwanted;
        let mut next = if unwanted != 0 { source.unverified_page(end)?.filter(skipped) } else { None };
        if next.is_none() {
            next = source.first_page(end..self.limit, &|page| page.serial == serial)?;
        }
        let Some(page) = next else {
            (self.broken, self.unfinished, self.limit) = (self.broken || self.unfinished, false, 0);
            return Ok(false);
        };
        self.broken |= !follows(&page) || page.continues_packet() != self.unfinished;
        self.enter(source, page)?;
        Ok(true)
    }

    /// Leaves this packet for the next.
    pub fn next_packet(&mut self, source: &mut Source) -> Result<Next> {
        loop {
            self.offset += core::mem::take(&mut self.left);
            if core::mem::take(&mut self.broken) {
                return Ok(Next::Gap);
            } else if self.lacing < self.page.body {
                self.measure(source)?;
                return Ok(Next::Packet);
            } else if !self.turn_page(source, 0)? {
                return Ok(Next::End);
            }
        }
    }

    /// Reads on in this packet, and returns how much of `out` that filled.
    pub fn read(&mut self, source: &mut Source, out: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < out.len() && self.has_more(source, 0)? {
            let bytes = source.bytes(self.offset..self.offset + self.left.min((out.len() - filled) as u32))?;
            if bytes.is_empty() {
                return Err(retrohal_hal::Error::CutOff.into());
            }
            out[filled..][..bytes.len()].copy_from_slice(bytes);
            filled += bytes.len();
            (self.offset, self.left) = (self.offset + bytes.len() as u32, self.left - bytes.len() as u32);
        }
        Ok(filled)
    }

    /// Skips at most `count` bytes of this packet, and returns how many there were.
    pub fn skip(&mut self, source: &mut Source, count: u32) -> Result<u32> {
        let mut skipped = 0;
        while skipped < count && self.has_more(source, count - skipped)? {
            let step = self.left.min(count - skipped);
            (self.offset, self.left, skipped) = (self.offset + step, self.left - step, skipped + step);
        }
        Ok(skipped)
    }

    /// Moves to the end of this packet.
    pub fn finish(&mut self, source: &mut Source) -> Result<()> {
        loop {
            self.offset += core::mem::take(&mut self.left);
            if !self.has_more(source, 0)? {
                return Ok(());
            }
        }
    }

    fn has_more(&mut self, source: &mut Source, unwanted: u32) -> Result<bool> {
        while self.left == 0 && self.unfinished && !self.broken {
            self.turn_page(source, unwanted)?;
        }
        Ok(self.left != 0 && !self.broken)
    }

    /// At the end of a packet: the stream's time there, if the page gives it.
    pub fn granule(&self, source: &mut Source) -> Result<Option<i64>> {
        let is_last = source.bytes(self.lacing..self.page.body)?.iter().all(|length| *length == u8::MAX);
        Ok(self.page.granule.filter(|_| is_last))
    }
}
