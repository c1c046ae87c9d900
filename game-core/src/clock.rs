/// After a longer stall the game slows down, where catching up would stall it again.
const MOST_REFRESHES: u32 = 4;

/// Turns screen refreshes into ticks at the game's own rate, with no drift.
pub(crate) struct Clock {
    /// Time is counted in steps that divide both a tick and a refresh.
    per_refresh: u32,
    per_tick: u32,
    owed: u32,
}

impl Clock {
    pub fn new(tick_rate: u16, refresh_millihertz: u32) -> Self {
        let per_refresh = u32::from(tick_rate.max(1)) * 1000;
        // Screens refresh a little under 60 Hz. Following them avoids a doubled tick every few seconds.
        let is_close = per_refresh.abs_diff(refresh_millihertz) <= per_refresh / 200;
        let per_tick = if is_close { per_refresh } else { refresh_millihertz };
        // The first frame always has a tick, so a game never draws before it has updated.
        Self { per_refresh, per_tick, owed: per_tick.saturating_sub(per_refresh) }
    }

    /// The ticks that fall due in this many refreshes.
    pub fn advance(&mut self, refreshes: u32) -> u32 {
        self.owed += self.per_refresh * refreshes.clamp(1, MOST_REFRESHES);
        let ticks = self.owed / self.per_tick;
        self.owed %= self.per_tick;
        ticks
    }

    pub fn between_ticks(&self) -> f32 {
        self.owed as f32 / self.per_tick as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(tick_rate: u16, millihertz: u32, refreshes: u32) -> u32 {
        let mut clock = Clock::new(tick_rate, millihertz);
        (0..refreshes).map(|_| clock.advance(1)).sum()
    }

    #[test]
    fn a_thousand_seconds_hold_the_same_ticks_on_every_screen() {
        assert_eq!([50_000, 59_940, 59_831].map(|millihertz| ticks(70, millihertz, millihertz)), [70_000; 3]);
        assert_eq!(ticks(30, 50_000, 50_000), 30_000);
    }

    #[test]
    fn a_rate_close_to_the_screens_ticks_once_a_refresh() {
        assert_eq!(ticks(60, 59_940, 10_000), 10_000);
        assert_eq!(ticks(30, 59_940, 1), 1);
    }

    #[test]
    fn a_long_stall_is_not_caught_up() {
        assert_eq!(Clock::new(60, 60_000).advance(600), MOST_REFRESHES);
    }
}
