//! Drawing a world around the game's own art.

use super::World;
use crate::Frame;
use core::f32::consts::TAU;
use retrohal_hal::math::direction;
use retrohal_hal::video::Vertex;
use retrohal_hal::{Color, Platform, Rect, Vec2};

const WATER: Color = Color::rgba(40, 110, 200, 110);
const SURFACE: Color = Color::rgba(220, 240, 255, 190);
/// The hero's own light: whole out to the first radius, and gone at the second.
const GLOW: [f32; 2] = [40.0, 130.0];
const GLOW_SIDES: u8 = 16;

impl World {
    /// Draws the layers behind, then whatever `draw_things` does in the level's pixels, then the water, the layers
    /// in front and the darkness. It leaves the frame's camera at zero.
    ///
    /// `between` is `frame.between_ticks()`, or 1 while the game is paused.
    pub fn draw<P: Platform>(&self, frame: &mut Frame<P>, between: f32, draw_things: impl FnOnce(&mut Frame<P>)) {
        let stage = &self.stage;
        let corner = self.camera.corner(&stage.level, frame.size(), between);
        stage.level.draw_background(frame, corner);
        frame.set_camera(corner);
        draw_things(frame);
        if stage.water[0] < stage.level.size().y {
            let water = Rect { left: i32::MIN, top: stage.water[0], right: i32::MAX, bottom: i32::MAX };
            frame.rect(water, WATER);
            frame.rect(Rect { bottom: water.top + 2, ..water }, SURFACE);
        }
        stage.level.draw_foreground(frame, corner);
        if stage.darkness[0] > 0 {
            let body = &stage.hero.body;
            draw_darkness(frame, body.shown_at(between) - Vec2::Y * (body.size.y / 2) as f32, stage.darkness[0]);
        }
        frame.set_camera(Vec2::ZERO);
    }
}

/// Two rings around `light`: one that darkens outwards, and one that reaches past every edge of the view.
fn draw_darkness<P: Platform>(frame: &mut Frame<P>, light: Vec2, darkness: u8) {
    let rings = [(GLOW[0], 0), (GLOW[1], darkness), (1.1 * frame.size().element_sum() as f32, darkness)];
    let vertex = |side: u8, ring: usize| {
        let at = light + direction(f32::from(side % GLOW_SIDES) * (TAU / f32::from(GLOW_SIDES))) * rings[ring].0;
        Vertex { at, color: Color::rgba(4, 4, 20, rings[ring].1), ..Vertex::default() }
    };
    for (side, ring) in (0..GLOW_SIDES).flat_map(|side| [(side, 0), (side, 1)]) {
        let [a, b, c, d] =
            [vertex(side, ring), vertex(side + 1, ring), vertex(side + 1, ring + 1), vertex(side, ring + 1)];
        frame.triangles(None, &[[a, b, c], [a, c, d]]);
    }
}
