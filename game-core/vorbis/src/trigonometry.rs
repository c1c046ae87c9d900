//! Sines to the full precision of an `f32`. libm's go through `f64`, which the PSP does in software.

use core::f32::consts::TAU;
use retrohal_hal::math::{ROUNDING_BIAS, unbias};

/// The cosine and sine of an angle in turns.
pub fn direction(turns: f32) -> [f32; 2] {
    let quarters = turns * 4.0 + ROUNDING_BIAS;
    let x = (turns - (quarters - ROUNDING_BIAS) * 0.25) * TAU;
    let square = x * x;
    // Taylor series, for at most an eighth of a turn.
    let series = |[a, b, c, d]: [f32; 4]| square * (a + square * (b + square * (c + square * d)));
    let cosine = 1.0 + series([-1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);
    let sine = x + x * series([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    match unbias(quarters) & 3 {
        0 => [cosine, sine],
        1 => [-sine, cosine],
        2 => [-cosine, -sine],
        _ => [sine, -cosine],
    }
}
