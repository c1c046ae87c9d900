//! Sheets and fonts, and packs that a built game finds on the card.

use super::{CONFORMANCE, Case, Expect};
use crate::pictures::{EXACT, NEAR};
use anyhow::Result;
use retrohal_cook::{Target, pack};
use retrohal_core::launch::Launch;
use std::path::Path;

pub fn cases(fixtures: &Path) -> Result<Vec<Case>> {
    let sheets = Expect::Golden { name: "sheets".to_owned(), tolerance: EXACT };
    let mut cases = vec![Case::new("assets-sheets-and-fonts", CONFORMANCE, sheets).arguments(["sheets"])];

    let level = retrohal_cook::scan_file(&fixtures.join("parallax.j2l"))?;
    for target in Target::ALL {
        let whole = pack::assemble(&retrohal_cook::cook(&level, target)?, target, Launch::default())?;
        // The viewer's own pack is empty, so the level can only come from the card.
        let case = |name, bytes: Vec<u8>, failure: Option<&'static [&'static str]>| {
            let golden = Expect::Golden { name: "parallax-{size}".to_owned(), tolerance: NEAR };
            let expect = if let Some(texts) = failure { Expect::Failure(Box::new(golden), texts) } else { golden };
            let files = vec![("More Levels.PACK", bytes), ("._More Levels.PACK", vec![0; 99])];
            Case {
                files,
                ..Case::new(name, "games/viewer", expect)
                    .arguments(["TileLevel", "Parallax", "333", "217"])
                    .on([target])
            }
        };
        let mut damaged = whole.clone();
        // One changed byte of LZ4 can decode to the same data.
        damaged[whole.len() * 3 / 4..][..64].iter_mut().for_each(|byte| *byte ^= 0x10);
        let other =
            pack::assemble(&[], if target == Target::Wii { Target::Psp } else { Target::Wii }, Launch::default())?;
        cases.extend([
            case("pack-from-a-player", whole, None),
            case("pack-damaged", damaged, Some(&["data is damaged"])),
            case("pack-for-another-console", other, Some(&["cooked for another console"])),
        ]);
    }
    Ok(cases)
}
