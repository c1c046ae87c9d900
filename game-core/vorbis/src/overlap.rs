//! From transformed points to samples in one pass: the last rotation, the window, the overlap and the rounding.
//!
//! Each half of a block mirrors itself about its middle, its fold. A rotated point gives two values at the same
//! distance from the folds: one of the first half (the head) and one of the second (the tail). The head meets the
//! last block's tail, and the two give a sample on each side of their common fold.

use crate::Result;
use crate::fft::Complex;
use crate::memory::Allowance;
use crate::trigonometry::direction;
use alloc::vec::Vec;
use core::array::from_fn;
use retrohal_hal::signal::Kernels;

/// The level of the loudest sample. Floors include it, so that nothing else need scale.
pub const FULL_SCALE: f32 = 32768.0;

/// The tables for one block size. Each item is for an even distance from the fold and the next, odd, one.
pub struct Overlap {
    turns: Vec<[[f32; 2]; 2]>,
    /// The window's lower and higher values at that distance.
    window: Vec<[[f32; 2]; 2]>,
}

/// The head and the tail of an even distance's point, or the tail and the head of an odd one's.
#[inline(always)]
fn unfold<K: Kernels>([re, im]: Complex, [cosine, sine]: [f32; 2]) -> [f32; 2] {
    [K::add_product(re * sine, im, cosine), K::subtract_product(im * sine, re, cosine)]
}

#[inline(always)]
fn store<K: Kernels, const CHANNELS: usize>(levels: [f32; CHANNELS], samples: &mut [i16; 2]) {
    K::store_samples([levels[0], levels[CHANNELS - 1]], samples);
}

impl Overlap {
    pub fn new(points: usize, memory: &mut Allowance) -> Result<Self> {
        let step = 0.25 / points as f32;
        let turn = |k: usize| direction(-(k as f32 + 0.25) * step);
        let turns = memory.table(points / 2, |k| [turn(k), turn(points - 1 - k)])?;
        let slope = |distance: usize| {
            let sine = direction(((points + distance) as f32 + 0.5) * step * 0.5)[1];
            direction(0.25 * sine * sine)
        };
        let window = memory.table(points / 2, |k| [slope(2 * k), slope(2 * k + 1)])?;
        Ok(Self { turns, window })
    }

    /// Writes the samples from the last block's centre to this one's, and leaves this block's tail in `tail`.
    /// `last` has the last block's tables, and `out` is as long as both blocks' points together.
    #[inline(never)]
    pub fn run<K: Kernels, const CHANNELS: usize>(
        &self,
        last: &Self,
        points: [&[Complex]; CHANNELS],
        tail: &mut [[f32; CHANNELS]],
        out: &mut [[i16; 2]],
    ) {
        let (pairs, last_pairs) = (self.turns.len(), last.turns.len());
        let window = if pairs < last_pairs { &self.window } else { &last.window };
        let shared = window.len();
        let points = points.map(|points| &points[..2 * pairs]);
        let tail = tail.as_chunks_mut::<2>().0;
        let (before, after) = out.as_chunks_mut::<2>().0.split_at_mut(last_pairs);
        let (alone, before) = before.split_at_mut(last_pairs - shared);

        for ([odd, even], tail) in alone.iter_mut().rev().zip(&tail[shared..]) {
            store::<K, CHANNELS>(tail[0], even);
            store::<K, CHANNELS>(tail[1], odd);
        }

        let (turns, tail, after) = (&self.turns[..], &mut tail[..pairs], &mut after[..pairs]);
        // Swaps the tail for this block's, and returns the head and the old tail.
        let mut advance = |k: usize, odd: usize| -> [[f32; CHANNELS]; 2] {
            let index = if odd == 0 { k } else { 2 * pairs - 1 - k };
            // SAFETY: both loops below keep `k` under `pairs`, and these slices were cut to match.
            let (turn, tail, points) = unsafe {
                let points: [Complex; CHANNELS] = from_fn(|channel| *points[channel].get_unchecked(index));
                (turns.get_unchecked(k)[odd], &mut tail.get_unchecked_mut(k)[odd], points)
            };
            let halves = points.map(|point| unfold::<K>(point, turn));
            [halves.map(|halves| halves[odd]), core::mem::replace(tail, halves.map(|halves| halves[1 - odd]))]
        };
        let (after, rest) = after.split_at_mut(shared);
        for k in 0..shared {
            let mut mix = |odd: usize| {
                let ([head, old], [low, high]) = (advance(k, odd), window[k][odd]);
                let earlier = from_fn(|channel| K::subtract_product(old[channel] * high, head[channel], low));
                let later = from_fn(|channel| K::add_product(head[channel] * high, old[channel], low));
                store::<K, CHANNELS>(earlier, &mut before[shared - 1 - k][1 - odd]);
                store::<K, CHANNELS>(later, &mut after[k][odd]);
            };
            mix(0);
            mix(1);
        }
        for (k, [even, odd]) in (shared..pairs).zip(rest) {
            store::<K, CHANNELS>(advance(k, 0)[0], even);
            store::<K, CHANNELS>(advance(k, 1)[0], odd);
        }
    }
}
