//! Controllers, as one portable pad model.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The most players that any console has.
pub const PLAYERS: usize = 4;

bitflags::bitflags! {
    /// A set of buttons, named by their role. [`Device::label`] gives the name printed on each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Buttons: u16 {
        /// Up on the direction pad.
        const UP = 1 << 0;
        /// Down on the direction pad.
        const DOWN = 1 << 1;
        /// Left on the direction pad.
        const LEFT = 1 << 2;
        /// Right on the direction pad.
        const RIGHT = 1 << 3;
        /// Confirm or jump.
        const A = 1 << 4;
        /// Cancel.
        const B = 1 << 5;
        /// The third face button.
        const X = 1 << 6;
        /// The fourth face button.
        const Y = 1 << 7;
        /// The left shoulder.
        const L = 1 << 8;
        /// The right shoulder.
        const R = 1 << 9;
        /// The second left shoulder.
        const ZL = 1 << 10;
        /// The second right shoulder.
        const ZR = 1 << 11;
        /// Start or pause.
        const START = 1 << 12;
        /// Select.
        const SELECT = 1 << 13;
    }
}

/// A kind of controller.
#[derive(Debug, PartialEq, Eq)]
pub struct Device {
    /// What players call it.
    pub name: &'static str,
    /// Its buttons other than the direction pad, with the name printed on each.
    pub buttons: &'static [(Buttons, &'static str)],
    /// How many sticks it has.
    pub sticks: u8,
}

impl Device {
    /// The name to show in a prompt for one button, or `None` if this controller lacks it.
    pub fn label(&self, button: Buttons) -> Option<&'static str> {
        const DIRECTIONS: [(Buttons, &str); 4] =
            [(Buttons::UP, "Up"), (Buttons::DOWN, "Down"), (Buttons::LEFT, "Left"), (Buttons::RIGHT, "Right")];
        self.buttons.iter().chain(&DIRECTIONS).find(|(known, _)| *known == button).map(|&(_, label)| label)
    }
}

/// Where an infrared pointer, a finger or a mouse is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    /// Its position in pixels.
    pub at: Vec2,
    /// Whether it is touching, or its main button is down.
    pub down: bool,
    /// Whether it is on the second screen.
    pub on_second_screen: bool,
}

/// One player's controller at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PadState {
    /// What is connected, if anything.
    pub device: Option<&'static Device>,
    /// The buttons that are down.
    pub buttons: Buttons,
    /// The main and the second stick, with no dead zone: 127 is full travel right or down, -127 left or up.
    pub sticks: [[i8; 2]; 2],
    /// The pointer, while it points at a screen.
    pub pointer: Option<Pointer>,
    /// The force felt, in g: x right, y up, z towards the player. Lying flat and still is (0, 1, 0).
    pub acceleration: Option<Vec3>,
}

/// Reads controllers.
pub trait Input {
    /// Every player's controller now. Called once a frame; it never blocks.
    fn poll(&mut self) -> [PadState; PLAYERS];

    /// Starts or stops a controller's motor, if it has one.
    fn set_rumble(&mut self, player: usize, on: bool);
}
