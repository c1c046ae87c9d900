//! The Wii back end.
//!
//! [`gpu`] is pure and builds anywhere: the asset cook uses it too. The system half builds only for the console.
#![no_std]

pub mod gpu;
