//! Drawing, against frames that all four targets share.

use super::{CONFORMANCE, Case, Expect};
use crate::pictures::{EDGES, EXACT};

pub fn cases() -> Vec<Case> {
    let scenes = [
        ("sprites", EXACT),
        ("styles", EDGES),
        ("views", EXACT),
        ("flood", EXACT),
        ("nonsense", EXACT),
        ("offscreen", EXACT),
        ("scaled", EDGES),
        ("doubled", EXACT),
        ("text", EXACT),
    ];
    let case = |(scene, tolerance): (&str, _)| {
        let expect = Expect::Golden { name: scene.to_owned(), tolerance };
        Case::new(&format!("video-{scene}"), CONFORMANCE, expect).arguments([scene])
    };
    let sprites = || Expect::Golden { name: "sprites".to_owned(), tolerance: EXACT };
    let spill = Case::new("video-spill", CONFORMANCE, sprites()).arguments(["spill"]);
    let large_pack =
        Case { padding: 130 << 20, ..Case::new("storage-large-pack", CONFORMANCE, sprites()).arguments(["sprites"]) };
    let bare = Case::new("storage-binary-alone", CONFORMANCE, sprites()).arguments(["sprites"]).setting("no-card");
    scenes.map(case).into_iter().chain([spill, large_pack, bare]).collect()
}
