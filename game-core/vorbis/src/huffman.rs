//! Huffman codes as a table for the first bits, and a binary tree for the rest.

use crate::Result;
use crate::bits::Bits;
use crate::error::require;
use crate::memory::Allowance;
use alloc::vec::Vec;

/// A complete code whose table is indexed by `ROOT` bits.
///
/// A slot's low byte is a codeword's length, and the rest is its symbol. If the length is zero, the rest is the
/// index of a pair of slots, between which the next bit chooses.
pub struct Huffman<const ROOT: u32> {
    slots: Vec<u32>,
}

impl<const ROOT: u32> Huffman<ROOT> {
    const MASK: u32 = (1 << ROOT) - 1;

    /// `lengths` are at most 32, and zero for unused entries. `symbol` is called for each used one, in order, and
    /// returns under 2²⁴. A code with no entries reads symbol zero.
    pub fn new(lengths: &[u8], memory: &mut Allowance, mut symbol: impl FnMut(usize) -> u32) -> Result<Self> {
        let mut counts = [0u32; 33];
        for &length in lengths {
            counts[usize::from(length)] += 1;
        }
        let mut used = lengths.iter().enumerate().filter(|(_, length)| **length != 0);
        if lengths.len() - counts[0] as usize <= 1 {
            let slot = used.next().map_or(1, |(entry, &length)| symbol(entry) << 8 | u32::from(length));
            return Ok(Self { slots: memory.filled(1 << ROOT, slot)? });
        }
        // From the leaves up, each level must pair off, and one root must be left.
        let (mut parents, mut size) = (0, 1 << ROOT);
        for length in (1..=32).rev() {
            let nodes = parents + counts[length as usize];
            require(nodes % 2 == 0)?;
            parents = nodes / 2;
            size += if length > ROOT { nodes as usize } else { 0 };
        }
        require(parents == 1)?;

        let mut slots = memory.filled(size, 0u32)?;
        let mut next_pair = 1 << ROOT;
        // At most one subtree is free at each depth. Its path is kept in reading order, first bit lowest.
        let mut free = [None; 33];
        free[0] = Some(0u32);
        for (entry, &length) in used {
            let length = usize::from(length);
            let Some((depth, code)) = (0..=length).rev().find_map(|depth| Some((depth, free[depth].take()?))) else {
                return Err(crate::Error::DamagedHeaders);
            };
            for (bit, sibling) in (depth..length).zip(&mut free[depth + 1..]) {
                *sibling = Some(code | 1 << bit);
            }
            let leaf = symbol(entry) << 8 | length as u32;
            let mut index = (code & Self::MASK) as usize;
            if length <= ROOT as usize {
                slots[index..1 << ROOT].iter_mut().step_by(1 << length).for_each(|slot| *slot = leaf);
                continue;
            }
            for bit in ROOT..length as u32 {
                if slots[index] == 0 {
                    slots[index] = next_pair << 8;
                    next_pair += 2;
                }
                index = ((slots[index] >> 8) + (code >> bit & 1)) as usize;
            }
            slots[index] = leaf;
        }
        Ok(Self { slots })
    }

    /// The next symbol, or `None` if the packet ends first.
    #[inline(always)]
    pub fn read(&self, bits: &mut Bits) -> Option<u32> {
        if bits.overrun() {
            return None;
        }
        // SAFETY: there is no overrun.
        let symbol = unsafe { self.table().read_unchecked(bits) };
        (!bits.overrun()).then_some(symbol)
    }

    #[inline(always)]
    pub fn table(&self) -> Table<'_, ROOT> {
        Table { slots: &self.slots }
    }
}

/// A borrowed code, which a loop can keep in a register.
#[derive(Clone, Copy)]
pub struct Table<'a, const ROOT: u32> {
    slots: &'a [u32],
}

impl<const ROOT: u32> Table<'_, ROOT> {
    /// The next symbol, which may come from the padding.
    ///
    /// # Safety
    /// This is one of at most [`LONGEST_RUN`](crate::bits::LONGEST_RUN) reads since `bits` had no overrun.
    #[inline(always)]
    pub unsafe fn read_unchecked(self, bits: &mut Bits) -> u32 {
        // SAFETY: codewords have at most 32 bits, so the caller's promise covers each peek. The table has
        // 2^ROOT slots, and as the code is complete, every slot is a leaf or names a pair that exists.
        unsafe {
            let mut slot = *self.slots.get_unchecked((bits.peek_unchecked() & Huffman::<ROOT>::MASK) as usize);
            if slot as u8 == 0 {
                core::hint::cold_path();
                let mut rest = *bits;
                rest.skip(ROOT);
                let (mut word, mut left) = (rest.peek_unchecked(), 24);
                while slot as u8 == 0 {
                    if ROOT < 8 && left == 0 {
                        rest.skip(24);
                        word = rest.peek_unchecked();
                    }
                    slot = *self.slots.get_unchecked(((slot >> 8) + (word & 1)) as usize);
                    (word, left) = (word >> 1, left - 1);
                }
            }
            bits.skip(slot & 0xff);
            slot >> 8
        }
    }
}
