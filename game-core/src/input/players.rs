use super::Pad;
use alloc::vec::{IntoIter, Vec};
use core::iter::Peekable;
use retrohal_hal::input::{Buttons, Device, PLAYERS, PadState, Pointer};
use serde::{Deserialize, Serialize};

/// The state that one player's pad takes on at one tick of a script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    /// The tick, from 0.
    pub tick: u32,
    /// The player, from 0.
    pub player: u8,
    /// The buttons that are down.
    pub buttons: Buttons,
    /// Both sticks, as in [`PadState`].
    pub sticks: [[i8; 2]; 2],
    /// Where the pointer is, in the game's units, and whether it is down.
    pub pointer: Option<([f32; 2], bool)>,
}

static SCRIPTED: Device = Device {
    name: "Script",
    buttons: &[
        (Buttons::A, "A"),
        (Buttons::B, "B"),
        (Buttons::X, "X"),
        (Buttons::Y, "Y"),
        (Buttons::L, "L"),
        (Buttons::R, "R"),
        (Buttons::ZL, "ZL"),
        (Buttons::ZR, "ZR"),
        (Buttons::START, "Start"),
        (Buttons::SELECT, "Select"),
    ],
    sticks: 2,
};

/// Turns the controllers, which are read once a frame, or a script into each tick's pads.
pub struct Players {
    pub pads: [Pad; PLAYERS],
    latest: [PadState; PLAYERS],
    /// Buttons seen down since the last tick, so that a tap between two ticks is not lost.
    unseen: [Buttons; PLAYERS],
    script: Option<Peekable<IntoIter<Recorded>>>,
}

impl Players {
    pub fn new(script: Option<Vec<Recorded>>) -> Self {
        let mut latest = [PadState::default(); PLAYERS];
        latest[0].device = script.is_some().then_some(&SCRIPTED);
        let script = script.map(|steps| steps.into_iter().peekable());
        Self { pads: [Pad::new(); PLAYERS], latest, unseen: [Buttons::empty(); PLAYERS], script }
    }

    pub fn observe(&mut self, states: [PadState; PLAYERS]) {
        if self.script.is_none() {
            self.latest = states;
            self.unseen.iter_mut().zip(&states).for_each(|(unseen, state)| *unseen |= state.buttons);
        }
    }

    pub fn advance(&mut self, tick: u64) {
        while let Some(step) = self.script.as_mut().and_then(|steps| steps.next_if(|step| u64::from(step.tick) <= tick))
        {
            self.latest[usize::from(step.player) % PLAYERS] = PadState {
                device: Some(&SCRIPTED),
                buttons: step.buttons,
                sticks: step.sticks,
                pointer: step.pointer.map(|(at, down)| Pointer { at: at.into(), down, on_second_screen: false }),
                acceleration: None,
            };
        }
        for ((pad, state), unseen) in self.pads.iter_mut().zip(self.latest).zip(&mut self.unseen) {
            pad.advance(PadState { buttons: state.buttons | core::mem::take(unseen), ..state });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_ticks_is_seen() {
        let mut players = Players::new(None);
        for buttons in [Buttons::A, Buttons::empty()] {
            players.observe([PadState { buttons, ..PadState::default() }; PLAYERS]);
        }
        players.advance(0);
        assert!(players.pads[3].pressed(Buttons::A));
        players.advance(1);
        assert!(players.pads[3].released(Buttons::A));
    }
}
