//! A scaled canvas, text, stereo and the second screen.

use crate::scenes::AREA;
use crate::{Part, assets};
use retrohal::Platform;
use retrohal::hal::video::{Pen, Tile, TileCorner, TileGrid, Video, View};
use retrohal::prelude::*;

/// A canvas's size on the screen differs by console, so this scales a render target's view through the HAL.
pub struct Scaled(retrohal::RenderTarget);

impl Scaled {
    pub fn load(console: &mut Console, name: &str) -> Result<Self> {
        let target = console.create_target(Size::new(400, 240), Filter::Nearest)?;
        let (badge, banner) = (console.load(assets::BADGE)?, console.load(assets::BANNER)?);
        let scale = if name == "doubled" { Vec2::splat(2.0) } else { vec2(1.37, 1.13) };
        console.draw_to(&target, Color::hex(0x402030), |_| {});
        let video = <Platform as retrohal::hal::Platform>::video(console.platform());
        video.set_view(&View { clip: Rect::new(9, 7, 380, 225), origin: vec2(4.0, 2.0), scale });
        video.rect(Rect::new(0, 0, 500, 500), Color::hex(0x204030));
        for cell in 0..12u8 {
            let sprite = if cell % 2 == 0 { badge.sprite() } else { badge.sprite().flipped_x().anchored(IVec2::ZERO) };
            video.pen().sprite(&sprite, vec2(f32::from(cell) * 32.0 - 9.0, f32::from(cell % 3) * 4.0 - 3.0));
        }
        video.pen().sprite(&banner.sprite(), vec2(-3.0, 45.0));
        let mut tiles = [Tile::default(); 24];
        for (index, tile) in (0u8..).zip(&mut tiles) {
            let corner =
                |step| TileCorner { column: index % 12 + step, row: index / 12 + step, u: index % 2 + step, v: step };
            (tile.near, tile.far) = (corner(0), corner(1));
        }
        let grid = TileGrid { texture: badge.sprite().texture(), tile_size: Size::new(16, 16), origin: ivec2(-5, 76) };
        video.tiles(&grid, &tiles);
        Ok(Self(target))
    }
}

impl Part for Scaled {
    fn draw(&self, frame: &mut Frame) {
        frame.sprite(&self.0, Vec2::ZERO);
    }
}

pub struct Text(Font);

impl Text {
    pub fn load(console: &mut Console) -> Result<Self> {
        console.built_in_font().map(Self)
    }
}

impl Part for Text {
    fn draw(&self, frame: &mut Frame) {
        frame.rect(AREA, Color::hex(0x203048));
        frame.text(&self.0, format_args!("Score {:06}\nÀ bientôt, señor. Größe \u{2603}", 1250), vec2(10.0, 8.0));
        for (column, align) in (0..).zip([Align::Left, Align::Centre, Align::Right]) {
            let area = Rect::new(10 + 130 * column, 40, 120, 70);
            frame.rect(area, Color::hex(0x101820));
            frame.set_tint(Color::rgb(255, 255 - 60 * column as u8, 120));
            frame.paragraph(
                &self.0,
                "A well-wrapped line breaks at spaces, and supercalifragilisticexpialidocious words anywhere.",
                area,
                align,
            );
        }
    }
}

pub struct Stereo;

impl Part for Stereo {
    fn draw(&self, frame: &mut Frame) {
        frame.set_depth(10.0);
        frame.rect(Rect::new(100, 100, 20, 20), Color::WHITE);
    }

    fn draw_second(&self, frame: &mut Frame) {
        frame.fill(Color::hex(0xff0000));
        frame.rect(Rect::new(0, 0, 20, 10), Color::hex(0x00ff00));
    }
}
