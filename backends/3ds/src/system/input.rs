//! The built-in controls, as player one.

use super::horizon::hid::{CIRCLE_PAD_REACH, Hid};
use retrohal_hal::input::{self, Buttons, Device, PLAYERS, PadState, Pointer};
use retrohal_hal::{Result, vec2};

static DEVICE: Device = Device {
    name: "Nintendo 3DS",
    buttons: &[
        (Buttons::A, "A"),
        (Buttons::B, "B"),
        (Buttons::X, "X"),
        (Buttons::Y, "Y"),
        (Buttons::L, "L"),
        (Buttons::R, "R"),
        (Buttons::START, "START"),
        (Buttons::SELECT, "SELECT"),
    ],
    sticks: 1,
};

/// In the order of the hardware's bits.
const BUTTONS: [Buttons; 12] = {
    use Buttons as B;
    [B::A, B::B, B::SELECT, B::START, B::RIGHT, B::LEFT, B::UP, B::DOWN, B::R, B::L, B::X, B::Y]
};

/// The buttons, circle pad and touch screen as an [`Input`](input::Input).
pub struct Input(&'static Hid);

impl Input {
    pub(crate) fn open() -> Result<Self> {
        Hid::get().map(Self)
    }

    pub(crate) fn pad(&self) -> PadState {
        let sample = self.0.sample();
        let held = BUTTONS.into_iter().enumerate().filter(|(bit, _)| sample.buttons >> bit & 1 != 0);
        let [right, up] =
            sample.circle_pad.map(|axis| (i32::from(axis) * 127 / CIRCLE_PAD_REACH).clamp(-127, 127) as i8);
        PadState {
            device: Some(&DEVICE),
            buttons: held.map(|(_, button)| button).collect(),
            sticks: [[right, -up], [0; 2]],
            pointer: sample.touch.map(|[x, y]| Pointer {
                at: vec2(x.into(), y.into()),
                down: true,
                on_second_screen: true,
            }),
            acceleration: None,
        }
    }
}

impl input::Input for Input {
    fn poll(&mut self) -> [PadState; PLAYERS] {
        let mut pads = [PadState::default(); PLAYERS];
        pads[0] = self.pad();
        pads
    }

    fn set_rumble(&mut self, _player: usize, _on: bool) {}
}
