//! Pictures of any size.

use crate::assets::{Load, Loader};
use crate::pack::format::Kind;
use crate::{Drawable, Result, Texture};
use alloc::string::String;
use alloc::vec::Vec;
use retrohal_hal::{IVec2, Platform, Rect, Size, Sprite};
use serde::{Deserialize, Serialize};

/// A picture, anchored at its top-left corner at first. One that is too large for a GPU is kept in parts,
/// which draw as one. Clones share their textures.
#[derive(Clone, Debug)]
pub struct Picture {
    bounds: Rect,
    parts: Vec<Sprite>,
    textures: Vec<Texture>,
}

impl Picture {
    /// Its size in pixels.
    pub fn size(&self) -> Size {
        Size::new(self.bounds.width() as u16, self.bounds.height() as u16)
    }

    /// The same picture with its anchor at `anchor`, measured from its top-left corner.
    pub fn anchored(mut self, anchor: IVec2) -> Self {
        let by = (-self.bounds.min()).saturating_sub(anchor);
        self.bounds = self.bounds.moved(by);
        self.parts.iter_mut().for_each(|part| *part = part.moved(by));
        self
    }

    /// The same picture with its anchor in the middle.
    pub fn centred(self) -> Self {
        let middle = self.bounds.size() / 2;
        self.anchored(middle)
    }

    /// The pixels of `area`, measured from the picture's top-left corner, as a sprite anchored at its own
    /// top-left corner. The sprite draws for as long as the picture lives.
    ///
    /// # Panics
    ///
    /// If `area` crosses a multiple of [`PART_SIZE`] in a picture that had to be split.
    pub fn region(&self, area: Rect) -> Sprite {
        let area = area.moved(self.bounds.min());
        let mut pieces = self.parts.iter().map(|part| part.cropped(area)).filter(|piece| piece.size().area() > 0);
        let sprite = pieces.next().unwrap_or_else(|| Sprite::new(self.textures[0].id(), Rect::default()));
        assert!(pieces.next().is_none(), "this region crosses two textures; cut the picture into a sprite sheet");
        sprite.moved(-area.min())
    }

    /// The whole picture as one sprite, which can be flipped and copied freely.
    ///
    /// # Panics
    ///
    /// If the picture had to be split, which one of at most 512 pixels a side never is.
    pub fn sprite(&self) -> Sprite {
        self.region(self.size().into()).moved(self.bounds.min())
    }
}

/// A picture too large for a GPU is split at multiples of this. The rest of a 512-texel side repeats the
/// neighbours' pixels, so that smooth filtering shows no seam.
pub const PART_SIZE: u16 = 496;

impl Drawable for &Picture {
    #[inline(always)]
    fn for_each_sprite(self, draw: impl FnMut(&Sprite)) {
        self.parts.iter().for_each(draw);
    }
}

/// What the cook writes about a [`Picture`].
#[derive(Debug, Serialize, Deserialize)]
pub struct PictureDescription {
    /// Its size.
    pub size: Size,
    /// At least one part.
    pub parts: Vec<PartDescription>,
}

/// A rectangle of a picture that lies in one texture.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartDescription {
    /// The texture's name in the pack.
    pub texture: String,
    /// Where it is in the texture.
    pub source: Rect,
    /// Where its top-left corner is in the picture.
    pub at: [i32; 2],
}

impl Load for Picture {
    const KIND: Kind = Kind::Picture;
    type Description = PictureDescription;

    fn load<P: Platform>(description: PictureDescription, loader: &mut Loader<P>) -> Result<Self> {
        let mut picture = Self { bounds: description.size.into(), parts: Vec::new(), textures: Vec::new() };
        for part in description.parts {
            let texture: Texture = loader.load(&part.texture)?;
            picture.parts.push(Sprite::new(texture.id(), part.source).moved(part.at.into()));
            picture.textures.push(texture);
        }
        Ok(picture)
    }
}
