use super::serial::{PORTS, Ports};
use crate::logic::seats::Seats;
use retrohal_hal::input::{Input, PLAYERS, PadState};

/// The Wii's [`Input`].
pub struct WiiInput {
    ports: Ports,
    seats: Seats,
    rumble: [bool; PLAYERS],
}

impl WiiInput {
    pub fn start() -> Self {
        Self { ports: Ports::start(), seats: Seats::default(), rumble: [false; PLAYERS] }
    }
}

impl Input for WiiInput {
    fn poll(&mut self) -> [PadState; PLAYERS] {
        let all = self.ports.poll();
        let seated = self.seats.update(&all.each_ref().map(Option::is_some));
        let players: [_; PORTS] = core::array::from_fn(|controller| self.seats.player_of(controller));
        self.ports.set_motors(players.map(|player| player.is_some_and(|player| self.rumble[player])));
        seated.map(|controller| controller.and_then(|controller| all[controller]).unwrap_or_default())
    }

    fn set_rumble(&mut self, player: usize, on: bool) {
        if let Some(rumble) = self.rumble.get_mut(player) {
            *rumble = on;
        }
    }
}
