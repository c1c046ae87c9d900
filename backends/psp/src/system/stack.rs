//! Noticing a stack overflow, and finding return addresses.
//!
//! A program cannot protect memory on the PSP. So the game gets the upper half of its thread's stack, with marks
//! under it that the watch thread checks. Below the spare half lies the heap's far end, which a report does not need.

use super::threads::{self, GAME, Thread};
use core::ops::Range;
use core::ptr;
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};

pub const GAME_STACK_BYTES: usize = 512 << 10;
const MARK: usize = 0x57ac_4e4d;
const MARKS: usize = 48;
/// A prime number of words, so that frames of one size cannot all miss the marks.
const MARK_SPACING: usize = 23 * 4;

/// The address of the highest mark; zero until they are placed.
static LIMIT: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    /// The tool defines these when it links. The code is linked at address zero.
    safe static __text_start: u8;
    safe static __text_end: u8;
}

fn marks(limit: usize) -> impl Iterator<Item = *mut usize> {
    (0..MARKS).map(move |index| ptr::with_exposed_provenance_mut(limit - index * MARK_SPACING))
}

/// Call this on the game's thread.
pub fn place_marks() {
    let limit = GAME.stack_top() - GAME_STACK_BYTES;
    // SAFETY: the marks lie in the spare half of this thread's stack.
    marks(limit).for_each(|mark| unsafe { mark.write_volatile(MARK) });
    LIMIT.store(limit, SeqCst);
}

pub fn has_overflowed() -> bool {
    let limit = LIMIT.load(SeqCst);
    // SAFETY: the game's stack is never freed.
    limit != 0 && marks(limit).any(|mark| unsafe { mark.read_volatile() } != MARK)
}

/// Calls `found` with each word of the stack that points just past a call, as an address in the linked program.
/// After an overflow the stack is the game's, from its limit up.
#[inline(always)]
pub fn return_addresses(found: &mut dyn FnMut(u32)) {
    let stack = match Thread::current() {
        _ if has_overflowed() => LIMIT.load(SeqCst)..GAME.stack_top(),
        Some(thread) => threads::stack_pointer()..thread.stack_top(),
        None => return,
    };
    let code = (&raw const __text_start).addr()..(&raw const __text_end).addr();
    for slot in stack.step_by(4) {
        // SAFETY: stacks are aligned, and are never freed.
        let address = unsafe { read(slot) } as usize;
        if follows_call(address, &code) {
            found((address - code.start) as u32);
        }
    }
}

fn follows_call(address: usize, code: &Range<usize>) -> bool {
    const JAL: u32 = 3;
    /// `jalr $ra` with its register masked out.
    const JALR: (u32, u32) = (0xfc1f_ffff, 0x0000_f809);
    /// PPSSPP writes this unassigned opcode over the first instruction of each block that it has run.
    const HIDDEN: u32 = 0x1a;
    // A call returns past its delay slot.
    let call = address.wrapping_sub(8);
    if !call.is_multiple_of(4) || !code.contains(&call) {
        return false;
    }
    // SAFETY: it is an aligned address in the program's code.
    let instruction = unsafe { read(call) };
    matches!(instruction >> 26, JAL | HIDDEN) || instruction & JALR.0 == JALR.1
}

/// # Safety
///
/// `address` is aligned and readable.
unsafe fn read(address: usize) -> u32 {
    // SAFETY: the caller vouches for it.
    unsafe { ptr::with_exposed_provenance::<u32>(address).read_volatile() }
}
