//! The run that times the Vorbis decoder, and its music.

use super::{CORPUS_VARIABLE, Case, Expect, corpus};
use anyhow::{Context, Result};
use std::f32::consts::TAU;
use std::fs::File;
use std::path::Path;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisDecoder, VorbisEncoderBuilder};

const RATE: usize = 44100;
const SECONDS: usize = 5;
const LENGTH: usize = SECONDS * RATE;
const QUALITY: f32 = 0.4;
const RECORDING: &str = "ogg/chiptune_level3.ogg";
const RECORDING_START: usize = 30 * RATE;

/// The left side and the right.
type Music = [Vec<f32>; 2];

fn recording(path: &Path) -> Result<Music> {
    let (mut decoder, mut music) = (VorbisDecoder::<File>::new(File::open(path)?)?, Music::default());
    while music[0].len() < RECORDING_START + LENGTH {
        let block = decoder.decode_audio_block()?.context("it is too short")?;
        music.iter_mut().zip(block.samples()).for_each(|(side, samples)| side.extend(*samples));
    }
    Ok(music.map(|side| side[RECORDING_START..][..LENGTH].to_vec()))
}

/// Plucked arpeggios that move between the sides, over a bass and a drum.
fn synthesised() -> Music {
    const BEAT: usize = RATE / 4;
    let mut random = fastrand::Rng::with_seed(1);
    [0, 1].map(|side| {
        let level = |sample: usize| {
            let (beat, time) = (sample / BEAT, (sample % BEAT) as f32 / RATE as f32);
            let note = |semitones: usize| {
                let phase = TAU * 55.0 * (semitones as f32 / 12.0).exp2() * time;
                (1..24).map(|partial| (phase * partial as f32).sin() / partial as f32).sum::<f32>()
            };
            let root = [0, 8, 3, 10][beat / 4 % 4];
            let lead = note(root + [36, 43, 48, 40][beat % 4]) * if beat % 2 == side { 0.2 } else { 0.08 };
            let drum = (random.f32() - 0.5) * (0.01 + 0.3 * (-time * 40.0).exp());
            lead * (-time * 6.0).exp() + 0.15 * note(root) + drum
        };
        (0..LENGTH).map(level).collect()
    })
}

fn encode(music: &Music) -> Result<Vec<u8>> {
    let mut encoder = VorbisEncoderBuilder::new_with_serial((RATE as u32).try_into()?, 2.try_into()?, Vec::new(), 1)
        .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality: QUALITY })
        .build()?;
    for (left, right) in music[0].chunks(1024).zip(music[1].chunks(1024)) {
        encoder.encode_audio_block([left, right])?;
    }
    Ok(encoder.finish()?)
}

/// It is one of the benchmarks, not of the smoke cases, because it needs a C compiler.
pub fn bench_case() -> Result<Case> {
    let (music, source) = match corpus().map(|folder| folder.join(RECORDING)) {
        Some(path) => (recording(&path).with_context(|| path.display().to_string())?, RECORDING.to_owned()),
        None => (synthesised(), format!("synthesised music, because {CORPUS_VARIABLE} is not set")),
    };
    let file = encode(&music)?;
    eprintln!("vorbis: {SECONDS} s at {} kbit/s of {source}", file.len() * 8 / SECONDS / 1000);
    let case = Case::new("vorbis", "ci/programs/vorbis-bench", Expect::that(|run| run.passed()));
    Ok(Case { files: vec![("music.ogg", file)], ..case })
}
