//! What the decoder allocates.

mod common;

use common::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocated_by(work: impl FnOnce()) -> usize {
    let before = ALLOCATED.get();
    work();
    ALLOCATED.get() - before
}

#[test]
fn nothing_is_allocated_after_opening() {
    let mut bytes = [Tune { channels: 1, rate: 8000, ..TUNE }.encode(), Tune { serial: 2, ..TUNE }.encode()].concat();
    let damaged = bytes.len() - 6000;
    bytes[damaged] ^= 1;
    let ((mut decoder, mut file), mut out) = (open(&bytes), [[0; 2]; 1000]);
    let allocated = allocated_by(|| {
        for start in [0, 70_000, 500] {
            decoder.seek(&mut file, start).unwrap();
            while decoder.decode(&mut file, &mut out).unwrap() != 0 {}
        }
    });
    assert_eq!(allocated, 0);
}

#[test]
fn cover_art_takes_no_memory_and_hides_no_tags() {
    let picture = "A".repeat(1 << 20);
    let plain = TUNE.encode();
    let covered = Tune { tags: &[("METADATA_BLOCK_PICTURE", &picture), ("LOOPSTART", "7")], ..TUNE }.encode();
    let needs = [&plain, &covered].map(|bytes| allocated_by(|| drop(open(bytes))));
    assert!(needs[0] > 0 && needs[0] == needs[1], "{needs:?}");
    assert_eq!(open(&covered).0.loop_range(), Some(7..TUNE.length as u32));
    assert!(decode(&covered) == decode(&plain));
}
