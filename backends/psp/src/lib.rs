//! The PSP back end.
//!
//! [`gpu`] and [`protocol`] are pure and build anywhere: the asset cook uses the first too. The system half builds
//! only for the console.
#![no_std]
#![cfg_attr(target_os = "psp", feature(asm_experimental_arch))]

extern crate alloc;

pub mod gpu;
pub mod protocol;
#[cfg(target_os = "psp")]
mod system;

#[cfg(target_os = "psp")]
pub use system::{Program, Psp, PspMemory, PspSystem, boot};
