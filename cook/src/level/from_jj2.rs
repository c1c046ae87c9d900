//! Jazz Jackrabbit 2's levels and tilesets.

use super::{Layer, Looks, Model, Shown, Tiles};
use crate::bitmap::Bitmap;
use crate::jj2::{self, BACKGROUND_LAYER, SPRITE_LAYER, TILE_SIZE, TileType};
use crate::pack::Cooked;
use crate::{Source, Target};
use anyhow::{Context, Result, ensure};
use retrohal_core::events::{EventWord, jj2 as events};
use retrohal_core::platformer::TICK_RATE;
use retrohal_core::tiles::description::{FULL_SPEED, LevelInfo, Look, Motion, Timeline};
use retrohal_hal::{Color, Size, ivec2};
use std::collections::HashMap;

/// Lets a 256-colour set use five bits a channel: a palette on the Wii, and half the memory on the 3DS.
const TILE_TOLERANCE: u8 = 4;
const REFERENCE_VIEW: Size = Size::new(320, 200);
const START_EVENTS: [u8; 4] = [events::START, events::SPAZ_START, events::LORI_START, events::MULTIPLAYER_START];
const MAX_ANIMATION_DEPTH: usize = 16;
const HORIZON: Size = Size::new(256, 256);
const DAYLIGHT: u32 = 64;

pub fn read(source: &Source) -> Result<jj2::Level> {
    jj2::Level::parse(&std::fs::read(&source.path)?)
}

/// The tileset that a level names, in any letter case: the one beside it, or else any.
pub fn find_tile_set<'a>(source: &Source, level: &jj2::Level, sources: &'a [Source]) -> Result<&'a Source> {
    ensure!(!level.tileset.is_empty(), "the level has no tileset; choose one in its editor and save it again");
    let name = retrohal_scan::asset_name(&level.tileset);
    let wanted = format!("{}.j2t", name.strip_suffix(".j2t").unwrap_or(&name));
    let named = sources
        .iter()
        .filter(|other| other.kind == crate::Kind::TileSet && other.name.rsplit('/').next() == Some(&wanted));
    named
        .min_by_key(|other| other.path.parent() != source.path.parent())
        .with_context(|| format!("its tileset, {}, is missing; copy that file into the level's folder", level.tileset))
}

pub fn read_tiles(source: &Source) -> Result<Tiles> {
    let set = jj2::Tileset::parse(&std::fs::read(&source.path)?)?;
    let masks = set.masks.as_flattened().as_chunks().0.iter().map(|&row| u32::from_le_bytes(row)).collect();
    Ok(Tiles {
        size: Size::new(TILE_SIZE, TILE_SIZE),
        pictures: set.tiles,
        masks,
        palette: set.palette,
        tolerance: TILE_TOLERANCE,
    })
}

pub fn cook(source: &Source, sources: &[Source], target: Target) -> Result<Vec<Cooked>> {
    let level = read(source)?;
    let tile_set = find_tile_set(source, &level, sources)?;
    let tiles = read_tiles(tile_set).with_context(|| tile_set.path.display().to_string())?;
    model(&level, &tiles)?.cook(&tile_set.name, source, target)
}

/// Turns a level's tile references into the values of cells.
struct Values<'a> {
    level: &'a jj2::Level,
    tiles: &'a Tiles,
    looks: Looks,
    known: HashMap<u16, u16>,
}

impl Values<'_> {
    fn of(&mut self, reference: u16, depth: usize) -> Result<u16> {
        if let Some(&value) = self.known.get(&reference) {
            return Ok(value);
        }
        let (id, flips) = self.level.split(reference);
        // An animation that names itself shows nothing there.
        self.known.insert(reference, 0);
        let value = match self.level.animation(id) {
            Some(animation) if depth < MAX_ANIMATION_DEPTH => {
                let mut end = 0;
                let steps = animation.steps().into_iter().map(|(frame, ticks)| {
                    end += ticks;
                    Ok((self.of(frame ^ flips, depth + 1)?, end))
                });
                let steps = steps.collect::<Result<_>>()?;
                self.looks.animated(Timeline { rate: animation.fps.into(), steps })?
            }
            None if id != 0 && usize::from(id) < self.tiles.pictures.len() => {
                let (kind, [flip_x, flip_y]) = (self.level.tile_type(id), self.level.flips(reference));
                let event = EventWord(self.level.tile_events.get(usize::from(id)).copied().unwrap_or(0));
                let (tile, translucent) = ((kind != TileType::Invisible).then_some(id), kind == TileType::Translucent);
                self.looks.still(Look { tile, mask: Some(id), flip_x, flip_y, translucent, event })?
            }
            _ => 0,
        };
        self.known.insert(reference, value);
        Ok(value)
    }
}

pub fn model(level: &jj2::Level, tiles: &Tiles) -> Result<Model> {
    let (mut values, mut layers) = (Values { level, tiles, looks: Looks::new(), known: HashMap::new() }, Vec::new());
    for (index, layer) in level.layers.iter().enumerate().rev() {
        let mut cells = layer.cells.iter().map(|&reference| values.of(reference, 0)).collect::<Result<Vec<_>>>()?;
        let haze = layer.haze.filter(|_| index == BACKGROUND_LAYER && !cells.is_empty());
        let drift = layer.drift.map(|speed| speed.saturating_mul(TICK_RATE.into()));
        let mut motion =
            Motion { speed: layer.speed, margin_factor: [1, 1], offset: [0; 2], drift, repeat: layer.repeat };
        match index {
            SPRITE_LAYER => {
                (motion.speed, motion.drift) = ([FULL_SPEED; 2], [0; 2]);
                cells.resize(layer.size.area(), 0);
            }
            BACKGROUND_LAYER if haze.is_none() => {
                (motion.speed, motion.drift, motion.margin_factor) = ([0; 2], [0; 2], [0; 2])
            }
            _ if layer.limits_view && !layer.repeat[1] => motion.margin_factor[1] = 2,
            _ => {}
        }
        let shown = match haze {
            Some([r, g, b]) => {
                Shown::Horizon(paint(HORIZON, layer.size, &cells, &values.looks, tiles), Color::rgb(r, g, b))
            }
            None => Shown::Cells(layer.size, cells),
        };
        layers.push(Layer { motion, tint: Color::WHITE, shown });
    }

    let size = level.layers[SPRITE_LAYER].size;
    let events = (0..)
        .zip(level.events.iter().take(size.area()).map(|&word| EventWord(word)))
        .filter(|(_, event)| event.id() != 0);
    let start = START_EVENTS.iter().find_map(|&id| events.clone().find(|(_, event)| event.id() == id));
    let middle = |cell: u32| {
        [cell % u32::from(size.width), cell / u32::from(size.width)]
            .map(|at| (2 * at as i32 + 1) * i32::from(TILE_SIZE / 2))
    };
    let info = LevelInfo {
        title: level.title.clone(),
        music: level.music.clone(),
        next: level.next.clone(),
        secret: level.secret.clone(),
        texts: level.texts.iter().map(|text| text.replace('@', "\n")).collect(),
        darkness: (DAYLIGHT.saturating_sub(level.light.into()) * 255 / DAYLIGHT) as u8,
        event_set: level.event_set,
        start: start.map(|(cell, _)| middle(cell)),
        objects: Vec::new(),
    };
    let (looks, sprite_layer) = (values.looks, BACKGROUND_LAYER - SPRITE_LAYER);
    Ok(Model {
        looks,
        layers,
        sprite_layer,
        reference_view: REFERENCE_VIEW,
        background: None,
        events: events.collect(),
        pictures: Vec::new(),
        info,
    })
}

/// A picture of `size` pixels of a layer of `grid` cells, which repeats if need be.
pub fn paint(size: Size, grid: Size, cells: &[u16], looks: &Looks, tiles: &Tiles) -> Bitmap {
    let tile = tiles.size.as_ivec2();
    Bitmap::from_fn(size, |x, y| {
        let (cell, within) = (ivec2(x as i32, y as i32) / tile % grid.as_ivec2(), ivec2(x as i32, y as i32) % tile);
        let look = looks.first(cells[(cell.y * i32::from(grid.width) + cell.x) as usize]);
        let within = retrohal_hal::IVec2::select([look.flip_x, look.flip_y].into(), tile - 1 - within, within);
        let color = look.tile.map_or(Color::CLEAR, |number| tiles.pictures[usize::from(number)].clamped(within));
        color.with_alpha(color.a >> u8::from(look.translucent))
    })
}
