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

        let block = Block { turns: &self.turns, points };
        let (tail, (after, rest)) = (&mut tail[..pairs], after[..pairs].split_at_mut(shared));
        let (shared_tail, rest_tail) = tail.split_at_mut(shared);
        for k in 0..shared {
            let ([earlier_odd, earlier_even], [later_even, later_odd]) = (&mut before[shared - 1 - k], &mut after[k]);
            let [even_tail, odd_tail] = &mut shared_tail[k];
            // SAFETY: `shared` is at most `pairs`.
            unsafe {
                mix::<K, CHANNELS>(block.halves::<K, 0>(k), even_tail, window[k][0], earlier_even, later_even);
                mix::<K, CHANNELS>(block.halves::<K, 1>(k), odd_tail, window[k][1], earlier_odd, later_odd);
            }
        }
        for (k, (samples, tail)) in rest.iter_mut().zip(rest_tail).enumerate() {
            // SAFETY: `rest` is `pairs - shared` long.
            let [even, odd] = unsafe { [block.halves::<K, 0>(shared + k), block.halves::<K, 1>(shared + k)] };
            store::<K, CHANNELS>(even[0], &mut samples[0]);
            store::<K, CHANNELS>(odd[0], &mut samples[1]);
            *tail = [even[1], odd[1]];
        }
    }
}

/// A block's points, two for each item of `turns`.
struct Block<'a, const CHANNELS: usize> {
    turns: &'a [[[f32; 2]; 2]],
    points: [&'a [Complex]; CHANNELS],
}

impl<const CHANNELS: usize> Block<'_, CHANNELS> {
    /// The head and the tail at distance `2 * k + ODD`.
    ///
    /// # Safety
    /// `k` is an index of `turns`.
    #[inline(always)]
    unsafe fn halves<K: Kernels, const ODD: usize>(&self, k: usize) -> [[f32; CHANNELS]; 2] {
        let index = if ODD == 0 { k } else { 2 * self.turns.len() - 1 - k };
        let mut halves = [[0.0; CHANNELS]; 2];
        for (channel, points) in self.points.iter().enumerate() {
            // SAFETY: the caller vouches for `k`, and there are twice as many points.
            let ([re, im], [cosine, sine]) =
                unsafe { (*points.get_unchecked(index), self.turns.get_unchecked(k)[ODD]) };
            halves[ODD][channel] = K::add_product(re * sine, im, cosine);
            halves[1 - ODD][channel] = K::subtract_product(im * sine, re, cosine);
        }
        halves
    }
}

/// Gives the samples on each side of the fold, and swaps the old tail for the new.
#[inline(always)]
fn mix<K: Kernels, const CHANNELS: usize>(
    [head, new_tail]: [[f32; CHANNELS]; 2],
    tail: &mut [f32; CHANNELS],
    [low, high]: [f32; 2],
    earlier: &mut [i16; 2],
    later: &mut [i16; 2],
) {
    let old = core::mem::replace(tail, new_tail);
    store::<K, CHANNELS>(from_fn(|channel| K::subtract_product(old[channel] * high, head[channel], low)), earlier);
    store::<K, CHANNELS>(from_fn(|channel| K::add_product(head[channel] * high, old[channel], low)), later);
}
