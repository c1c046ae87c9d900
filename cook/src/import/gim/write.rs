use super::{BIG_MAGIC, BLOCK_HEADER_LEN, FORMATS, IMAGE, LITTLE_MAGIC, PALETTE, PICTURE, ROOT, with_gim_layout};
use crate::bitmap::{Bitmap, few_colors};
use crate::texture::{Palette, native};
use anyhow::{Context, Result};
use retrohal_backend::TextureLayout;
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size};

const BODY_HEADER_LEN: u16 = 48;
/// After the body's header and its table of one entry.
const TEXELS_AT: u32 = 64;

/// How to write a GIM file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `None` for the smallest that keeps every pixel.
    pub format: Option<Format>,
    /// Rows in order, where the PSP draws faster from swizzled ones.
    pub is_linear: bool,
    /// For the PS3.
    pub is_big_endian: bool,
}

/// The bytes of a GIM file.
pub fn encode(bitmap: &Bitmap, options: Options) -> Result<Vec<u8>> {
    let few = few_colors(bitmap.pixels.iter().copied());
    let fits = |format: &Format| few.as_ref().is_some_and(|few| few.len() <= format.palette_len());
    let format = options.format.or([Format::Index4, Format::Index8].into_iter().find(fits)).unwrap_or(Format::Rgba8);
    let palette = match format.palette_len() {
        0 => Palette::default(),
        _ if fits(&format) => Palette::exact(few.unwrap_or_default()),
        len => Palette::reduced(&bitmap.pixels, len, true),
    };
    let file = Writer(options.is_big_endian);
    let mut planes =
        file.block(IMAGE, &file.plane(bitmap, format, &palette, !options.is_linear && !format.is_compressed(), IMAGE)?);
    if format.palette_len() > 0 {
        let size = Size::new(format.palette_len() as u16, 1);
        let colors = Bitmap::from_fn(size, |index, _| palette.colors().get(index).copied().unwrap_or(Color::CLEAR));
        planes.extend(file.block(PALETTE, &file.plane(&colors, Format::Rgba8, &Palette::default(), false, PALETTE)?));
    }
    let magic = if options.is_big_endian { BIG_MAGIC } else { LITTLE_MAGIC };
    Ok([&magic[..], &file.block(ROOT, &file.block(PICTURE, &planes))].concat())
}

/// Whether it is big-endian.
struct Writer(bool);

impl Writer {
    fn halves(&self, values: &[u16]) -> Vec<u8> {
        values.iter().flat_map(|value| if self.0 { value.to_be_bytes() } else { value.to_le_bytes() }).collect()
    }

    fn words(&self, values: &[u32]) -> Vec<u8> {
        values.iter().flat_map(|value| if self.0 { value.to_be_bytes() } else { value.to_le_bytes() }).collect()
    }

    fn block(&self, kind: u16, body: &[u8]) -> Vec<u8> {
        let (header, size) = (BLOCK_HEADER_LEN as u32, (BLOCK_HEADER_LEN + body.len()) as u32);
        let next = if matches!(kind, ROOT | PICTURE) { header } else { size };
        [&self.halves(&[kind, 0]), &self.words(&[size, next, header]), body].concat()
    }

    fn plane(
        &self,
        bitmap: &Bitmap,
        format: Format,
        palette: &Palette,
        is_swizzled: bool,
        kind: u16,
    ) -> Result<Vec<u8>> {
        let code = FORMATS
            .iter()
            .position(|&known| known == format)
            .with_context(|| format!("GIM has no format {format:?}"))?;
        let mut texels = with_gim_layout!(is_swizzled, self.0, L => {
            let padded = bitmap.crop(L::padded(format, bitmap.size).into());
            let mut texels = vec![0; padded.size.area() * format.bits() / 8];
            native::encode::<L>(format, &padded, palette, true, &mut texels);
            texels
        });
        let end = TEXELS_AT + texels.len() as u32;
        texels.resize(texels.len().next_multiple_of(16), 0);
        let (pitch_align, height_align) =
            if format.is_compressed() { (4, 4) } else { (16, if is_swizzled { 8 } else { 1 }) };
        let (Size { width, height }, dimensions, frame_type) = (bitmap.size, 2, 3);
        let level_type = if kind == IMAGE { 1 } else { 2 };
        let shape = [
            BODY_HEADER_LEN,
            0,
            code as u16,
            is_swizzled.into(),
            width,
            height,
            format.bits() as u16,
            pitch_align,
            height_align,
            dimensions,
        ];
        let offsets = self.words(&[0, BODY_HEADER_LEN.into(), TEXELS_AT, end, 0]);
        Ok([
            self.halves(&shape),
            offsets,
            self.halves(&[level_type, 1, frame_type, 1]),
            self.words(&[TEXELS_AT, 0, 0, 0]),
            texels,
        ]
        .concat())
    }
}
