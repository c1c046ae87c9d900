//! Walking a stack with no tables, by reading how each function's prologue saved its return address.

use core::ops::Range;

const JAL: u32 = 0x03;
/// `jalr $ra`, and the bits of the register that it calls.
const JALR: u32 = 0x0000_f809;
const JALR_TARGET: u32 = 0x03e0_0000;
/// PPSSPP writes this unassigned opcode over the first instruction of each block that it has run.
const HIDDEN: u32 = 0x1a;
/// The upper half of `sw $ra, offset($sp)`.
const SAVE_RETURN_ADDRESS: u32 = 0xafbf;
/// The upper eleven bits of `swc1 $fN, offset($sp)`.
const SAVE_FLOAT: u32 = 0xe7a0 >> 5;
const STACK_ALIGN: u32 = 8;

/// A program's memory.
pub struct Walker<R> {
    /// Where its code is.
    pub code: Range<u32>,
    /// Reads a word. It is given only aligned addresses in the code and the stack.
    pub read: R,
}

impl<R: Fn(u32) -> u32> Walker<R> {
    /// Calls `found` with each return address in `stack`, which starts at the frame of the function around `pc`.
    /// Where `pc` is unknown, or a frame is not as its prologue suggests, it takes the next word that could be one.
    pub fn walk(&self, mut pc: Option<u32>, mut stack: Range<u32>, mut found: impl FnMut(u32)) {
        let holds_return = |slot: &u32| self.follows_call((self.read)(*slot));
        loop {
            let frame = pc.and_then(|pc| self.frame(pc));
            let expected = frame.map(|(saved_at, _)| stack.start + saved_at).filter(|slot| stack.contains(slot));
            let Some(slot) = expected.into_iter().chain(stack.clone().step_by(4)).find(holds_return) else { return };
            let address = (self.read)(slot);
            found(address);
            pc = Some(address);
            stack.start = match frame {
                Some((_, size)) if expected == Some(slot) => stack.start + size,
                _ => (slot + 4).next_multiple_of(STACK_ALIGN),
            };
        }
    }

    /// The offset of the return address in the frame of the function around `pc`, and the frame's size.
    /// Only float registers are saved above it, just before it.
    fn frame(&self, pc: u32) -> Option<(u32, u32)> {
        let mut earlier = (self.code.start / 4..pc.min(self.code.end) / 4).rev().map(|word| (self.read)(4 * word));
        let offset = |instruction: u32| instruction & 0x7ffc;
        let saved_at = offset(earlier.find(|instruction| instruction >> 16 == SAVE_RETURN_ADDRESS)?);
        let floats = earlier.take_while(|instruction| instruction >> 21 == SAVE_FLOAT).map(offset);
        Some((saved_at, (floats.fold(saved_at, u32::max) + 4).next_multiple_of(STACK_ALIGN)))
    }

    fn follows_call(&self, address: u32) -> bool {
        // A call returns past its delay slot.
        let call = address.wrapping_sub(8);
        call.is_multiple_of(4) && self.code.contains(&call) && {
            let instruction = (self.read)(call);
            matches!(instruction >> 26, JAL | HIDDEN) || instruction & !JALR_TARGET == JALR
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    const CALL: u32 = JAL << 26;
    /// Three functions, at 0, 0x10 and 0x28, with frames of 16, 24 and 8 bytes. The second saves floats.
    const CODE: [&[u32]; 3] = [
        &[0x27bd_fff0, 0xafbf_000c, CALL, 0],
        &[0x27bd_ffe8, 0xe7b5_0014, 0xe7b4_0010, 0xafbf_000c, 0x0040_f809, 0],
        &[0x27bd_fff8, 0xafbf_0004, CALL, 0],
    ];

    fn walk(pc: Option<u32>, stack: &[u32]) -> Vec<u32> {
        let (memory, mut found) = ([&CODE.concat(), stack].concat(), Vec::new());
        let walker = Walker { code: 0..0x38, read: |address| memory[address as usize / 4] };
        walker.walk(pc, 0x38..4 * memory.len() as u32, |address| found.push(address));
        found
    }

    #[test]
    fn addresses_left_by_earlier_calls_are_skipped() {
        let stale = 0x10;
        let stack = [stale, 0, stale, 0x28, stale, stale, 0, 0x38, stale, stale, stale, 0x10];
        assert_eq!(walk(Some(8), &stack), [0x28, 0x38, 0x10]);
    }

    #[test]
    fn with_no_starting_point_or_a_damaged_frame_it_searches() {
        assert_eq!(walk(None, &[7, 0x38, 0x28, 0x38]), [0x38, 0x38]);
        assert_eq!(walk(Some(8), &[0, 0, 0, 0x14, u32::MAX, 0x38]), [0x38]);
    }
}
