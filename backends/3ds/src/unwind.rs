//! Walks a stack with ARM's unwind tables. A frame pointer would be simpler, but drawing loops need the register.

/// r0 to r15.
pub type Registers = [u32; 16];
/// The stack pointer.
pub const SP: usize = 13;
/// The return address.
pub const LR: usize = 14;
/// An address just past an instruction of the function.
pub const PC: usize = 15;

/// An entry has at most this many words of instructions; real ones have one to three.
const MOST_WORDS: u32 = 8;
const ENTRY_BYTES: usize = 8;

/// Adds a word's signed 31-bit offset to its own address.
fn target(at: u32, word: u32) -> u32 {
    at.wrapping_add_signed((word << 1).cast_signed() >> 1)
}

/// Turns a function's registers into its caller's, or returns `None` at the end or at anything unexpected.
///
/// `index` is the address range of `.ARM.exidx`. `read` gives the word at an address, if that is safe to read.
pub fn step(registers: &mut Registers, index: core::ops::Range<u32>, read: &impl Fn(u32) -> Option<u32>) -> Option<()> {
    let started = |&entry: &u32| read(entry).is_some_and(|word| target(entry, word) < registers[PC]);
    let mut at = index.step_by(ENTRY_BYTES).take_while(started).last()? + 4;
    let mut first = read(at)?;
    if first >> 31 == 0 {
        at = target(at, first);
        first = read(at)?;
    }
    let (header_bytes, more_words) = match first.to_be_bytes() {
        [0x80, ..] => (1, 0),
        [0x81, more, ..] => (2, u32::from(more).min(MOST_WORDS)),
        _ => return None,
    };
    let words = (0..=more_words).map_while(|word| read(at.wrapping_add(4 * word)));
    let before = [registers[SP], registers[PC]];
    execute(registers, words.flat_map(u32::to_be_bytes).skip(header_bytes), read)?;
    registers[PC] = registers[LR];
    (registers[SP] > before[0] || (registers[SP] == before[0] && registers[PC] != before[1])).then_some(())
}

fn execute(
    registers: &mut Registers,
    mut code: impl Iterator<Item = u8>,
    read: &impl Fn(u32) -> Option<u32>,
) -> Option<()> {
    const GROW: u32 = 0x00;
    const POP_LISTED: u32 = 0x80;
    const FROM_REGISTER: u32 = 0x90;
    const POP_FROM_R4: u32 = 0xA0;
    const FINISH: u32 = 0xB0;
    const POP_ARGUMENTS: u32 = 0xB1;
    const GROW_MUCH: u32 = 0xB2;
    const POP_DOUBLES: u32 = 0xC9;
    const POP_FROM_D8: u32 = 0xD0;
    let mut next = || code.next().map(u32::from);
    while let Some(byte) = next() {
        let (mut popped, mut skipped) = (0, 0);
        match byte {
            GROW..0x40 => skipped = 4 * (byte + 1),
            0x40..POP_LISTED => skipped = (4 * (byte % 0x40 + 1)).wrapping_neg(),
            POP_LISTED..FROM_REGISTER => popped = (byte % 16) << 12 | next()? << 4,
            FROM_REGISTER..POP_FROM_R4 => registers[SP] = registers[byte as usize % 16],
            POP_FROM_R4..FINISH => popped = ((2 << (byte % 8)) - 1) << 4 | (byte >> 3 & 1) << LR,
            FINISH => break,
            POP_ARGUMENTS => popped = next()? % 16,
            GROW_MUCH => {
                skipped = 0x204;
                for shift in [2, 9, 16, 23] {
                    let digit = next()?;
                    skipped += (digit & 0x7F) << shift;
                    if digit < 0x80 {
                        break;
                    }
                }
            }
            POP_DOUBLES => skipped = 8 * (next()? % 16 + 1),
            POP_FROM_D8..0xD8 => skipped = 8 * (byte % 8 + 1),
            _ => return None,
        }
        for register in (0..registers.len()).filter(|register| popped >> register & 1 == 1) {
            registers[register] = read(registers[SP].wrapping_add(skipped))?;
            skipped += 4;
        }
        registers[SP] = registers[SP].wrapping_add(skipped);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_undone_by_an_inline_entry_and_by_a_long_one() {
        // At 0x100: push {r4, r5, lr}; sub sp, #8. At 0x200: push {r11, lr}; vpush {d8}; sub sp, #0x208.
        let tables = [0x100, 0x8001_A9B0, 0x200 - 8, 4, 0x8101_B201, 0xD084_80B0];
        let read = |at: u32| Some(tables.get(at as usize / 4).copied().unwrap_or(at));
        for (pc, frame_bytes) in [(0x200, 20), (0x204, 0x218)] {
            let mut registers = Registers::default();
            (registers[SP], registers[PC]) = (0x1000, pc);
            step(&mut registers, 0..16, &read).unwrap();
            assert_eq!([registers[SP], registers[PC]], [0x1000 + frame_bytes, 0x1000 + frame_bytes - 4]);
        }
    }

    #[test]
    fn noise_never_panics() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let tables = [0, 4, 0x8102_0000 | random.u32(..0x1_0000), random.u32(..), random.u32(..)];
            let mut registers = [(); 16].map(|()| random.u32(..));
            step(&mut registers, 0..8, &|at| Some(tables.get(at as usize / 4).copied().unwrap_or(!at)));
        }
    }
}
