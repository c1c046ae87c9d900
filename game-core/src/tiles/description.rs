//! What the cook writes about tile sets and levels.

use crate::pack::format::Blob;
use alloc::string::String;
use alloc::vec::Vec;
use retrohal_hal::Size;
use serde::{Deserialize, Serialize};

/// A speed of 1 in 16.16 fixed point.
pub const FULL_SPEED: i32 = 1 << 16;

/// A [`TileSet`](super::TileSet).
#[derive(Debug, Serialize, Deserialize)]
pub struct TileSetDescription {
    /// The size of a tile in pixels.
    pub tile_size: Size,
    /// The number of tiles.
    pub count: u16,
    /// Tiles across and down in a full page. They are numbered along the rows, page after page.
    pub page_size: Size,
    /// Each page's texture.
    pub pages: Vec<String>,
}

/// One way that a cell can look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Look {
    /// The tile's number in its set.
    pub tile: u16,
    /// Mirrored left to right.
    pub flip_x: bool,
    /// Upside down.
    pub flip_y: bool,
    /// Drawn at half opacity.
    pub translucent: bool,
}

/// A [`TileLevel`](super::TileLevel).
#[derive(Debug, Serialize, Deserialize)]
pub struct LevelDescription {
    /// Its tile set's name in the pack.
    pub tile_set: String,
    /// A cell's value `n` shows look `n - 1`; 0 is empty.
    pub looks: Vec<Look>,
    /// From the back to the front.
    pub layers: Vec<LayerDescription>,
    /// The layer that the game's sprites stand in front of. Its size is the level's.
    pub sprite_layer: u8,
    /// The size of view that the layers' speeds were chosen for.
    pub reference_view: Size,
    /// Where the player starts, in pixels.
    pub start: Option<[i32; 2]>,
}

/// One layer of a level. Each pair is for x, then y.
///
/// With `margin` half of what the view has over the reference view, the layer's pixel at the view's top-left
/// corner is `(camera + margin) * speed - margin * margin_factor`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LayerDescription {
    /// Its size in cells.
    pub size: Size,
    /// A `u16` for each cell, row by row, in the console's byte order; or nothing, if all are empty.
    pub cells: Blob,
    /// Whether it goes on for ever.
    pub repeat: [bool; 2],
    /// How fast it follows the camera, in 16.16 fixed point.
    pub speed: [i32; 2],
    /// 1 keeps it centred in a larger view, 0 holds it at the start and 2 at the end.
    pub margin_factor: [u8; 2],
}
