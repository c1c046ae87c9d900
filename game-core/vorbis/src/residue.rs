//! Residues: the fine structure of a spectrum, as sums of codebook vectors.

use crate::Result;
use crate::bits::Bits;
use crate::codebook::{Books, Catalogue, ScalarBook, VectorBook};
use crate::error::require;
use crate::memory::Allowance;
use alloc::vec::Vec;
use core::ops::Range;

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
    /// Whether every book can fill a partition in one run, as in any file from a usual encoder.
    in_runs: bool,
    /// Whether each class has a book in any pass.
    coded_classes: [bool; MOST_CLASSES],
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
        let suits = |book: &u8| catalogue.books.vector[usize::from(*book)].suits_run(partition_size);
        let in_runs = layout != Layout::Spread && passes.as_flattened().iter().flatten().all(suits);
        let coded_classes = core::array::from_fn(|class| passes.iter().any(|pass| pass[class].is_some()));
        Ok(Self {
            coded_classes,
            in_runs,
            layout,
            begin,
            end,
            partition_size,
            class_book,
            classes_per_word,
            class_words,
            passes,
        })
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
        let Some(first) = roles.iter().position(|role| *role == Role::Coded) else { return 0 };
        let (starts, stride) = match roles {
            _ if as_one || roles.len() == 1 => (0..1, 1),
            [Role::Coded, Role::Coded] => (0..2, 2),
            _ => (first..first + 1, 2),
        };
        if stride == 1 && self.in_runs {
            return self.add_runs(packet, books, classes, out);
        }
        self.add(packet, books, starts, stride, classes, out);
        self.end.saturating_mul(stride).min(out.len())
    }

    /// The classes of the next few partitions.
    #[inline(always)]
    fn read_classes(&self, bits: &mut Bits, book: &ScalarBook) -> Option<&[u8]> {
        let start = (book.read(bits)? as usize).saturating_mul(self.classes_per_word);
        self.class_words.get(start..)?.get(..self.classes_per_word)
    }

    /// The fast way, for one vector that fills `out`. Returns how much of it may have changed.
    #[inline(never)]
    fn add_runs(&self, packet: &mut Bits, books: &Books, classes: &mut [u8], out: &mut [f32]) -> usize {
        let (mut count, size) = (self.partitions(out.len()), self.partition_size);
        // A copy stays in registers.
        let mut bits = *packet;
        let Some(out) = out.get_mut(self.begin..self.begin + count * size) else { return 0 };
        let class_book = &books.scalar[usize::from(self.class_book)];
        let (mut classified, mut reach) = (0, 0);
        'packet: for pass in &self.passes {
            let mut done = 0;
            while done < count && !bits.overrun() {
                if done == classified {
                    let Some(word) = self.read_classes(&mut bits, class_book) else { break 'packet };
                    for &class in word {
                        classes[classified] = class;
                        classified += 1;
                        if self.coded_classes[usize::from(class) % MOST_CLASSES] {
                            reach = classified;
                        }
                    }
                }
                let end = classified.min(count);
                // SAFETY: `out` is `count` partitions long, and a partition is not empty. `in_runs` says that each
                // book exists and suits a partition. There was no overrun after the last read.
                unsafe {
                    let mut next = out.as_mut_ptr().add(done * size);
                    for &class in &classes[done..end] {
                        if let Some(book) = pass[usize::from(class) % MOST_CLASSES] {
                            let partition = core::slice::from_raw_parts_mut(next, size);
                            if books.vector.get_unchecked(usize::from(book)).add_run(&mut bits, partition).is_none() {
                                break 'packet;
                            }
                        }
                        next = next.add(size);
                    }
                }
                done = end;
            }
            // Later passes have nothing to add above the last coded partition.
            count = count.min(reach);
        }
        *packet = bits;
        self.begin + reach.min(count) * size
    }

    /// Decodes the vectors that begin at `starts` in `out`, until they or the packet end.
    #[inline(never)]
    fn add(
        &self,
        bits: &mut Bits,
        books: &Books,
        starts: Range<usize>,
        stride: usize,
        classes: &mut [u8],
        out: &mut [f32],
    ) -> Option<()> {
        let classes = classes.as_chunks_mut::<2>().0;
        let (count, size) = (self.partitions(out.len() / stride), self.partition_size * stride);
        let mut classified = 0;
        for pass in &self.passes {
            for partition in 0..count {
                if partition == classified {
                    for start in starts.clone() {
                        let word = self.read_classes(bits, &books.scalar[usize::from(self.class_book)])?;
                        classes[partition..].iter_mut().zip(word).for_each(|(slot, class)| slot[start] = *class);
                    }
                    classified += self.classes_per_word;
                }
                for start in starts.clone() {
                    let Some(book) = pass[usize::from(classes[partition][start])] else { continue };
                    let out = &mut out[self.begin * stride + partition * size..][start..size];
                    match (&books.vector[usize::from(book)], self.layout) {
                        (book, Layout::Spread) => self.add_spread(book, bits, out, stride)?,
                        (book, _) => book.add_spaced(bits, out, stride)?,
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
