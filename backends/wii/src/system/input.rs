use super::bluetooth;
use super::serial::{self, PORTS, Ports};
use crate::logic::bluetooth::REMOTES;
use crate::logic::seats::Seats;
use core::array;
use retrohal_hal::input::{Input, PLAYERS, PadState};

/// The Wii's [`Input`]. Its controllers are numbered with the GameCube ports first, and then the remotes.
pub struct WiiInput {
    ports: Ports,
    seats: Seats,
    rumble: [bool; PLAYERS],
    remotes_may_rumble: bool,
    home_is_held: bool,
    home_was_pressed: bool,
}

impl WiiInput {
    pub fn start(remotes_may_rumble: bool) -> Self {
        let (ports, seats, rumble) = (Ports::start(), Seats::default(), [false; PLAYERS]);
        Self { ports, seats, rumble, remotes_may_rumble, home_is_held: false, home_was_pressed: false }
    }

    /// Whether HOME was pressed since the last call.
    pub fn take_home(&mut self) -> bool {
        core::mem::take(&mut self.home_was_pressed)
    }

    fn send_lights_and_motors(&self) {
        let rumbles = |controller| self.seats.player_of(controller).is_some_and(|player| self.rumble[player]);
        serial::set_motors(array::from_fn(rumbles));
        bluetooth::with(|host| {
            for (index, controller) in (PORTS..PORTS + REMOTES).enumerate() {
                if let Some(remote) = host.remote(index) {
                    remote.show(self.seats.player_of(controller), self.remotes_may_rumble && rumbles(controller));
                }
            }
        });
    }
}

impl Input for WiiInput {
    fn poll(&mut self) -> [PadState; PLAYERS] {
        let pads = self.ports.poll();
        let remotes: [_; REMOTES] = array::from_fn(|index| bluetooth::with(|host| host.remote(index)?.read())?);
        let home = remotes.iter().flatten().any(|reading| reading.home);
        self.home_was_pressed |= home & !core::mem::replace(&mut self.home_is_held, home);

        let state = |controller: usize| match controller.checked_sub(PORTS) {
            None => pads[controller].as_ref(),
            Some(index) => remotes[index].as_ref().map(|reading| &reading.pad),
        };
        let connected: [_; PORTS + REMOTES] = array::from_fn(|controller| match controller.checked_sub(PORTS) {
            None => pads[controller].is_some(),
            Some(index) => bluetooth::with(|host| Some(host.remote(index)?.is_player())) == Some(Some(true)),
        });
        let seated = self.seats.update(&connected);
        self.send_lights_and_motors();
        seated.map(|controller| controller.and_then(state).copied().unwrap_or_default())
    }

    fn set_rumble(&mut self, player: usize, on: bool) {
        if let Some(rumble) = self.rumble.get_mut(player) {
            *rumble = on;
        }
    }
}
