//! How a GPU's textures lie in memory: written once, for the back end and the asset cook.

use core::ops::Range;
use retrohal_hal::texture::{Format, TextureInfo};
use retrohal_hal::{Color, Size};

/// Each mipmap level, and the palette, starts at a multiple of this.
const PART_ALIGN: usize = 32;

/// Where one texel's bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The offsets of its bytes, least significant first; only as many count as the format has.
    pub bytes: [usize; 4],
    /// For a four-bit format, whether it is the byte's upper half.
    pub high_nibble: bool,
}

impl Place {
    /// Texel `index` of an array that puts the low byte, or nibble, first.
    #[inline]
    pub fn little_endian(format: Format, index: usize) -> Self {
        let at = index * format.bits() / 8;
        Self { bytes: [at, at + 1, at + 2, at + 3], high_nibble: index % 2 == 1 }
    }

    /// Texel `index` of an array that puts the high byte, or nibble, first.
    #[inline]
    pub fn big_endian(format: Format, index: usize) -> Self {
        let last = ((index + 1) * format.bits() - 1) / 8;
        Self { bytes: [0, 1, 2, 3].map(|back| last.wrapping_sub(back)), high_nibble: index.is_multiple_of(2) }
    }

    /// Writes a texel here.
    #[inline]
    pub fn store(self, format: Format, data: &mut [u8], texel: u32) {
        if format.bits() == 4 {
            let (byte, shift) = (&mut data[self.bytes[0]], if self.high_nibble { 4 } else { 0 });
            *byte = *byte & !(0xf << shift) | (texel as u8 & 0xf) << shift;
        }
        for (at, byte) in self.bytes.into_iter().zip(texel.to_le_bytes()).take(format.bits() / 8) {
            data[at] = byte;
        }
    }

    /// Reads the texel here.
    #[inline]
    pub fn load(self, format: Format, data: &[u8]) -> u32 {
        if format.bits() == 4 {
            return u32::from(data[self.bytes[0]] >> if self.high_nibble { 4 } else { 0 } & 0xf);
        }
        self.bytes[..format.bits() / 8].iter().rev().fold(0, |texel, &at| texel << 8 | u32::from(data[at]))
    }
}

/// Where a byte of a GPU's compressed block comes from, in the block as a DDS or KTX file has it. An `Etc1a4`
/// block there is eight bytes of opacity, column by column and low nibble first, and then an `Etc1` block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockByte {
    /// The byte at this offset.
    Same(usize),
    /// The byte at this offset, with its four two-bit indices in the opposite order.
    Reversed(usize),
}

/// The number of block (`x`, `y`) where blocks lie in rows of squares of four.
pub const fn block_in_squares(width: usize, x: usize, y: usize) -> usize {
    (y & !1) * (width / 4) + (x & !1) * 2 + (y & 1) * 2 + (x & 1)
}

/// One GPU's texture formats. Row 0 is the top of the picture.
pub trait TextureLayout {
    /// The longest side of a texture.
    const MAX_SIZE: u16;
    /// The formats that it can draw.
    const FORMATS: &'static [Format];
    /// The formats that a palette entry can have.
    const PALETTE_FORMATS: &'static [Format];
    /// Whether the console puts the high byte first, in palettes and in other bulk data.
    const BIG_ENDIAN: bool;
    /// In `Dxt1`, the share of the nearer end in each of the two colours between the ends.
    const DXT_WEIGHT: (u16, u16) = (2, 3);

    /// The least size of at least `size` that the GPU can store.
    fn padded(format: Format, size: Size) -> Size;

    /// Where texel (`x`, `y`) is, in a level of an uncompressed format whose padded width is `width`.
    fn place(format: Format, width: usize, x: usize, y: usize) -> Place;

    /// The nearest texel to `color`, in an uncompressed format without a palette.
    fn pack(format: Format, color: Color) -> u32;

    /// The colour that such a texel is drawn in.
    fn unpack(format: Format, texel: u32) -> Color;

    /// The number of 4x4 block (`x`, `y`), in a level of a compressed format whose padded width is `width`.
    fn block(width: usize, x: usize, y: usize) -> usize {
        y * (width / 4) + x
    }

    /// What byte `index` of a compressed block is.
    fn block_byte(_format: Format, index: usize) -> BlockByte {
        BlockByte::Same(index)
    }

    /// Where entry `index` is in a palette.
    fn palette_place(format: Format, index: usize) -> Place {
        if Self::BIG_ENDIAN { Place::big_endian(format, index) } else { Place::little_endian(format, index) }
    }

    /// The padded size of a mipmap level.
    fn level_size(info: &TextureInfo, level: u8) -> Size {
        let [width, height] = [info.size.width, info.size.height].map(|side| (side >> level).max(1));
        Self::padded(info.format, Size::new(width, height))
    }

    /// The bytes of a mipmap level.
    fn level_bytes(info: &TextureInfo, level: u8) -> Range<usize> {
        let len = |level| Self::level_size(info, level).area() * info.format.bits() / 8;
        let start = (0..level).map(|earlier| len(earlier).next_multiple_of(PART_ALIGN)).sum();
        start..start + len(level)
    }

    /// The bytes of the palette, which are the texture's last; none if the format has no palette.
    fn palette_bytes(info: &TextureInfo) -> Range<usize> {
        let start = Self::level_bytes(info, info.levels).start;
        start..start + info.format.palette_len() * info.palette.bits() / 8
    }

    /// The size of the whole texture in bytes.
    fn byte_len(info: &TextureInfo) -> usize {
        Self::palette_bytes(info).end
    }

    /// Whether the GPU can draw such a texture.
    fn accepts(info: &TextureInfo) -> bool {
        let Size { width, height } = info.size;
        Self::FORMATS.contains(&info.format)
            && (info.format.palette_len() == 0 || Self::PALETTE_FORMATS.contains(&info.palette))
            && width.min(height) > 0
            && width.max(height) <= Self::MAX_SIZE
            && Self::padded(info.format, info.size) == info.size
            && (1..=8).contains(&info.levels)
    }
}
