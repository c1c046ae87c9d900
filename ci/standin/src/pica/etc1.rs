//! One texel of an ETC1 block, which the PICA200 stores as a little-endian 64-bit number.

use super::colour::widen;
use super::registers::bits;

const STEPS: [[i32; 2]; 8] = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];

pub fn texel(block: u64, x: u32, y: u32) -> [u8; 3] {
    let (header, indices) = ((block >> 32) as u32, block as u32);
    let (flipped, differential) = (bits(header, 0, 1) == 1, bits(header, 1, 1) == 1);
    let second_half = if flipped { y >= 2 } else { x >= 2 };
    let table = STEPS[bits(header, if second_half { 2 } else { 5 }, 3) as usize];
    let step = table[bits(indices, 4 * x + y, 1) as usize];
    let step = if bits(indices, 16 + 4 * x + y, 1) == 1 { -step } else { step };
    [24, 16, 8].map(|low| {
        let base = if differential {
            let difference = if second_half { (bits(header, low, 3) ^ 4).wrapping_sub(4) } else { 0 };
            widen(bits(header, low + 3, 5).wrapping_add(difference) & 31, 5)
        } else {
            widen(bits(header, if second_half { low } else { low + 4 }, 4), 4)
        };
        (i32::from(base) + step).clamp(0, 255) as u8
    })
}
