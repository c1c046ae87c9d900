//! The Wii back end.
//!
//! [`gpu`] is pure and builds anywhere: the asset cook uses it too. The system half builds only for the console;
//! what it needs that touches no hardware is in `logic`, which is tested on the host.
#![no_std]

extern crate alloc;

pub mod gpu;
#[cfg(any(test, all(target_os = "none", target_arch = "powerpc")))]
#[cfg_attr(test, allow(dead_code))]
mod logic;
#[cfg(all(target_os = "none", target_arch = "powerpc"))]
mod system;

#[cfg(all(target_os = "none", target_arch = "powerpc"))]
pub use system::{Boot, Wii, WiiMemory, WiiSystem, boot};
