//! One mipmap level in a GPU's layout, written and read.

use super::{Palette, blocks};
use crate::bitmap::Bitmap;
use crate::reader::CUT_OFF;
use anyhow::{Result, ensure};
use retrohal_backend::layout::{BlockByte, TextureLayout};
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size};

/// `bitmap` is already padded. `is_careful` compresses slowly and well.
pub fn encode<L: TextureLayout>(format: Format, bitmap: &Bitmap, palette: &Palette, is_careful: bool, out: &mut [u8]) {
    let width = usize::from(bitmap.size.width);
    if format.is_compressed() {
        let standard = blocks::compress(format, bitmap, is_careful);
        return for_each_block_byte::<L>(format, bitmap.size, |native, from, change| {
            out[native] = change(standard[from])
        });
    }
    let mut last = None;
    for (y, row) in bitmap.pixels.chunks_exact(width).enumerate() {
        for (x, &color) in row.iter().enumerate() {
            let texel = match last {
                Some((same, texel)) if same == color => texel,
                _ if format.palette_len() > 0 => palette.index(color).into(),
                _ => L::pack(format, color),
            };
            last = Some((color, texel));
            L::place(format, width, x, y).store(format, out, texel);
        }
    }
}

pub fn encode_palette<L: TextureLayout>(format: Format, palette: &Palette, out: &mut [u8]) {
    for (index, &color) in palette.colors().iter().enumerate() {
        L::palette_place(format, index).store(format, out, L::pack(format, color));
    }
}

pub fn decode_palette<L: TextureLayout>(format: Format, bytes: &[u8]) -> Vec<Color> {
    (0..bytes.len() * 8 / format.bits())
        .map(|index| L::unpack(format, L::palette_place(format, index).load(format, bytes)))
        .collect()
}

/// The top-left `size` of a level that is stored as `padded`. With a palette, texels of any width are indices into it.
pub fn decode<L: TextureLayout>(
    format: Format,
    padded: Size,
    size: Size,
    bytes: &[u8],
    palette: &[Color],
) -> Result<Bitmap> {
    let len = (padded.area() * format.bits()).div_ceil(8);
    ensure!(bytes.len() >= len, CUT_OFF);
    if format.is_compressed() {
        return Ok(decode_blocks::<L>(format, padded, &bytes[..len], blocks::THIRDS).crop(size.into()));
    }
    let mut is_in_palette = true;
    let bitmap = Bitmap::from_fn(size, |x, y| {
        let texel = L::place(format, padded.width.into(), x, y).load(format, bytes);
        if palette.is_empty() && format.palette_len() == 0 {
            return L::unpack(format, texel);
        }
        is_in_palette &= (texel as usize) < palette.len();
        palette.get(texel as usize).copied().unwrap_or_default()
    });
    ensure!(is_in_palette, "it uses colours that its palette of {} lacks; export it again", palette.len());
    Ok(bitmap)
}

/// A whole compressed level, with its blocks' ends mixed by `weight`.
pub fn decode_blocks<L: TextureLayout>(format: Format, size: Size, bytes: &[u8], weight: (u16, u16)) -> Bitmap {
    let mut standard = vec![0; bytes.len()];
    for_each_block_byte::<L>(format, size, |native, to, change| standard[to] = change(bytes[native]));
    blocks::decompress(format, size, &standard, weight)
}

/// Calls `visit` with each byte's offset in the GPU's layout, its offset in standard rows of blocks, and the
/// change that turns either into the other.
fn for_each_block_byte<L: TextureLayout>(
    format: Format,
    size: Size,
    mut visit: impl FnMut(usize, usize, fn(u8) -> u8),
) {
    let (width, len) = (usize::from(size.width), blocks::block_len(format));
    for block in 0..size.area() / 16 {
        let native = L::block(width, block % (width / 4), block / (width / 4)) * len;
        for index in 0..len {
            match L::block_byte(format, index) {
                BlockByte::Same(at) => visit(native + index, block * len + at, |byte| byte),
                BlockByte::Reversed(at) => {
                    visit(native + index, block * len + at, |byte| {
                        byte.rotate_left(2) & 0x33 | byte.rotate_right(2) & 0xcc
                    });
                }
            }
        }
    }
}
