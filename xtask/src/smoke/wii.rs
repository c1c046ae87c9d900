//! The Wii's video modes, each chosen from the emulated console's own settings.

use super::{CONFORMANCE, Case, Expect, Finished};
use crate::game::checkout;
use crate::pictures::{self, EXACT, Tolerance};
use anyhow::ensure;

/// A 50 Hz picture is stretched, which blends neighbouring lines, and the runner shrinks it again.
const STRETCHED: Tolerance = Tolerance { channel: 96, share: 0.005 };

pub fn cases() -> Vec<Case> {
    let modes = [
        ("pal50", "PAL 576i 4:3", STRETCHED),
        ("pal60", "PAL 480i 4:3", EXACT),
        ("progressive", "NTSC 480p 4:3", EXACT),
        ("widescreen", "NTSC 480i 16:9", EXACT),
    ];
    let case = |(setting, mode, tolerance)| {
        let judge = move |run: &Finished| {
            run.shows(&pictures::open(&checkout().join("ci/golden/sprites.png"))?, tolerance)?;
            let chosen = run.logged("video mode: ")?;
            ensure!(chosen == mode, "the video mode is {chosen}, not {mode}");
            Ok(())
        };
        Case::new(&format!("mode-{setting}"), CONFORMANCE, Expect::that(judge)).arguments(["sprites"]).setting(setting)
    };
    modes.map(case).into()
}
