//! The mixer's end of one piece of music.

use super::mixer::{Buses, Shared};
use super::resample::{self, FRACTION_BITS, ONE_SAMPLE, Window};
use alloc::sync::Arc;
use bitfield_struct::bitfield;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32};
use retrohal_hal::audio::StereoSample;
use rtrb::Consumer;

/// A fading level has this many bits more than a gain, so that a slow fade still moves in each block.
const FINE_BITS: u32 = 20;

/// Where the music's level is heading. It is one word, so that the mixer sees all of a change or none.
#[bitfield(u32)]
#[derive(PartialEq)]
pub struct Fade {
    #[bits(11)]
    gain: u32,
    #[bits(20)]
    millis: u32,
    /// The music ends when the fade does.
    pub is_last: bool,
}

impl Fade {
    pub fn to(volume: f32, millis: u32) -> Self {
        Self::new().with_gain(resample::gain(volume) as u32).with_millis(millis.min((1 << Self::MILLIS_BITS) - 1))
    }
}

#[derive(Default)]
pub struct Controls {
    pub fade: AtomicU32,
    pub is_paused: AtomicBool,
    /// The ring holds all that is left.
    pub has_ended: AtomicBool,
    /// The game sets this and stops writing; the mixer empties the ring and clears it.
    pub wants_emptying: AtomicBool,
}

pub struct Deck {
    /// Before `controls`, so that it is dropped first: the game frees both once `controls` is let go.
    ring: Consumer<StereoSample>,
    controls: Arc<Controls>,
    rate: u32,
    fraction: u32,
    fade: Fade,
    level: u32,
    /// The change of `level` for each sample.
    speed: u32,
    /// That of the last block; `None` if the next needs no ramp.
    gain: Option<i32>,
}

impl Deck {
    /// Music that starts in the middle of a wave must be ramped in; any other keeps its attack.
    pub fn new(ring: Consumer<StereoSample>, controls: Arc<Controls>, rate: u32, is_at_start: bool) -> Self {
        let gain = (!is_at_start).then_some(0);
        Self { ring, controls, rate, fraction: 0, fade: Fade::new(), level: 0, speed: 0, gain }
    }

    /// Adds the next block. Returns whether the deck is still wanted.
    pub fn mix(&mut self, sample_rate: u32, shared: &Shared, window: &mut Window<2>, buses: &mut Buses) -> bool {
        let (step, len) = (resample::step(self.rate, sample_rate), buses.len() as u32);
        let end = self.fraction + step * len;
        let needed = (end >> FRACTION_BITS) as usize + 2;
        let (wants_emptying, has_ended) =
            (self.controls.wants_emptying.load(Acquire), self.controls.has_ended.load(Acquire));
        let is_halted = wants_emptying || self.controls.is_paused.load(Relaxed);
        // One block is kept in hand, to die away in.
        let is_starved = !has_ended && self.ring.slots() < 2 * needed;
        let is_held = is_halted || is_starved;

        self.follow_fade(sample_rate, if is_held { 0 } else { len });
        let level = resample::scale((self.level >> FINE_BITS) as i32, shared.music_gain.load(Relaxed));
        let gain = if is_held { 0 } else { level };
        let from = self.gain.replace(gain).unwrap_or(gain);
        if is_starved && !is_halted && from != 0 {
            shared.music_underruns.fetch_add(1, Relaxed);
        }
        if (!is_held || from != 0) && !self.ring.is_empty() {
            self.take(&mut window[..needed]);
            let mut position = core::mem::replace(&mut self.fraction, end % ONE_SAMPLE);
            resample::ramp([from; 2], [gain; 2], buses.full_rate(), |gains, sums| {
                resample::add_run(window, position, step, gains, sums);
                position += step * sums.len() as u32;
            });
        }
        if wants_emptying {
            self.ring.read_chunk(self.ring.slots()).into_iter().for_each(|all| all.commit_all());
            self.controls.wants_emptying.store(false, Release);
        }
        !(self.fade.is_last() && (is_held || self.level == 0))
    }

    fn follow_fade(&mut self, sample_rate: u32, samples: u32) {
        let fade = Fade::from_bits(self.controls.fade.load(Relaxed));
        let goal = fade.gain() << FINE_BITS;
        let distance = goal.abs_diff(self.level);
        if core::mem::replace(&mut self.fade, fade) != fade {
            self.speed = distance.div_ceil((fade.millis() * (sample_rate / 100) / 10).max(1));
        }
        let change = self.speed.saturating_mul(samples).min(distance);
        self.level = if goal > self.level { self.level + change } else { self.level - change };
    }

    /// Fills `out` from the ring, and then with silence. The last two stay in the ring, to start the next block.
    fn take(&mut self, out: &mut [StereoSample]) {
        let Ok(chunk) = self.ring.read_chunk(out.len().min(self.ring.slots())) else { return };
        let ((first, second), len) = (chunk.as_slices(), chunk.len());
        out[..first.len()].copy_from_slice(first);
        out[first.len()..len].copy_from_slice(second);
        out[len..].fill([0; 2]);
        chunk.commit(len.min(out.len() - 2));
    }
}
