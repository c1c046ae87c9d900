//! Which controller is which player.

use retrohal_hal::input::PLAYERS;

/// Controllers become players in the order that they connect, and keep their places until they leave.
#[derive(Default)]
pub struct Seats([Option<usize>; PLAYERS]);

impl Seats {
    /// Returns the controller of each player. One that finds no place waits for the next that is free.
    pub fn update(&mut self, connected: &[bool]) -> [Option<usize>; PLAYERS] {
        self.0 = self.0.map(|seat| seat.filter(|&controller| connected[controller]));
        for controller in (0..connected.len()).filter(|&controller| connected[controller]) {
            if self.player_of(controller).is_none()
                && let Some(free) = self.0.iter_mut().find(|seat| seat.is_none())
            {
                *free = Some(controller);
            }
        }
        self.0
    }

    pub fn player_of(&self, controller: usize) -> Option<usize> {
        self.0.iter().position(|&seat| seat == Some(controller))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn players_keep_their_places_and_a_fifth_waits() {
        let mut seats = Seats::default();
        assert_eq!(seats.update(&[false, false, false, false, true]), [Some(4), None, None, None]);
        assert_eq!(seats.update(&[true; 5]), [4, 0, 1, 2].map(Some));
        assert_eq!(seats.update(&[false, true, true, true, true]), [4, 3, 1, 2].map(Some));
    }
}
