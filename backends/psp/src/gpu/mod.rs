//! The GPU half: texture layouts, vertices and commands, with no hardware access.
#![forbid(unsafe_code)]

pub mod commands;
pub mod registers;
mod texture;
pub mod vertices;

pub use texture::Layout;
