//! Texture handles and descriptions. How the texels lie in memory is each back end's business.

use crate::Size;
use serde::{Deserialize, Serialize};

/// Names a texture. A handle outlives its texture harmlessly: the slot's generation no longer matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(u32);

impl TextureId {
    /// How many textures can exist at once.
    pub const SLOTS: usize = 1 << Self::SLOT_BITS;
    const SLOT_BITS: u32 = 12;
    const GENERATION_MASK: u32 = (1 << 18) - 1;

    /// The handle of `slot` in its `generation`, which wraps.
    pub const fn new(slot: usize, generation: u32) -> Self {
        Self((generation & Self::GENERATION_MASK) << Self::SLOT_BITS | (slot % Self::SLOTS) as u32)
    }

    /// Its place in the back end's table.
    pub const fn slot(self) -> usize {
        self.0 as usize % Self::SLOTS
    }

    /// The handle that the slot's next texture gets.
    pub const fn successor(self) -> Self {
        Self::new(self.slot(), (self.0 >> Self::SLOT_BITS) + 1)
    }

    pub(crate) const fn to_bits(self) -> u32 {
        self.0
    }

    pub(crate) const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// What a texel holds. Each GPU has some of these, in a bit order of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Eight bits for each channel.
    Rgba8,
    /// Opaque colour in 16 bits.
    Rgb565,
    /// Five bits for each colour and one for opacity.
    Rgba5551,
    /// Four bits for each channel.
    Rgba4,
    /// Five bits for each colour where opaque; elsewhere four, and three for opacity.
    Rgb5a3,
    /// One of 16 palette colours.
    Index4,
    /// One of 256 palette colours.
    Index8,
    /// Opaque grey in four bits.
    L4,
    /// Opaque grey in eight bits.
    L8,
    /// White with four bits of opacity.
    A4,
    /// White with eight bits of opacity.
    A8,
    /// Four bits of grey and four of opacity.
    La4,
    /// Eight bits of grey and eight of opacity.
    La8,
    /// 4x4 blocks with one-bit opacity.
    Dxt1,
    /// 4x4 blocks with four-bit opacity.
    Dxt3,
    /// 4x4 blocks with interpolated opacity.
    Dxt5,
    /// Opaque 4x4 blocks.
    Etc1,
    /// [`Etc1`](Self::Etc1) with four-bit opacity.
    Etc1a4,
}

impl Format {
    /// Bits for each texel.
    pub const fn bits(self) -> usize {
        use Format::*;
        match self {
            Index4 | L4 | A4 | Dxt1 | Etc1 => 4,
            Index8 | L8 | A8 | La4 | Dxt3 | Dxt5 | Etc1a4 => 8,
            Rgb565 | Rgba5551 | Rgba4 | Rgb5a3 | La8 => 16,
            Rgba8 => 32,
        }
    }

    /// The number of palette entries; zero for a format without a palette.
    pub const fn palette_len(self) -> usize {
        match self {
            Self::Index4 => 16,
            Self::Index8 => 256,
            _ => 0,
        }
    }

    /// Whether texels are compressed in 4x4 blocks.
    pub const fn is_compressed(self) -> bool {
        matches!(self, Self::Dxt1 | Self::Dxt3 | Self::Dxt5 | Self::Etc1 | Self::Etc1a4)
    }
}

/// How a texture is sampled when it is not drawn one texel to a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    /// The nearest texel: crisp pixel art.
    #[default]
    Nearest,
    /// A blend of the four nearest texels.
    Smooth,
}

/// Describes a texture whose bytes are in the GPU's own layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureInfo {
    /// The stored size, padded as the GPU needs.
    pub size: Size,
    /// What a texel holds.
    pub format: Format,
    /// What a palette entry holds, if `format` has a palette. The palette follows the texels.
    pub palette: Format,
    /// The number of mipmap levels, the full-size one included.
    pub levels: u8,
    /// How it is sampled.
    pub filter: Filter,
}
