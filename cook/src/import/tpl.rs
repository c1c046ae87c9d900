//! The GameCube's and Wii's texture files.

use super::{Imported, MAX_PIXELS, checked_size};
use crate::bitmap::Bitmap;
use crate::reader::Reader;
use crate::texture::native;
use anyhow::{Context, Result, bail, ensure};
use retrohal_backend::TextureLayout;
use retrohal_hal::texture::Format;
use retrohal_wii::gpu::Layout;

const MAGIC: u32 = 0x0020_af30;
const MAX_PICTURES: u32 = 4096;
/// Fourteen-bit indices, stored as 16-bit texels are.
const INDEX14: u32 = 10;
const FORMATS: [(u32, Format); 11] = [
    (0, Format::L4),
    (1, Format::L8),
    (2, Format::La4),
    (3, Format::La8),
    (4, Format::Rgb565),
    (5, Format::Rgb5a3),
    (6, Format::Rgba8),
    (8, Format::Index4),
    (9, Format::Index8),
    (INDEX14, Format::Rgb565),
    (14, Format::Dxt1),
];
const PALETTE_FORMATS: [Format; 3] = [Format::La8, Format::Rgb565, Format::Rgb5a3];

pub fn decode(bytes: &[u8]) -> Result<Imported> {
    let at = |offset: u32| Reader::at(bytes, offset as usize).map(Reader::big_endian);
    let mut header = at(0)?;
    ensure!(header.u32()? == MAGIC, "this is not a TPL file");
    let (count, mut table) = (header.u32()?, at(header.u32()?)?);
    ensure!((1..=MAX_PICTURES).contains(&count), "it claims {count} pictures; it must have from 1 to {MAX_PICTURES}");
    let (mut pixels, mut name) = (0, String::new());
    let mut frames: Vec<Bitmap> = table.many(count as usize, |table| {
        let (mut image, palette_at) = (at(table.u32()?)?, table.u32()?);
        let (height, width, code, mut texels) = (image.u16()?, image.u16()?, image.u32()?, at(image.u32()?)?);
        let size = checked_size(width.into(), height.into())?;
        pixels += size.area() as u64;
        ensure!(pixels <= MAX_PIXELS, "its pictures have more than {MAX_PIXELS} pixels in all");
        let Some(&(_, format)) = FORMATS.iter().find(|(known, _)| *known == code) else {
            bail!("its texture format, {code}, is unknown")
        };
        let mut palette = Vec::new();
        if format.palette_len() > 0 || code == INDEX14 {
            ensure!(palette_at != 0, "it has indices and no palette; export it again");
            let mut header = at(palette_at)?;
            let (len, _, code, mut entries) = (header.u16()?, header.u16()?, header.u32()?, at(header.u32()?)?);
            let format = PALETTE_FORMATS
                .get(code as usize)
                .with_context(|| format!("its palette format, {code}, is unknown"))?;
            palette = native::decode_palette::<Layout>(*format, entries.take(usize::from(len).max(1) * 2)?);
        }
        name = format!("TPL {format:?}");
        native::decode::<Layout>(format, Layout::padded(format, size), size, texels.rest(), &palette)
    })?;
    if count == 1 { Ok(Imported::single(name, frames.remove(0))) } else { Imported::several(name, frames) }
}
