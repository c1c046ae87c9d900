//! What the decoder's tests share: a file in memory, libvorbis as encoder and oracle, and Ogg pages by hand.
#![allow(dead_code)]

pub mod handmade;

use retrohal_hal::storage::File;
use retrohal_vorbis::Decoder;
use std::ops::Range;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisDecoder, VorbisEncoderBuilder};

pub type Samples = Vec<[i16; 2]>;

pub struct Memory<'a> {
    pub bytes: &'a [u8],
    pub reads: u32,
    /// The number of the read that fails.
    pub failure: Option<u32>,
}

impl<'a> Memory<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, reads: 0, failure: None }
    }
}

impl File for Memory<'_> {
    fn size(&self) -> u32 {
        self.bytes.len() as u32
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> retrohal_hal::Result<()> {
        self.reads += 1;
        if self.failure == Some(self.reads) {
            buffer.fill(0x55);
            return Err(retrohal_hal::Error::NoCard);
        }
        buffer.copy_from_slice(&self.bytes[offset as usize..][..buffer.len()]);
        Ok(())
    }
}

pub fn open(bytes: &[u8]) -> (Decoder, Memory<'_>) {
    let mut file = Memory::new(bytes);
    (Decoder::open(&mut file).unwrap(), file)
}

/// All of a file, which must be as long as the decoder says.
pub fn decode(bytes: &[u8]) -> Samples {
    let (mut decoder, mut file) = open(bytes);
    let (mut samples, mut piece) = (Vec::new(), [[0; 2]; 735]);
    while let count @ 1.. = decoder.decode(&mut file, &mut piece).unwrap() {
        samples.extend(&piece[..count]);
    }
    assert_eq!((samples.len(), decoder.position()), (decoder.length() as usize, decoder.length()));
    samples
}

/// What libvorbis makes of a file, a chained stream at a time.
pub fn reference(bytes: &[u8]) -> Samples {
    let (pages, mut samples) = (pages(bytes), Vec::new());
    let begins = |page: &Range<usize>| bytes[page.start + 5] & 2 != 0;
    for link in pages.chunk_by(|page, next| begins(page) || !begins(next)) {
        let mut decoder = VorbisDecoder::<&[u8]>::new(&bytes[link[0].start..link[link.len() - 1].end]).unwrap();
        while let Some(block) = decoder.decode_audio_block().unwrap() {
            let sides = block.samples()[0].iter().zip(*block.samples().last().unwrap());
            samples.extend(sides.map(|(left, right)| [left, right].map(|level| (level * 32768.0).round() as i16)));
        }
    }
    samples
}

#[track_caller]
pub fn assert_close(ours: &[[i16; 2]], expected: &[[i16; 2]], name: &str) {
    assert_eq!(ours.len(), expected.len(), "{name}: length");
    for (index, (ours, expected)) in ours.as_flattened().iter().zip(expected.as_flattened()).enumerate() {
        assert!(ours.abs_diff(*expected) <= 1, "{name}: sample {} is {ours}, not {expected}", index / 2);
    }
}

/// Seeks to the ends and to random places, and expects the same samples as playing straight through gave.
#[track_caller]
pub fn assert_seeks(bytes: &[u8], whole: &[[i16; 2]], count: usize) {
    let ((mut decoder, mut file), mut random) = (open(bytes), fastrand::Rng::with_seed(1));
    let ends = [whole.len(), 0, whole.len().saturating_sub(1), 1.min(whole.len())];
    for sample in ends.into_iter().chain((0..count).map(|_| random.usize(..=whole.len()))) {
        decoder.seek(&mut file, sample as u32).unwrap();
        let mut piece = [[0; 2]; 1500];
        let count = decoder.decode(&mut file, &mut piece).unwrap();
        assert_eq!(count == 0, sample == whole.len());
        assert!(piece[..count] == whole[sample..][..count], "after a seek to {sample}");
    }
}

/// A stream for libvorbis to encode: tones that differ between the sides, loud clicks, and a silence.
#[derive(Clone, Copy)]
pub struct Tune<'a> {
    pub rate: u32,
    pub channels: u8,
    pub quality: f32,
    pub length: usize,
    pub serial: i32,
    pub tags: &'a [(&'a str, &'a str)],
}

pub const TUNE: Tune = Tune { rate: 44100, channels: 2, quality: 0.4, length: 60_001, serial: 1, tags: &[] };

impl Tune<'_> {
    pub fn encode(self) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(2);
        let mut level = |channel: u8, time: usize| {
            let tone = (time as f32 * 0.05 * f32::from(channel + 1)).sin() * 0.5 + (time as f32 * 0.31).sin() * 0.2;
            let noise = (random.f32() - 0.5) * if time % 9000 < 150 { 2.0 } else { 0.05 };
            if (20_000..26_000).contains(&(time + 2000 * usize::from(channel))) { 0.0 } else { tone + noise }
        };
        let (rate, channels) = (self.rate.try_into().unwrap(), self.channels.try_into().unwrap());
        let mut builder = VorbisEncoderBuilder::new_with_serial(rate, channels, Vec::new(), self.serial);
        builder
            .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality: self.quality });
        let mut encoder = builder.comment_tags(self.tags.iter().copied()).unwrap().build().unwrap();
        for start in (0..self.length).step_by(1024) {
            let times = start..self.length.min(start + 1024);
            let block = (0..self.channels).map(|channel| times.clone().map(|time| level(channel, time)).collect());
            encoder.encode_audio_block(block.collect::<Vec<Vec<f32>>>()).unwrap();
        }
        encoder.finish().unwrap()
    }
}

/// Where each page of an undamaged file is.
pub fn pages(bytes: &[u8]) -> Vec<Range<usize>> {
    let (mut pages, mut start) = (Vec::new(), 0);
    while start < bytes.len() {
        let lacing = &bytes[start + 27..][..bytes[start + 26].into()];
        let end = start + 27 + lacing.len() + lacing.iter().map(|length| usize::from(*length)).sum::<usize>();
        pages.push(start..end);
        start = end;
    }
    pages
}

/// Gives a page the right checksum.
pub fn seal(page: &mut [u8]) {
    page[22..26].fill(0);
    let shift = |crc: u32, _| (crc << 1) ^ ((crc >> 31) * 0x04c1_1db7);
    let crc = page.iter().fold(0, |crc, byte| (0..8).fold(crc ^ u32::from(*byte) << 24, shift));
    page[22..26].copy_from_slice(&crc.to_le_bytes());
}

/// A stream of packets, each with the granule at its end, in pages of at most so many segments.
pub fn paginate(packets: &[(Vec<u8>, i64)], serial: u32, most_segments: usize) -> Vec<u8> {
    let (mut bytes, mut sequence, mut continued) = (Vec::new(), 0u32, false);
    // The first header has a page to itself, and audio starts on a new one.
    for group in [0..1, 1..3, 3..usize::MAX].map(|group| packets.iter().take(group.end).skip(group.start)) {
        let segments = group.flat_map(|(packet, granule)| {
            (0..=packet.len() / 255)
                .map(move |index| (&packet[index * 255..packet.len().min(index * 255 + 255)], *granule))
        });
        for segments in segments.collect::<Vec<_>>().chunks(most_segments) {
            let granule = segments.iter().rfind(|(segment, _)| segment.len() < 255).map_or(-1, |(_, granule)| *granule);
            let mut page = [b"OggS\0", &[u8::from(continued) | u8::from(sequence == 0) << 1][..]].concat();
            page.extend(granule.to_le_bytes());
            page.extend([serial, sequence, 0].map(u32::to_le_bytes).as_flattened());
            page.push(segments.len() as u8);
            page.extend(segments.iter().map(|(segment, _)| segment.len() as u8));
            page.extend(segments.iter().flat_map(|(segment, _)| *segment));
            seal(&mut page);
            bytes.extend(page);
            (sequence, continued) = (sequence + 1, segments[segments.len() - 1].0.len() == 255);
        }
    }
    let last = pages(&bytes).pop().unwrap();
    bytes[last.start + 5] |= 4;
    seal(&mut bytes[last]);
    bytes
}
