use super::{Body, PIXEL};
use crate::tiles::TileLevel;
use retrohal_hal::{IVec2, Vec2, ivec2};

/// How far the view leads a runner, in ticks of its speed.
const LEAD_TICKS: i32 = 14;
/// How far a jumper goes up or down before the view follows.
const SLACK: i32 = 40 * PIXEL;
/// The view never lets its subject further than this from its middle.
const LEASH: IVec2 = ivec2(120 * PIXEL, 72 * PIXEL);

/// Follows a body smoothly, looking ahead of it and ignoring small jumps. It knows no screen, so that it is
/// the same on every console.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    focus: IVec2,
    previous: IVec2,
}

impl Camera {
    /// A camera that is already on `subject`.
    pub fn on(subject: &Body) -> Self {
        let focus = subject.middle() * PIXEL;
        Self { focus, previous: focus }
    }

    /// Advances by one tick.
    pub fn follow(&mut self, subject: &Body) {
        let middle = subject.middle() * PIXEL;
        let height =
            if subject.is_grounded { middle.y } else { self.focus.y.clamp(middle.y - SLACK, middle.y + SLACK) };
        let goal = ivec2(middle.x + subject.velocity.x * LEAD_TICKS, height);
        self.previous = self.focus;
        self.focus = (self.focus + (goal - self.focus) / 12).clamp(middle - LEASH, middle + LEASH);
    }

    /// The level's pixel at the top-left corner of a view of this size.
    pub fn corner(&self, level: &TileLevel, view: IVec2, between_ticks: f32) -> Vec2 {
        level.camera_on(self.previous.as_vec2().lerp(self.focus.as_vec2(), between_ticks) / PIXEL as f32, view)
    }
}
