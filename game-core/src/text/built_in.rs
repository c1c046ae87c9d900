use super::{Font, Glyph, SUBPIXELS};
use crate::{Console, Result};
use alloc::vec;
use alloc::vec::Vec;
use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_6X10};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::{Point, RgbColor};
use embedded_graphics::text::Baseline;
use embedded_graphics::text::renderer::TextRenderer;
use retrohal_hal::texture::Filter;
use retrohal_hal::{Platform, Rect, Size, Sprite};

const COLUMNS: i32 = 21;
const SHEET: Size = Size::new(128, 100);

impl<P: Platform> Console<P> {
    /// A fixed-width font of 6 by 10 pixels with the Latin-1 characters. It needs no asset.
    pub fn built_in_font(&mut self) -> Result<Font> {
        let mut sheet = self.create_pixels(SHEET, Filter::Nearest)?;
        let (width, height) = (FONT_6X10.character_size.width as i32, FONT_6X10.character_size.height as i32);
        let (style, mut glyphs) = (MonoTextStyle::new(&FONT_6X10, Rgb888::WHITE), Vec::new());
        for (index, character) in (0..).zip((' '..='~').chain('¡'..='ÿ')) {
            let cell = Rect::new(index % COLUMNS * width, index / COLUMNS * height, width, height);
            let corner = Point::new(cell.left, cell.top);
            let Ok(_) = style.draw_string(character.encode_utf8(&mut [0; 4]), corner, Baseline::Top, &mut sheet);
            let sprite = (character != ' ').then(|| Sprite::new(sheet.sprite().texture(), cell));
            glyphs.push(Glyph { character, sprite, advance: width * SUBPIXELS });
        }
        self.upload(&mut sheet)?;
        Ok(Font::new(glyphs, Vec::new(), height, vec![sheet.into_texture()]))
    }
}
