//! Floor type 0: a spectral envelope as line spectral pairs. Only very old encoders write it.

use crate::Result;
use crate::bits::{Bits, width};
use crate::codebook::{Books, Catalogue};
use crate::error::require;
use crate::memory::Allowance;
use crate::overlap::FULL_SCALE;
use crate::trigonometry::direction;
use alloc::vec::Vec;
use core::f32::consts::{LN_10, TAU};

pub struct Floor0 {
    order: usize,
    bands: f32,
    amplitude_bits: u32,
    amplitude_offset: f32,
    books: Vec<Option<u8>>,
    /// The Bark band of each line of a short block, and of a long one.
    maps: [Vec<u16>; 2],
}

/// One channel's envelope in one block.
pub struct Envelope {
    decibels: f32,
    /// Twice the cosine of each coefficient.
    roots: [f32; 255],
}

impl Envelope {
    pub const EMPTY: Self = Self { decibels: 0.0, roots: [0.0; 255] };
}

fn bark(hertz: f32) -> f32 {
    13.1 * libm::atanf(0.00074 * hertz) + 2.24 * libm::atanf(1.85e-8 * hertz * hertz) + 0.0001 * hertz
}

impl Floor0 {
    pub fn read(bits: &mut Bits, lines: [usize; 2], catalogue: &mut Catalogue, memory: &mut Allowance) -> Result<Self> {
        let (order, rate, bands) = (bits.size(8), bits.read(16), bits.read(16));
        let (amplitude_bits, amplitude_offset) = (bits.read(6), bits.read(8) as f32);
        require(order != 0 && rate != 0 && bands != 0)?;
        let books = memory.list(bits.size(4) + 1, |memory| catalogue.vector(bits.size(8), memory))?;
        let highest = rate as f32 / 2.0;
        let scale = bands as f32 / bark(highest);
        let mut map = |lines: usize| {
            memory.table(lines, |line| {
                ((bark(highest / lines as f32 * line as f32) * scale) as u32).min(bands - 1) as u16
            })
        };
        let maps = [map(lines[0])?, map(lines[1])?];
        Ok(Self { order, bands: bands as f32, amplitude_bits, amplitude_offset, books, maps })
    }

    /// `None` if the channel is silent in this block.
    #[inline(never)]
    pub fn decode(&self, bits: &mut Bits, books: &Books, envelope: &mut Envelope) -> Option<()> {
        let (mut amplitude, mut weight) = (0.0, 1.0);
        for _ in 0..self.amplitude_bits {
            amplitude += if bits.flag() { weight } else { 0.0 };
            weight *= 2.0;
        }
        if amplitude == 0.0 {
            return None;
        }
        envelope.decibels = amplitude / (weight - 1.0) * self.amplitude_offset;
        let book = (*self.books.get(bits.size(width(self.books.len() as u32)))?)?;
        let book = &books.vector[usize::from(book)];
        let mut last = 0.0;
        for roots in envelope.roots[..self.order].chunks_mut(book.dimensions()) {
            let base = last;
            for (root, value) in roots.iter_mut().zip(book.read(bits)?) {
                last = base + value;
                *root = 2.0 * direction(last / TAU)[0];
            }
        }
        Some(())
    }

    /// Fills `spectrum` with the envelope times every `CHANNELS`th of `residue`.
    #[inline(never)]
    pub fn apply<const CHANNELS: usize>(&self, envelope: &Envelope, long: bool, residue: &[f32], spectrum: &mut [f32]) {
        let (mut last_band, mut gain) = (None, 0.0);
        for ((line, residue), &band) in
            spectrum.iter_mut().zip(residue.iter().step_by(CHANNELS)).zip(&self.maps[usize::from(long)])
        {
            if last_band.replace(band) != Some(band) {
                gain = self.gain(envelope, band);
            }
            *line = residue * gain;
        }
    }

    fn gain(&self, envelope: &Envelope, band: u16) -> f32 {
        let w = 2.0 * direction(f32::from(band) / (2.0 * self.bands))[0];
        let (pairs, odd) = envelope.roots[..self.order].as_chunks::<2>();
        let [q, p] = pairs.iter().fold([0.5, 0.5], |[q, p], [even, odd]| [q * (w - even), p * (w - odd)]);
        let power = match odd {
            [root] => p * p * (4.0 - w * w) + (q * (w - root)) * (q * (w - root)),
            _ => p * p * (2.0 - w) + q * q * (2.0 + w),
        };
        FULL_SCALE * libm::expf((envelope.decibels / libm::sqrtf(power) - self.amplitude_offset) * (LN_10 / 20.0))
    }
}
