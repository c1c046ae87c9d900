//! Render targets and painted pixels, both changed while earlier frames are still with the GPU.

use crate::scenes::AREA;
use crate::{Part, assets};
use retrohal::embedded_graphics::pixelcolor::Rgb888;
use retrohal::embedded_graphics::prelude::{Drawable, Point, Primitive};
use retrohal::embedded_graphics::primitives::{Circle, PrimitiveStyle};
use retrohal::prelude::*;
use retrohal::{Pixels, RenderTarget};

pub struct Offscreen {
    first: RenderTarget,
    second: RenderTarget,
    untouched: RenderTarget,
    pixels: Pixels,
    badge: Picture,
}

impl Offscreen {
    pub fn load(console: &mut Console) -> Result<Self> {
        let mut target = |width, height| console.create_target(Size::new(width, height), Filter::Nearest);
        let (first, second, untouched) = (target(101, 50)?, target(150, 120)?, target(20, 20)?);
        let pixels = console.create_pixels(Size::new(90, 70), Filter::Nearest)?;
        Ok(Self { first, second, untouched, pixels, badge: console.load(assets::BADGE)? })
    }
}

impl Part for Offscreen {
    fn update(&mut self, console: &mut Console) {
        let tick = console.ticks() as i32;
        let style = PrimitiveStyle::with_fill(Rgb888::new(80 * tick as u8, 200, 90));
        let Ok(()) = Circle::new(Point::new(25 * tick - 5, 17 * tick), 40).into_styled(style).draw(&mut self.pixels);
        console.upload(&mut self.pixels).expect("an upload");
        console.draw_to(&self.first, Color::rgb(90, 20, 40 * tick as u8), |frame| {
            frame.sprite(&self.badge, vec2(4.0 + 10.0 * tick as f32, 3.0));
            frame.sprite(&self.pixels, vec2(40.0, -10.0));
            frame.sprite(&self.first, Vec2::ZERO);
        });

        // The first target must keep the pixels as they were before this.
        self.pixels.fill(Rect::new(3 + 9 * tick, 20, 4, 4), Color::rgba(255, 0, 0, 160));
        self.pixels.set(ivec2(89, 69 - tick), Color::WHITE);
        assert_eq!(console.upload(&mut self.pixels), Ok(17), "only what changed is uploaded");
        console.draw_to(&self.second, Color::hex(0x306090), |frame| {
            frame.sprite(&self.first, vec2(10.0, 8.0));
            frame.scissor(Rect::new(0, 70, 140, 30), |frame| {
                frame.sprite(self.first.sprite().flipped_y(), vec2(60.0, 115.0))
            });
        });
    }

    fn draw(&self, frame: &mut Frame) {
        frame.viewport(AREA, |frame| {
            frame.fill(Color::hex(0x606060));
            frame.sprite(&self.first, vec2(10.0, 10.0));
            frame.sprite(&self.second, vec2(130.0, 10.0));
            frame.sprite(&self.untouched, vec2(300.0, 10.0));
            frame.sprite(&self.pixels, vec2(10.0, 150.0));
            frame.set_tint(Color::WHITE.with_alpha(128));
            frame.sprite(&self.first, vec2(240.0, 110.0));
        });
    }
}
