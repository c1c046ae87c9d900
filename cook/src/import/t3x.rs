//! The 3DS's texture files, as tex3ds writes them.

use super::{Imported, MAX_PIXELS, checked_size, decompress};
use crate::bitmap::Bitmap;
use crate::reader::Reader;
use crate::texture::native;
use anyhow::{Context, Result, ensure};
use retrohal_3ds::gpu::Layout;
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size, ivec2};

/// The GPU's numbers for its formats. Number 1 is 24-bit colour, and 6 two channels for bump maps.
const FORMATS: [Option<Format>; 14] = {
    use Format::*;
    [
        Some(Rgba8),
        Some(Rgba8),
        Some(Rgba5551),
        Some(Rgb565),
        Some(Rgba4),
        Some(La8),
        None,
        Some(L8),
        Some(A8),
        Some(La4),
        Some(L4),
        Some(A4),
        Some(Etc1),
        Some(Etc1a4),
    ]
};
const RGB8: u8 = 1;
const CUBE_MAP: u8 = 1 << 6;
/// Texture coordinates are stored in this many steps.
const STEPS: i32 = 1024;

pub fn decode(bytes: &[u8]) -> Result<Imported> {
    let mut reader = Reader::new(bytes);
    let (count, shape, code, _mipmaps) = (reader.u16()?, reader.u8()?, reader.u8()?, reader.u8()?);
    ensure!(shape & CUBE_MAP == 0, "it is a cube map; export its faces as pictures of their own");
    let size = Size::new(8 << (shape & 7), 8 << (shape >> 3 & 7));
    let format = FORMATS
        .get(usize::from(code))
        .copied()
        .flatten()
        .with_context(|| format!("its texture format, {code}, is not a colour format"))?;
    let regions = reader.many(count.into(), |reader| reader.many(6, Reader::u16))?;
    let texels = match code {
        RGB8 => decompress::decompress(reader, size.area() * 3)?
            .chunks(3)
            .flat_map(|bgr| [255, bgr[0], bgr[1], bgr[2]])
            .collect(),
        _ => decompress::decompress(reader, size.area() * format.bits() / 8)?,
    };
    let whole = native::decode::<Layout>(format, size, size, &texels, &[])?;

    let pixels: u64 = regions.iter().map(|region| u64::from(region[0]) * u64::from(region[1])).sum();
    ensure!(pixels <= MAX_PIXELS, "its pictures have more than {MAX_PIXELS} pixels in all");
    let mut frames = regions.iter().map(|region| cut(&whole, region)).collect::<Result<Vec<_>>>()?;
    let name = format!("T3X {format:?}");
    Ok(if count == 1 {
        Imported::single(name, frames.remove(0))
    } else {
        Imported { frames, ..Imported::single(name, whole) }
    })
}

/// `region` is a width, a height, and the left, top, right and bottom texture coordinates, with v upwards.
fn cut(whole: &Bitmap, region: &[u16]) -> Result<Bitmap> {
    let size = checked_size(region[0].into(), region[1].into())?;
    let ([left, top, bottom], atlas) = ([region[2], region[3], region[5]].map(i32::from), whole.size.as_ivec2());
    // A picture that was turned to fit has its top below its bottom, and each pair of coordinates exchanged.
    let is_turned = top < bottom;
    let corner = if is_turned { ivec2(top, STEPS - left) } else { ivec2(left, STEPS - top) } * atlas / STEPS;
    let mut is_inside = true;
    let bitmap = Bitmap::from_fn(size, |x, y| -> Color {
        let at = corner + if is_turned { ivec2(y as i32, -1 - x as i32) } else { ivec2(x as i32, y as i32) };
        is_inside &= at.min_element() >= 0 && at.cmplt(atlas).all();
        whole.clamped(at)
    });
    ensure!(is_inside, "one of its pictures lies outside its texture; export it again");
    Ok(bitmap)
}
