//! Styled sprites with paired singles, which work on x and y at once and convert integers as they load and store.
//!
//! LLVM has no mnemonics for them, and knows nothing of a register's second half, so the work is one block.

use crate::gpu::vertices::FRACTION_BITS;
use bitfield_struct::bitfield;
use core::arch::asm;
use core::mem::MaybeUninit;
use retrohal_hal::math::{COSINE_TERMS as COS, SINE_TERMS as SIN, turns};
use retrohal_hal::{Sprite, Style, Vec2, vec2};

#[bitfield(u32)]
struct Quantiser {
    store_type: u8,
    store_shift: u8,
    load_type: u8,
    load_shift: u8,
}

const I16: u8 = 7;

static TERMS: [[f32; 2]; 5] =
    [[COS[0], SIN[0]], [COS[1], SIN[1]], [COS[2], SIN[2]], [COS[3], SIN[3]], [COS[4], SIN[4]]];

/// Sets GQR1 to load a sprite's edges and to store its corners.
pub fn start() {
    let quantiser = Quantiser::new().with_load_type(I16).with_store_type(I16).with_store_shift(FRACTION_BITS);
    // SAFETY: only this module uses the register.
    unsafe { asm!("mtspr 913, {}", "isync", in(reg) quantiser.into_bits()) }
}

/// One instruction. `madd_first d, a, c, b` is `d = a * c.first + b`; `merge d, a, b` is `(a.first, b.first)`.
#[rustfmt::skip]
macro_rules! ps {
    (load $d:ident, $offset:literal($base:ident), $gqr:literal) => { ps!(@memory 56, $d, $offset, $base, $gqr) };
    (store $d:ident, $offset:literal($base:ident), $gqr:literal) => { ps!(@memory 60, $d, $offset, $base, $gqr) };
    (mul_first $d:ident, $a:ident, $c:ident) => { ps!(@fields 12, $d << 21, $a << 16, $c << 6) };
    (madd_first $d:ident, $a:ident, $c:ident, $b:ident) => { ps!(@fields 14, $d << 21, $a << 16, $b << 11, $c << 6) };
    (madd_second $d:ident, $a:ident, $c:ident, $b:ident) => { ps!(@fields 15, $d << 21, $a << 16, $b << 11, $c << 6) };
    (sub $d:ident, $a:ident, $b:ident) => { ps!(@fields 20, $d << 21, $a << 16, $b << 11) };
    (add $d:ident, $a:ident, $b:ident) => { ps!(@fields 21, $d << 21, $a << 16, $b << 11) };
    (abs $d:ident) => { ps!(@fields 264, $d << 21, $d << 11) };
    (merge $d:ident, $a:ident, $b:ident) => { ps!(@fields 528, $d << 21, $a << 16, $b << 11) };
    (second $d:ident, $a:ident) => { ps!(@fields 624, $d << 21, $a << 16, $a << 11) };
    (@fields $code:literal $(, $register:ident << $shift:literal)*) => {
        concat!(".long (4 << 26) | (", $code, " << 1)" $(, " | ({", stringify!($register), "} << ", $shift, ")")*)
    };
    (@memory $code:literal, $d:ident, $offset:literal, $base:ident, $gqr:literal) => {
        concat!(".long (", $code, " << 26) | ({", stringify!($d), "} << 21) | ({", stringify!($base), "} << 16) | (", $gqr, " << 12) | ", $offset)
    };
}

/// A styled sprite's corners as the GPU reads them, and twice the furthest that they reach from zero.
#[inline(always)]
pub fn fixed_corners(sprite: &Sprite, at: Vec2, style: &Style) -> ([u32; 4], Vec2) {
    let mut words = [MaybeUninit::<u32>::uninit(); 4];
    let [near, far]: [u32; 2] = bytemuck::cast(sprite.edges());
    (words[0], words[1]) = (MaybeUninit::new(near), MaybeUninit::new(far));
    let (span_x, span_y): (f32, f32);
    // SAFETY: it reads `TERMS` and the first two words, and writes all four.
    let corners = unsafe {
        asm!(
            // `hal::math::direction`, with the cosine and the sine side by side.
            "fmuls {c}, {t}, {t}",
            ps!(load a, 32(terms), 0),
            ps!(load b, 24(terms), 0), ps!(madd_first a, a, c, b),
            ps!(load b, 16(terms), 0), ps!(madd_first a, a, c, b),
            ps!(load b, 8(terms), 0), ps!(madd_first a, a, c, b),
            ps!(load b, 0(terms), 0), ps!(madd_first a, a, c, b),
            ps!(second b, a),
            "fmuls {b}, {b}, {t}",
            // The sprite's own axes.
            ps!(merge across, a, b), ps!(mul_first across, across, scale_x),
            "fneg {b}, {b}",
            ps!(merge down, b, a), ps!(mul_first down, down, scale_y),
            // `shape::corners`. `c` is first the left and top edge, and `d` the right and bottom one.
            ps!(load c, 0(words), 1), ps!(load d, 4(words), 1),
            ps!(merge right, x, y),
            ps!(madd_first left, across, c, right), ps!(madd_first right, across, d, right),
            ps!(madd_second a, down, c, left), ps!(madd_second b, down, c, right),
            ps!(madd_second c, down, d, right), ps!(madd_second d, down, d, left),
            ps!(store a, 0(words), 1), ps!(store b, 4(words), 1), ps!(store c, 8(words), 1), ps!(store d, 12(words), 1),
            // Twice a parallelogram's middle, and its two sides.
            ps!(add c, c, a), ps!(sub b, b, a), ps!(sub d, d, a),
            ps!(abs b), ps!(abs c), ps!(abs d),
            ps!(add a, b, c), ps!(add a, a, d), ps!(second b, a),
            terms = in(reg_nonzero) &TERMS, words = in(reg_nonzero) &mut words,
            t = in(freg) turns(style.rotation), x = in(freg) at.x, y = in(freg) at.y,
            scale_x = in(freg) style.scale.x, scale_y = in(freg) style.scale.y,
            a = out(freg) span_x, b = out(freg) span_y, c = out(freg) _, d = out(freg) _,
            across = out(freg) _, down = out(freg) _, left = out(freg) _, right = out(freg) _,
            options(nostack),
        );
        words.map(|word| word.assume_init())
    };
    (corners, vec2(span_x, span_y))
}
