//! The buttons and the stick.

use retrohal_hal::input::{Buttons, Device, PadState};

static PSP: Device = Device {
    name: "PSP",
    buttons: &[
        (Buttons::A, "Cross"),
        (Buttons::B, "Circle"),
        (Buttons::X, "Square"),
        (Buttons::Y, "Triangle"),
        (Buttons::L, "L"),
        (Buttons::R, "R"),
        (Buttons::START, "START"),
        (Buttons::SELECT, "SELECT"),
    ],
    sticks: 1,
};

/// Each button's bit in a [`Sample`].
const BUTTON_BITS: [(u32, Buttons); 12] = [
    (0, Buttons::SELECT),
    (3, Buttons::START),
    (4, Buttons::UP),
    (5, Buttons::RIGHT),
    (6, Buttons::DOWN),
    (7, Buttons::LEFT),
    (8, Buttons::L),
    (9, Buttons::R),
    (12, Buttons::Y),
    (13, Buttons::B),
    (14, Buttons::A),
    (15, Buttons::X),
];
const STICK_CENTRE: u8 = 128;

/// One reading of the controls, as the firmware writes it.
#[repr(C)]
pub struct Sample {
    time: u32,
    buttons: u32,
    stick: [u8; 2],
    reserved: [u8; 6],
}

impl Sample {
    /// Nothing pressed or pushed.
    pub const IDLE: Self = Self { time: 0, buttons: 0, stick: [STICK_CENTRE; 2], reserved: [0; 6] };

    /// The portable form.
    pub fn state(&self) -> PadState {
        let held = BUTTON_BITS.iter().filter(|(bit, _)| self.buttons >> bit & 1 != 0);
        let stick = self.stick.map(|axis| (axis.wrapping_sub(STICK_CENTRE) as i8).max(-i8::MAX));
        PadState {
            device: Some(&PSP),
            buttons: held.map(|&(_, button)| button).collect(),
            sticks: [stick, [0; 2]],
            ..PadState::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stick_is_symmetric_and_the_systems_buttons_are_left_out() {
        let (cross, home_and_hold) = (0x4000, 0x3_0000);
        let state = Sample { buttons: cross | home_and_hold, stick: [0, 255], ..Sample::IDLE }.state();
        assert_eq!((state.buttons, state.sticks[0]), (Buttons::A, [-127, 127]));
        assert_eq!(Sample::IDLE.state().sticks, [[0; 2]; 2]);
    }
}
