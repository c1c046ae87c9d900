//! What the cook writes about tile sets and levels. Every kind of level file becomes this one model.

use crate::events::{EventSet, EventWord};
use crate::pack::format::Blob;
use crate::picture::Pieces;
use alloc::string::String;
use alloc::vec::Vec;
use retrohal_hal::{Color, Rect, Size};
use serde::{Deserialize, Serialize};

/// A speed of 1 in 16.16 fixed point.
pub const FULL_SPEED: i32 = 1 << 16;

/// How much of its cell a tile's picture hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cover {
    /// None of it.
    Blank,
    /// Some of it.
    Partial,
    /// All of it.
    Opaque,
}

/// A [`TileSet`](super::TileSet).
#[derive(Debug, Serialize, Deserialize)]
pub struct TileSetDescription {
    /// The size of a tile in pixels.
    pub tile_size: Size,
    /// For each tile.
    pub covers: Vec<Cover>,
    /// Tiles across and down in a full page. They are numbered along the rows, page after page.
    pub page_size: Size,
    /// Each page's texture.
    pub pages: Vec<String>,
    /// Each tile's collision mask, and perhaps more: rows of `u32`s in the console's byte order, lowest bit leftmost.
    pub masks: Blob,
    /// The colours of sprites that have none of their own; empty if the set has no palette.
    pub palette: Vec<Color>,
}

/// What a cell is: a picture, a collision mask and an event. The default is an empty cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Look {
    /// The number of the tile that it shows.
    pub tile: Option<u16>,
    /// The number of its mask. A tile's own mask has the tile's number.
    pub mask: Option<u16>,
    /// Mirrored left to right.
    pub flip_x: bool,
    /// Upside down.
    pub flip_y: bool,
    /// Drawn at half opacity.
    pub translucent: bool,
    /// The event of every such cell that has none of its own.
    pub event: EventWord,
}

impl Look {
    /// A tile as it is, with its own mask.
    pub fn of_tile(tile: u16) -> Self {
        Self { tile: Some(tile), mask: Some(tile), ..Self::default() }
    }
}

/// Numbers in time, for ever: a tile's looks, or a picture's frames.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    /// Units of time in a second. At 0 it stays on its first step, and only the game moves it on.
    pub rate: u16,
    /// At least one number, each with the unit at which it ends.
    pub steps: Vec<(u16, u32)>,
}

impl Timeline {
    /// The number at a time, and the millisecond at which that step ends.
    pub fn at(&self, millis: u32) -> (u16, u32) {
        let (rate, period) = (u64::from(self.rate), self.steps.last().map_or(0, |&(_, end)| u64::from(end)));
        if rate == 0 || period == 0 {
            return (self.steps.first().map_or(0, |&(number, _)| number), u32::MAX);
        }
        let now = u64::from(millis) * rate / 1000;
        let within = now % period;
        let (number, end) = self.steps[self.steps.partition_point(|&(_, end)| u64::from(end) <= within)];
        (number, ((now - within + u64::from(end)) * 1000).div_ceil(rate).try_into().unwrap_or(u32::MAX))
    }
}

/// Something that a map's author placed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapObject {
    /// Its name.
    pub name: String,
    /// Its class.
    pub class: String,
    /// The pixels that it covers; empty for a point.
    pub area: Rect,
    /// A polygon's or line's points, in the level's pixels.
    pub points: Vec<[f32; 2]>,
    /// Its properties as text, sorted by name.
    pub properties: Vec<(String, String)>,
}

impl MapObject {
    /// One property, parsed.
    pub fn property<T: core::str::FromStr>(&self, name: &str) -> Option<T> {
        self.properties.iter().find(|(known, _)| known == name)?.1.parse().ok()
    }
}

/// What a level says about itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LevelInfo {
    /// Its title.
    pub title: String,
    /// The name of its music; it may be empty.
    pub music: String,
    /// The name of the level that follows it; it may be empty.
    pub next: String,
    /// The name of its secret level; it may be empty.
    pub secret: String,
    /// What its signs say.
    pub texts: Vec<String>,
    /// How much darker than daylight it starts: 0 is not at all, 255 is black.
    pub darkness: u8,
    /// Whose events it has.
    pub event_set: EventSet,
    /// Where the player starts, in pixels.
    pub start: Option<[i32; 2]>,
    /// Its objects.
    pub objects: Vec<MapObject>,
}

/// A [`TileLevel`](super::TileLevel).
#[derive(Debug, Serialize, Deserialize)]
pub struct LevelDescription {
    /// Its tile set's name in the pack.
    pub tile_set: String,
    /// What each value of a cell is. The first is empty.
    pub looks: Vec<Look>,
    /// Values that take on other values' looks in time. One that another names comes before it.
    pub animations: Vec<(u16, Timeline)>,
    /// From the back to the front.
    pub layers: Vec<LayerDescription>,
    /// The layer of cells that things collide with, and stand in front of. Its size is the level's.
    pub sprite_layer: u16,
    /// The size of view that the layers' speeds were chosen for.
    pub reference_view: Size,
    /// The colour behind every layer.
    pub background: Option<Color>,
    /// Pairs of `u32`s in the console's byte order, sorted: a cell's number along the rows, and its event.
    pub events: Blob,
    /// The pictures that layers of [`Content::Pictures`] place.
    pub pictures: Pieces,
    /// The rest.
    pub info: LevelInfo,
}

/// How a layer moves. Each pair is for x, then y.
///
/// With `margin` half of what the view has over the reference view, the layer's pixel at the view's top-left
/// corner is `(camera + margin) * speed - margin * margin_factor + offset + drift * seconds`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Motion {
    /// How fast it follows the camera, in 16.16 fixed point.
    pub speed: [i32; 2],
    /// 1 keeps it centred in a larger view, 0 holds it at the start and 2 at the end.
    pub margin_factor: [u8; 2],
    /// In pixels.
    pub offset: [i32; 2],
    /// Pixels a second, in 16.16 fixed point.
    pub drift: [i32; 2],
    /// Whether it goes on for ever.
    pub repeat: [bool; 2],
}

/// One layer of a level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LayerDescription {
    /// How it moves.
    pub motion: Motion,
    /// Multiplies its colours.
    pub tint: Color,
    /// What it shows.
    pub content: Content,
}

/// What a layer shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    /// A grid of tiles.
    Cells {
        /// Cells across and down.
        size: Size,
        /// A `u16` value for each, row by row, in the console's byte order; or nothing, if all are empty.
        cells: Blob,
    },
    /// Pictures, anywhere.
    Pictures {
        /// The pixels after which the layer repeats, if it does.
        period: [i32; 2],
        /// From the back to the front.
        placed: Vec<Placed>,
    },
    /// A texture as a floor and a ceiling that meet in a haze.
    Horizon {
        /// Its name in the pack. It is 256 texels square.
        texture: String,
        /// The colour of the haze.
        haze: Color,
    },
}

/// One picture in a layer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placed {
    /// Which of the level's pictures it shows.
    pub frames: Timeline,
    /// Where its anchor is.
    pub at: [f32; 2],
    /// Its stretch; a negative factor flips it.
    pub scale: [f32; 2],
    /// Radians, clockwise.
    pub rotation: f32,
    /// Its opacity.
    pub alpha: u8,
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec;

    #[test]
    fn a_timeline_keeps_time_for_days_and_knows_its_next_change() {
        let timeline = Timeline { rate: 7, steps: vec![(10, 1), (11, 2), (12, 3)] };
        for day in [0, 3 * 86_400_000] {
            let seen = [0, 142, 143, 428, 429]
                .map(|millis| timeline.at(day + millis))
                .map(|(number, end)| (number, end - day));
            assert_eq!(seen, [(10, 143), (10, 143), (11, 286), (12, 429), (10, 572)]);
        }
    }
}
