//! Ogg Vorbis, in and out.

use super::recording::{FULL_SCALE, Recording};
use anyhow::{Result, ensure};
use retrohal_vorbis::{Decoder, Error};
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder};

/// Fixed, so that cooking gives the same bytes each time.
const SERIAL: i32 = 1;
const BLOCK: usize = 4096;

/// Decodes a file with the consoles' own decoder. `None` if it needs another.
pub fn decode(mut bytes: &[u8]) -> Result<Option<Recording>> {
    if !bytes.starts_with(b"OggS") {
        return Ok(None);
    }
    let mut decoder = match Decoder::open(&mut bytes) {
        Err(Error::NotVorbis | Error::TooManyChannels(_)) => return Ok(None),
        opened => opened?,
    };
    let (mut recording, mut block, mut channels) = (Recording::new(decoder.sample_rate(), 2)?, [[0; 2]; BLOCK], 1);
    while decoder.position() < decoder.length() {
        ensure!(decoder.sample_rate() == recording.rate, "its chained streams differ in sample rate; encode it as one");
        channels = channels.max(decoder.channels());
        let count = decoder.decode(&mut bytes, &mut block)?;
        ensure!(count > 0, crate::reader::CUT_OFF);
        block[..count]
            .iter()
            .try_for_each(|sample| recording.push(sample.map(|level| f32::from(level) / FULL_SCALE)))?;
    }
    recording.channels.truncate(channels.into());
    Ok(Some(recording.with_repeat(decoder.loop_range())))
}

/// `quality` is on oggenc's scale, from -1 to 10.
pub fn encode(recording: &Recording, quality: f32) -> Result<Vec<u8>> {
    let (rate, channels) = (recording.rate.try_into()?, (recording.channels.len() as u8).try_into()?);
    let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), SERIAL);
    builder.bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality: quality / 10.0 });
    if let Some(repeat) = &recording.repeat {
        builder.comment_tags([("LOOPSTART", repeat.start.to_string()), ("LOOPLENGTH", repeat.len().to_string())])?;
    }
    let mut encoder = builder.build()?;
    for start in (0..recording.len()).step_by(BLOCK) {
        let end = recording.len().min(start + BLOCK);
        encoder
            .encode_audio_block(recording.channels.iter().map(|channel| &channel[start..end]).collect::<Vec<_>>())?;
    }
    Ok(encoder.finish()?)
}
