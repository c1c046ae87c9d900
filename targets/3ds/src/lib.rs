//! Wires the 3DS back end into a program: its entry point, allocator and panic handler.
#![no_std]
#![cfg(target_os = "horizon")]

pub use retrohal_3ds::Nintendo3ds as Platform;

use retrohal_3ds::MainHeap;

type System = <Platform as retrohal_hal::Platform>::System;

#[global_allocator]
static HEAP: MainHeap = MainHeap;

unsafe extern "Rust" {
    /// Defined by `retrohal::game!`.
    safe fn retrohal_main() -> !;
}

/// The back end's first instructions jump here, once they have cleared the program's variables.
#[unsafe(no_mangle)]
extern "C" fn retrohal_start() -> ! {
    extern "C" fn main() -> ! {
        MainHeap::claim().expect("the system gives an application its memory");
        retrohal_main()
    }
    retrohal_3ds::enter_main(main)
}

/// Runs before the game. Here the entry point has already done everything.
pub fn prepare() {}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    retrohal_core::crash::panic::<System>(info)
}
