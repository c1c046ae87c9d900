//! One sound being mixed.

use super::effects::{Manner, Voice};
use super::mixer::Buses;
use super::resample::{self, FRACTION_BITS, Gains, ONE_SAMPLE, Sum, WINDOW};
use super::sound::Clip;
use alloc::sync::Arc;
use core::sync::atomic::Ordering::Relaxed;

pub struct Sounding {
    pub voice: Voice,
    pub manner: Manner,
    clip: Arc<Clip>,
    /// At the sound's own pitch.
    plain_step: u32,
    place: Place,
    /// Those of the last block; `None` before the first.
    gains: Option<Gains>,
}

/// A position in a clip.
#[derive(Clone, Copy, Default)]
struct Place {
    index: u32,
    fraction: u32,
}

impl Place {
    fn advance(&mut self, by: u32, clip: &Clip, is_looping: bool) {
        let moved = self.fraction + by;
        *self = Self { index: self.index + (moved >> FRACTION_BITS), fraction: moved % ONE_SAMPLE };
        if is_looping && self.index >= clip.repeat.end {
            self.index = clip.repeat.start + (self.index - clip.repeat.end) % clip.repeat.len() as u32;
        }
    }
}

impl Sounding {
    pub fn new(voice: Voice, clip: Arc<Clip>, manner: Manner, sample_rate: u32) -> Self {
        let plain_step = resample::step(clip.rate, sample_rate);
        Self { voice, manner, clip, plain_step, place: Place::default(), gains: None }
    }

    /// Adds the next block. Returns whether there is more.
    pub fn mix(&mut self, sound_gain: i32, buses: &mut Buses) -> bool {
        let is_orphan = self.manner.is_looping && self.clip.is_dropped.load(Relaxed);
        self.add(self.manner.gains.map(|gain| if is_orphan { 0 } else { resample::scale(gain, sound_gain) }), buses);
        !is_orphan && self.place.index < self.clip.len
    }

    /// Adds a last block that dies away.
    pub fn fade_out(mut self, buses: &mut Buses) {
        self.add([0; 2], buses);
    }

    fn add(&mut self, gains: Gains, buses: &mut Buses) {
        let step = (((u64::from(self.plain_step) * u64::from(self.manner.pitch)) >> FRACTION_BITS) as u32).max(1);
        let (clip, from) = (&*self.clip, self.gains.replace(gains).unwrap_or(gains));
        let is_looping = self.manner.is_looping && self.place.index < clip.repeat.end;
        let mut place = self.place;
        self.place.advance(step * buses.len() as u32, clip, is_looping);
        if (from, gains) == ([0; 2], [0; 2]) {
            return;
        }
        let (sums, step) =
            if step <= ONE_SAMPLE / 2 { (buses.half_rate(), step * 2) } else { (buses.full_rate(), step) };
        let add = if clip.is_stereo { add_clip::<2> } else { add_clip::<1> };
        resample::ramp(from, gains, sums, |gains, sums| add(clip, is_looping, &mut place, step, gains, sums));
    }
}

fn add_clip<const CHANNELS: usize>(
    clip: &Clip,
    is_looping: bool,
    place: &mut Place,
    step: u32,
    gains: Gains,
    mut sums: &mut [Sum],
) {
    let samples = clip.samples.as_chunks::<CHANNELS>().0;
    let last = if is_looping { clip.repeat.end } else { clip.len } as usize - 1;
    while !sums.is_empty() && place.index as usize <= last {
        let index = place.index as usize;
        let start = index.min(samples.len() - (WINDOW + 1));
        let count = match samples[start..].first_chunk() {
            Some(window) if index < last => {
                let position = (((index - start) as u32) << FRACTION_BITS) + place.fraction;
                let limit = ((last - start).min(WINDOW) as u32) << FRACTION_BITS;
                let count = sums.len().min((limit - position).div_ceil(step) as usize);
                resample::add_run(window, position, step, gains, &mut sums[..count]);
                count
            }
            // The last sample leads to the loop's first, or to silence.
            _ => {
                let after = if is_looping { &samples[clip.repeat.start as usize] } else { &[0; CHANNELS] };
                resample::add_one([&samples[index], after], place.fraction, gains, &mut sums[0]);
                1
            }
        };
        place.advance(step * count as u32, clip, is_looping);
        sums = &mut sums[count..];
    }
}
