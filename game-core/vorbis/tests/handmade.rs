//! The corners of the format that today's encoders leave alone.

mod common;

use common::handmade::Recipe;
use common::*;

/// Both floors, all three residues, every block size, submaps, every kind of codebook, packets
/// that end early, and packets that span pages.
#[test]
fn random_streams_match_libvorbis() {
    let mut audible = 0;
    for mut recipe in (0..300).map(Recipe::random) {
        // This build of libvorbis departs from the specification where a magnitude is zero and its angle is not.
        // That cannot happen in one step over residue 2.
        recipe.couplings = recipe.couplings.min((recipe.residue == 2).into());
        // With the other residues, it drops whole codewords that come just before a packet's end.
        recipe.ends_early = recipe.residue == 1 || (recipe.residue, recipe.channels) == (2, 1);
        let bytes = recipe.file();
        let samples = decode(&bytes);
        let telling = samples.as_flattened().iter().filter(|sample| (4..32767).contains(&sample.unsigned_abs()));
        audible += usize::from(telling.count() > samples.len() / 10);
        assert_close(&samples, &reference(&bytes), &format!("{recipe:?}"));
        assert_seeks(&bytes, &samples, 4);
    }
    assert!(audible > 200, "only {audible} streams are neither silent nor clipped");
}

const PLAIN: Recipe =
    Recipe { seed: 1, channels: 2, floor: 1, residue: 2, couplings: 1, ends_early: true, blocks: [8, 11] };

#[test]
fn a_stream_may_start_before_zero_or_after_it() {
    let whole = decode(&PLAIN.file());
    for shift in [-100, 1 << 40] {
        let mut packets = PLAIN.packets();
        packets[3..].iter_mut().for_each(|(_, granule)| *granule += shift);
        let bytes = paginate(&packets, 1, 10);
        let samples = decode(&bytes);
        assert!(samples == whole[(-shift).max(0) as usize..], "shifted by {shift}");
        assert_seeks(&bytes, &samples, 20);
    }
}

#[test]
fn pages_of_the_largest_size_and_packets_that_are_not_audio_change_nothing() {
    let mut packets = PLAIN.packets();
    packets.iter_mut().skip(3).for_each(|(packet, _)| packet.resize(4000, 0));
    let whole = decode(&paginate(&packets, 1, 16));
    for filler in [vec![], vec![1; 100_000]] {
        packets.insert(7, (filler, packets[6].1));
    }
    assert!(decode(&paginate(&packets, 1, 255)) == whole);
}
