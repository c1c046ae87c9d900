//! Fonts, and UTF-8 text with kerning, wrapping and alignment.

mod built_in;
mod layout;

pub use layout::{Align, Lines};

use crate::assets::{Load, Loader};
use crate::pack::format::Kind;
use crate::picture::Pieces;
use crate::{ErrorKind, Frame, Result, Texture};
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};
use retrohal_hal::{IVec2, Platform, Rect, Sprite, Vec2, ivec2};
use serde::{Deserialize, Serialize};

/// Advances and kerning are kept in this many steps of a pixel, so that rounding does not add up along a line.
pub const SUBPIXELS: i32 = 16;
const ASCII: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Glyph {
    character: char,
    /// Anchored at the pen, on the top of the line. `None` for a space.
    sprite: Option<Sprite>,
    advance: i32,
}

/// A font at one size. Its glyphs are white; the frame's tint colours them.
#[derive(Clone, Debug)]
pub struct Font {
    /// Sorted by character, and never empty.
    glyphs: Vec<Glyph>,
    /// The glyph for each ASCII character, which spares the search for most text.
    ascii: [u16; ASCII],
    /// The glyph that stands for characters that the font lacks.
    missing: u16,
    /// Pairs of glyphs, sorted, and what to add between them.
    kerning: Vec<([u16; 2], i16)>,
    line_height: i32,
    _textures: Vec<Texture>,
}

impl Font {
    fn new(glyphs: Vec<Glyph>, kerning: Vec<([u16; 2], i16)>, line_height: i32, textures: Vec<Texture>) -> Self {
        let mut font = Self { glyphs, ascii: [0; ASCII], missing: 0, kerning, line_height, _textures: textures };
        font.missing = font.search('?');
        font.ascii = core::array::from_fn(|code| font.search(char::from(code as u8)));
        font
    }

    /// The distance from one line to the next.
    pub fn line_height(&self) -> i32 {
        self.line_height
    }

    /// Every character that it has, in order. Others are drawn as `?`.
    pub fn characters(&self) -> impl Iterator<Item = char> {
        self.glyphs.iter().map(|glyph| glyph.character)
    }

    /// The width of the longest line of `text`, and the height of them all.
    pub fn measure(&self, text: impl Display) -> IVec2 {
        let mut widest = 0;
        let end = self.walk(text, |_, _, pen| widest = widest.max(pen.x));
        ivec2(to_pixels(widest), end.y + self.line_height)
    }

    /// The lines of `text` when it is wrapped to `width`: at spaces and hyphens, or anywhere in a word
    /// that is too long for a line.
    pub fn wrap<'a>(&'a self, text: &'a str, width: i32) -> Lines<'a> {
        Lines::new(self, text, width)
    }

    fn search(&self, character: char) -> u16 {
        self.glyphs.binary_search_by_key(&character, |glyph| glyph.character).map_or(self.missing, |index| index as u16)
    }

    /// Moves the pen over one character. Returns its glyph and where that goes, unless it has none.
    #[inline]
    fn step(&self, pen: &mut Pen, character: char) -> Option<(&Glyph, i32)> {
        let character = match character {
            '\n' => {
                *pen = Pen { x: 0, y: pen.y.saturating_add(self.line_height), previous: None };
                return None;
            }
            '\t' | '\u{a0}' => ' ',
            ..' ' | '\u{feff}' => return None,
            _ => character,
        };
        let index = self.ascii.get(character as usize).copied().unwrap_or_else(|| self.search(character));
        if let Some(previous) = pen.previous.replace(index).filter(|_| !self.kerning.is_empty())
            && let Ok(found) = self.kerning.binary_search_by_key(&[previous, index], |&(pair, _)| pair)
        {
            pen.x = pen.x.saturating_add(self.kerning[found].1.into());
        }
        let (glyph, x) = (&self.glyphs[usize::from(index)], pen.x);
        pen.x = pen.x.saturating_add(glyph.advance);
        Some((glyph, x))
    }

    /// Calls `place` with each glyph, its x in subpixels, and the pen after it. Returns the pen at the end.
    fn walk(&self, text: impl Display, place: impl FnMut(&Glyph, i32, &Pen)) -> Pen {
        struct Walker<'a, F>(&'a Font, Pen, F);
        impl<F: FnMut(&Glyph, i32, &Pen)> Write for Walker<'_, F> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                for character in text.chars() {
                    if let Some((glyph, x)) = self.0.step(&mut self.1, character) {
                        (self.2)(glyph, x, &self.1);
                    }
                }
                Ok(())
            }
        }
        let mut walker = Walker(self, Pen::default(), place);
        _ = write!(walker, "{text}");
        walker.1
    }
}

/// What the cook writes about a [`Font`].
#[derive(Debug, Serialize, Deserialize)]
pub struct FontDescription {
    /// Each character, in order, and how far it moves the pen in [`SUBPIXELS`].
    pub characters: Vec<(char, i32)>,
    /// Each character's picture, measured from the pen on the top of the line.
    pub glyphs: Pieces,
    /// Pairs of positions in `characters`, in order, and what to add between them in [`SUBPIXELS`].
    pub kerning: Vec<([u16; 2], i16)>,
    /// The distance from one line to the next.
    pub line_height: i32,
}

impl Load for Font {
    const KIND: Kind = Kind::Font;
    type Description = FontDescription;

    fn load<P: Platform>(description: FontDescription, loader: &mut Loader<P>) -> Result<Self> {
        let (sprites, textures) = description.glyphs.load(loader)?;
        if sprites.len() != description.characters.len() {
            return Err(ErrorKind::DamagedPack.into());
        }
        let glyph = |((character, advance), sprite): (_, Sprite)| Glyph {
            character,
            sprite: (sprite.size().area() > 0).then_some(sprite),
            advance,
        };
        let glyphs = description.characters.into_iter().zip(sprites).map(glyph).collect();
        Ok(Self::new(glyphs, description.kerning, description.line_height, textures))
    }
}

#[derive(Clone, Copy, Default)]
struct Pen {
    /// In subpixels.
    x: i32,
    y: i32,
    previous: Option<u16>,
}

#[inline]
fn to_pixels(subpixels: i32) -> i32 {
    subpixels.saturating_add(SUBPIXELS / 2) >> SUBPIXELS.ilog2()
}

impl<P: Platform> Frame<'_, P> {
    /// Draws text with its top-left corner at `at`, in the frame's tint. `format_args!` needs no allocation.
    pub fn text(&mut self, font: &Font, text: impl Display, at: Vec2) {
        let corner = crate::frame::whole_units(at);
        font.walk(text, |glyph, x, pen| {
            if let Some(sprite) = &glyph.sprite {
                self.sprite(sprite, corner.wrapping_add(ivec2(to_pixels(x), pen.y)).as_vec2());
            }
        });
    }

    /// Draws text from the top of `area`, wrapped to its width. Returns the height of the text, which may be
    /// more than the area's.
    pub fn paragraph(&mut self, font: &Font, text: &str, area: Rect, align: Align) -> i32 {
        let mut height = 0;
        for (line, width) in font.wrap(text, area.width()) {
            let indent = align.indent(area.width().saturating_sub(width));
            self.text(font, line, area.min().saturating_add(ivec2(indent, height)).as_vec2());
            height = height.saturating_add(font.line_height);
        }
        height
    }
}
