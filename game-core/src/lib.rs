//! The portable half of retrohal. It knows only the HAL.
//!
//! Games use it through the `retrohal` crate, which fills in the [`Platform`](retrohal_hal::Platform).
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod assets;
mod canvas;
mod clock;
mod console;
pub mod crash;
mod error;
mod frame;
pub mod input;
pub mod launch;
mod logging;
pub mod pack;
pub mod picture;
mod run;
mod texture;
pub mod tiles;

pub use canvas::{Canvas, Scaling};
pub use console::{Config, Console, FrameStats};
pub use error::{Error, ErrorKind, Result};
pub use frame::{Drawable, Frame};
pub use run::{App, run};
pub use texture::Texture;
