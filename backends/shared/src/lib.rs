//! What every back end would otherwise write again.
//!
//! [`Renderer`] implements the HAL's `Video` once (batching, culling, texture lifetimes) on top of a
//! console's [`Gpu`] and [`Vertices`]. [`TextureLayout`] describes a GPU's textures to both the back end and
//! the asset cook. [`Heap`] is the allocator.
#![no_std]

extern crate alloc;

mod gpu;
mod heap;
pub mod layout;
mod renderer;
pub mod shape;
mod stream;
pub mod texel;
mod textures;
mod viewport;

pub use gpu::{Batch, Gpu, Pass, Vertices};
pub use heap::{Heap, UsageMeter};
pub use layout::TextureLayout;
pub use renderer::{Renderer, SpritePen};
pub use stream::Stream;
pub use textures::{Texture, TextureKind};
pub use viewport::Viewport;
