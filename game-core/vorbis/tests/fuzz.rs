//! No input makes the decoder panic, hang or break its promises. `RETROHAL_FUZZ_ROUNDS` makes the search longer.

mod common;

use common::handmade::Recipe;
use common::*;
use fastrand::Rng;
use retrohal_vorbis::{Decoder, Error};

/// Changes a few bytes of a few pages, and nearly always mends their checksums, so that the parsers see them.
fn mutated(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut pages: Vec<_> = pages(bytes).into_iter().map(|page| bytes[page].to_vec()).collect();
    for _ in 0..random.usize(1..4) {
        let (count, index) = (pages.len(), random.usize(..pages.len()));
        let page = &mut pages[index];
        for _ in 0..random.usize(1..4) {
            // A page's own header is at its start; floors, residues and modes are at the end of the setup header.
            let range = [0..page.len(), 4..27, page.len().saturating_sub(300)..page.len()][random.usize(..3)].clone();
            let byte = &mut page[random.usize(range)];
            *byte = [0, 0xff, random.u8(..), *byte ^ 1 << random.u8(..8)][random.usize(..4)];
        }
        if random.u8(..10) != 0 {
            seal(page);
        }
        match random.u8(..20) {
            0 => pages.swap(index, random.usize(..count)),
            1 => pages.insert(random.usize(..count), pages[index].clone()),
            _ => {}
        }
    }
    let mut bytes = pages.concat();
    if random.u8(..10) == 0 {
        bytes.truncate(random.usize(..bytes.len()));
    }
    bytes
}

/// Whether the file opened.
fn play(bytes: &[u8], random: &mut Rng) -> bool {
    let file = &mut Memory::new(bytes);
    let mut decoder = match Decoder::open(file) {
        Ok(decoder) => decoder,
        Err(Error::Storage(error)) => panic!("{error}"),
        Err(_) => return false,
    };
    for _ in 0..3 {
        let (start, rate, mut out) = (decoder.position(), decoder.sample_rate(), [[0; 2]; 12_000]);
        let count = decoder.decode(file, &mut out).unwrap();
        assert_eq!(decoder.position(), start + count as u32);
        assert!(count == out.len() || decoder.position() == decoder.length() || decoder.sample_rate() != rate);
        decoder.seek(file, random.u32(..=decoder.length())).unwrap();
    }
    true
}

#[test]
fn mutated_files_play_or_are_refused() {
    let rounds = std::env::var("RETROHAL_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let short = Tune { length: 30_000, tags: &[("LOOPSTART", "9000")], ..TUNE };
    let encoded =
        [short.encode(), [short.encode(), Tune { rate: 8000, channels: 1, serial: 2, ..short }.encode()].concat()];
    let opened = (0..rounds).filter(|&seed| {
        let random = &mut Rng::with_seed(seed);
        let original = encoded.get(seed as usize % 6).cloned().unwrap_or_else(|| Recipe::random(seed).file());
        play(&mutated(&original, random), random)
    });
    let percent = opened.count() as u64 * 100 / rounds;
    assert!((20..90).contains(&percent), "{percent}% opened, so one kind of damage is hardly tried");
}

#[test]
fn a_file_of_false_pages_is_not_read_over_and_over() {
    let bytes = [&b"OggS\0"[..], &[0xff; 27]].concat().repeat(1 << 15);
    let mut file = Memory::new(&bytes);
    assert_eq!(Decoder::open(&mut file).err(), Some(Error::DamagedHeaders));
    assert!(file.reads < 3000, "{} reads", file.reads);
}
