//! Wires the PSP back end into a program.
#![no_std]
#![cfg(target_os = "psp")]

pub use retrohal_psp::Psp as Platform;
use retrohal_psp::{Program, PspMemory, PspSystem};

#[global_allocator]
static HEAP: PspMemory = PspMemory;

/// Runs before the game. The entry point has already done all that the PSP needs.
pub fn prepare() {}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    retrohal_core::crash::panic::<PspSystem>(info)
}

struct Game;

impl Program for Game {
    fn main() -> ! {
        unsafe extern "Rust" {
            fn retrohal_main() -> !;
        }
        // SAFETY: `game!` defines it with this signature.
        unsafe { retrohal_main() }
    }
}

/// The loader calls this, once, on a small thread of its own.
#[unsafe(no_mangle)]
unsafe extern "C" fn module_start(len: usize, arguments: *const u8) -> i32 {
    // SAFETY: the loader passes `len` bytes, and this is the one call.
    unsafe { retrohal_psp::boot::<Game>(if len == 0 { &[] } else { core::slice::from_raw_parts(arguments, len) }) }
}
