//! Pictures that must come out the same on every GPU. Each stays inside the smallest screen.

use crate::{Part, assets};
use alloc::vec::Vec;
use core::f32::consts::PI;
use retrohal::hal::memory::Region;
use retrohal::prelude::*;

pub const AREA: Rect = Rect::new(0, 0, 400, 240);
const BACKDROP: Color = Color::hex(0x203048);

pub struct Scene {
    /// 32x32, with no symmetry, a see-through corner and a translucent band.
    pub badge: Picture,
    /// 200x24 in 16 colours: wide enough for strips.
    banner: Picture,
    /// 1100x20: too wide for one texture on any GPU.
    ribbon: Picture,
    /// 16x16, each pixel its own colour.
    swatch: Picture,
    /// Its picture has been dropped.
    stale: Sprite,
    /// Fills video memory, so that the textures must go elsewhere.
    _ballast: Vec<retrohal::Buffer>,
    draw: fn(&Self, &mut Frame),
}

impl Scene {
    pub fn load(console: &mut Console, name: &str) -> Result<Self> {
        let draw = match name {
            "sprites" | "spill" => Self::sprites,
            "styles" => Self::styles,
            "views" => Self::views,
            "flood" => Self::flood,
            "nonsense" => Self::nonsense,
            _ => return Err("there is no such scene".into()),
        };
        let mut ballast = Vec::new();
        for len in [1 << 20, 1 << 14, 1 << 8].into_iter().filter(|_| name == "spill") {
            ballast.extend(core::iter::from_fn(|| console.allocate(Region::Video, len, 1).ok()));
        }
        let stale = console.load(assets::DROPPED)?.sprite();
        let (badge, banner) = (console.load(assets::BADGE)?, console.load(assets::BANNER)?);
        Ok(Self {
            badge,
            banner,
            ribbon: console.load(assets::RIBBON)?,
            swatch: console.load(assets::SWATCH)?,
            stale,
            _ballast: ballast,
            draw,
        })
    }

    fn sprites(&self, frame: &mut Frame) {
        let badge = self.badge.sprite().centred();
        let flips = [badge, badge.flipped_x(), badge.flipped_y(), badge.flipped_x().flipped_y()];
        for (column, sprite) in (0u8..).zip(flips) {
            frame.sprite(sprite, vec2(50.3 + 40.1 * f32::from(column), 39.7));
        }
        frame.sprite(self.badge.region(Rect::new(5, 3, 13, 21)), vec2(210.0, 24.0));
        for at in [(-7.0, 100.0), (405.0, 100.0), (300.0, -9.0), (300.0, 247.0), (-16.0, 50.0), (3.0, 2.0)] {
            frame.sprite(badge, at.into());
        }
        for (column, tint) in
            (0u8..).zip([Color::hex(0xff8040), Color::WHITE.with_alpha(128), Color::rgba(0, 255, 255, 60)])
        {
            frame.set_tint(tint);
            frame.sprite(badge, vec2(50.0 + 24.0 * f32::from(column), 84.0));
        }
        frame.set_blend(Blend::Additive);
        for column in 0..3u8 {
            frame.set_tint(Color::WHITE.with_alpha(255 - 80 * column));
            frame.sprite(badge, vec2(170.0 + 20.0 * f32::from(column), 84.0));
        }
        frame.set_blend(Blend::Alpha);
        frame.set_tint(Color::WHITE);
        frame.sprite(&self.banner, vec2(30.0, 115.0));
        frame.sprite(self.banner.sprite().flipped_x(), vec2(450.0, 115.0));
        frame.sprite(&self.ribbon, vec2(-300.0, 150.0));
        frame.sprite(&self.ribbon, vec2(-750.0, 175.0));
        frame.sprite(&self.swatch, vec2(250.0, 30.0));
        frame.rect(Rect::new(20, 205, 100, 20), Color::hex(0x40c060));
        frame.rect(Rect::new(90, 212, 100, 900), Color::rgba(255, 0, 0, 100));
    }

    fn styles(&self, frame: &mut Frame) {
        let badge = self.badge.sprite().centred();
        frame.styled_sprite(badge, vec2(900.0, 700.0), Style::new().scale(300.0).rotate(0.3).alpha(70));
        for step in 0..8u8 {
            let (x, part) = (30.0 + 48.0 * f32::from(step), f32::from(step) / 8.0);
            frame.styled_sprite(badge, vec2(x, 30.0), Style::new().rotate(2.0 * PI * part - 4.0 * PI));
            let tint = Color::rgba(255, 255 - 30 * step, 30 * step, 255 - 20 * step);
            frame.styled_sprite(badge, vec2(x + 0.3, 80.3), Style::new().scale(0.53 + part).tint(tint));
        }
        frame.styled_sprite(badge, vec2(60.0, 150.0), Style::new().stretch(vec2(-3.0, 1.0)));
        frame.styled_sprite(&self.badge, vec2(150.0, 120.0), Style::new().stretch(vec2(2.0, 1.0)).rotate(0.5));
        frame.set_blend(Blend::Additive);
        frame.styled_sprite(&self.banner, vec2(-20.0, 225.0), Style::new().rotate(-0.2).alpha(200));
        frame.set_blend(Blend::Alpha);
        let vertex =
            |x, y, color| Vertex { at: vec2(x, y), texel: vec2(x - 300.2, y - 120.2) / 3.0, color: Color::hex(color) };
        frame.triangles(
            None,
            &[[vertex(220.0, 120.0, 0xff0000), vertex(290.0, 200.0, 0x00ff00), vertex(210.0, 230.0, 0x0000ff)]],
        );
        let textured = [vertex(300.0, 120.0, 0xffffff), vertex(300.0, 216.0, 0xffffff), vertex(396.0, 120.0, 0xffff00)];
        frame.triangles(Some(badge.texture()), &[textured]);
    }

    fn views(&self, frame: &mut Frame) {
        for player in 0..4 {
            frame.viewport(Rect::new(3 + player % 2 * 199, 3 + player / 2 * 119, 195, 115), |frame| {
                frame.fill(Color::rgb(60 * player as u8, 70, 40));
                frame.set_camera(vec2(100_000.0 + 13.0 * player as f32, -50.0 - 7.0 * player as f32));
                for cell in 0..35u8 {
                    frame.sprite(
                        &self.badge,
                        vec2(99_990.0 + 41.0 * f32::from(cell % 7), -80.0 + 37.0 * f32::from(cell / 7)),
                    );
                }
                frame.set_camera(Vec2::ZERO);
                frame.scissor(Rect::new(150, 80, 99, 21), |frame| {
                    frame.set_tint(Color::hex(0x80ff80));
                    frame.sprite(&self.banner, vec2(20.0, 78.0));
                });
                frame.sprite(self.swatch.sprite().centred(), (frame.size() / 2).as_vec2());
            });
        }
    }

    /// 108,000 sprites, several buffers' worth on any GPU, of which each one shows; the last change texture every time.
    fn flood(&self, frame: &mut Frame) {
        let dots: [Sprite; 256] =
            core::array::from_fn(|i| self.swatch.region(Rect::new(i as i32 % 16, i as i32 / 16, 1, 1)));
        let mut at = Vec2::ZERO;
        for y in 0..240 {
            for x in 0..400 {
                frame.sprite(dots[(x / 5 + y / 3 * 7) % 256], at);
                at.x += 1.0;
            }
            at = vec2(0.0, at.y + 1.0);
        }
        let other = self.banner.region(Rect::new(3, 3, 1, 1));
        for i in 0..12_000u16 {
            let (dot, at) =
                (if i % 2 == 0 { other } else { dots[255] }, vec2(f32::from(i % 200 * 2), f32::from(i / 200 * 2)));
            if i < 6000 { frame.sprite(dot, at) } else { frame.styled_sprite(dots[255], at, Style::new()) }
        }
    }

    /// Nothing may show but the two badges.
    fn nonsense(&self, frame: &mut Frame) {
        let (badge, middle) = (self.badge.sprite(), vec2(200.0, 120.0));
        frame.sprite(badge, vec2(10.0, 10.0));
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1e30, 65_636.0, -65_436.0, 4196.0, 16_777_316.0]
        {
            for at in [vec2(bad, 100.0), vec2(100.0, bad)] {
                frame.sprite(badge, at);
                frame.styled_sprite(badge, at, Style::new());
                frame.triangles(
                    None,
                    &[[at, at + Vec2::X, at + Vec2::Y].map(|at| Vertex {
                        at,
                        color: Color::WHITE,
                        ..Vertex::default()
                    })],
                );
            }
        }
        for style in [
            Style::new().scale(f32::NAN),
            Style::new().rotate(f32::NAN),
            Style::new().rotate(f32::INFINITY),
            Style::new().scale(0.0),
        ] {
            frame.styled_sprite(badge, middle, style);
        }
        frame.sprite(self.badge.region(Rect::new(4, 4, 0, 9)), middle);
        frame.sprite(self.stale, middle);
        frame.rect(Rect::new(50, 50, 0, 10), Color::WHITE);
        frame.rect(Rect::new(50, 50, -10, -10), Color::WHITE);
        frame.viewport(Rect::new(50, 50, 0, 0), |frame| frame.sprite(badge, Vec2::ZERO));
        frame.viewport(Rect::new(i32::MAX - 5, i32::MIN, 100, 100), |frame| frame.fill(Color::WHITE));
        frame.sprite(badge, vec2(358.0, 198.0));
    }
}

impl Part for Scene {
    fn draw(&self, frame: &mut Frame) {
        frame.viewport(AREA, |frame| {
            frame.fill(BACKDROP);
            (self.draw)(self, frame);
        });
    }
}
