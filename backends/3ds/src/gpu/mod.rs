//! The GPU half: texture layouts, vertices and commands, with no hardware access.
#![forbid(unsafe_code)]

mod assembler;
mod commands;
mod registers;
mod shaders;
mod state;
mod texture;
mod vertices;
mod vram;

pub use commands::Commands;
pub use state::{Canvas, Encoder};
pub use texture::Layout;
pub use vertices::{Kind, VertexFormats};
pub use vram::VramMap;
