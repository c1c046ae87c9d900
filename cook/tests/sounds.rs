//! Sound files through the cook.

use retrohal_cook::{Target, budget, cook, sound, source};
use retrohal_core::audio::MusicDescription;
use std::fs;

/// One looping pattern, in the old layout and not compressed: a square wave, for eight rows of 120 ms.
fn j2b() -> Vec<u8> {
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    let numbers = [32, 0, 32, 8363, 0, 0].map(u32::to_le_bytes).concat();
    let sample = [&[0; 28][..], &[32, 64, 8, 0], &numbers, &[100; 16], &[156; 16]].concat();
    let chunks = [
        chunk(b"MAIN", &[&[0; 64][..], &[0, 1, 6, 125, 0, 0, 0, 0, 128, 32]].concat()),
        chunk(b"ORDR", &[0, 0]),
        chunk(b"PATT", &[0, 5, 0, 0, 0, 7, 0x40, 1, 61, 0]),
        chunk(b"INST", &[&[0; 225][..], &chunk(b"SAMP", &sample)].concat()),
    ];
    chunk(b"RIFF", &[b"AMFF".to_vec(), chunks.concat()].concat())
}

#[test]
fn a_module_becomes_the_same_looping_music_each_time_and_that_goes_through_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let ogg_of = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        let mut source = source(&folder.path().join(name)).unwrap();
        source.kind = retrohal_cook::Kind::Music;
        let cooked = cook(&[source], Target::Wii).unwrap();
        assert!(budget::total(&cooked) < 100);
        cooked[0].read(cooked[0].description::<MusicDescription>().unwrap().ogg).unwrap()
    };
    let ogg = ogg_of("a.j2b", &j2b());
    assert_eq!(retrohal_vorbis::Decoder::open(&mut &ogg[..]).unwrap().loop_range().unwrap().len(), 44_100 * 96 / 100);
    assert!(ogg == ogg_of("b.j2b", &j2b()) && ogg == ogg_of("c.ogg", &ogg));
}

#[test]
fn a_damaged_module_is_played_or_refused_without_a_panic() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let path = folder.path().join("a.j2b");
    let plays = (0..40).filter(|round| {
        let mut bytes = j2b();
        let at = random.usize(..bytes.len());
        if round % 2 == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << random.u8(..8)
        }
        fs::write(&path, bytes).unwrap();
        sound::export_wav(&source(&path).unwrap()).is_ok()
    });
    assert!((1..40).contains(&plays.count()));
}
