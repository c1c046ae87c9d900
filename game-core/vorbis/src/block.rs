//! Turns an audio packet into samples.

use crate::bits::Bits;
use crate::bulk::{clear, uncouple};
use crate::fft::{Complex, Fft};
use crate::memory::{Allowance, push};
use crate::overlap::Overlap;
use crate::residue::Role;
use crate::setup::{Floor, Mode, Setup};
use crate::{Result, floor0, floor1};
use alloc::vec::Vec;
use core::array::from_fn;
use retrohal_hal::signal::Kernels;

/// The tables for one block size.
struct Transform {
    lines: usize,
    fft: Fft,
    overlap: Overlap,
}

/// Tables and buffers that suit every stream of a file.
pub struct Synthesis {
    transforms: Vec<Transform>,
    envelopes: Vec<(floor0::Envelope, floor1::Envelope)>,
    classes: Vec<u8>,
    /// The channels interleaved. It is all zeros between blocks.
    residue: Vec<f32>,
    spectrum: Vec<f32>,
    /// One channel after the other.
    points: Vec<Complex>,
    /// The second half of the last block, with the channels interleaved.
    tail: Vec<f32>,
    /// The last block's output.
    pub samples: Vec<[i16; 2]>,
}

impl Synthesis {
    pub fn new(setups: &[Setup], memory: &mut Allowance) -> Result<Self> {
        let mut transforms = Vec::<Transform>::new();
        let (mut lines, mut channels, mut class_room) = (0, 0, 0);
        for Setup { format, residues, .. } in setups {
            for lines in format.lines {
                if transforms.iter().all(|transform| transform.lines != lines) {
                    let (fft, overlap) = (Fft::new(lines / 2, memory)?, Overlap::new(lines / 2, memory)?);
                    push(&mut transforms, Transform { lines, fft, overlap })?;
                }
            }
            (lines, channels) = (lines.max(format.lines[1]), channels.max(format.channels));
            let rooms = residues.iter().map(|residue| residue.class_room(format.lines[1] * format.channels));
            class_room = rooms.fold(class_room, usize::max);
        }
        Ok(Self {
            transforms,
            envelopes: memory.table(channels, |_| (floor0::Envelope::EMPTY, floor1::Envelope::EMPTY))?,
            classes: memory.filled(class_room, 0)?,
            residue: memory.filled((lines + floor1::OVERSHOOT + 1) * channels, 0.0)?,
            spectrum: memory.filled(lines + floor1::OVERSHOOT, 0.0)?,
            points: memory.filled(lines / 2 * channels, [0.0; 2])?,
            tail: memory.filled(lines / 2 * channels, 0.0)?,
            samples: memory.filled(lines, [0; 2])?,
        })
    }

    /// Decodes a packet that follows a block of `last_lines`. It gives half as many samples as the two have lines.
    pub fn decode<K: Kernels>(&mut self, setup: &Setup, mode: Mode, mut bits: Bits, last_lines: usize) {
        // A long block's two window flags only repeat its neighbours' sizes.
        bits.skip(1 + setup.mode_bits() + if mode.long { 2 } else { 0 });
        match setup.format.channels {
            1 => self.decode_channels::<K, 1>(setup, mode, &mut bits, last_lines),
            _ => self.decode_channels::<K, 2>(setup, mode, &mut bits, last_lines),
        }
    }

    fn decode_channels<K: Kernels, const CHANNELS: usize>(
        &mut self,
        setup: &Setup,
        mode: Mode,
        bits: &mut Bits,
        last_lines: usize,
    ) {
        let (mapping, lines) = (&setup.mappings[mode.mapping], setup.lines(mode));
        let floors: [_; CHANNELS] = from_fn(|channel| &setup.floors[mapping.submaps[mapping.routes[channel]].floor]);
        let audible: [_; CHANNELS] = from_fn(|channel| match floors[channel] {
            Floor::Pairs(floor) => floor.decode(bits, &setup.books, &mut self.envelopes[channel].0).is_some(),
            Floor::Lines(floor) => floor.decode(bits, &setup.books, &mut self.envelopes[channel].1).is_some(),
        });

        let all_coded = !mapping.couplings.is_empty() && audible.contains(&true);
        let mut reach = 0;
        for (number, submap) in mapping.submaps.iter().enumerate() {
            let roles: [_; CHANNELS] = from_fn(|channel| match mapping.routes[channel] == number {
                false => Role::Absent,
                true if all_coded || audible[channel] => Role::Coded,
                true => Role::Silent,
            });
            let (residue, out) = (&setup.residues[submap.residue], &mut self.residue[..lines * CHANNELS]);
            reach = reach.max(residue.decode(bits, &setup.books, &roles, &mut self.classes, out));
        }
        // The lines above these are all zero.
        let coded = reach.div_ceil(CHANNELS).next_multiple_of(8);
        let residue = &mut self.residue[..coded * CHANNELS];
        for magnitude in mapping.couplings.iter().rev() {
            if *magnitude == 0 { uncouple::<0, 1>(residue) } else { uncouple::<1, 0>(residue) }
        }

        let transform = |lines| self.transforms.iter().find(|transform| transform.lines == lines);
        let (Some(transform), Some(last)) = (transform(lines), transform(last_lines)) else { return };
        clear(&mut self.spectrum[coded..lines]);
        for (channel, points) in self.points.chunks_exact_mut(lines / 2).take(CHANNELS).enumerate() {
            if !audible[channel] {
                clear(points.as_flattened_mut());
                continue;
            }
            let (residue, spectrum) = (&self.residue[channel..], &mut self.spectrum);
            let (pairs, posts) = &self.envelopes[channel];
            match floors[channel] {
                Floor::Pairs(floor) => floor.apply::<CHANNELS>(pairs, mode.long, residue, &mut spectrum[..coded]),
                Floor::Lines(floor) => floor.apply::<CHANNELS>(posts, residue, spectrum, coded),
            }
            transform.fft.run::<K>(&self.spectrum, points);
        }
        clear(&mut self.residue[..coded * CHANNELS]);
        let points = from_fn(|channel| &self.points[channel * lines / 2..]);
        let out = &mut self.samples[..(lines + last_lines) / 2];
        transform.overlap.run::<K, CHANNELS>(&last.overlap, points, self.tail.as_chunks_mut().0, out);
    }
}
