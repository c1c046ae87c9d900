//! TrueType and OpenType fonts to glyph atlases.

use crate::atlas::{self, Item};
use crate::bitmap::Bitmap;
use crate::pack::{Blobs, Cooked};
use crate::texture::Wishes;
use crate::{Source, Target};
use anyhow::{Context, Result, anyhow, ensure};
use retrohal_core::pack::format::Kind;
use retrohal_core::text::{FontDescription, SUBPIXELS};
use retrohal_hal::{Color, Size, ivec2};
use retrohal_scan::Settings;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use ttf_parser::gpos::{PairAdjustment, PositioningSubtable};
use ttf_parser::{Face, GlyphId, Tag};

const DEFAULT_SIZE: f32 = 16.0;
const SIZES: RangeInclusive<f32> = 4.0..=256.0;
const MAX_GLYPH_SIDE: usize = 1024;
/// Latin, Greek and Cyrillic, with common punctuation and symbols.
const EUROPEAN: [RangeInclusive<char>; 7] =
    ['¡'..='ſ', 'Ș'..='ț', 'Ά'..='ώ', 'Ѐ'..='џ', '‐'..='…', '€'..='€', '←'..='↓'];

/// A font at one size.
pub struct Baked {
    pub characters: Vec<(char, i32)>,
    pub glyphs: Vec<Item>,
    pub kerning: Vec<([u16; 2], i16)>,
    pub line_height: i32,
}

pub fn bake(bytes: &[u8], settings: &Settings) -> Result<Baked> {
    const UNREADABLE: &str = "this is not a readable TrueType or OpenType font";
    let size = settings.size.unwrap_or(DEFAULT_SIZE);
    ensure!(SIZES.contains(&size), "its `size` in assets.toml must be from {} to {}", SIZES.start(), SIZES.end());
    let face = Face::parse(bytes, 0).context(UNREADABLE)?;
    let options = fontdue::FontSettings { scale: size, load_substitutions: false, ..Default::default() };
    let font = fontdue::Font::from_bytes(bytes, options).map_err(|reason| anyhow!("{UNREADABLE}: {reason}"))?;

    let mut wanted: BTreeSet<_> = (' '..='~').filter(|&character| font.has_glyph(character)).collect();
    match &settings.characters {
        None => wanted.extend(EUROPEAN.into_iter().flatten().filter(|&character| font.has_glyph(character))),
        Some(text) => {
            let lacking: String = text.chars().filter(|&c| !c.is_whitespace() && !font.has_glyph(c)).take(20).collect();
            ensure!(
                lacking.is_empty(),
                "it lacks `{lacking}`; remove those from `characters` in assets.toml, or use another font"
            );
            wanted.extend(text.chars().filter(|&character| font.has_glyph(character)));
        }
    }
    ensure!(!wanted.is_empty(), "it has no European characters; list the ones to use as `characters` in assets.toml");
    ensure!(wanted.len() <= usize::from(u16::MAX), "a font may have at most 65,535 characters");
    // Where the font lacks it, this is its own sign for a missing character.
    wanted.insert('?');

    let line = font.horizontal_line_metrics(size).context(UNREADABLE)?;
    let mut baked = Baked {
        characters: Vec::new(),
        glyphs: Vec::new(),
        kerning: Vec::new(),
        line_height: line.new_line_size.round() as i32,
    };
    for &character in &wanted {
        let fontdue::Metrics { width, height, .. } = font.metrics(character, size);
        ensure!(
            width.max(height) <= MAX_GLYPH_SIDE,
            "its `{character}` is {width}x{height} pixels; give it a smaller `size`"
        );
        let (metrics, coverage) = font.rasterize(character, size);
        // Sixteen levels look the same as 256, in half the memory.
        let pixels = coverage
            .into_iter()
            .map(|level| Color::WHITE.with_alpha(((u16::from(level) + 8) / 17 * 17) as u8))
            .collect();
        let at = ivec2(metrics.xmin, line.ascent.round() as i32 - metrics.ymin - height as i32);
        baked.glyphs.push(Item { bitmap: Bitmap { size: Size::new(width as u16, height as u16), pixels }, at });
        baked.characters.push((character, (metrics.advance_width * SUBPIXELS as f32).round() as i32));
    }

    let (lookups, scale) = (kerning_lookups(&face), size * SUBPIXELS as f32 / font.units_per_em());
    let glyphs: Vec<_> = wanted.iter().map(|&character| GlyphId(font.lookup_glyph_index(character))).collect();
    for (first, &left) in (0..).zip(&glyphs) {
        let covering: Vec<Vec<_>> =
            lookups.iter().map(|tables| tables.iter().filter(|t| t.coverage().contains(left)).collect()).collect();
        if !lookups.is_empty() && covering.iter().all(Vec::is_empty) {
            continue;
        }
        for (second, &right) in (0..).zip(&glyphs) {
            let units: f32 = if lookups.is_empty() {
                font.horizontal_kern_indexed(left.0, right.0, font.units_per_em()).unwrap_or(0.0)
            } else {
                covering
                    .iter()
                    .filter_map(|tables| tables.iter().find_map(|table| adjustment(table, left, right)))
                    .map(f32::from)
                    .sum()
            };
            // Less than a quarter of a pixel cannot be seen, and there are thousands of such pairs.
            let amount = (units * scale).round() as i16;
            if i32::from(amount).abs() >= SUBPIXELS / 4 {
                baked.kerning.push(([first, second], amount));
            }
        }
    }
    Ok(baked)
}

/// The pair tables of each lookup of the `kern` feature, where newer fonts keep their kerning.
fn kerning_lookups<'a>(face: &Face<'a>) -> Vec<Vec<PairAdjustment<'a>>> {
    let Some(gpos) = face.tables().gpos else { return Vec::new() };
    let features = gpos.features.into_iter().filter(|feature| feature.tag == Tag::from_bytes(b"kern"));
    let indices: BTreeSet<_> = features.flat_map(|feature| feature.lookup_indices).collect();
    let pairs = |table| if let PositioningSubtable::Pair(pairs) = table { Some(pairs) } else { None };
    let lookups = indices.into_iter().filter_map(|index| gpos.lookups.get(index));
    lookups.map(|lookup| lookup.subtables.into_iter().filter_map(pairs).collect()).collect()
}

fn adjustment(table: &PairAdjustment, left: GlyphId, right: GlyphId) -> Option<i16> {
    let (first, _) = match table {
        PairAdjustment::Format1 { coverage, sets } => sets.get(coverage.get(left)?)?.get(right)?,
        PairAdjustment::Format2 { classes, matrix, .. } => matrix.get((classes.0.get(left), classes.1.get(right)))?,
    };
    Some(first.x_advance)
}

pub fn cook(source: &Source, target: Target) -> Result<Vec<Cooked>> {
    let settings = source.settings(target.name());
    let Baked { characters, glyphs, kerning, line_height } = bake(&std::fs::read(&source.path)?, settings)?;
    let (mut cooked, glyphs) = atlas::cook(&source.name, &glyphs, Wishes::new(settings, false, target)?, target)?;
    let needs = glyphs.textures.clone();
    let description = FontDescription { characters, glyphs, kerning, line_height };
    cooked.push(Cooked { needs, ..Blobs::default().finish(&source.name, Kind::Font, &description)? });
    Ok(cooked)
}
