//! Wires the desktop back end into a program.

pub use retrohal_desktop::Desktop as Platform;
use retrohal_desktop::{DesktopMemory, DesktopSystem};

#[global_allocator]
static HEAP: DesktopMemory = DesktopMemory;

/// Runs before the game: gives panics the consoles' crash screen, after Rust's own message.
pub fn prepare() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        print(info);
        retrohal_core::crash::panic::<DesktopSystem>(info)
    }));
}
