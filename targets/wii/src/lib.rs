//! Wires the Wii back end into a program.
#![no_std]
#![cfg(all(target_os = "none", target_arch = "powerpc"))]

pub use retrohal_wii::Wii as Platform;
use retrohal_wii::{Boot, WiiMemory, WiiSystem};

core::arch::global_asm!(include_str!("start.s"), enter = sym enter);

#[global_allocator]
static HEAP: WiiMemory = WiiMemory;

/// Runs before the game. The entry point has done all that the Wii needs.
pub fn prepare() {}

extern "C" fn enter(header: &Boot, free_start: usize, free_end: usize) -> ! {
    unsafe extern "Rust" {
        fn retrohal_main() -> !;
    }
    // SAFETY: this is the first Rust to run, the linker script leaves that memory free, and `game!` defines the function.
    unsafe {
        retrohal_wii::boot(header, free_start..free_end);
        retrohal_main()
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    retrohal_core::crash::panic::<WiiSystem>(info)
}
