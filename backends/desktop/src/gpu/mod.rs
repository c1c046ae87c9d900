//! The GPU half: a software renderer with no system libraries.

mod surface;
mod texture;
mod vertices;

pub use surface::{Paint, Sampler, Surface};
pub use texture::Layout;
pub use vertices::{DesktopVertices, Quad, Triangle};
