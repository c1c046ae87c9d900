//! When to give up a frame of latency.
//!
//! After one late frame, the next must wait for its buffer to leave the screen, and so must every one after it.
//! That keeps the full rate while the CPU and the GE together need more than a refresh. Once they no longer do,
//! the wait is only lag, and the game sits out one refresh to be rid of it.

/// How much sooner than needed a frame must have been ready.
const MARGIN_MICROS: u32 = 1000;
/// How many such frames in a row show that the load has dropped.
const PATIENCE: u32 = 30;

/// Watches frames go by.
#[derive(Default)]
pub struct Pacing {
    needless_waits: u32,
}

impl Pacing {
    /// Notes how long a frame waited for its buffer, and how long it then took. Returns whether to sit out a refresh.
    pub fn frame_done(&mut self, waited_micros: u32, drawing_micros: u32) -> bool {
        let was_needless = waited_micros > drawing_micros.saturating_add(MARGIN_MICROS);
        self.needless_waits = if was_needless { self.needless_waits % PATIENCE + 1 } else { 0 };
        self.needless_waits == PATIENCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_run_of_needless_waits_costs_a_refresh() {
        let mut pacing = Pacing::default();
        let mut skips = |waited, drawing, frames| (0..frames).filter(|_| pacing.frame_done(waited, drawing)).count();
        assert_eq!(skips(0, 3000, 100), 0, "on time");
        assert_eq!(skips(6000, 10_000, 100), 0, "the overlap is needed");
        assert_eq!(skips(12_000, 3000, PATIENCE - 1) + skips(6000, 10_000, 1), 0);
        assert_eq!(skips(12_000, 3000, PATIENCE + 2), 1);
    }
}
