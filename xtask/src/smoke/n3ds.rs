//! The 3DS's other way of starting: with no launcher, so with an emulator's RomFS and as the GPU's first client.

use super::{CONFORMANCE, Case, Expect, Finished};

pub fn cases() -> Vec<Case> {
    let controls = Case::new("controls-no-launcher", CONFORMANCE, Expect::that(Finished::passed));
    vec![controls.arguments(["controls"]).frames(6000).setting("no-launcher")]
}
