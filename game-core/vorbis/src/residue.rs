//! Residues: the fine structure of a spectrum, as sums of codebook vectors.

use crate::Result;
use crate::bits::Bits;
use crate::codebook::{Books, Catalogue, VectorBook};
use crate::error::require;
use crate::memory::Allowance;
use alloc::vec::Vec;

const MOST_CLASSES: usize = 64;

/// Where a partition's vectors go.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// Type 0: each is spread over the partition.
    Spread,
    /// Type 1: end to end.
    Consecutive,
    /// Type 2: end to end, with the channels interleaved as one.
    Interleaved,
}

pub struct Residue {
    layout: Layout,
    begin: usize,
    end: usize,
    partition_size: usize,
    class_book: u8,
    classes_per_word: usize,
    /// The classes that each of the class book's entries stands for.
    class_words: Vec<u8>,
    /// The book of each class, in each pass.
    passes: Vec<[Option<u8>; MOST_CLASSES]>,
}

/// What a residue does with one channel of a block.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The channel belongs to another residue.
    Absent,
    Silent,
    Coded,
}

impl Residue {
    pub fn read(bits: &mut Bits, catalogue: &mut Catalogue, memory: &mut Allowance) -> Result<Self> {
        let layouts = [Layout::Spread, Layout::Consecutive, Layout::Interleaved];
        let layout = *layouts.get(bits.size(16)).ok_or(crate::Error::DamagedHeaders)?;
        let (begin, end, partition_size) = (bits.size(24), bits.size(24), bits.size(24) + 1);
        let (classes, number) = (bits.size(6) + 1, bits.size(8));
        let (class_book, (classes_per_word, entries)) = (catalogue.scalar(number, memory)?, catalogue.shape(number)?);
        let words = classes.saturating_pow(classes_per_word as u32);
        require(classes_per_word != 0 && words <= entries)?;
        let mut class_words = memory.filled(words.saturating_mul(classes_per_word), 0)?;
        for (mut word, digits) in class_words.chunks_exact_mut(classes_per_word).enumerate() {
            for digit in digits.iter_mut().rev() {
                (*digit, word) = ((word % classes) as u8, word / classes);
            }
        }
        let cascades = memory.table(classes, |_| bits.read(3) | if bits.flag() { bits.read(5) << 3 } else { 0 })?;
        let pass_count = crate::bits::width(cascades.iter().fold(0, |all, cascade| all | cascade));
        let mut passes = memory.filled(pass_count as usize, [None; MOST_CLASSES])?;
        for (class, cascade) in cascades.into_iter().enumerate() {
            for (_, books) in passes.iter_mut().enumerate().filter(|(pass, _)| cascade >> pass & 1 != 0) {
                books[class] = catalogue.vector(bits.size(8), memory)?;
            }
        }
        Ok(Self { layout, begin, end, partition_size, class_book, classes_per_word, class_words, passes })
    }

    fn partitions(&self, length: usize) -> usize {
        self.end.min(length).saturating_sub(self.begin) / self.partition_size
    }

    /// The room that [`decode`](Self::decode) needs for classes, when `out` is at most this long.
    pub fn class_room(&self, length: usize) -> usize {
        2 * (self.partitions(length) + self.classes_per_word)
    }

    /// Adds to `out`, in which the channels are interleaved. Returns how much of it may have changed.
    #[inline(never)]
    pub fn decode(
        &self,
        packet: &mut Bits,
        books: &Books,
        roles: &[Role],
        classes: &mut [u8],
        out: &mut [f32],
    ) -> usize {
        let as_one = self.layout == Layout::Interleaved && !roles.contains(&Role::Absent);
        let (mut bits, mut reach) = (*packet, 0);
        match roles {
            [Role::Coded, Role::Coded] if !as_one => {
                self.add::<2, 2>(&mut bits, books, [0, 1], classes, out, &mut reach)
            }
            _ => match roles.iter().position(|role| *role == Role::Coded) {
                None => None,
                Some(_) if as_one || roles.len() == 1 => {
                    self.add::<1, 1>(&mut bits, books, [0], classes, out, &mut reach)
                }
                Some(channel) => self.add::<1, 2>(&mut bits, books, [channel], classes, out, &mut reach),
            },
        };
        *packet = bits;
        reach
    }

    /// Decodes the vectors that begin at `starts` in `out`, until they or the packet end.
    #[inline(always)]
    fn add<const VECTORS: usize, const STRIDE: usize>(
        &self,
        bits: &mut Bits,
        books: &Books,
        starts: [usize; VECTORS],
        classes: &mut [u8],
        out: &mut [f32],
        reach: &mut usize,
    ) -> Option<()> {
        let classes = classes.as_chunks_mut::<VECTORS>().0;
        let (count, size) = (self.partitions(out.len() / STRIDE), self.partition_size * STRIDE);
        let class_book = &books.scalar[usize::from(self.class_book)];
        let mut classified = 0;
        for pass in &self.passes {
            let mut end = self.begin * STRIDE;
            for partition in 0..count {
                if partition == classified {
                    for vector in 0..VECTORS {
                        let word = (class_book.read(bits)? as usize).checked_mul(self.classes_per_word)?;
                        let word = self.class_words.get(word..)?.get(..self.classes_per_word)?;
                        classes[partition..].iter_mut().zip(word).for_each(|(slot, class)| slot[vector] = *class);
                    }
                    classified += self.classes_per_word;
                }
                end += size;
                for (class, start) in classes[partition].into_iter().zip(starts) {
                    let Some(book) = pass[usize::from(class) % MOST_CLASSES] else { continue };
                    let (book, out) = (&books.vector[usize::from(book)], &mut out[end - size + start..end]);
                    *reach = end.max(*reach);
                    match self.layout {
                        Layout::Spread => self.add_spread(book, bits, out, STRIDE)?,
                        _ if STRIDE == 1 => book.add_run(bits, out)?,
                        _ => book.add_spaced(bits, out, STRIDE)?,
                    }
                }
            }
        }
        Some(())
    }

    #[inline(always)]
    fn add_spread(&self, book: &VectorBook, bits: &mut Bits, out: &mut [f32], stride: usize) -> Option<()> {
        let count = self.partition_size / book.dimensions();
        for first in 0..count {
            let sums = out[first * stride..].iter_mut().step_by(count * stride);
            sums.zip(book.read(bits)?).for_each(|(sum, value)| *sum += value);
        }
        Some(())
    }
}
