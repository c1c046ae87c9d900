//! Every button and lifecycle event, injected at the emulator. The steps are in the conformance program's assets.

use super::{CONFORMANCE, Case, Expect, Finished};

pub fn cases() -> Vec<Case> {
    vec![Case::new("controls", CONFORMANCE, Expect::that(Finished::passed)).arguments(["controls"]).frames(6000)]
}
