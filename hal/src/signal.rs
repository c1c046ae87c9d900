//! The steps of sound decoding that a console's CPU does in fewer instructions than a compiler finds.

use crate::math::ROUNDING_BIAS;

/// Each method's default is the portable one. A back end overrides those that its CPU does better.
pub trait Kernels: 'static {
    /// `sum + a * b`. The product may or may not be rounded first.
    #[inline(always)]
    fn add_product(sum: f32, a: f32, b: f32) -> f32 {
        sum + a * b
    }

    /// `sum - a * b`. The product may or may not be rounded first.
    #[inline(always)]
    fn subtract_product(sum: f32, a: f32, b: f32) -> f32 {
        sum - a * b
    }

    /// Rounds left and right levels to samples, saturating. It goes to the nearest, or else towards zero.
    /// NaN gives any sample.
    #[inline(always)]
    fn store_samples(levels: [f32; 2], samples: &mut [i16; 2]) {
        const LOWEST: i32 = ROUNDING_BIAS.to_bits() as i32 + i16::MIN as i32;
        let [left, right] = levels.map(|level| (level + ROUNDING_BIAS).to_bits() as i32);
        *samples = [left as i16, right as i16];
        if (left.wrapping_sub(LOWEST) | right.wrapping_sub(LOWEST)) >> 16 != 0 {
            core::hint::cold_path();
            *samples = [left, right].map(|bits| bits.clamp(LOWEST, LOWEST + 0xffff) as i16);
        }
    }
}

/// The kernels that any CPU runs.
pub struct Portable;

impl Kernels for Portable {}
