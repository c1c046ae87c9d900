//! The pixel formats that colour buffers, screens and textures share, and their tiling.

use super::registers::bits;
use anyhow::{Context, Result};

/// Red, green, blue and alpha.
pub type Colour = [u8; 4];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Rgba8,
    Rgb8,
    Rgba5551,
    Rgb565,
    Rgba4,
}

/// Stretches a value of `width` bits to eight.
pub const fn widen(value: u32, width: u32) -> u8 {
    match width {
        0 => 0xFF,
        1 => value as u8 * 0xFF,
        _ => (value << (8 - width) | value >> (2 * width - 8)) as u8,
    }
}

/// The index of a pixel in rows of 8x8 tiles, each in Morton order.
pub const fn tiled(x: u32, row: u32, width: u32) -> usize {
    const SPREAD: [u32; 8] = [0, 1, 4, 5, 16, 17, 20, 21];
    ((row & !7) * width + (x & !7) * 8 + SPREAD[x as usize & 7] + 2 * SPREAD[row as usize & 7]) as usize
}

impl Format {
    /// By its number for textures and colour buffers.
    pub fn of_texture(code: u32) -> Result<Self> {
        let formats = [Self::Rgba8, Self::Rgb8, Self::Rgba5551, Self::Rgb565, Self::Rgba4];
        formats.get(code as usize).copied().with_context(|| format!("there is no colour format {code}"))
    }

    /// By its number for screens and transfers, where two formats have changed places.
    pub fn of_screen(code: u32) -> Result<Self> {
        Self::of_texture(if let 2 | 3 = code { code ^ 1 } else { code })
    }

    /// The bits of each channel, from the top of the pixel down.
    const fn widths(self) -> [u32; 4] {
        match self {
            Self::Rgba8 => [8, 8, 8, 8],
            Self::Rgb8 => [8, 8, 8, 0],
            Self::Rgba5551 => [5, 5, 5, 1],
            Self::Rgb565 => [5, 6, 5, 0],
            Self::Rgba4 => [4, 4, 4, 4],
        }
    }

    pub const fn bytes(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Rgb8 => 3,
            _ => 2,
        }
    }

    #[inline]
    pub fn read(self, data: &[u8], index: usize) -> Colour {
        match data[index * self.bytes()..][..self.bytes()] {
            [alpha, blue, green, red] => [red, green, blue, alpha],
            [blue, green, red] => [red, green, blue, 0xFF],
            ref pair => {
                let (word, mut low) = (u32::from(pair[1]) << 8 | u32::from(pair[0]), 16);
                self.widths().map(|width| {
                    low -= width;
                    widen(bits(word, low, width.max(1)), width)
                })
            }
        }
    }

    #[inline]
    pub fn write(self, data: &mut [u8], index: usize, colour: Colour) {
        let pack = |word: u32, (value, width): (u8, u32)| word << width | u32::from(value) >> (8 - width);
        let word = colour.into_iter().zip(self.widths()).fold(0, pack);
        for (byte, value) in data[index * self.bytes()..][..self.bytes()].iter_mut().zip(word.to_le_bytes()) {
            *byte = value;
        }
    }
}
