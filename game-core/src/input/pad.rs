use retrohal_hal::Vec2;
use retrohal_hal::glam::Vec3;
use retrohal_hal::input::{Buttons, Device, PadState, Pointer};

/// Worn sticks, the PSP's above all, rest this far from the middle.
const DEFAULT_DEAD_ZONE: f32 = 0.25;

/// One player's controller during one tick. With nothing connected, nothing is held.
#[derive(Clone, Copy, Debug)]
pub struct Pad {
    now: PadState,
    before: PadState,
    dead_zone: f32,
}

impl Pad {
    pub(crate) fn new() -> Self {
        Self { now: PadState::default(), before: PadState::default(), dead_zone: DEFAULT_DEAD_ZONE }
    }

    pub(crate) fn advance(&mut self, state: PadState) {
        self.before = core::mem::replace(&mut self.now, state);
    }

    pub(crate) fn set_dead_zone(&mut self, dead_zone: f32) {
        self.dead_zone = if dead_zone > 0.0 { dead_zone.min(0.95) } else { 0.0 };
    }

    /// What is connected, if anything. It knows its own buttons' names.
    pub fn device(&self) -> Option<&'static Device> {
        self.now.device
    }

    /// Whether a controller arrived since the last tick.
    pub fn just_connected(&self) -> bool {
        self.now.device.is_some() && self.before.device.is_none()
    }

    /// Whether the controller left since the last tick.
    pub fn just_disconnected(&self) -> bool {
        self.now.device.is_none() && self.before.device.is_some()
    }

    /// Every button that is down.
    pub fn buttons(&self) -> Buttons {
        self.now.buttons
    }

    /// Whether any of `buttons` is down.
    pub fn held(&self, buttons: Buttons) -> bool {
        self.now.buttons.intersects(buttons)
    }

    /// Whether any of `buttons` went down since the last tick.
    pub fn pressed(&self, buttons: Buttons) -> bool {
        (self.now.buttons - self.before.buttons).intersects(buttons)
    }

    /// Whether any of `buttons` came up since the last tick.
    pub fn released(&self, buttons: Buttons) -> bool {
        (self.before.buttons - self.now.buttons).intersects(buttons)
    }

    /// The main stick: at most 1 long, with y down, and zero inside the dead zone.
    pub fn stick(&self) -> Vec2 {
        self.shape(self.now.sticks[0])
    }

    /// The second stick, as [`stick`](Self::stick); zero on a controller that has none.
    pub fn second_stick(&self) -> Vec2 {
        self.shape(self.now.sticks[1])
    }

    /// The direction pad while any of it is held, otherwise the main stick.
    pub fn direction(&self) -> Vec2 {
        let axis = |less, more| i8::MAX * (i8::from(self.held(more)) - i8::from(self.held(less)));
        match [axis(Buttons::LEFT, Buttons::RIGHT), axis(Buttons::UP, Buttons::DOWN)] {
            [0, 0] => self.stick(),
            pushed => self.shape(pushed),
        }
    }

    /// The infrared pointer, finger or mouse, in the units that the game draws that screen in.
    pub fn pointer(&self) -> Option<Pointer> {
        self.now.pointer
    }

    /// Whether the pointer went down since the last tick.
    pub fn pointer_pressed(&self) -> bool {
        let is_down = |state: &PadState| state.pointer.is_some_and(|pointer| pointer.down);
        is_down(&self.now) && !is_down(&self.before)
    }

    /// The force that the controller feels, in g: x right, y up, z towards the player.
    pub fn acceleration(&self) -> Option<Vec3> {
        self.now.acceleration
    }

    fn shape(&self, stick: [i8; 2]) -> Vec2 {
        let stick = Vec2::from(stick.map(f32::from)) / 127.0;
        if stick.length_squared() <= self.dead_zone * self.dead_zone {
            return Vec2::ZERO;
        }
        let length = stick.length();
        stick / length * ((length.min(1.0) - self.dead_zone) / (1.0 - self.dead_zone))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use retrohal_hal::vec2;

    #[test]
    fn a_press_and_a_release_each_last_one_tick() {
        let mut pad = Pad::new();
        let seen = [Buttons::A, Buttons::A, Buttons::B, Buttons::B].map(|buttons| {
            pad.advance(PadState { buttons, ..PadState::default() });
            (pad.pressed(Buttons::A), pad.held(Buttons::A), pad.released(Buttons::A))
        });
        assert_eq!(seen, [(true, true, false), (false, true, false), (false, false, true), (false, false, false)]);
    }

    #[test]
    fn the_stick_rises_smoothly_from_its_dead_zone_to_one() {
        let pad = Pad::new();
        assert_eq!(pad.shape([20, -20]), Vec2::ZERO);
        assert!(pad.shape([33, 0]).x < 0.02);
        assert_eq!(pad.shape([0, -128]), vec2(0.0, -1.0));
        assert!((pad.shape([127, 127]).length() - 1.0).abs() < 1e-6);
    }
}
