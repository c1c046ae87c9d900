//! A layer of cells: finding the tiles in view, and grouping them so that each texture is drawn once.

use super::TileSet;
use super::description::{Cover, Look};
use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use core::cell::RefCell;
use retrohal_hal::video::{Tile, TileCorner};
use retrohal_hal::{IVec2, Rect, Size};

/// The most cells across or down that are gathered at once: a row's cells are the bits of a [`Row`], with one spare.
pub const BLOCK: i32 = 63;
/// A bit for each cell of a row in view, lowest leftmost.
pub type Row = u64;

/// A tile at column 0, row 0, as two words, so that one addition moves a corner. The near corner has no use for
/// its column and row, so they hold the tile's group and its [`Cover`].
#[derive(Clone, Copy)]
pub struct Template([u32; 2]);

#[inline(always)]
fn word(column: u8, row: u8, u: u8, v: u8) -> u32 {
    bytemuck::cast(TileCorner { column, row, u, v })
}

impl Template {
    const SHOWN: u8 = 1;
    const OPAQUE: u8 = 2;

    pub fn new(look: Look, set: &TileSet) -> Self {
        let found = look.tile.and_then(|tile| Some((set.locate(tile)?, set.covers[usize::from(tile)])));
        let Some(((page, [u, v]), cover)) = found.filter(|&(_, cover)| cover != Cover::Blank) else {
            return Self([0; 2]);
        };
        let (flip_u, flip_v) = (u8::from(look.flip_x), u8::from(look.flip_y));
        let flags = Self::SHOWN | if cover == Cover::Opaque && !look.translucent { Self::OPAQUE } else { 0 };
        // Tiles of one group share a page and an opacity.
        let group = page as u8 * 2 + u8::from(look.translucent);
        Self([word(group, flags, u + flip_u, v + flip_v), word(1, 1, u + 1 - flip_u, v + 1 - flip_v)])
    }

    #[inline(always)]
    fn group(self) -> u8 {
        bytemuck::cast::<_, TileCorner>(self.0[0]).column
    }

    #[inline(always)]
    fn at(self, offset: u32) -> Tile {
        bytemuck::cast([self.0[0] & word(0, 0, !0, !0) | offset, self.0[1] + offset])
    }
}

/// What was last found in view. It changes only when the view, or a layer in front, crosses into another cell.
#[derive(Default)]
pub struct Visible {
    pub cells: Rect,
    /// The cells that hide what is behind them; empty if nobody has asked.
    pub opaque: Vec<Row>,
    /// The cells that layers in front hide.
    pub hidden: Vec<Row>,
    is_gathered: bool,
    tiles: Vec<Tile>,
    /// Each group in view, and where it ends in `tiles`.
    groups: Vec<(u8, usize)>,
}

impl Visible {
    /// Each group's page, whether it is translucent, and its tiles.
    pub fn groups(&self) -> impl Iterator<Item = (usize, bool, &[Tile])> {
        self.groups.iter().scan(0, |start, &(group, end)| {
            Some((usize::from(group / 2), group % 2 == 1, &self.tiles[core::mem::replace(start, end)..end]))
        })
    }

    /// Makes room for `most` cells, so that scrolling never allocates.
    pub fn look_at(&mut self, cells: Rect, most: IVec2, set: &TileSet) {
        if cells != self.cells {
            (self.cells, self.is_gathered) = (cells, false);
            self.opaque.clear();
            if self.tiles.len() < most.element_product() as usize {
                self.tiles.resize(most.element_product() as usize, Tile::default());
                self.groups.reserve(2 * set.pages.len());
                self.opaque.reserve(BLOCK as usize);
                self.hidden.reserve(BLOCK as usize);
            }
        }
    }

    pub fn set_hidden(&mut self, hidden: &[Row]) {
        // A plain comparison is a call to a byte loop on these consoles.
        if self.hidden.len() != hidden.len() || self.hidden.iter().zip(hidden).any(|(old, new)| old != new) {
            self.hidden.clear();
            self.hidden.extend(hidden);
            self.is_gathered = false;
        }
    }
}

pub struct Grid {
    pub size: IVec2,
    pub cells: Vec<u16>,
    pub visible: RefCell<Visible>,
    has_animation: bool,
}

impl Grid {
    /// `is_animated` is for each value of a cell.
    pub fn new(size: Size, cells: Vec<u16>, is_animated: &[bool]) -> Result<Self> {
        if !cells.is_empty() && cells.len() != size.area() {
            return Err(ErrorKind::DamagedPack.into());
        }
        let has_animation = is_animated.contains(&true)
            && cells.iter().any(|&value| is_animated.get(usize::from(value)) == Some(&true));
        Ok(Self { size: size.as_ivec2(), cells, visible: RefCell::default(), has_animation })
    }

    pub fn set(&mut self, number: usize, value: u16, is_animated: bool) {
        self.cells[number] = value;
        self.has_animation |= is_animated;
        self.visible.get_mut().cells = Rect::default();
    }

    pub fn templates_changed(&mut self) {
        if self.has_animation {
            self.visible.get_mut().cells = Rect::default();
        }
    }

    pub fn find_opaque(&self, templates: &[Template], visible: &mut Visible) {
        if !visible.opaque.is_empty() {
            return;
        }
        visible.opaque.resize(visible.cells.height() as usize, 0);
        self.for_each_run(visible.cells, |row, column, values| {
            let is_opaque = |&value: &u16| {
                templates.get(usize::from(value)).is_some_and(|t| t.0[0] & word(0, Template::OPAQUE, 0, 0) != 0)
            };
            for (part, values) in (0..).zip(values.chunks(32)) {
                let bits = values.iter().rev().fold(0u32, |bits, value| bits << 1 | u32::from(is_opaque(value)));
                visible.opaque[usize::from(row)] |= Row::from(bits) << (column + 32 * part);
            }
        });
    }

    /// Fills `visible` with the tiles that are not hidden.
    pub fn gather(&self, templates: &[Template], visible: &mut Visible) {
        if core::mem::replace(&mut visible.is_gathered, true) {
            return;
        }
        let Visible { cells, hidden, tiles, groups, .. } = visible;
        // Most views have one group, and then one pass is enough.
        let (mut count, mut any, mut all) = (0, 0, !0);
        self.for_each_tile(*cells, hidden, templates, |template, offset| {
            tiles[count] = template.at(offset);
            (count, any, all) = (count + 1, any | template.0[0], all & template.0[0]);
        });
        groups.clear();
        let [any, all] = [any, all].map(|bits| Template([bits, 0]).group());
        if any == all {
            groups.push((any, count));
        } else if count > 0 {
            let mut places = [0u16; 256];
            self.for_each_tile(*cells, hidden, templates, |template, _| places[usize::from(template.group())] += 1);
            let mut end = 0;
            for (group, place) in (0..=any).zip(&mut places).filter(|(_, count)| **count > 0) {
                end += core::mem::replace(place, end);
                groups.push((group, end.into()));
            }
            self.for_each_tile(*cells, hidden, templates, |template, offset| {
                let place = &mut places[usize::from(template.group())];
                tiles[usize::from(*place)] = template.at(offset);
                *place += 1;
            });
        }
    }

    /// Calls `found` for each tile that shows, with the step from the first of `cells` to it.
    #[inline(always)]
    fn for_each_tile(&self, cells: Rect, hidden: &[Row], templates: &[Template], mut found: impl FnMut(Template, u32)) {
        self.for_each_run(cells, |row, column, mut values| {
            let (mut offset, mut hidden) =
                (word(column, row, 0, 0), hidden.get(usize::from(row)).map_or(0, |bits| bits >> column));
            while !values.is_empty() {
                // Hidden cells come in runs, so they are stepped over and not tested one by one.
                let shown = if hidden == 0 { values.len() } else { values.len().min(hidden.trailing_zeros() as usize) };
                for &value in &values[..shown] {
                    if let Some(&template) = templates.get(usize::from(value))
                        && template.0[0] != 0
                    {
                        found(template, offset);
                    }
                    offset += word(1, 0, 0, 0);
                }
                if shown == values.len() {
                    break;
                }
                let skipped = (values.len() - shown).min((hidden >> shown).trailing_ones() as usize);
                (values, hidden) = (&values[shown + skipped..], hidden >> (shown + skipped));
                offset += word(skipped as u8, 0, 0, 0);
            }
        });
    }

    /// Calls `found` with a row and a column in `cells`, and the values from there until the layer repeats.
    #[inline(always)]
    fn for_each_run(&self, cells: Rect, mut found: impl FnMut(u8, u8, &[u16])) {
        let is_inside = Rect::from_corners(IVec2::ZERO, self.size).contains(cells.min());
        let first = if is_inside { cells.min() } else { cells.min().rem_euclid(self.size) };
        let (width, count) = (self.size.x as usize, cells.width() as usize);
        let mut start = first.y as usize * width;
        for row in 0..cells.height() as u8 {
            let (values, mut from, mut column) = (&self.cells[start..start + width], first.x as usize, 0);
            while column < count {
                let run = &values[from..width.min(from + count - column)];
                found(row, column as u8, run);
                (from, column) = (0, column + run.len());
            }
            start = if start + width == self.cells.len() { 0 } else { start + width };
        }
    }
}
