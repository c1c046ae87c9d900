//! Codebooks. The header's are expanded only for the uses that floors and residues make of them.

use crate::bits::{Bits, LONGEST_RUN, width};
use crate::error::require;
use crate::huffman::Huffman;
use crate::memory::{Allowance, push};
use crate::{Error, Result};
use alloc::vec::Vec;

const SYNC: u32 = 0x56_4342;
/// How many values the fast loops add at a time.
const RUN_STEP: usize = 8;
const MOST_ENTRIES: usize = 1 << 20;

/// A codebook whose symbols are its entries' numbers.
pub type ScalarBook = Huffman<6>;

/// A codebook whose entries are vectors.
// A power of two in size, so that indexing a list of them needs no multiplication.
#[repr(align(32))]
pub struct VectorBook {
    /// Its symbols are the offsets in bytes of whole vectors in `values`.
    code: Huffman<8>,
    values: Vec<f32>,
    dimensions: usize,
}

impl VectorBook {
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The next vector, or `None` if the packet ends first.
    pub fn read(&self, bits: &mut Bits) -> Option<&[f32]> {
        Some(self.vector(self.code.read(bits)?))
    }

    fn vector(&self, symbol: u32) -> &[f32] {
        &self.values[symbol as usize / size_of::<f32>()..][..self.dimensions]
    }

    /// Whether [`add_run`](Self::add_run) can fill this many values.
    pub fn suits_run(&self, length: usize) -> bool {
        matches!(self.dimensions, 1 | 2 | 4 | 8) && length <= LONGEST_RUN && length.is_multiple_of(RUN_STEP)
    }

    /// Adds vectors, end to end, to all of `out`. Returns `None` if the packet ends first.
    ///
    /// # Safety
    /// `bits` has no overrun, and the book [suits](Self::suits_run) the length of `out`, which is not empty.
    #[inline(always)]
    pub unsafe fn add_run(&self, bits: &mut Bits, out: &mut [f32]) -> Option<()> {
        let start = *bits;
        // SAFETY: the caller's promises, and each arm names the book's own dimensions.
        unsafe {
            core::hint::assert_unchecked(out.len() >= RUN_STEP);
            if self.dimensions == 2 {
                self.add_unchecked::<2>(bits, out)
            } else if self.dimensions & 4 != 0 {
                self.add_unchecked::<4>(bits, out)
            } else if self.dimensions & 8 != 0 {
                self.add_unchecked::<8>(bits, out)
            } else {
                self.add_unchecked::<1>(bits, out)
            }
        }
        if bits.overrun() {
            // SAFETY: the same run, from the same start.
            unsafe { self.take_back_padding(start, out) };
            return None;
        }
        Some(())
    }

    /// # Safety
    /// `bits` has no overrun, `out` is at most [`LONGEST_RUN`] long, and `N` is the book's dimensions.
    #[inline(always)]
    unsafe fn add_unchecked<const N: usize>(&self, bits: &mut Bits, out: &mut [f32]) {
        let (code, values) = (self.code.table(), self.values.as_ptr());
        for step in out.as_chunks_mut::<RUN_STEP>().0 {
            for sums in step.as_chunks_mut::<N>().0 {
                // SAFETY: the caller bounds the run, and each symbol is the offset of `N` values.
                let vector = unsafe { &*values.byte_add(code.read_unchecked(bits) as usize).cast::<[f32; N]>() };
                sums.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
            }
        }
    }

    /// Subtracts the vectors that a run read from beyond the packet's end.
    ///
    /// # Safety
    /// `bits` has no overrun, and `out` is at most [`LONGEST_RUN`] long.
    #[cold]
    unsafe fn take_back_padding(&self, mut bits: Bits, out: &mut [f32]) {
        for sums in out.chunks_exact_mut(self.dimensions) {
            // SAFETY: the caller bounds the run.
            let vector = self.vector(unsafe { self.code.table().read_unchecked(&mut bits) });
            if bits.overrun() {
                sums.iter_mut().zip(vector).for_each(|(sum, value)| *sum -= value);
            }
        }
    }

    /// Like [`add_run`](Self::add_run), for any book and for every `stride`th item of `out`.
    #[inline(always)]
    pub fn add_spaced(&self, bits: &mut Bits, out: &mut [f32], stride: usize) -> Option<()> {
        let mut index = 0;
        while index < out.len() {
            for value in self.read(bits)? {
                let Some(sum) = out.get_mut(index) else { break };
                *sum += value;
                index += stride;
            }
        }
        Some(())
    }
}

/// How a codebook's vectors are made.
struct Lookup {
    /// Whether an entry's number is the digits that choose its values; if not, each entry lists its own.
    lattice: bool,
    /// Whether each value is added to the one before.
    cumulative: bool,
    values: Vec<f32>,
}

/// A codebook as the header gives it.
struct Description {
    dimensions: usize,
    lengths: Vec<u8>,
    lookup: Option<Lookup>,
    scalar: Option<u8>,
    vector: Option<u8>,
}

fn read_float(bits: &mut Bits) -> f32 {
    let (mantissa, exponent, negative) = (bits.read(21) as f32, bits.read(10) as i32, bits.flag());
    libm::scalbnf(if negative { -mantissa } else { mantissa }, exponent - 788)
}

fn read_lengths(bits: &mut Bits, lengths: &mut [u8]) -> Result<()> {
    let ordered = bits.flag();
    if ordered {
        let (mut length, mut rest) = (bits.read(5) as u8 + 1, lengths);
        while !rest.is_empty() {
            let count = bits.size(width(rest.len() as u32));
            require(length <= 32 && count <= rest.len())?;
            let (run, later) = rest.split_at_mut(count);
            run.fill(length);
            (length, rest) = (length + 1, later);
        }
    } else {
        let sparse = bits.flag();
        for length in lengths {
            if !sparse || bits.flag() {
                *length = bits.read(5) as u8 + 1;
            }
        }
    }
    Ok(())
}

impl Description {
    fn read(bits: &mut Bits, entries_left: &mut usize, memory: &mut Allowance) -> Result<Self> {
        require(bits.read(24) == SYNC)?;
        let (dimensions, entries) = (bits.size(16), bits.size(24));
        *entries_left = entries_left.checked_sub(entries).ok_or(Error::OutOfMemory)?;
        let mut lengths = memory.filled(entries, 0)?;
        read_lengths(bits, &mut lengths)?;
        let kind = bits.read(4);
        require(kind <= 2 && !bits.overrun())?;
        let mut lookup = None;
        if kind != 0 {
            require(dimensions != 0)?;
            let (lowest, step) = (read_float(bits), read_float(bits));
            let (value_bits, cumulative, lattice) = (bits.read(4) + 1, bits.flag(), kind == 1);
            let fits = |base: &usize| base.checked_pow(dimensions as u32).is_some_and(|power| power <= entries);
            let count = if lattice { (1..).take_while(fits).count() } else { entries.saturating_mul(dimensions) };
            let values = memory.table(count, |_| bits.read(value_bits) as f32 * step + lowest)?;
            lookup = Some(Lookup { lattice, cumulative, values });
        }
        Ok(Self { dimensions, lengths, lookup, scalar: None, vector: None })
    }

    fn used_entries(&self) -> usize {
        self.lengths.iter().filter(|length| **length != 0).count()
    }

    fn expand(&self, memory: &mut Allowance) -> Result<VectorBook> {
        let (lookup, dimensions) = (self.lookup.as_ref().ok_or(Error::DamagedHeaders)?, self.dimensions);
        // The allowance keeps offsets under 2^24. An empty code reads offset zero, so that needs a vector too.
        let size = self.used_entries().max(1).saturating_mul(dimensions);
        let mut values = memory.room::<f32>(size)?;
        let code = Huffman::new(&self.lengths, memory, |entry| {
            let offset = size_of_val(&values[..]) as u32;
            let (mut digits, mut last) = (entry, 0.0);
            for dimension in 0..dimensions {
                let index = if lookup.lattice { digits % lookup.values.len() } else { entry * dimensions + dimension };
                digits /= lookup.values.len();
                let value = lookup.values[index] + last;
                last = if lookup.cumulative { value } else { 0.0 };
                values.push(value);
            }
            offset
        })?;
        values.resize(size, 0.0);
        Ok(VectorBook { code, values, dimensions })
    }
}

/// The expanded codebooks of a stream.
#[derive(Default)]
pub struct Books {
    pub scalar: Vec<ScalarBook>,
    pub vector: Vec<VectorBook>,
}

/// The header's codebooks, by their numbers there. It hands out indices into [`Books`].
pub struct Catalogue {
    descriptions: Vec<Description>,
    pub books: Books,
}

impl Catalogue {
    pub fn read(bits: &mut Bits, memory: &mut Allowance) -> Result<Self> {
        let mut entries_left = MOST_ENTRIES;
        let descriptions =
            memory.list(bits.size(8) + 1, |memory| Description::read(bits, &mut entries_left, memory))?;
        Ok(Self { descriptions, books: Books::default() })
    }

    /// A book's dimensions and number of entries.
    pub fn shape(&self, number: usize) -> Result<(usize, usize)> {
        let book = self.descriptions.get(number).ok_or(Error::DamagedHeaders)?;
        Ok((book.dimensions, book.lengths.len()))
    }

    pub fn scalar(&mut self, number: usize, memory: &mut Allowance) -> Result<u8> {
        let book = self.descriptions.get_mut(number).ok_or(Error::DamagedHeaders)?;
        if let Some(index) = book.scalar {
            return Ok(index);
        }
        let code = Huffman::new(&book.lengths, memory, |entry| entry as u32)?;
        Ok(*book.scalar.insert(push(&mut self.books.scalar, code)? as u8))
    }

    /// `None` if the book has no entries in use, and so codes nothing.
    pub fn vector(&mut self, number: usize, memory: &mut Allowance) -> Result<Option<u8>> {
        let book = self.descriptions.get_mut(number).ok_or(Error::DamagedHeaders)?;
        if book.vector.is_none() && book.lengths.iter().any(|length| *length != 0) {
            book.vector = Some(push(&mut self.books.vector, book.expand(memory)?)? as u8);
        }
        Ok(book.vector)
    }
}
