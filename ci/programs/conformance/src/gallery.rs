//! Cooked assets: pictures that the tool chooses, and sheets and fonts of our own.

use crate::scenes::AREA;
use crate::{Part, assets};
use alloc::vec::Vec;
use retrohal::prelude::*;

const BACKDROP: Color = Color::hex(0x406080);

/// Each exhibit is `X Y SCALE NAME`.
pub struct Gallery(Vec<(Picture, Vec2, f32)>);

impl Gallery {
    pub fn load(console: &mut Console, exhibits: &[&str]) -> Result<Self> {
        let load = |exhibit: &&str| {
            let mut words = exhibit.splitn(4, ' ');
            let [x, y, scale] =
                [(); 3].map(|()| words.next().and_then(|word| word.parse::<i16>().ok()).map_or(0.0, f32::from));
            Ok((console.load_named(words.next().unwrap_or_default())?, vec2(x, y), scale))
        };
        exhibits.iter().map(load).collect::<Result<_>>().map(Self)
    }
}

impl Part for Gallery {
    fn draw(&self, frame: &mut Frame) {
        frame.viewport(AREA, |frame| {
            frame.fill(BACKDROP);
            for &(ref picture, at, scale) in &self.0 {
                if scale == 1.0 {
                    frame.sprite(picture, at)
                } else {
                    frame.styled_sprite(picture, at, Style::new().scale(scale))
                }
            }
        });
    }
}

pub struct Sheets {
    sheets: [SpriteSheet; 2],
    animations: Vec<Animation>,
    fonts: [Font; 2],
}

impl Sheets {
    pub fn load(console: &mut Console) -> Result<Self> {
        let sheets: [SpriteSheet; 2] = [console.load(assets::GRID)?, console.load_named("Spinner")?];
        assert_eq!(console.names::<SpriteSheet>()?, ["grid.png", "spinner.aseprite"]);
        assert_eq!(sheets[0].frame(0).texture(), sheets[1].frame(0).texture(), "small pictures share an atlas");
        let animations = sheets
            .iter()
            .flat_map(|sheet| sheet.animations().map(|name| sheet.animation(name)))
            .collect::<Result<_>>()?;
        Ok(Self { sheets, animations, fonts: [console.load(assets::WEDGE)?, console.load(assets::WEDGE_CFF)?] })
    }
}

impl Part for Sheets {
    fn draw(&self, frame: &mut Frame) {
        frame.rect(AREA, BACKDROP);
        let place = |column: u8, row: u8| vec2(20.0 + 20.0 * f32::from(column), 20.0 + 20.0 * f32::from(row));
        for (row, sheet) in (0..).zip(&self.sheets) {
            (0..sheet.count() as u8).for_each(|number| frame.sprite(sheet.frame(number.into()), place(number, row)));
        }
        for (row, animation) in (3..).zip(&self.animations) {
            (0..18).for_each(|step| frame.sprite(animation.at(50 * u32::from(step)), place(step, row)));
        }
        for (column, font) in (0..).zip(&self.fonts) {
            frame.paragraph(font, "AVATo ToAA VV é x", Rect::new(20 + 200 * column, 175, 130, 0), Align::Centre);
        }
    }
}
