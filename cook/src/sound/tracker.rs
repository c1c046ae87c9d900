//! Tracker modules, rendered once through with their loop point.

use super::recording::{FULL_SCALE, Recording};
use anyhow::{Result, anyhow, ensure};
use std::collections::HashMap;
use xmrs::prelude::Module;
use xmrsplayer::xmrsplayer::XmrsPlayer;

const RATE: u32 = 44_100;
/// Notes ring on over a song's end. For this many samples they are blended into the loop's start.
const BLEND: usize = 1024;

pub fn render(bytes: &[u8]) -> Result<Recording> {
    const UNREADABLE: &str = "this is not a readable MOD, S3M, XM, IT or J2B module; save it again, or as a WAV file";
    let load_and_play = || play(&Module::load(bytes).map_err(|error| anyhow!("{UNREADABLE} ({error:?})"))?);
    // The library trusts some of a file's numbers.
    let recording = std::panic::catch_unwind(load_and_play).map_err(|_| anyhow!(UNREADABLE))??;
    let is_heard = recording.channels.iter().flatten().any(|&level| level != 0.0);
    ensure!(is_heard, "it plays as silence here; render it to a WAV file in its tracker");
    Ok(recording)
}

fn play(module: &Module) -> Result<Recording> {
    let (mut player, mut recording) = (XmrsPlayer::new(module, RATE, 0), Recording::new(RATE, 2)?);
    let (mut first_heard, mut last_row, mut repeat) = (HashMap::new(), None, None::<(usize, usize)>);
    while repeat.is_none_or(|(_, end)| recording.len() < end + BLEND) {
        let Some((left, right)) = player.sample(true) else { return Ok(recording) };
        let row = (player.get_current_table_index(), player.playing_pattern(), player.playing_row());
        let has_looped = player.get_loop_count() > 0;
        if repeat.is_none() && (last_row.replace(row) != Some(row) || has_looped) {
            let start = *first_heard.entry(row).or_insert(if has_looped { 0 } else { recording.len() });
            repeat = has_looped.then_some((start, recording.len()));
        }
        recording.push([left, right].map(|level| f32::from(level) / FULL_SCALE))?;
    }
    let Some((start, end)) = repeat else { return Ok(recording) };
    for channel in &mut recording.channels {
        for at in 0..BLEND {
            channel[end + at] += (channel[start + at] - channel[end + at]) * (at + 1) as f32 / BLEND as f32;
        }
    }
    Ok(recording.with_repeat(Some((start + BLEND) as u32..(end + BLEND) as u32)))
}
