//! The exception vectors, faults and backtraces.

use super::{cpu, interrupts};
use core::arch::{asm, global_asm};
use core::ops::Range;
use core::ptr;
use spin::Mutex;

global_asm!(include_str!("exceptions.s"), dispatch = sym interrupts::dispatch, on_fault = sym on_fault);

type Stub = [u32; 12];

unsafe extern "C" {
    safe static retrohal_interrupt_stub: Stub;
    safe static retrohal_fault_stub: Stub;
    // The linker script places these.
    safe static __text_start: u8;
    safe static __text_end: u8;
    safe static __stack_bottom: u8;
    safe static __stack_top: u8;
    safe static __crash_stack_bottom: u8;
    safe static __interrupt_stack_top: u8;
}

const VECTORS: usize = 0x8000_0000;
const DATA_ACCESS: u32 = 0x300;
const EXTERNAL: u32 = 0x500;
const ALIGNMENT: u32 = 0x600;
const DECREMENTER: u32 = 0x900;
const FAULTS: [(u32, &str); 13] = [
    (0x100, "system reset"),
    (0x200, "machine check"),
    (DATA_ACCESS, "bad memory access"),
    (0x400, "jump to unmapped memory"),
    (ALIGNMENT, "misaligned access"),
    (0x700, "illegal instruction or trap"),
    (0x800, "floating point unavailable"),
    (0xc00, "system call"),
    (0xd00, "trace"),
    (0xf00, "performance monitor"),
    (0x1300, "breakpoint"),
    (0x1400, "system management"),
    (0x1700, "overheating"),
];
const RETURN_FROM_INTERRUPT: u32 = 0x4c00_0064;
/// An access this far below the stack is taken for an overflow.
const LARGEST_FRAME: u32 = 16 << 20;
const MOST_FRAMES: usize = 64;

#[derive(Clone, Copy)]
struct Fault {
    instruction: u32,
    link: u32,
    stack: u32,
}

static FAULT: Mutex<Option<Fault>> = Mutex::new(None);

pub fn install() {
    let with_vector = |mut stub: Stub, vector| {
        stub[stub.len() - 2] |= vector;
        stub
    };
    for (vector, _) in FAULTS {
        write_vector(vector, &with_vector(retrohal_fault_stub, vector));
    }
    write_vector(EXTERNAL, &retrohal_interrupt_stub);
    // The decrementer cannot be stopped, and wraps every 70 seconds.
    write_vector(DECREMENTER, &[RETURN_FROM_INTERRUPT]);
}

fn write_vector(vector: u32, code: &[u32]) {
    let at = ptr::with_exposed_provenance_mut::<u32>(VECTORS + vector as usize);
    // SAFETY: the vectors lie below the program, where nothing else lives, and interrupts are off.
    unsafe { at.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
    cpu::publish_code(at.cast(), size_of_val(code));
}

fn between(start: &u8, end: &u8) -> Range<u32> {
    ptr::from_ref(start).addr() as u32..ptr::from_ref(end).addr() as u32
}

extern "C" fn on_fault(vector: u32, instruction: u32, address: u32, link: u32, stack: u32) -> ! {
    if let Some(mut fault) = FAULT.try_lock() {
        *fault = Some(Fault { instruction, link, stack });
    }
    let name = FAULTS.iter().find(|(known, _)| *known == vector).map_or("unknown", |(_, name)| name);
    let main = between(&__stack_bottom, &__stack_top);
    match vector {
        DATA_ACCESS if (main.start - LARGEST_FRAME..main.start).contains(&address) => {
            panic!("stack overflow at {instruction:#010x}: the stack has {} KiB", main.len() / 1024)
        }
        DATA_ACCESS | ALIGNMENT => panic!("CPU exception at {instruction:#010x}: {name}, address {address:#010x}"),
        _ => panic!("CPU exception at {instruction:#010x}: {name}"),
    }
}

/// Follows the chain of stack frames: each starts with the one before it, and then a return address.
pub fn backtrace(found: &mut dyn FnMut(u32)) {
    let mut report = |address| {
        if between(&__text_start, &__text_end).contains(&address) {
            found(address);
        }
    };
    let mut frame: u32;
    // SAFETY: reads the stack pointer.
    unsafe { asm!("mr {}, 1", out(reg) frame) };
    if let Some(fault) = FAULT.try_lock().and_then(|fault| *fault) {
        report(fault.instruction);
        report(fault.link);
        frame = fault.stack;
    }
    let stacks = [between(&__stack_bottom, &__stack_top), between(&__crash_stack_bottom, &__interrupt_stack_top)];
    for depth in 0..MOST_FRAMES {
        if !frame.is_multiple_of(8) || !stacks.iter().any(|stack| stack.contains(&frame)) {
            break;
        }
        // SAFETY: the two words are aligned, and inside a stack.
        let [outer, address] = unsafe { ptr::with_exposed_provenance::<[u32; 2]>(frame as usize).read_volatile() };
        // A frame's return address is written by the function that it calls, so the innermost is stale.
        if depth > 0 {
            report(address);
        }
        frame = outer;
    }
}
