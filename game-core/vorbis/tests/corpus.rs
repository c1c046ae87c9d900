//! Real files, against libvorbis and against what other tools say of them.

mod common;

use common::*;
use retrohal_vorbis::{Decoder, Error};
use serde_json::Value;
use std::io::Write;

fn check(name: &str, bytes: &[u8], expected: &Value) {
    let streams = expected["streams"].as_array().unwrap();
    let vorbis: Vec<_> = streams.iter().filter(|stream| stream["codec"] == "vorbis").collect();
    let refusal = match vorbis.first().map(|stream| stream["channels"].as_u64().unwrap()) {
        None => Some(Error::Opus),
        Some(channels) => (channels > 2).then_some(Error::TooManyChannels(channels as u8)),
    };
    assert_eq!(Decoder::open(&mut Memory::new(bytes)).err(), refusal, "{name}");
    if refusal.is_some() {
        return;
    }
    let decoder = open(bytes).0;
    assert_eq!(vorbis[0]["rate"], decoder.sample_rate(), "{name}");
    assert_eq!(vorbis[0]["channels"], decoder.channels(), "{name}");
    // A chained stream's granules need not start at zero, so there only libvorbis gives the length.
    if let [stream] = vorbis[..] {
        assert_eq!(stream["last_granule"], decoder.length(), "{name}");
    }
    let tag =
        |prefix| vorbis[0]["tags"].as_array()?.iter().find_map(|tag| tag.as_str()?.strip_prefix(prefix)?.parse().ok());
    let tagged_loop =
        tag("LOOPSTART=").zip(tag("LOOPLENGTH=")).map(|(start, length): (u32, u32)| start..start + length);
    assert_eq!(decoder.loop_range(), tagged_loop, "{name}");
    let samples = decode(bytes);
    assert_close(&samples, &reference(bytes), name);
    assert_seeks(bytes, &samples, 20);
}

#[test]
fn every_file_gives_its_expected_result() {
    let Some(root) = std::env::var_os("RETROHAL_CORPUS") else {
        // Written directly, because the test harness hides `eprintln!`.
        _ = writeln!(std::io::stderr(), "skipped: the ogg corpus, because RETROHAL_CORPUS is not set");
        return;
    };
    let folder = std::path::Path::new(&root).join("ogg");
    let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert_ne!(expected.as_object().unwrap().len(), 0);
    for (name, expected) in expected.as_object().unwrap() {
        check(name, &std::fs::read(folder.join(name)).unwrap(), expected);
    }
}
