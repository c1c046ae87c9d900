//! Sony's GIM pictures: the PSP's little-endian ones, and the PS3's big-endian ones.

mod read;
mod write;

pub(super) use read::decode;
pub use write::{Options, encode};

use retrohal_backend::layout::{BlockByte, Place, TextureLayout};
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size};
use retrohal_psp::gpu::Layout as Psp;

const LITTLE_MAGIC: &[u8; 16] = b"MIG.00.1PSP\0\0\0\0\0";
const BIG_MAGIC: &[u8; 16] = b".GIM1.00\0PSP\0\0\0\0";
const BLOCK_HEADER_LEN: usize = 16;

const ROOT: u16 = 2;
const PICTURE: u16 = 3;
const IMAGE: u16 = 4;
const PALETTE: u16 = 5;

/// By their number in a file. Numbers 6 and 7 are 16- and 32-bit indices, stored as those colours are.
const FORMATS: [Format; 11] = {
    use Format::*;
    [Rgb565, Rgba5551, Rgba4, Rgba8, Index4, Index8, Rgb565, Rgba8, Dxt1, Dxt3, Dxt5]
};
const INDEXED: std::ops::RangeInclusive<u16> = 4..=7;

pub(super) fn is_gim(bytes: &[u8]) -> bool {
    bytes.starts_with(&LITTLE_MAGIC[..8]) || bytes.starts_with(&BIG_MAGIC[..8])
}

/// The PSP's own layout, or one of a file's three variations on it.
struct GimLayout<const SWIZZLED: bool, const BIG: bool>;

impl<const SWIZZLED: bool, const BIG: bool> TextureLayout for GimLayout<SWIZZLED, BIG> {
    const MAX_SIZE: u16 = u16::MAX;
    const FORMATS: &'static [Format] = Psp::FORMATS;
    const PALETTE_FORMATS: &'static [Format] = Psp::PALETTE_FORMATS;
    const BIG_ENDIAN: bool = BIG;

    fn padded(format: Format, size: Size) -> Size {
        match Psp::padded(format, size) {
            _ if format.is_compressed() => Size::new(size.width.next_multiple_of(4), size.height.next_multiple_of(4)),
            padded if SWIZZLED => padded,
            padded => Size::new(padded.width, size.height),
        }
    }

    /// Only 16-bit values follow the file's byte order.
    fn place(format: Format, width: usize, x: usize, y: usize) -> Place {
        let mut place =
            if SWIZZLED { Psp::place(format, width, x, y) } else { Place::little_endian(format, y * width + x) };
        if BIG && format.bits() == 16 {
            place.bytes.swap(0, 1);
        }
        place
    }

    fn palette_place(format: Format, index: usize) -> Place {
        GimLayout::<false, BIG>::place(format, 0, index, 0)
    }

    fn block_byte(format: Format, index: usize) -> BlockByte {
        if BIG { BlockByte::Same(index) } else { Psp::block_byte(format, index) }
    }

    fn pack(format: Format, color: Color) -> u32 {
        Psp::pack(format, color)
    }

    fn unpack(format: Format, texel: u32) -> Color {
        Psp::unpack(format, texel)
    }
}

/// Evaluates an expression with a name bound to the layout of a file.
macro_rules! with_gim_layout {
    ($is_swizzled:expr, $is_big_endian:expr, $layout:ident => $body:expr) => {
        match ($is_swizzled, $is_big_endian) {
            (false, false) => {
                type $layout = super::GimLayout<false, false>;
                $body
            }
            (false, true) => {
                type $layout = super::GimLayout<false, true>;
                $body
            }
            (true, false) => {
                type $layout = super::GimLayout<true, false>;
                $body
            }
            (true, true) => {
                type $layout = super::GimLayout<true, true>;
                $body
            }
        }
    };
}
use with_gim_layout;
