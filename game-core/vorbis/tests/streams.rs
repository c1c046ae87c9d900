//! Streams that libvorbis encodes here, so that they need no corpus.

mod common;

use common::*;
use retrohal_vorbis::{Decoder, Error};

#[test]
fn every_rate_and_quality_matches_libvorbis() {
    for rate in [8000, 11025, 16000, 22050, 32000, 44100, 48000] {
        for (channels, quality) in [(1, 0.3), (2, -0.1), (2, 0.4), (2, 1.0)] {
            let tune = Tune { rate, channels, quality, length: 30_011, ..TUNE };
            let bytes = tune.encode();
            let (decoder, samples) = (open(&bytes).0, decode(&bytes));
            assert_eq!((decoder.sample_rate(), decoder.channels(), samples.len()), (rate, channels, tune.length));
            assert_close(&samples, &reference(&bytes), &format!("{rate} Hz, {channels} channels, quality {quality}"));
            assert_seeks(&bytes, &samples, 20);
        }
    }
}

#[test]
fn short_tracks_have_their_exact_length() {
    for length in [0, 1, 127, 128, 129, 1024, 5000] {
        let bytes = Tune { length, ..TUNE }.encode();
        let samples = decode(&bytes);
        assert_eq!(samples.len(), length);
        assert_close(&samples, &reference(&bytes), "a short track");
        assert_seeks(&bytes, &samples, 5);
    }
}

#[test]
fn loop_tags_are_read_in_any_case_and_kept_within_the_track() {
    let range = |tags| open(&Tune { tags, length: 1000, ..TUNE }.encode()).0.loop_range();
    assert_eq!(range(&[("LOOPSTART", "100"), ("LOOPLENGTH", "200")]), Some(100..300));
    assert_eq!(range(&[("loopend", "700"), ("LoopStart", " 5 ")]), Some(5..700));
    assert_eq!(range(&[("LOOPSTART", "100"), ("LOOPLENGTH", "4294967295")]), Some(100..1000));
    assert_eq!(range(&[("LOOPSTART", "100")]), Some(100..1000));
    assert_eq!(range(&[("LOOPSTART", "100"), ("LOOPEND", "100")]), None);
    assert_eq!(range(&[("LOOPSTART", "soon"), ("LOOPEND", "100")]), None);
    assert_eq!(range(&[]), None);
}

#[test]
fn going_to_the_loop_start_needs_no_search() {
    let bytes = Tune { tags: &[("LOOPSTART", "150000")], length: 400_000, quality: 1.0, ..TUNE }.encode();
    let (mut decoder, mut file) = open(&bytes);
    decoder.seek(&mut file, 399_000).unwrap();
    file.reads = 0;
    decoder.seek(&mut file, 150_000).unwrap();
    let mut piece = [[0; 2]; 100];
    decoder.decode(&mut file, &mut piece).unwrap();
    assert!(file.reads <= 2, "{} reads", file.reads);
    assert_eq!(piece, decode(&bytes)[150_000..][..100]);
}

#[test]
fn chained_streams_play_as_one_and_a_call_stops_where_the_rate_changes() {
    let last = Tune { rate: 22050, serial: 4, length: 9000, ..TUNE };
    let tunes = [TUNE, Tune { serial: 2, length: 0, ..TUNE }, Tune { channels: 1, serial: 3, ..TUNE }, last];
    let bytes = tunes.map(Tune::encode).concat();
    let samples = decode(&bytes);
    assert_close(&samples, &reference(&bytes), "a chain");
    assert_seeks(&bytes, &samples, 50);
    let ((mut decoder, mut file), mut out) = (open(&bytes), vec![[0; 2]; 200_000]);
    assert_eq!(decoder.decode(&mut file, &mut out), Ok(2 * TUNE.length));
    assert_eq!(decoder.sample_rate(), last.rate);
    assert_eq!(decoder.decode(&mut file, &mut out), Ok(last.length));
}

#[test]
fn the_pages_of_another_stream_are_passed_over() {
    let vorbis = TUNE.encode();
    let other = paginate(&vec![(b"fishead\0".to_vec(), 1 << 40); 30], 9, 1);
    let mut bytes = Vec::new();
    for (index, page) in pages(&other).into_iter().enumerate() {
        bytes.extend(&other[page]);
        bytes.extend(pages(&vorbis).get(index).map_or(&[][..], |page| &vorbis[page.clone()]));
    }
    let samples = decode(&vorbis);
    assert!(decode(&bytes) == samples);
    assert_seeks(&bytes, &samples, 20);
}

#[test]
fn a_damaged_page_is_silent_and_the_rest_keeps_its_place() {
    let bytes = Tune { length: 120_000, ..TUNE }.encode();
    let (whole, pages) = (decode(&bytes), pages(&bytes));
    let granule = |page: usize| u32::from_le_bytes(bytes[pages[page].start + 6..][..4].try_into().unwrap()) as usize;
    let first = (0..).find(|page| granule(*page) != 0).unwrap();
    assert!(pages.len() > first + 4);
    for page in first + 1..pages.len() - 2 {
        // The capture pattern, the number of segments, and a packet.
        for at in [0, 26, 1000] {
            let mut damaged = bytes.clone();
            damaged[pages[page].start + at] ^= 0x10;
            let (samples, lost) = (decode(&damaged), granule(page - 1)..granule(page));
            assert!(samples[..lost.start] == whole[..lost.start]);
            assert!(samples[lost.clone()].iter().all(|sample| *sample == [0; 2]));
            assert!(samples[lost.end + 2048..] == whole[lost.end + 2048..]);
            assert_seeks(&damaged, &samples, 10);
        }
    }
    let last = pages.len() - 1;
    assert!(decode(&bytes[..pages[last].start + 40]) == whole[..granule(last - 1)], "a file that is cut off");
    assert!(decode(&[bytes, vec![b'O'; 30_000]].concat()) == whole, "a file with junk after it");
}

#[test]
fn a_call_that_fails_can_be_tried_again() {
    let bytes = Tune { quality: 1.0, ..TUNE }.encode();
    let whole = decode(&bytes);
    for later in 1..5 {
        let ((mut decoder, mut file), mut out) = (open(&bytes), vec![[0; 2]; whole.len()]);
        decoder.decode(&mut file, &mut out[..1]).unwrap();
        file.failure = Some(file.reads + later);
        assert_eq!(decoder.decode(&mut file, &mut out[1..]), Err(Error::Storage(retrohal_hal::Error::NoCard)));
        assert_eq!(decoder.position(), 1);
        decoder.decode(&mut file, &mut out[1..]).unwrap();
        assert!(out == whole);
    }
}

#[test]
fn refusals_name_their_cause() {
    let error = |bytes: &[u8]| Decoder::open(&mut Memory::new(bytes)).err().unwrap();
    let stream = |header: &[u8]| paginate(&[(header.to_vec(), 0)], 1, 1);
    assert_eq!([error(b""), error(b"RIFF....WAVEfmt ")], [Error::NotOgg; 2]);
    assert_eq!(error(&stream(b"OpusHead\x01\x02")), Error::Opus);
    assert!(Error::Opus.to_string().contains("Opus"));
    assert_eq!(error(&stream(b"\x80theora")), Error::NotVorbis);
    assert_eq!(error(&Tune { channels: 6, length: 10, ..TUNE }.encode()), Error::TooManyChannels(6));
    let bytes = Tune { length: 10, ..TUNE }.encode();
    assert_eq!(error(&bytes[..2000]), Error::DamagedHeaders);
    let mut file = Memory { failure: Some(1), ..Memory::new(&bytes) };
    assert_eq!(Decoder::open(&mut file).err(), Some(Error::Storage(retrohal_hal::Error::NoCard)));
}
