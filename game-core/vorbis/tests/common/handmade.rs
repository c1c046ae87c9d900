//! Streams that no encoder of today writes: hand-made headers, and packets of random bits.

use super::paginate;
use fastrand::Rng;

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    bits: usize,
}

impl Writer {
    /// Writes numbers, each with its width.
    fn put(&mut self, fields: &[(u32, u32)]) {
        for bit in fields.iter().flat_map(|&(value, width)| (0..width).map(move |bit| value >> bit & 1)) {
            self.bytes.resize(self.bits / 8 + 1, 0);
            self.bytes[self.bits / 8] |= (bit as u8) << (self.bits % 8);
            self.bits += 1;
        }
    }

    /// A codebook up to its lookup type, with a random complete code.
    fn code(&mut self, dimensions: u32, entries: usize, random: &mut Rng) {
        let (ordered, sparse) = (random.u8(..4) == 0, random.bool());
        let mut lengths = vec![1, 1];
        while lengths.len() < if sparse && !ordered { entries.div_ceil(2) } else { entries } {
            let leaf = if random.bool() { lengths.len() - 1 } else { random.usize(..lengths.len()) };
            if lengths[leaf] < 32 {
                lengths[leaf] += 1;
                lengths.push(lengths[leaf]);
            }
        }
        lengths.resize(entries, 0);
        random.shuffle(&mut lengths);
        self.put(&[(0x56_4342, 24), (dimensions, 16), (entries as u32, 24), (ordered.into(), 1)]);
        if ordered {
            self.put(&[(0, 5)]);
            for length in 1..=*lengths.iter().max().unwrap() {
                let left = lengths.iter().filter(|other| **other >= length).count();
                self.put(&[(lengths.iter().filter(|other| **other == length).count() as u32, left.ilog2() + 1)]);
            }
            return;
        }
        self.put(&[(sparse.into(), 1)]);
        for length in lengths {
            self.put(&[((length != 0).into(), sparse.into()), (length.max(1) - 1, if length != 0 { 5 } else { 0 })]);
        }
    }

    /// Values of `lowest` plus up to seven steps, in 65,536ths.
    fn lookup(&mut self, kind: u32, count: u32, lowest: i32, step: u32, cumulative: bool, random: &mut Rng) {
        self.put(&[(kind, 4), (lowest.unsigned_abs(), 21), (788 - 16, 10), ((lowest < 0).into(), 1)]);
        self.put(&[(step, 21), (788 - 16, 10), (0, 1), (2, 4), (cumulative.into(), 1)]);
        (0..count).for_each(|_| self.put(&[(random.u32(..8), 3)]));
    }
}

// The codebooks' numbers.
const CLASSES: u32 = 0;
const POSTS: u32 = 1;
const PAIRS: u32 = 2;
const FIRST_RESIDUE: u32 = 3;
const RESIDUE_DIMENSIONS: [u32; 5] = [1, 2, 4, 8, 16];

/// What to put in a stream. The seed picks everything else.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub seed: u64,
    pub channels: u32,
    pub floor: u32,
    pub residue: u32,
    /// The number of coupling steps in stereo.
    pub couplings: u32,
    /// Whether packets may end before their residues do, which is allowed.
    pub ends_early: bool,
    /// The powers of two of the block sizes.
    pub blocks: [u32; 2],
}

impl Recipe {
    pub fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (channels, short) = (random.u32(1..=2), random.u32(6..=13));
        let blocks = [short.min(random.u32(6..=13)), short];
        Self {
            seed,
            channels,
            floor: random.u32(..2),
            residue: random.u32(..3),
            couplings: random.u32(..3),
            ends_early: true,
            blocks,
        }
    }

    /// The number of coefficients of floor 0.
    fn order(&self) -> u32 {
        7 + self.seed as u32 % 2
    }

    fn floor(&self, setup: &mut Writer, random: &mut Rng) {
        setup.put(&[(self.floor, 16)]);
        if self.floor == 0 {
            setup.put(&[
                (self.order(), 8),
                (44100, 16),
                (random.u32(16..300), 16),
                (6, 6),
                (12, 8),
                (0, 4),
                (PAIRS, 8),
            ]);
            return;
        }
        // Three partitions of two posts, of a class with two subclasses, of which one has no book.
        let line_bits = random.u32(4..=15);
        setup.put(&[(3, 5), (0, 12), (1, 3), (1, 2), (CLASSES, 8), (0, 8), (POSTS + 1, 8), (1, 2), (line_bits, 4)]);
        let mut lines: Vec<_> = (1..1 << line_bits).step_by(1 << (line_bits - 4)).collect();
        random.shuffle(&mut lines);
        for &line in &lines[..6] {
            setup.put(&[(line, line_bits)]);
        }
    }

    fn setup(&self, random: &mut Rng) -> Vec<u8> {
        let mut setup = Writer::default();
        setup.put(&[(FIRST_RESIDUE + RESIDUE_DIMENSIONS.len() as u32 - 1, 8)]);
        for (dimensions, entries) in [(2, 9), (1, 40)] {
            setup.code(dimensions, entries, random);
            setup.put(&[(0, 4)]);
        }
        // Nearly even steps up to π keep the envelope free of sharp peaks, where rounding would differ.
        setup.code(3, 8, random);
        setup.lookup(2, 24, 205_887 / (self.order() as i32 + 1) - 700, 200, true, random);
        for dimensions in RESIDUE_DIMENSIONS {
            let (entries, kind, values) =
                if dimensions <= 4 { (3u32.pow(dimensions), 1, 3) } else { (50, 2, 50 * dimensions) };
            setup.code(dimensions, entries as usize, random);
            // No sum of these is zero.
            setup.lookup(kind, values, 1 - 3 * 64, 64, random.bool(), random);
        }
        setup.put(&[(0, 6), (0, 16), (1, 6)]);
        (0..2).for_each(|_| self.floor(&mut setup, random));
        setup.put(&[(1, 6)]);
        for _ in 0..2 {
            let (begin, end, size) =
                (random.u32(..2) * 16, random.u32(32..if self.ends_early { 9000 } else { 200 }), random.u32(1..7) * 16);
            setup.put(&[(self.residue, 16), (begin, 24), (end, 24), (size - 1, 24), (2, 6), (CLASSES, 8)]);
            // Three classes: one with no passes, one with the first, and one with the first, third and last.
            setup.put(&[(0, 4), (1, 4), (0b1101, 4), (0b10000, 5)]);
            (0..4).for_each(|_| setup.put(&[(FIRST_RESIDUE + random.u32(..RESIDUE_DIMENSIONS.len() as u32), 8)]));
        }
        setup.put(&[(1, 6)]);
        for _ in 0..2 {
            let (split, steps) = (self.couplings != 1 && random.u8(..3) == 0, self.couplings * (self.channels - 1));
            setup.put(&[(0, 16), (split.into(), 1), (1, if split { 4 } else { 0 })]);
            setup.put(&[((steps != 0).into(), 1), (steps.max(1) - 1, if steps != 0 { 8 } else { 0 })]);
            (0..steps).for_each(|_| setup.put(&[(random.u32(1..=2), 2)]));
            setup.put(&[(0, 2)]);
            (0..self.channels * u32::from(split)).for_each(|channel| setup.put(&[(channel, 4)]));
            (0..=u32::from(split)).for_each(|_| setup.put(&[(0, 8), (random.u32(..2), 8), (random.u32(..2), 8)]));
        }
        setup.put(&[(1, 6), (0, 1), (0, 32), (0, 8), (1, 1), (0, 32), (1, 8), (1, 1)]);
        [&b"\x05vorbis"[..], &setup.bytes].concat()
    }

    /// The three headers and some audio, each with the granule at its end.
    pub fn packets(&self) -> Vec<(Vec<u8>, i64)> {
        let random = &mut Rng::with_seed(!self.seed);
        let mut format = Writer::default();
        format.put(&[(0, 32), (self.channels, 8), (44100, 32), (0, 32), (0, 32), (0, 32)]);
        format.put(&[(self.blocks[0], 4), (self.blocks[1], 4), (1, 8)]);
        let comments = b"\x03vorbis\0\0\0\0\0\0\0\0\x01".to_vec();
        let mut packets =
            vec![([&b"\x01vorbis"[..], &format.bytes].concat(), 0), (comments, 0), (self.setup(random), 0)];
        let (long, mut granule): (Vec<_>, _) = ((0..16).map(|_| random.u32(..2)).collect(), 0);
        for (index, window) in long.windows(3).enumerate() {
            let mut packet = Writer::default();
            packet.put(&[(0, 1), (window[1], 1), (window[0], window[1]), (window[2], window[1])]);
            (0..if self.ends_early { random.u32(30..700) } else { 1000 })
                .for_each(|_| packet.put(&[(random.u32(..256), 8)]));
            let quarter = |long: u32| 1 << (self.blocks[long as usize] - 2);
            granule += if index == 0 { 0 } else { quarter(window[0]) + quarter(window[1]) };
            packets.push((packet.bytes, granule));
        }
        packets
    }

    pub fn file(&self) -> Vec<u8> {
        paginate(&self.packets(), 1, [1, 2, 5, 20][self.seed as usize % 4])
    }
}
