//! Sprite sheets and their animations.

use crate::assets::{Load, Loader};
use crate::pack::format::Kind;
use crate::picture::Pieces;
use crate::{Error, ErrorKind, Result, Texture};
use alloc::string::String;
use alloc::vec::Vec;
use retrohal_hal::{Platform, Rect, Sprite};
use serde::{Deserialize, Serialize};

/// Numbered frames with one anchor, and named animations of them.
#[derive(Clone, Debug)]
pub struct SpriteSheet {
    bounds: Rect,
    frames: Vec<Sprite>,
    animations: Vec<AnimationDescription>,
    textures: Vec<Texture>,
}

impl SpriteSheet {
    /// The number of frames: at least one.
    pub fn count(&self) -> usize {
        self.frames.len()
    }

    /// The pixels that a whole frame takes, measured from the anchor. A sprite leaves out see-through margins.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// A frame, counted from 0 along the rows; numbers past the last start again. It draws for as long as the
    /// sheet, or one of its animations, lives.
    #[inline]
    pub fn frame(&self, number: usize) -> Sprite {
        *self.frames.get(number).unwrap_or_else(|| &self.frames[number % self.frames.len()])
    }

    /// The names of its animations.
    pub fn animations(&self) -> impl Iterator<Item = &str> {
        self.animations.iter().map(|animation| &*animation.name)
    }

    /// An animation by its name, in any letter case. Look it up once, when the game loads.
    pub fn animation(&self, name: &str) -> Result<Animation> {
        let wanted = name.to_lowercase();
        let found = self.animations.iter().find(|animation| animation.name == wanted);
        let found = found.ok_or_else(|| Error::from("the sprite sheet has no such animation").about(name))?;
        let steps = found.steps.iter().map(|&(frame, end)| (self.frame(frame.into()), end)).collect();
        Ok(Animation { steps, repeats: found.repeats, _textures: self.textures.clone() })
    }
}

/// Frames in time. It has no state of its own, so any number of things can share it.
#[derive(Clone, Debug)]
pub struct Animation {
    /// Each sprite, and the millisecond at which it ends. Never empty.
    steps: Vec<(Sprite, u32)>,
    repeats: bool,
    _textures: Vec<Texture>,
}

impl Animation {
    /// The length of one pass, in milliseconds.
    pub fn duration(&self) -> u32 {
        self.steps.last().map_or(0, |&(_, end)| end)
    }

    /// The sprite to show `millis` after its start. One that does not repeat holds its last frame.
    pub fn at(&self, millis: u32) -> Sprite {
        let millis = if self.repeats { millis % self.duration().max(1) } else { millis };
        self.steps[self.steps.partition_point(|&(_, end)| end <= millis).min(self.steps.len() - 1)].0
    }

    /// Whether it does not repeat, and has ended `millis` after its start.
    pub fn is_over(&self, millis: u32) -> bool {
        !self.repeats && millis >= self.duration()
    }
}

/// What the cook writes about a [`SpriteSheet`].
#[derive(Debug, Serialize, Deserialize)]
pub struct SheetDescription {
    /// The pixels of a whole frame, measured from the anchor.
    pub bounds: Rect,
    /// At least one frame.
    pub frames: Pieces,
    /// Its animations.
    pub animations: Vec<AnimationDescription>,
}

/// What the cook writes about an [`Animation`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnimationDescription {
    /// Its name, in lower case.
    pub name: String,
    /// At least one frame's number, each with the millisecond at which it ends.
    pub steps: Vec<(u16, u32)>,
    /// Whether it starts again at its end.
    pub repeats: bool,
}

impl Load for SpriteSheet {
    const KIND: Kind = Kind::SpriteSheet;
    type Description = SheetDescription;

    fn load<P: Platform>(
        SheetDescription { bounds, frames, animations }: SheetDescription,
        loader: &mut Loader<P>,
    ) -> Result<Self> {
        if animations.iter().any(|animation| animation.steps.is_empty()) {
            return Err(ErrorKind::DamagedPack.into());
        }
        let (frames, textures) = frames.load(loader)?;
        Ok(Self { bounds, frames, animations, textures })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use retrohal_hal::texture::TextureId;

    #[test]
    fn an_animation_repeats_or_holds_its_last_frame() {
        let steps = [(1, 100), (2, 150)]
            .map(|(width, end)| (Sprite::new(TextureId::new(0, 0), Rect::new(0, 0, width, 1)), end));
        for (repeats, widths) in [(true, [1, 1, 2, 1, 2]), (false, [1, 1, 2, 2, 2])] {
            let animation = Animation { steps: steps.into(), repeats, _textures: Vec::new() };
            assert_eq!([0, 99, 100, 150, 299].map(|millis| animation.at(millis).size().width), widths);
            assert_eq!([149, 150].map(|millis| animation.is_over(millis)), [false, !repeats]);
        }
    }
}
