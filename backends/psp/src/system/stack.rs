//! Noticing a stack overflow, and finding return addresses.
//!
//! A program cannot protect memory on the PSP. So the game gets the upper half of its thread's stack, with marks
//! under it that the watch thread checks. Below the spare half lies the heap's far end, which a report does not need.

use super::threads::{self, GAME, Thread};
use crate::protocol::unwind::Walker;
use core::arch::asm;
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
    /// From the target crate's linker script.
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

/// Calls `found` with return addresses, as they are in the linked program. After an overflow they are the game's,
/// from its limit up.
pub fn return_addresses(found: &mut dyn FnMut(u32)) {
    let pc: u32;
    // SAFETY: this only finds its own address.
    unsafe { asm!("la $2, 1f", "1:", out("$2") pc, options(nomem, nostack)) };
    let (pc, stack) = match Thread::current() {
        _ if has_overflowed() => (None, LIMIT.load(SeqCst)..GAME.stack_top()),
        Some(thread) => (Some(pc), threads::stack_pointer()..thread.stack_top()),
        None => return,
    };
    let (start, end) = ((&raw const __text_start).addr() as u32, (&raw const __text_end).addr() as u32);
    // SAFETY: the walker reads only aligned words of the code and of this stack, and neither is ever freed.
    let read = |address: u32| unsafe { ptr::with_exposed_provenance::<u32>(address as usize).read_volatile() };
    Walker { code: start..end, read }.walk(pc, stack.start as u32..stack.end as u32, |address| found(address - start));
}
