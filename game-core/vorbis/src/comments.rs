//! Finds the loop tags in the comment header. The rest, cover art included, is skipped.

use crate::Result;
use crate::error::require;
use crate::packets::Cursor;
use crate::pages::Source;
use core::ops::Range;

#[derive(Default)]
pub struct LoopTags {
    start: Option<u32>,
    length: Option<u32>,
    end: Option<u32>,
}

fn read_length(cursor: &mut Cursor, source: &mut Source) -> Result<Option<u32>> {
    let mut bytes = [0; 4];
    Ok((cursor.read(source, &mut bytes)? == bytes.len()).then_some(u32::from_le_bytes(bytes)))
}

impl LoopTags {
    /// Comments that are cut off are no reason not to play, so they end the list quietly.
    pub fn read(cursor: &mut Cursor, source: &mut Source) -> Result<Self> {
        let (mut tags, mut text) = (Self::default(), [0; 40]);
        cursor.read(source, &mut text[..7])?;
        require(text.starts_with(b"\x03vorbis"))?;
        let vendor = read_length(cursor, source)?.unwrap_or(0);
        cursor.skip(source, vendor)?;
        for _ in 0..read_length(cursor, source)?.unwrap_or(0) {
            let Some(length) = read_length(cursor, source)? else { break };
            if let Some(text) = text.get_mut(..length as usize) {
                let length = cursor.read(source, text)?;
                tags.note(&text[..length]);
            } else {
                cursor.skip(source, length)?;
            }
        }
        Ok(tags)
    }

    fn note(&mut self, comment: &[u8]) {
        let Some((name, value)) = str::from_utf8(comment).ok().and_then(|text| text.split_once('=')) else { return };
        let tags = [("LOOPSTART", &mut self.start), ("LOOPLENGTH", &mut self.length), ("LOOPEND", &mut self.end)];
        if let Some((_, tag)) = tags.into_iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name)) {
            *tag = value.trim_ascii().parse().ok();
        }
    }

    /// The loop, cut to a track of this length.
    pub fn range(&self, track: u32) -> Option<Range<u32>> {
        let start = self.start?;
        let by_length = self.length.filter(|length| *length != 0).map(|length| start.saturating_add(length));
        let end = by_length.or(self.end.filter(|end| *end != 0)).unwrap_or(track).min(track);
        (start < end).then_some(start..end)
    }
}
