//! WAV, FLAC, MP3 and surround Vorbis, mixed down to two channels at most.

use super::recording::Recording;
use crate::reader::Reader;
use anyhow::{Context, Result, ensure};
use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{Cursor, ErrorKind};
use std::ops::Range;
use symphonia::core::audio::{Channels, Position};
use symphonia::core::errors::Error;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataRevision;

const UNREADABLE: &str = "this is not a readable WAV, FLAC, MP3 or Ogg Vorbis file; save it again as one of those";

pub fn decode(bytes: Vec<u8>, extension: &str) -> Result<Recording> {
    let sampler_loop = sampler_loop(&bytes);
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut file = symphonia::default::get_probe()
        .probe(Hint::new().with_extension(extension), stream, Default::default(), Default::default())
        .context(UNREADABLE)?;
    let repeat = sampler_loop.or_else(|| file.metadata().skip_to_latest().and_then(tagged_loop));
    let track = file.default_track(TrackType::Audio).context(UNREADABLE)?;
    let (id, codec) = (track.id, track.codec_params.as_ref().and_then(|codec| codec.audio()).context(UNREADABLE)?);
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).context(UNREADABLE)?;
    let (mut recording, mut samples) = (None::<Recording>, Vec::<f32>::new());
    loop {
        let packet = match file.next_packet() {
            Ok(Some(packet)) if packet.track_id != id => continue,
            Ok(Some(packet)) => packet,
            Ok(None) => break,
            // Recorders that stream leave a length that is too large.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error).context(UNREADABLE),
        };
        let decoded = match decoder.decode(&packet) {
            // Players skip a damaged packet, and many MP3 files start with one.
            Err(Error::DecodeError(_)) => continue,
            decoded => decoded.context(UNREADABLE)?,
        };
        let (rate, weights) = (decoded.spec().rate(), weights(decoded.spec().channels()));
        ensure!(!weights.is_empty(), UNREADABLE);
        let recording = match &mut recording {
            Some(recording) => recording,
            none => none.insert(Recording::new(rate, weights.len().min(2))?),
        };
        ensure!(rate == recording.rate, "its sample rate changes part of the way through; save it again");
        decoded.copy_to_vec_interleaved(&mut samples);
        for sample in samples.chunks_exact(weights.len()) {
            let mix = |side: usize| sample.iter().zip(&weights).map(|(level, to)| level * to[side]).sum::<f32>();
            recording
                .push([0, 1].map(mix).map(|level| if level.is_finite() { level.clamp(-1.0, 1.0) } else { 0.0 }))?;
        }
    }
    Ok(recording.context(UNREADABLE)?.with_repeat(repeat))
}

/// How much of each channel goes to the left and to the right. Each side's add up to 1, so nothing clips.
fn weights(channels: &Channels) -> Vec<[f32; 2]> {
    let weight = |position| match position {
        Position::FRONT_LEFT => [1.0, 0.0],
        Position::FRONT_RIGHT => [0.0, 1.0],
        Position::REAR_LEFT | Position::SIDE_LEFT => [FRAC_1_SQRT_2, 0.0],
        Position::REAR_RIGHT | Position::SIDE_RIGHT => [0.0, FRAC_1_SQRT_2],
        Position::LFE1 => [0.0; 2],
        _ => [FRAC_1_SQRT_2; 2],
    };
    let weights: Vec<_> = match (channels, channels.count()) {
        (_, 1) => vec![[1.0; 2]],
        (Channels::Positioned(positions), 3..) => positions.iter().map(weight).collect(),
        (_, count) => [[1.0, 0.0], [0.0, 1.0]].into_iter().cycle().take(count).collect(),
    };
    let totals = [0, 1].map(|side| weights.iter().map(|to| to[side]).sum::<f32>());
    weights.iter().map(|to| [to[0] / totals[0], to[1] / totals[1]]).collect()
}

fn tagged_loop(metadata: &MetadataRevision) -> Option<Range<u32>> {
    let number = |key| {
        let mut tags =
            metadata.media.tags.iter().chain(metadata.per_track.iter().flat_map(|track| &track.metadata.tags));
        tags.find(|tag| tag.raw.key.eq_ignore_ascii_case(key))?.raw.value.to_string().trim().parse::<u32>().ok()
    };
    let start = number("LOOPSTART")?;
    Some(start..number("LOOPLENGTH").map(|len| start.saturating_add(len)).or(number("LOOPEND")).unwrap_or(u32::MAX))
}

/// The first loop of a WAV file's `smpl` chunk.
fn sampler_loop(bytes: &[u8]) -> Option<Range<u32>> {
    const FIRST_LOOP_START: usize = 44;
    let (_, chunk) = chunks(bytes.strip_prefix(b"RIFF")?.get(8..)?, 2).find(|(name, _)| name == b"smpl")?;
    let mut reader = Reader::at(chunk, FIRST_LOOP_START).ok()?;
    Some(reader.u32().ok()?..reader.u32().ok()?.saturating_add(1))
}

/// The names and contents of RIFF chunks that are padded to `align` bytes, up to the first that is cut off.
pub fn chunks(bytes: &[u8], align: usize) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    let mut reader = Reader::new(bytes);
    std::iter::from_fn(move || {
        let (name, len) = (reader.array().ok()?, reader.u32().ok()? as usize);
        let contents = reader.take(len).ok()?;
        _ = reader.take(len % align);
        Some((name, contents))
    })
}
