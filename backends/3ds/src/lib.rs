//! The 3DS back end.
//!
//! [`gpu`] and [`romfs`] are pure and build anywhere: the tool uses them too. The system half builds only for the
//! console, and reaches it only through the `horizon` module.
#![no_std]

extern crate alloc;

pub mod gpu;
pub mod romfs;
#[cfg(any(test, target_os = "horizon"))]
mod unwind;

#[cfg(target_os = "horizon")]
mod system;

#[cfg(target_os = "horizon")]
pub use system::{MainHeap, Nintendo3ds, enter_main};
