//! The VFP's multiply-accumulates and the ARM11's saturation, which the compiler does not use.

use core::arch::asm;
use retrohal_hal::signal::Kernels;

/// The 3DS's arithmetic for sound.
pub struct N3dsKernels;

impl Kernels for N3dsKernels {
    #[inline(always)]
    fn add_product(mut sum: f32, a: f32, b: f32) -> f32 {
        // SAFETY: it only computes.
        unsafe {
            asm!("vmla.f32 {}, {}, {}", inout(sreg) sum, in(sreg) a, in(sreg) b, options(pure, nomem, nostack));
        }
        sum
    }

    #[inline(always)]
    fn subtract_product(mut sum: f32, a: f32, b: f32) -> f32 {
        // SAFETY: it only computes.
        unsafe {
            asm!("vmls.f32 {}, {}, {}", inout(sreg) sum, in(sreg) a, in(sreg) b, options(pure, nomem, nostack));
        }
        sum
    }

    #[inline(always)]
    fn store_samples(levels: [f32; 2], samples: &mut [i16; 2]) {
        *samples = levels.map(|level| {
            let whole: i32;
            // SAFETY: it only computes. The conversion saturates.
            unsafe {
                asm!("vcvtr.s32.f32 {}, {}", lateout(sreg) whole, in(sreg) level, options(pure, nomem, nostack));
            }
            whole.clamp(i16::MIN.into(), i16::MAX.into()) as i16
        });
    }
}
