use retrohal_backend::layout::{Place, TextureLayout};
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size};

/// Plain rows of the bytes R, G, B, A, or of palette indices.
pub struct Layout;

impl TextureLayout for Layout {
    const MAX_SIZE: u16 = 1024;
    const FORMATS: &'static [Format] = &[Format::Index8, Format::Rgba8];
    const PALETTE_FORMATS: &'static [Format] = &[Format::Rgba8];
    const BIG_ENDIAN: bool = false;

    fn padded(_: Format, size: Size) -> Size {
        size
    }

    #[inline]
    fn place(format: Format, width: usize, x: usize, y: usize) -> Place {
        Place::little_endian(format, y * width + x)
    }

    #[inline]
    fn pack(_: Format, color: Color) -> u32 {
        u32::from_le_bytes(color.to_array())
    }

    #[inline]
    fn unpack(_: Format, texel: u32) -> Color {
        texel.to_le_bytes().into()
    }
}
