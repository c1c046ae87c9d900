//! What the cook's tests share.
#![allow(dead_code)]

use retrohal_cook::bitmap::Bitmap;
use std::io::Write;
use std::path::{Path, PathBuf};

/// A folder of the corpus and its `expected.json`, or `None` with a note if there is no corpus.
pub fn corpus(format: &str) -> Option<(PathBuf, serde_json::Map<String, serde_json::Value>)> {
    let Some(root) = std::env::var_os("RETROHAL_CORPUS") else {
        // Written directly, because the test harness hides `eprintln!`.
        _ = writeln!(std::io::stderr(), "skipped: the {format} corpus, because RETROHAL_CORPUS is not set");
        return None;
    };
    let folder = Path::new(&root).join(format);
    let expected = std::fs::read(folder.join("expected.json"))
        .map_or(Default::default(), |json| serde_json::from_slice(&json).unwrap());
    Some((folder, expected))
}

pub fn crc(bytes: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(bytes))
}

pub fn showcase(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../games/showcase/assets").join(name)
}

/// A copy with a few bytes changed, and sometimes cut short.
pub fn mutated(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        // Headers are where the lengths and offsets are.
        let reach = if random.bool() { bytes.len() } else { bytes.len().min(300) };
        bytes[random.usize(..reach)] = [0, 1, 0x7f, 0x80, 0xff, random.u8(..)][random.usize(..6)];
    }
    if random.u8(..8) == 0 {
        bytes.truncate(random.usize(..bytes.len()));
    }
    bytes
}

pub fn conformance(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../ci/programs/conformance/assets").join(name)
}

/// The largest difference in any channel.
pub fn worst_error(a: &Bitmap, b: &Bitmap) -> u8 {
    let channels = |bitmap: &Bitmap| bitmap.pixels.iter().flat_map(|pixel| pixel.to_array()).collect::<Vec<_>>();
    channels(a).into_iter().zip(channels(b)).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}
