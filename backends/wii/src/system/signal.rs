//! Broadway's fused multiplies and its converting store, none of which the compiler uses.

use core::arch::asm;
use retrohal_hal::signal::Kernels;

/// The quantisation register that start-up sets to convert to and from `i16`.
const I16_FORMAT: u32 = 5;

/// The Wii's arithmetic for sound.
pub struct WiiKernels;

impl Kernels for WiiKernels {
    #[inline(always)]
    fn add_product(sum: f32, a: f32, b: f32) -> f32 {
        let result;
        // SAFETY: it only computes.
        unsafe {
            asm!("fmadds {}, {}, {}, {}", lateout(freg) result, in(freg) a, in(freg) b, in(freg) sum, options(pure, nomem, nostack));
        }
        result
    }

    #[inline(always)]
    fn subtract_product(sum: f32, a: f32, b: f32) -> f32 {
        let result;
        // SAFETY: it only computes.
        unsafe {
            asm!("fnmsubs {}, {}, {}, {}", lateout(freg) result, in(freg) a, in(freg) b, in(freg) sum, options(pure, nomem, nostack));
        }
        result
    }

    /// This rounds towards zero.
    #[inline(always)]
    fn store_samples([left, right]: [f32; 2], samples: &mut [i16; 2]) {
        // SAFETY: each store writes one `i16` of `samples`.
        unsafe {
            asm!(
                ".long {store} | {left} << 21 | {samples} << 16",
                ".long {store} | {right} << 21 | {samples} << 16 | 2",
                // `psq_st` of a register's first half. LLVM has no mnemonic for it.
                store = const 60u32 << 26 | 1 << 15 | I16_FORMAT << 12,
                left = in(freg) left,
                right = in(freg) right,
                samples = in(reg_nonzero) samples,
                options(nostack),
            );
        }
    }
}
