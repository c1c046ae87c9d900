//! Aseprite's own files: visible layers flattened, and each tag an animation.

use super::{Imported, MAX_PIXELS, checked_size};
use crate::bitmap::Bitmap;
use crate::reader::Reader;
use ah_asefile::{AnimationDirection, AsepriteFile, Tag};
use anyhow::{Context, Result, anyhow, ensure};
use retrohal_core::sheet::AnimationDescription;

const UNREADABLE: &str = "it cannot be read as an Aseprite file; save it again, or export it as a PNG sheet";
/// The animation of all the frames, in a file with no tag of this name.
const WHOLE: &str = "all";
const MAX_STEPS: usize = 1 << 16;

pub fn decode(bytes: &[u8]) -> Result<Imported> {
    let mut header = Reader::at(bytes, 6)?;
    let (count, size) = (header.u16()?, checked_size(header.u16()?.into(), header.u16()?.into())?);
    ensure!(
        count > 0 && size.area() as u64 * u64::from(count) <= MAX_PIXELS,
        "it must have from 1 to {MAX_PIXELS} pixels in all its frames"
    );
    let (bytes, starts_backwards) = without_reversed_ping_pong(bytes, count)?;
    // The library panics at some damage, where it should return an error.
    let (file, frames) = std::panic::catch_unwind(|| {
        let file = AsepriteFile::read(&bytes[..]).context(UNREADABLE)?;
        let frames = (0..file.num_frames()).map(|frame| Bitmap::from_rgba(size, &file.frame(frame).image())).collect();
        anyhow::Ok((file, frames))
    })
    .map_err(|_| anyhow!(UNREADABLE))??;

    let timed = |name: &str, frames: Vec<u32>, repeats| {
        let mut end = 0u32;
        let steps = frames.into_iter().map(|frame| {
            end = end.saturating_add(file.frame(frame).duration());
            (frame as u16, end)
        });
        AnimationDescription { name: retrohal_scan::asset_name(name.trim()), steps: steps.collect(), repeats }
    };
    let mut animations = Vec::new();
    for (tag, starts_backwards) in (0..file.num_tags()).map(|tag| file.tag(tag)).zip(starts_backwards) {
        let is_known = tag.from_frame() <= tag.to_frame() && tag.to_frame() < file.num_frames();
        ensure!(is_known, "its tag `{}` has frames that the file lacks", tag.name());
        let animation = timed(tag.name(), sequence(tag, starts_backwards), tag.repeat().is_none());
        let is_new = animations.iter().all(|other: &AnimationDescription| other.name != animation.name);
        ensure!(is_new, "two of its tags are named `{}`; rename one", tag.name());
        animations.push(animation);
    }
    if animations.iter().all(|animation| animation.name != WHOLE) {
        animations.push(timed(WHOLE, (0..file.num_frames()).collect(), true));
    }
    Ok(Imported { animations, ..Imported::several("Aseprite".to_owned(), frames)? })
}

/// The library refuses Aseprite 1.3's reversed ping-pong. Returns the file with plain ones in their place, and
/// for each tag whether it was one.
fn without_reversed_ping_pong(bytes: &[u8], frames: u16) -> Result<(Vec<u8>, Vec<bool>)> {
    const FILE_HEADER: usize = 128;
    const FRAME_HEADER: usize = 16;
    const TAGS_CHUNK: u16 = 0x2018;
    const PING_PONG: u8 = 2;
    const REVERSED_PING_PONG: u8 = 3;
    let (mut patched, mut were_reversed, mut file) = (bytes.to_vec(), Vec::new(), Reader::at(bytes, FILE_HEADER)?);
    for _ in 0..frames {
        let mut frame = Reader::at(file.take({ file }.u32()? as usize)?, FRAME_HEADER)?;
        while let Ok(len) = { frame }.u32() {
            let mut chunk = Reader::at(frame.take(len as usize)?, 4)?;
            if chunk.u16()? != TAGS_CHUNK {
                continue;
            }
            let (count, _) = (chunk.u16()?, chunk.take(8)?);
            were_reversed = chunk.many(count.into(), |tag| {
                let (_range, direction, _, name_len) = (tag.take(4)?, tag.take(1)?, tag.take(12)?, tag.u16()?);
                if direction == [REVERSED_PING_PONG] {
                    patched[direction.as_ptr().addr() - bytes.as_ptr().addr()] = PING_PONG;
                }
                tag.take(name_len.into()).map(|_| direction == [REVERSED_PING_PONG])
            })?;
        }
    }
    Ok((patched, were_reversed))
}

/// A tag's frames in the order that Aseprite plays them. A ping-pong's repeat counts each direction.
fn sequence(tag: &Tag, starts_backwards: bool) -> Vec<u32> {
    let mut pass: Vec<_> = (tag.from_frame()..=tag.to_frame()).collect();
    let direction = tag.animation_direction();
    if starts_backwards || direction == AnimationDirection::Reverse {
        pass.reverse();
    }
    let turns = direction == AnimationDirection::PingPong && pass.len() > 1;
    let mut frames = pass.clone();
    for _ in 1..tag.repeat().map_or(1 + u32::from(turns), u32::from) {
        if turns {
            pass.reverse();
        }
        frames.extend(pass[usize::from(turns)..].iter().take(MAX_STEPS.saturating_sub(frames.len())));
    }
    if turns && tag.repeat().is_none() {
        frames.pop();
    }
    frames
}
