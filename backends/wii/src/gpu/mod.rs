//! The GPU half: texture layouts, vertices and commands, with no hardware access.

mod texture;

pub use texture::Layout;
