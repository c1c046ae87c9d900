use super::{BIG_MAGIC, BLOCK_HEADER_LEN, FORMATS, IMAGE, INDEXED, PALETTE, PICTURE, ROOT, with_gim_layout};
use crate::bitmap::Bitmap;
use crate::import::{Imported, checked_size};
use crate::reader::{CUT_OFF, Reader};
use crate::texture::native;
use anyhow::{Context, Result, ensure};
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size};

/// Reads the first frame and mipmap level of the first picture.
pub fn decode(bytes: &[u8]) -> Result<Imported> {
    let file = File { bytes, is_big_endian: bytes.starts_with(&BIG_MAGIC[..8]) };
    // The blocks are a tree, but one walk meets them in order.
    let (mut at, mut image, mut palette, mut pictures) = (BIG_MAGIC.len(), None, None, 0);
    while at + BLOCK_HEADER_LEN <= bytes.len() && pictures < 2 {
        let mut header = file.at(at)?;
        let (kind, _, size, child, body) = (header.u16()?, header.u16()?, header.u32()?, header.u32()?, header.u32()?);
        let body = at.saturating_add(body as usize);
        match kind {
            PICTURE => pictures += 1,
            IMAGE => _ = image.get_or_insert(body),
            PALETTE => _ = palette.get_or_insert(body),
            _ => {}
        }
        at = at
            .saturating_add((if matches!(kind, ROOT | PICTURE) { child } else { size } as usize).max(BLOCK_HEADER_LEN));
    }
    let image = file.plane(image.context(CUT_OFF)?)?;
    let colors = if image.is_indexed {
        let palette = file.plane(palette.context("it has indices and no palette; it may be cut off")?)?;
        ensure!(!palette.is_indexed, "its palette holds no colours; export it again");
        file.pixels(&palette, &[])?.pixels
    } else {
        Vec::new()
    };
    let (order, endian) =
        (if image.is_swizzled { "swizzled" } else { "linear" }, if file.is_big_endian { "big" } else { "little" });
    Ok(Imported::single(format!("GIM {:?}, {order}, {endian}-endian", image.format), file.pixels(&image, &colors)?))
}

struct File<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
}

/// The body of an image or a palette.
struct Plane<'a> {
    format: Format,
    is_indexed: bool,
    is_swizzled: bool,
    size: Size,
    padded: Size,
    texels: &'a [u8],
}

impl<'a> File<'a> {
    fn at(&self, offset: usize) -> Result<Reader<'a>> {
        Reader::at(self.bytes, offset).map(|reader| if self.is_big_endian { reader.big_endian() } else { reader })
    }

    fn plane(&self, start: usize) -> Result<Plane<'a>> {
        let mut body = self.at(start.saturating_add(4))?;
        let (code, order, width, height, _bits) = (body.u16()?, body.u16()?, body.u16()?, body.u16()?, body.u16()?);
        let (pitch_align, _, table) = (body.u16()?, body.take(8)?, body.u32()?);
        let format = *FORMATS.get(usize::from(code)).with_context(|| format!("its format, {code}, is unknown"))?;
        let (size, is_swizzled) = (checked_size(width.into(), height.into())?, order != 0 && !format.is_compressed());
        let (row_align, rows) = match (format.is_compressed(), is_swizzled) {
            (true, _) => (4 * format.bits(), height.next_multiple_of(4)),
            (_, true) => (usize::from(pitch_align).max(1).next_multiple_of(16) * 8, height.next_multiple_of(8)),
            // Some encoders state padding rows for a linear picture and leave them out.
            _ => (usize::from(pitch_align).max(1) * 8, height),
        };
        let row_bits = (usize::from(width) * format.bits()).next_multiple_of(row_align);
        let padded = Size::new(
            u16::try_from(row_bits / format.bits()).ok().filter(|_| row_bits % format.bits() == 0).context(CUT_OFF)?,
            rows,
        );
        let first = self.at(start.saturating_add(table as usize))?.u32()?;
        let texels = self.at(start.saturating_add(first as usize))?.rest();
        Ok(Plane { format, is_indexed: INDEXED.contains(&code), is_swizzled, size, padded, texels })
    }

    fn pixels(&self, plane: &Plane, palette: &[Color]) -> Result<Bitmap> {
        let Plane { format, size, padded, texels, .. } = *plane;
        with_gim_layout!(plane.is_swizzled, self.is_big_endian, L => native::decode::<L>(format, padded, size, texels, palette))
    }
}
