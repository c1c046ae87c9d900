use super::container::{Container, NAME_LEN, field, text};
use crate::reader::Reader;
use anyhow::{Context, Result, bail, ensure};
use retrohal_core::events::EventSet;
use retrohal_hal::Size;
use std::collections::HashMap;

/// The layer that has the players, the events and collision.
pub const SPRITE_LAYER: usize = 3;
/// The furthest layer, which does not follow the camera.
pub const BACKGROUND_LAYER: usize = 7;

const MAGIC: &[u8; 4] = b"LEVL";
const LAYERS: usize = 8;
/// Sixteen times the largest layer that the editors make.
const MAX_CELLS: usize = 1 << 24;
const UPSIDE_DOWN: u16 = 0x2000;
const ANIMATION_FRAMES: usize = 64;
const TEXTS: usize = 16;
const TEXT_LEN: usize = 512;
const BATTERY_CHECK_MODE: u8 = 2;
/// The layout is made of words of this many cells.
const WORD: usize = 4;

const REPEAT_X: u32 = 1;
const REPEAT_Y: u32 = 2;
const LIMIT_VIEW: u32 = 4;
const TEXTURED: u32 = 8;

/// How a level draws one of its tileset's tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TileType {
    /// As it is.
    #[default]
    Normal = 0,
    /// At half opacity.
    Translucent = 1,
    /// Not at all.
    Invisible = 3,
}

/// One of a level's eight layers. Each pair is for x, then y.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layer {
    /// Its size in cells.
    pub size: Size,
    /// A tile reference for each cell, row by row; none if the layer has no tiles.
    pub cells: Vec<u16>,
    /// Whether it goes on for ever.
    pub repeat: [bool; 2],
    /// Whether it keeps to the bottom of a view taller than 200 pixels.
    pub limits_view: bool,
    /// How fast it follows the camera, in 16.16 fixed point.
    pub speed: [i32; 2],
    /// Pixels that it moves in a tick by itself, in 16.16 fixed point.
    pub drift: [i32; 2],
    /// If it is a textured horizon, the colour that it fades to.
    pub haze: Option<[u8; 3]>,
}

/// An animated tile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Animation {
    /// Its tile references.
    pub frames: Vec<u16>,
    /// At 0, only the game moves it on.
    pub fps: u8,
    /// Whether it runs back again.
    pub is_ping_pong: bool,
    /// Counted in frames: the wait at its end, the most that chance adds to that, and the wait before it runs back.
    pub waits: [u16; 3],
}

impl Animation {
    /// One round: each tile reference, and the frames that it lasts. Chance always adds half of its most.
    pub fn steps(&self) -> Vec<(u16, u32)> {
        let ([wait, chance, turn], mut steps) = (self.waits.map(u32::from), Vec::new());
        let mut add = |frames: &mut dyn Iterator<Item = &u16>, hold| {
            steps.extend(frames.map(|&frame| (frame, 1)));
            steps.last_mut().into_iter().for_each(|(_, frames)| *frames += hold);
        };
        if self.is_ping_pong && self.fps > 0 {
            add(&mut self.frames.iter(), turn);
            add(&mut self.frames.iter().rev(), wait + chance / 2);
        } else {
            add(&mut self.frames.iter(), wait + chance / 2);
        }
        steps
    }
}

/// A J2L file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Level {
    /// Its title.
    pub title: String,
    /// Its tileset's file name.
    pub tileset: String,
    /// Its music's file name.
    pub music: String,
    /// The level that follows it.
    pub next: String,
    /// The level that its secret exit leads to.
    pub secret: String,
    /// What its signs say; `@` ends a line.
    pub texts: Vec<String>,
    /// The light at its start; 64 is daylight.
    pub light: u8,
    /// Whose events it has.
    pub event_set: EventSet,
    /// The event word of each tile of the set.
    pub tile_events: Vec<u32>,
    /// 1,024 or 4,096. As a bit of a tile reference, it mirrors the tile.
    pub tile_limit: u16,
    /// From the front to the back.
    pub layers: [Layer; LAYERS],
    /// For each tile of the set.
    pub tile_types: Vec<TileType>,
    /// They take the last ids below the limit.
    pub animations: Vec<Animation>,
    /// A word for each cell of the sprite layer.
    pub events: Vec<u32>,
}

impl Level {
    /// Reads any version.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let Container { title, version, streams: [info, events, words, layout] } =
            Container::parse(bytes, MAGIC, "level")?;
        let tile_limit: u16 = match version {
            0x202 => 1024,
            0x203 => 4096,
            _ => bail!("level version {version:#x} is unknown; save it as a 1.23 or 1.24 level"),
        };
        let mut info = Reader::at(&info, 10)?;
        let (light, animation_count, _split_screen, mode) = (info.u8()?, info.u16()?, info.u8()?, info.u8()?);
        ensure!(animation_count <= tile_limit, "the file claims {animation_count} animations; save it again");
        info.take(4 + NAME_LEN)?;
        let [tileset, _bonus, next, secret, music] = [(); 5].map(|()| text(&mut info, NAME_LEN).unwrap_or_default());
        let texts = info.many(TEXTS, |info| text(info, TEXT_LEN))?;

        let flags = info.many(LAYERS, Reader::u32)?;
        let (_types, has_tiles) = (info.take(LAYERS)?, info.take(LAYERS)?);
        let sizes = info.many(3, |info| info.many(LAYERS, |info| Ok(info.u32()? as usize)))?;
        let _depths_details_offsets = info.take(LAYERS * 13)?;
        let speeds = info.many(4, |info| info.many(LAYERS, Reader::i32))?;
        let (_texture_modes, hazes, _first_animation) =
            (info.take(LAYERS)?, info.many(LAYERS, Reader::array)?, info.u16()?);

        let limit = usize::from(tile_limit);
        let (tile_events, _, types, _) =
            (info.many(limit, Reader::u32)?, info.take(limit)?, info.take(limit)?, info.take(limit)?);
        let known = [TileType::Translucent, TileType::Invisible];
        let tile_types =
            types.iter().map(|&code| known.into_iter().find(|&kind| kind as u8 == code).unwrap_or_default());
        let animations = info.many(animation_count.into(), |info| {
            let (waits, is_ping_pong, fps, used) =
                ([info.u16()?, info.u16()?, info.u16()?], info.u8()? != 0, info.u8()?, info.u8()?);
            let mut frames = info.many(ANIMATION_FRAMES, Reader::u16)?;
            frames.truncate(used.into());
            Ok(Animation { frames, fps, is_ping_pong, waits })
        })?;

        let (words, mut layout) = (Reader::new(&words).many(words.len() / 2, Reader::u16)?, Reader::new(&layout));
        let mut layers: [Layer; LAYERS] = Default::default();
        for (index, layer) in layers.iter_mut().enumerate() {
            let (width, stored_width, height) = (sizes[0][index], sizes[1][index], sizes[2][index]);
            layer.repeat = [REPEAT_X, REPEAT_Y].map(|flag| flags[index] & flag != 0);
            layer.limits_view = flags[index] & LIMIT_VIEW != 0;
            layer.speed = [speeds[0][index], speeds[1][index]];
            layer.drift = [speeds[2][index], speeds[3][index]];
            layer.haze = (flags[index] & TEXTURED != 0).then_some(hazes[index]);
            if has_tiles[index] != 0 || index == SPRITE_LAYER {
                let fits = width.max(height) <= usize::from(u16::MAX) && width * height <= MAX_CELLS;
                ensure!(fits, "layer {} is {width} by {height} tiles; the limit is {MAX_CELLS} in all", index + 1);
            }
            layer.size = Size::new(width as u16, height as u16);
            if has_tiles[index] != 0 {
                layer.cells = read_cells(&mut layout, &words, width, stored_width, height)?;
            }
        }
        let events = Reader::new(&events).many(events.len() / 4, Reader::u32)?;
        let event_set = if mode == BATTERY_CHECK_MODE { EventSet::BatteryCheck } else { EventSet::Jj2 };
        let tile_types = tile_types.collect();
        Ok(Self {
            title,
            tileset,
            music,
            next,
            secret,
            texts,
            light,
            event_set,
            tile_events,
            tile_limit,
            layers,
            tile_types,
            animations,
            events,
        })
    }

    /// A tile reference's id, and its bits that flip it.
    pub fn split(&self, reference: u16) -> (u16, u16) {
        (reference % self.tile_limit, reference & (self.tile_limit | UPSIDE_DOWN))
    }

    /// Whether a tile reference is mirrored, and whether it is upside down.
    pub fn flips(&self, reference: u16) -> [bool; 2] {
        [self.tile_limit, UPSIDE_DOWN].map(|bit| reference & bit != 0)
    }

    /// The animation that an id stands for, unless it is a tile's.
    pub fn animation(&self, id: u16) -> Option<&Animation> {
        self.animations.get(usize::from(id.checked_sub(self.first_animation())?))
    }

    /// How this level draws a tile.
    pub fn tile_type(&self, tile: u16) -> TileType {
        self.tile_types.get(usize::from(tile)).copied().unwrap_or_default()
    }

    fn first_animation(&self) -> u16 {
        self.tile_limit - self.animations.len() as u16
    }

    /// Writes it, with zeros for whatever this type does not keep.
    pub fn to_bytes(&self) -> Vec<u8> {
        let limit = usize::from(self.tile_limit);
        // A layer that repeats is stored until its pattern ends with a word.
        let stored_width = |layer: &Layer| {
            let width = usize::from(layer.size.width);
            (1..=WORD).map(|times| times * width).find(|stored| !layer.repeat[0] || stored % WORD == 0).unwrap_or(width)
        };
        let column =
            |value: &dyn Fn(&Layer) -> u32| self.layers.iter().flat_map(|layer| value(layer).to_le_bytes()).collect();
        let flags = |layer: &Layer| {
            u32::from(layer.repeat[0]) * REPEAT_X
                + u32::from(layer.repeat[1]) * REPEAT_Y
                + u32::from(layer.limits_view) * LIMIT_VIEW
                + u32::from(layer.haze.is_some()) * TEXTURED
        };
        let animation = |Animation { frames, fps, is_ping_pong, waits }: &Animation| {
            let padded =
                frames.iter().copied().chain(std::iter::repeat(0)).take(ANIMATION_FRAMES).flat_map(u16::to_le_bytes);
            let timing = waits.iter().flat_map(|wait| wait.to_le_bytes()).chain([
                u8::from(*is_ping_pong),
                *fps,
                frames.len() as u8,
            ]);
            timing.chain(padded).collect::<Vec<_>>()
        };
        let mode = if self.event_set == EventSet::BatteryCheck { BATTERY_CHECK_MODE } else { 0 };
        let texts = (0..TEXTS).flat_map(|index| field(self.texts.get(index).map_or("", |text| text), TEXT_LEN));
        let info: [Vec<u8>; _] = [
            [&[0; 9][..], &[self.light; 2], &(self.animations.len() as u16).to_le_bytes(), &[0, mode, 0, 0, 0, 0]]
                .concat(),
            [&self.title, &self.tileset, "", &self.next, &self.secret, &self.music]
                .map(|name| field(name, NAME_LEN))
                .concat(),
            texts.collect(),
            column(&flags),
            [[0; LAYERS], self.layers.each_ref().map(|layer| u8::from(!layer.cells.is_empty()))].concat(),
            column(&|layer| layer.size.width.into()),
            column(&|layer| stored_width(layer) as u32),
            column(&|layer| layer.size.height.into()),
            vec![0; LAYERS * 13],
            column(&|layer| layer.speed[0] as u32),
            column(&|layer| layer.speed[1] as u32),
            column(&|layer| layer.drift[0] as u32),
            column(&|layer| layer.drift[1] as u32),
            [&[0; LAYERS][..], self.layers.each_ref().map(|layer| layer.haze.unwrap_or_default()).as_flattened()]
                .concat(),
            self.first_animation().to_le_bytes().to_vec(),
            (0..limit)
                .flat_map(|tile| self.tile_events.get(tile).unwrap_or(&0).to_le_bytes())
                .chain(vec![0; limit])
                .collect(),
            (0..self.tile_limit).map(|tile| self.tile_type(tile) as u8).chain(vec![0; limit]).collect(),
            self.animations.iter().flat_map(animation).collect(),
        ];

        let (mut numbers, mut words, mut layout) = (HashMap::from([([0; WORD], 0)]), vec![0; 2 * WORD], Vec::new());
        for layer in self.layers.iter().filter(|layer| !layer.cells.is_empty()) {
            for row in layer.cells.chunks(layer.size.width.into()) {
                let mut stored: Vec<_> = row.iter().copied().cycle().take(stored_width(layer)).collect();
                stored.resize(stored.len().next_multiple_of(WORD), 0);
                for &word in stored.as_chunks::<WORD>().0 {
                    let number = *numbers.entry(word).or_insert_with(|| {
                        words.extend(word.iter().flat_map(|cell| cell.to_le_bytes()));
                        (words.len() / (2 * WORD) - 1) as u16
                    });
                    layout.extend(number.to_le_bytes());
                }
            }
        }
        let events = self.events.iter().flat_map(|event| event.to_le_bytes()).collect();
        let version = if self.tile_limit == 1024 { 0x202 } else { 0x203 };
        Container { title: self.title.clone(), version, streams: [info.concat(), events, words, layout] }
            .to_bytes(MAGIC)
    }
}

fn read_cells(
    layout: &mut Reader,
    words: &[u16],
    width: usize,
    stored_width: usize,
    height: usize,
) -> Result<Vec<u16>> {
    const DAMAGED: &str = "the level's layers are damaged; save it again";
    ensure!(stored_width.next_multiple_of(WORD) >= width, DAMAGED);
    let mut cells = Vec::new();
    for row in 1..=height {
        let mut numbers = Reader::new(layout.take(stored_width.div_ceil(WORD) * 2)?);
        for _ in 0..width.div_ceil(WORD) {
            cells.extend(words.as_chunks::<WORD>().0.get(usize::from(numbers.u16()?)).context(DAMAGED)?);
        }
        cells.truncate(row * width);
    }
    Ok(cells)
}
