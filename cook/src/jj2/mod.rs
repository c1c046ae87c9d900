//! Jazz Jackrabbit 2's levels (J2L) and tilesets (J2T).

mod container;
mod level;
mod tileset;

pub use level::{Animation, BACKGROUND_LAYER, Layer, Level, SPRITE_LAYER, TileType};
pub use tileset::{TILE_SIZE, Tileset};
