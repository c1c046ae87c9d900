//! Two tones that must not break while the game loop stalls, and the delay until a new sound is heard.

use crate::Part;
use core::f32::consts::TAU;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use retrohal::hal::audio::{AudioSource, StereoSample};
use retrohal::math::{direction, round};
use retrohal::prelude::*;

/// For the left and the right: a pitch in hertz and a peak level.
const TONES: [(u32, f32); 2] = [(440, 12_000.0), (1000, 6000.0)];
const START_TICK: u64 = 3;
const CUE_TICK: u64 = 23;
const STALL_TICK: u64 = 33;
const STALL_MICROS: u64 = 100_000;
const LAST_TICK: u64 = 68;

pub static IS_MUTED: AtomicBool = AtomicBool::new(false);
static IS_CUED: AtomicBool = AtomicBool::new(false);
/// The number of the first sample that was made after the cue.
static CUED_SAMPLE: AtomicU32 = AtomicU32::new(0);

pub struct Tones {
    rate: u32,
    sample: u32,
}

impl Tones {
    pub fn new(console: &mut Console) -> Self {
        Self { rate: console.sample_rate(), sample: 0 }
    }
}

impl AudioSource for Tones {
    fn render(&mut self, out: &mut [StereoSample]) {
        if IS_CUED.swap(false, Relaxed) {
            CUED_SAMPLE.store(self.sample, Relaxed);
        }
        // Floats on purpose: an interrupt handler that does not save them spoils the game's own.
        let gain = if IS_MUTED.load(Relaxed) { 0.0 } else { 1.0 };
        for sample in out {
            let angle = |pitch| (self.sample % self.rate * pitch % self.rate) as f32 * TAU / self.rate as f32;
            *sample = TONES.map(|(pitch, level)| round(direction(angle(pitch)).y * level * gain) as i16);
            self.sample = self.sample.wrapping_add(1);
        }
    }
}

pub struct Audio {
    refresh_millihertz: u32,
}

impl Audio {
    pub fn new(console: &mut Console) -> Self {
        Self { refresh_millihertz: console.capabilities().refresh_millihertz }
    }
}

impl Part for Audio {
    fn update(&mut self, console: &mut Console) {
        match console.ticks() {
            START_TICK => {
                let tones = Tones::new(console);
                _ = console.play_audio(tones);
            }
            CUE_TICK => IS_CUED.store(true, Relaxed),
            STALL_TICK => stall(console),
            LAST_TICK => {
                // A headless run has one tick for each refresh.
                let asked = ((CUE_TICK - START_TICK) * 1_000_000 / u64::from(self.refresh_millihertz)) as i32;
                let heard = (CUED_SAMPLE.load(Relaxed) * 1000 / console.sample_rate()) as i32;
                log::info!("latency ms {}", heard - asked);
                match (console.audio_underruns(), heard) {
                    (_, 0) => log::info!("FAIL the source was not asked for samples"),
                    (0, _) => log::info!("all passed"),
                    (underruns, _) => log::info!("FAIL {underruns} underruns"),
                }
            }
            _ => {}
        }
    }
}

/// Keeps the CPU busy with floats, which the sound must interrupt and leave as they were.
pub fn stall(console: &Console) {
    let work = || (0..2000u16).fold(Vec2::X, |sum, step| sum + direction(core::hint::black_box(f32::from(step))));
    let (end, expected) = (console.micros() + STALL_MICROS, work());
    while console.micros() < end {
        assert_eq!(work(), expected, "sound changed the game's floating-point registers");
    }
}
