//! The engines that fill memory and convert between tiled and linear pictures.

use super::colour::{Format, tiled};
use super::registers::bits;
use crate::memory::{Memory, PHYSICAL_VRAM};
use anyhow::{Result, ensure};

/// Fills VRAM with a value of 16, 24 or 32 bits.
pub fn fill(memory: &mut Memory, at: u32, size: u32, value: u32, control: u32) -> Result<()> {
    ensure!(PHYSICAL_VRAM.contains(&at), "only VRAM can be filled");
    ensure!(size > 0 && (at | size).is_multiple_of(8), "its range is empty or not aligned");
    ensure!(matches!(control, 0x001 | 0x101 | 0x201), "control value {control:#x} is not modelled");
    memory.device_read(at, size)?;
    let pattern = &value.to_le_bytes()[..2 + bits(control, 8, 2) as usize];
    memory.device_write(at, &pattern.repeat((size as usize).div_ceil(pattern.len()))[..size as usize])
}

/// Copies a picture between two (address, size) pairs, changing its tiling and format.
pub fn display(
    memory: &mut Memory,
    (from, from_size): (u32, u32),
    (to, to_size): (u32, u32),
    flags: u32,
) -> Result<()> {
    const FLIP: u32 = 1;
    const TO_TILED: u32 = 2;
    const FORMATS: u32 = 0x7700;
    ensure!(flags & !(FLIP | TO_TILED | FORMATS) == 0 && from_size == to_size, "cropping and scaling are not modelled");
    let (source, target) = (Format::of_screen(bits(flags, 8, 3))?, Format::of_screen(bits(flags, 12, 3))?);
    let (width, height) = (bits(to_size, 0, 16), bits(to_size, 16, 16));
    ensure!(
        (from | to).is_multiple_of(16) && (width | height).is_multiple_of(8),
        "its addresses or size are not aligned"
    );
    ensure!(
        (64..=1024).contains(&width) && (16..=1024).contains(&height),
        "{width}x{height} is outside the engine's limits"
    );
    ensure!(target.bytes() <= source.bytes(), "the engine cannot widen pixels");

    let input = memory.device_read(from, width * height * source.bytes() as u32)?;
    let mut output = vec![0; (width * height) as usize * target.bytes()];
    let index = |is_tiled, x, y| if is_tiled { tiled(x, y, width) } else { (y * width + x) as usize };
    for y in 0..height {
        let row = if flags & FLIP != 0 { height - 1 - y } else { y };
        for x in 0..width {
            let colour = source.read(input, index(flags & TO_TILED == 0, x, y));
            target.write(&mut output, index(flags & TO_TILED != 0, x, row), colour);
        }
    }
    memory.device_write(to, &output)
}
