//! Jazz Jackrabbit 2 levels and tilesets to the tile engine's own model.

use crate::bitmap::Bitmap;
use crate::jj2::{self, SPRITE_LAYER, TILE_SIZE, TileType};
use crate::pack::{Blobs, Cooked};
use crate::texture::{Recipe, Wishes};
use crate::{Source, Target};
use anyhow::{Context, Result, ensure};
use retrohal_core::pack::format::Kind;
use retrohal_core::tiles::description::{FULL_SPEED, LayerDescription, LevelDescription, Look, TileSetDescription};
use retrohal_hal::texture::Filter;
use retrohal_hal::{Size, ivec2};
use std::collections::HashMap;

/// Lets a 256-colour set use five bits a channel: a palette on the Wii, and half the memory on the 3DS.
const TILE_TOLERANCE: u8 = 4;
const REFERENCE_VIEW: Size = Size::new(320, 200);
const START_EVENTS: [u8; 4] = [29, 30, 32, 31];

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

pub fn cook_tile_set(source: &Source, target: Target) -> Result<Vec<Cooked>> {
    let tiles = jj2::Tileset::parse(&std::fs::read(&source.path)?)?.tiles;
    let settings = source.settings(target.name());
    let tolerance = if settings.lossless == Some(true) { 0 } else { TILE_TOLERANCE };
    // Tiles have no gutters, so filtering would mix in their neighbours.
    let wishes = Wishes { tolerance, filter: Filter::Nearest, mipmaps: false, ..Wishes::new(settings, false, target)? };
    // A small set gets a narrow page, so that little of it is padding.
    let most = target.max_texture_size() / TILE_SIZE;
    let columns = (tiles.len().isqrt().next_power_of_two() as u16).min(most);
    let (mut cooked, mut pages) = (Vec::new(), Vec::new());
    for tiles in tiles.chunks(usize::from(columns * most)) {
        let rows = (tiles.len() as u16).div_ceil(columns);
        let mut page = Bitmap::new(Size::new(columns * TILE_SIZE, rows * TILE_SIZE));
        for (index, tile) in (0..).zip(tiles) {
            page.paste(tile, ivec2((index % columns).into(), (index / columns).into()) * i32::from(TILE_SIZE));
        }
        let name = format!("{}/{}", source.name, pages.len());
        cooked.push(Recipe::choose(&page, wishes, target).cook(&name, &page)?);
        pages.push(name);
    }
    let (tile_size, page_size) = (Size::new(TILE_SIZE, TILE_SIZE), Size::new(columns, most));
    let needs = pages.clone();
    let description = TileSetDescription { tile_size, count: tiles.len() as u16, page_size, pages };
    cooked.push(Cooked { needs, ..Blobs::default().finish(&source.name, Kind::TileSet, &description)? });
    Ok(cooked)
}

pub fn cook_level(source: &Source, sources: &[Source], target: Target) -> Result<Vec<Cooked>> {
    let level = read(source)?;
    let tile_set = find_tile_set(source, &level, sources)?;
    let tiles =
        jj2::Tileset::parse(&std::fs::read(&tile_set.path)?).with_context(|| tile_set.path.display().to_string())?;

    let (mut looks, mut values) = (Vec::new(), HashMap::new());
    let mut value_of = |reference: u16| {
        *values.entry(reference).or_insert_with(|| {
            looks.extend(look(&level, &tiles, reference).map(|look| (reference, look)));
            if looks.last().is_some_and(|&(last, _)| last == reference) { looks.len() as u16 } else { 0 }
        })
    };
    let to_bytes = if target.is_big_endian() { u16::to_be_bytes } else { u16::to_le_bytes };
    let (mut blobs, mut layers) = (Blobs::default(), Vec::new());
    for (index, layer) in level.layers.iter().enumerate().rev() {
        let mut cells: Vec<_> = layer.cells.iter().map(|&reference| to_bytes(value_of(reference))).collect();
        if cells.iter().all(|&cell| cell == [0; 2]) {
            cells.clear();
        }
        let (speed, margin_factor) = match index {
            SPRITE_LAYER => ([FULL_SPEED; 2], [1, 1]),
            jj2::BACKGROUND_LAYER => ([0; 2], [0, 0]),
            _ => (layer.speed, [1, if layer.limits_view && !layer.repeat[1] { 2 } else { 1 }]),
        };
        let cells = blobs.add(cells.as_flattened());
        layers.push(LayerDescription { size: layer.size, cells, repeat: layer.repeat, speed, margin_factor });
    }

    let width = usize::from(level.layers[SPRITE_LAYER].size.width).max(1);
    let start = START_EVENTS.iter().find_map(|&id| level.events.iter().position(|&event| event as u8 == id));
    let description = LevelDescription {
        tile_set: tile_set.name.clone(),
        looks: looks.into_iter().map(|(_, look)| look).collect(),
        layers,
        sprite_layer: (jj2::BACKGROUND_LAYER - SPRITE_LAYER) as u8,
        reference_view: REFERENCE_VIEW,
        start: start.map(|cell| [cell % width, cell / width].map(|at| (2 * at as i32 + 1) * i32::from(TILE_SIZE / 2))),
    };
    Ok(vec![Cooked {
        needs: vec![tile_set.name.clone()],
        ..blobs.finish(&source.name, Kind::TileLevel, &description)?
    }])
}

/// What a cell shows, unless that is nothing.
pub fn look(level: &jj2::Level, tiles: &jj2::Tileset, reference: u16) -> Option<Look> {
    let (tile, flip_x, flip_y) = level.resolve(reference)?;
    let kind = level.tile_type(tile);
    let is_shown = kind != TileType::Invisible && !tiles.tiles.get(usize::from(tile))?.is_blank();
    is_shown.then_some(Look { tile, flip_x, flip_y, translucent: kind == TileType::Translucent })
}
