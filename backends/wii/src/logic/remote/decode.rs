//! From a remote's stream of reports to the HAL's pad.

use super::pointer::Tracker;
use crate::logic::{buttons, stick};
use retrohal_hal::glam::{Vec3, vec3};
use retrohal_hal::input::{Buttons, Device, PadState, Pointer};

/// The remote's own buttons, and then the Nunchuk's.
const LABELS: [(Buttons, &str); 8] = [
    (Buttons::A, "A"),
    (Buttons::B, "B"),
    (Buttons::X, "1"),
    (Buttons::Y, "2"),
    (Buttons::START, "+"),
    (Buttons::SELECT, "-"),
    (Buttons::L, "C"),
    (Buttons::ZL, "Z"),
];
static REMOTE: Device = Device { name: "Wii Remote", buttons: LABELS.split_at(6).0, sticks: 0 };
static WITH_NUNCHUK: Device = Device { name: "Wii Remote and Nunchuk", buttons: &LABELS, sticks: 1 };
static CLASSIC: Device = Device {
    name: "Classic Controller",
    buttons: &[
        (Buttons::A, "a"),
        (Buttons::B, "b"),
        (Buttons::X, "x"),
        (Buttons::Y, "y"),
        (Buttons::L, "L"),
        (Buttons::R, "R"),
        (Buttons::ZL, "ZL"),
        (Buttons::ZR, "ZR"),
        (Buttons::START, "+"),
        (Buttons::SELECT, "-"),
    ],
    sticks: 2,
};

const REMOTE_HOME: u16 = 1 << 7;
const REMOTE_BITS: [(u8, Buttons); 10] = [
    (0, Buttons::Y),
    (1, Buttons::X),
    (2, Buttons::B),
    (3, Buttons::A),
    (4, Buttons::SELECT),
    (8, Buttons::LEFT),
    (9, Buttons::RIGHT),
    (10, Buttons::DOWN),
    (11, Buttons::UP),
    (12, Buttons::START),
];
const NUNCHUK_BITS: [(u8, Buttons); 2] = [(0, Buttons::ZL), (1, Buttons::L)];
const CLASSIC_HOME: u16 = 1 << 11;
const CLASSIC_BITS: [(u8, Buttons); 14] = [
    (0, Buttons::UP),
    (1, Buttons::LEFT),
    (2, Buttons::ZR),
    (3, Buttons::X),
    (4, Buttons::A),
    (5, Buttons::Y),
    (6, Buttons::B),
    (7, Buttons::ZL),
    (9, Buttons::R),
    (10, Buttons::START),
    (12, Buttons::SELECT),
    (13, Buttons::L),
    (14, Buttons::DOWN),
    (15, Buttons::RIGHT),
];
/// In 256ths of a stick's range.
const STICK_TRAVEL: i32 = 92;
const STICK_CENTRE: [u8; 2] = [128; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extension {
    /// Or one that we do not know.
    None,
    Nunchuk,
    Classic,
    /// It speaks like a remote, but is no player's controller.
    BalanceBoard,
}

impl Extension {
    /// `None` if it is not properly plugged in.
    pub fn identify(identity: &[u8; 16]) -> Option<Self> {
        match identity[2..6] {
            [0xa4, 0x20, 0, 0] => Some(Self::Nunchuk),
            [0xa4, 0x20, 1, 1] => Some(Self::Classic),
            [0xa4, 0x20, 4, 2] => Some(Self::BalanceBoard),
            [0xa4, 0x20, ..] => Some(Self::None),
            _ => None,
        }
    }
}

/// The body of one streamed report, and what was plugged in when it came.
pub struct Stream {
    pub bytes: [u8; 21],
    pub extension: Extension,
}

pub struct Calibration {
    /// What each axis reads with no force, and how much more it reads for each g, in ten bits.
    zero: Vec3,
    one_g: Vec3,
    nunchuk_centre: [u8; 2],
}

impl Default for Calibration {
    fn default() -> Self {
        Self { zero: Vec3::splat(512.0), one_g: Vec3::splat(104.0), nunchuk_centre: STICK_CENTRE }
    }
}

/// Other makers' controllers often hold nonsense, which is ignored.
impl Calibration {
    pub fn set_accelerometer(&mut self, data: &[u8; 16]) {
        let point = |at: usize| {
            Vec3::from(
                [0, 1, 2].map(|i| f32::from(u16::from(data[at + i]) << 2 | u16::from(data[at + 3] >> (4 - 2 * i) & 3))),
            )
        };
        let (zero, one_g) = (point(0), point(4) - point(0));
        if one_g.abs_diff_eq(Self::default().one_g, 50.0) {
            (self.zero, self.one_g) = (zero, one_g);
        }
    }

    pub fn set_nunchuk(&mut self, data: Option<&[u8; 16]>) {
        let centre = data.map(|data| [data[10], data[13]]).filter(|at| at.iter().all(|axis| axis.abs_diff(128) < 24));
        self.nunchuk_centre = centre.unwrap_or(STICK_CENTRE);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub pad: PadState,
    pub home: bool,
}

pub fn decode(
    stream: &Stream,
    plugged: Extension,
    calibration: &Calibration,
    tracker: &mut Tracker,
) -> Option<Reading> {
    let [high, low, x, y, z, dots @ .., e0, e1, e2, e3, e4, e5] = stream.bytes;
    let held = u16::from_be_bytes([high, low]);
    // The lowest bits of the acceleration lie among the buttons.
    let raw = [(x, high >> 5 & 3), (y, low >> 4 & 2), (z, low >> 5 & 2)];
    let raw = Vec3::from(raw.map(|(top, bottom)| f32::from(u16::from(top) << 2 | u16::from(bottom))));
    // The remote's axes point left, backwards and up.
    let force = (raw - calibration.zero) / calibration.one_g;
    let force = vec3(-force.x, force.z, force.y);

    let mut pad = PadState { device: Some(&REMOTE), buttons: buttons(held, &REMOTE_BITS), ..PadState::default() };
    let mut home = held & REMOTE_HOME != 0;
    // An extension's buttons are zero when they are down.
    let extension_held = !u16::from_be_bytes([e4, e5]);
    match plugged {
        Extension::BalanceBoard => return None,
        _ if plugged != stream.extension => {}
        Extension::None => {}
        Extension::Nunchuk => {
            pad.device = Some(&WITH_NUNCHUK);
            pad.buttons |= buttons(extension_held, &NUNCHUK_BITS);
            pad.sticks[0] = stick([e0, e1], calibration.nunchuk_centre, STICK_TRAVEL);
        }
        Extension::Classic => {
            let right_x = (e0 & 0xc0) | (e1 & 0xc0) >> 2 | (e2 & 0x80) >> 4;
            pad.device = Some(&CLASSIC);
            pad.buttons |= buttons(extension_held, &CLASSIC_BITS);
            pad.sticks = [[e0 << 2, e1 << 2], [right_x, e2 << 3]].map(|at| stick(at, STICK_CENTRE, STICK_TRAVEL));
            home |= extension_held & CLASSIC_HOME != 0;
        }
    }
    // A pulled extension reads as all ones until the remote says that it is gone.
    if [e0, e1, e2, e3, e4, e5] == [0xff; 6] {
        pad.sticks = Default::default();
    }
    let down = pad.buttons.contains(Buttons::A);
    pad.pointer = tracker.follow(&dots, force).map(|at| Pointer { at, down, on_second_screen: false });
    pad.acceleration = Some(force);
    Some(Reading { pad, home })
}
