//! The inverse MDCT, but for its last rotation, which `overlap` does along with the window.
//!
//! The `2M` lines are paired into `M` complex points, `z[n] = X[2n] + i X[2M - 1 - 2n]`, and transformed to
//! `Z[k] = Σ z[n] exp(-2πi n (k + ¼) / M)`. The quarter takes the place of the usual rotation before an FFT: it
//! costs a few constants in the first pass, and nothing in the others.

use crate::Result;
use crate::memory::Allowance;
use crate::trigonometry::direction;
use alloc::vec::Vec;
use core::f32::consts::FRAC_1_SQRT_2;
use retrohal_hal::signal::Kernels;

/// A real part and an imaginary one.
pub type Complex = [f32; 2];

/// The cosines of whole sixteenths of a half turn.
const COSINES: [f32; 9] =
    [1.0, 0.980_785_25, 0.923_879_5, 0.831_469_6, FRAC_1_SQRT_2, 0.555_570_24, 0.382_683_43, 0.195_090_32, 0.0];

/// Turns a point clockwise by the angle with this cosine and sine.
#[inline(always)]
pub fn turn<K: Kernels>([re, im]: Complex, [cosine, sine]: [f32; 2]) -> Complex {
    [K::add_product(re * cosine, im, sine), K::subtract_product(im * cosine, re, sine)]
}

#[inline(always)]
fn turn_sixteenths<K: Kernels>(point @ [re, im]: Complex, sixteenths: usize) -> Complex {
    match sixteenths {
        0 => point,
        4 => [(re + im) * FRAC_1_SQRT_2, (im - re) * FRAC_1_SQRT_2],
        _ => turn::<K>(point, [COSINES[sixteenths], COSINES[8 - sixteenths]]),
    }
}

/// `a + b` and `a - b`.
#[inline(always)]
fn butterfly(a: Complex, b: Complex) -> [Complex; 2] {
    [[a[0] + b[0], a[1] + b[1]], [a[0] - b[0], a[1] - b[1]]]
}

/// `a - ib` and `a + ib`.
#[inline(always)]
fn quarter_butterfly(a: Complex, b: Complex) -> [Complex; 2] {
    [[a[0] + b[1], a[1] - b[0]], [a[0] - b[1], a[1] + b[0]]]
}

#[inline(always)]
fn transform_four([a, b, c, d]: [Complex; 4]) -> [Complex; 4] {
    let ([even_sum, even_difference], [odd_sum, odd_difference]) = (butterfly(a, c), butterfly(b, d));
    let ([z0, z2], [z1, z3]) = (butterfly(even_sum, odd_sum), quarter_butterfly(even_difference, odd_difference));
    [z0, z1, z2, z3]
}

/// One of the points of a group of the first pass, already turned.
#[inline(always)]
fn first_input<K: Kernels>(spectrum: &[f32], radix: usize, group: usize, index: usize) -> Complex {
    let line = 2 * group + index * (spectrum.len() / radix);
    turn_sixteenths::<K>([spectrum[line], spectrum[spectrum.len() - 1 - line]], index * 8 / radix)
}

/// The tables for one block size.
pub struct Fft {
    /// Where each group of the first pass goes: its number with the base-4 digits reversed.
    places: Vec<u16>,
    /// The turns of each butterfly of the later passes, in order.
    turns: Vec<[[f32; 2]; 3]>,
}

/// The size of the first pass's groups, which leaves a power of four for the other passes.
const fn first_radix(points: usize) -> usize {
    if points.trailing_zeros() % 2 == 1 { 8 } else { 4 }
}

impl Fft {
    pub fn new(points: usize, memory: &mut Allowance) -> Result<Self> {
        let radix = first_radix(points);
        let passes = (points / radix).trailing_zeros() / 2;
        let reversed = |group: usize| (0..passes).fold(0, |place, digit| place << 2 | (group >> (2 * digit) & 3));
        let places = memory.table(points / radix, |group| (reversed(group) * radix) as u16)?;
        let mut turns = memory.room((points - radix) / 3)?;
        for span in (0..passes).map(|pass| radix << (2 * pass)) {
            let step = 0.25 / span as f32;
            turns.extend((0..span).map(|k| [1.0, 2.0, 3.0].map(|n| direction(n * (k as f32 + 0.25) * step))));
        }
        Ok(Self { places, turns })
    }

    /// Transforms `spectrum` into `out`, which is half as long.
    pub fn run<K: Kernels>(&self, spectrum: &[f32], out: &mut [Complex]) {
        // With a constant size, addresses need no registers. These are the sizes of nearly all music.
        match out.len() {
            512 => self.run_constant::<K, 512>(spectrum, out),
            64 => self.run_constant::<K, 64>(spectrum, out),
            points => self.run_passes::<K>(points, spectrum, out),
        }
    }

    #[inline(never)]
    fn run_constant<K: Kernels, const POINTS: usize>(&self, spectrum: &[f32], out: &mut [Complex]) {
        self.run_passes::<K>(POINTS, spectrum, out);
    }

    #[inline(always)]
    fn run_passes<K: Kernels>(&self, points: usize, spectrum: &[f32], out: &mut [Complex]) {
        let (spectrum, out, radix) = (&spectrum[..2 * points], &mut out[..points], first_radix(points));
        for (group, place) in self.places[..points / radix].iter().enumerate() {
            macro_rules! transform {
                ($($index:literal)*) => { transform_four([$(first_input::<K>(spectrum, radix, group, $index)),*]) };
            }
            let out = &mut out[usize::from(*place) & (points - radix)..][..radix];
            if radix == 4 {
                out.copy_from_slice(&transform!(0 1 2 3));
                continue;
            }
            let (even, odd) = (transform!(0 2 4 6), transform!(1 3 5 7));
            [out[0], out[4]] = butterfly(even[0], odd[0]);
            [out[1], out[5]] = butterfly(even[1], turn_sixteenths::<K>(odd[1], 4));
            [out[2], out[6]] = quarter_butterfly(even[2], odd[2]);
            [out[3], out[7]] = quarter_butterfly(even[3], turn_sixteenths::<K>(odd[3], 4));
        }
        // Written out, so that each span is a constant too.
        self.merge::<K>(radix, radix, out);
        self.merge::<K>(radix, radix << 2, out);
        self.merge::<K>(radix, radix << 4, out);
        self.merge::<K>(radix, radix << 6, out);
    }

    /// Makes each four transforms of `span` points into one.
    #[inline(always)]
    fn merge<K: Kernels>(&self, radix: usize, span: usize, points: &mut [Complex]) {
        if span >= points.len() {
            return;
        }
        for (k, &[first, second, third]) in self.turns[(span - radix) / 3..][..span].iter().enumerate() {
            for group in points.chunks_exact_mut(4 * span) {
                let [a, b, c, d] = [k, k + span, k + 2 * span, k + 3 * span];
                [group[a], group[b], group[c], group[d]] = transform_four([
                    group[a],
                    turn::<K>(group[b], first),
                    turn::<K>(group[c], second),
                    turn::<K>(group[d], third),
                ]);
            }
        }
    }
}
