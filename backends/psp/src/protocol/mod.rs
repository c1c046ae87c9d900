//! What the firmware's data means, and the decisions taken on it. Nothing here calls the firmware.
#![forbid(unsafe_code)]

pub mod files;
pub mod pacing;
pub mod pad;
pub mod power;
pub mod unwind;
