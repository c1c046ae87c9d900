//! Arithmetic that is cheap on every console and gives the same bits on all of them.

use core::f32::consts::TAU;
use glam::Vec2;

/// Adding this to an `f32` under 2^22 leaves the nearest whole number in its low bits. A cast costs about
/// twenty instructions on these CPUs, because it saturates.
pub const ROUNDING_BIAS: f32 = 12_582_912.0;

/// The whole number in a sum that includes [`ROUNDING_BIAS`]. NaN and values past 2^22 give a result
/// that is at least 2^22 from zero.
#[inline(always)]
pub fn unbias(sum: f32) -> i32 {
    sum.to_bits().wrapping_sub(ROUNDING_BIAS.to_bits()) as i32
}

/// The nearest whole number, with ties to even, for values under 2^22.
#[inline(always)]
pub fn round(value: f32) -> i32 {
    unbias(value + ROUNDING_BIAS)
}

/// The cosine of `t` [`turns`] is the sum of these times 1, t², t⁴ and so on: a least-squares fit that is exact at
/// zero. It is public for GPUs that work it out themselves.
pub const COSINE_TERMS: [f32; 5] = [1.0, -19.733_128, 64.702_88, -82.558_39, 45.918_81];
/// The same for the sine over `t`.
pub const SINE_TERMS: [f32; 5] = [6.283_054, -41.331_12, 81.365_47, -74.470_79, 32.768_528];

/// An angle as at most half a turn either way.
#[inline(always)]
pub fn turns(radians: f32) -> f32 {
    let turns = radians * (1.0 / TAU);
    turns - ((turns + ROUNDING_BIAS) - ROUNDING_BIAS)
}

/// The unit vector at `radians` from the x axis: (cosine, sine), each within 0.0001.
#[inline(always)]
pub fn direction(radians: f32) -> Vec2 {
    let t = turns(radians);
    let t2 = t * t;
    let sum = |[a, b, c, d, e]: [f32; 5]| a + t2 * (b + t2 * (c + t2 * (d + t2 * e)));
    Vec2::new(sum(COSINE_TERMS), t * sum(SINE_TERMS))
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;

    #[test]
    fn direction_is_close_to_the_exact_one() {
        for step in -20_000..20_000 {
            let angle = step as f32 / 1000.0;
            let exact = Vec2::new(angle.cos(), angle.sin());
            assert!(direction(angle).abs_diff_eq(exact, 1e-4), "at {angle}");
        }
        assert_eq!(direction(0.0), Vec2::X);
    }

    #[test]
    fn rounding_goes_to_the_nearest_and_sends_nonsense_far_away() {
        assert_eq!([-1.6, -0.4, 0.5, 1.5, 4_000_000.0].map(round), [-2, 0, 0, 2, 4_000_000]);
        for value in [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1e30, -ROUNDING_BIAS, -2e7] {
            assert!(round(value).unsigned_abs() >= 1 << 22, "{value}");
        }
    }
}
