//! One layer: finding its visible cells, and grouping them so that each texture is drawn once.

use super::TileSet;
use super::description::LayerDescription;
use crate::{ErrorKind, Frame, Result};
use alloc::vec::Vec;
use core::cell::RefCell;
use retrohal_hal::video::{Tile, TileCorner, TileGrid};
use retrohal_hal::{IVec2, Platform, Rect, ivec2};

const TRANSLUCENT_OPACITY: u8 = 127;
/// The most cells across or down that one grid can hold.
const BLOCK: i32 = TileGrid::MAX_CELLS - 1;

/// A tile at column 0, row 0, as two words, so that one addition moves a corner.
#[derive(Clone, Copy, Default)]
pub struct Template {
    corners: [u32; 2],
    /// Tiles of one group share a page and an opacity.
    group: usize,
}

impl Template {
    pub fn new(tile: Tile, page: usize, translucent: bool) -> Self {
        Self { corners: bytemuck::cast(tile), group: page * 2 + usize::from(translucent) }
    }
}

fn step(column: u8, row: u8) -> u32 {
    bytemuck::cast(TileCorner { column, row, u: 0, v: 0 })
}

/// The tiles of the cells that were last in view. They change only when the view crosses into another cell.
#[derive(Default)]
struct Visible {
    cells: Rect,
    tiles: Vec<Tile>,
    /// Where each group ends in `tiles`.
    group_ends: Vec<usize>,
}

pub struct Layer {
    description: LayerDescription,
    cells: Vec<u16>,
    visible: RefCell<Visible>,
}

impl Layer {
    pub fn new(description: LayerDescription, cells: Vec<u16>) -> Result<Self> {
        if !cells.is_empty() && cells.len() != description.size.area() {
            return Err(ErrorKind::DamagedPack.into());
        }
        Ok(Self { description, cells, visible: RefCell::default() })
    }

    pub fn size(&self) -> IVec2 {
        self.description.size.as_ivec2()
    }

    /// The layer's pixel at the view's top-left corner.
    pub fn corner(&self, camera: IVec2, margin: IVec2) -> IVec2 {
        let LayerDescription { speed, margin_factor, .. } = self.description;
        let along = |axis: usize| {
            let followed = (i64::from(camera[axis] + margin[axis]) * i64::from(speed[axis])) >> 16;
            followed.clamp(-1 << 30, 1 << 30) as i32 - margin[axis] * i32::from(margin_factor[axis])
        };
        ivec2(along(0), along(1))
    }

    pub fn draw<P: Platform>(
        &self,
        frame: &mut Frame<P>,
        view: Rect,
        corner: IVec2,
        set: &TileSet,
        templates: &[Template],
    ) {
        if self.cells.is_empty() || view.is_empty() {
            return;
        }
        let (tile, pixels) = (set.tile_size.as_ivec2(), view.moved(corner));
        let (mut min, mut max) = (pixels.min().div_euclid(tile), (pixels.max() - 1).div_euclid(tile) + 1);
        for axis in (0..2).filter(|&axis| !self.description.repeat[axis]) {
            (min[axis], max[axis]) = (min[axis].max(0), max[axis].min(self.size()[axis]));
        }
        let visible = &mut *self.visible.borrow_mut();
        for top in (min.y..max.y).step_by(BLOCK as usize) {
            for left in (min.x..max.x).step_by(BLOCK as usize) {
                let cells = Rect::new(left, top, (max.x - left).min(BLOCK), (max.y - top).min(BLOCK));
                if cells != visible.cells {
                    // Room for the fullest view, so that scrolling never allocates.
                    let most = (view.size() / tile + 2).min(IVec2::splat(BLOCK));
                    visible.tiles.resize(visible.tiles.len().max(most.element_product() as usize), Tile::default());
                    visible.group_ends.resize(set.pages.len() * 2, 0);
                    self.gather(cells, templates, visible);
                }
                let mut start = 0;
                for (group, &end) in visible.group_ends.iter().enumerate() {
                    if end > start {
                        let (texture, origin) = (set.pages[group / 2].id(), cells.min() * tile - corner);
                        let opacity = if group % 2 == 1 { TRANSLUCENT_OPACITY } else { u8::MAX };
                        let grid = TileGrid { texture, tile_size: set.tile_size, origin };
                        frame.tiles(grid, opacity, &visible.tiles[start..end]);
                    }
                    start = end;
                }
            }
        }
    }

    /// Fills `visible` with the tiles of `cells`, by a counting sort on their group.
    fn gather(&self, cells: Rect, templates: &[Template], visible: &mut Visible) {
        visible.cells = cells;
        let (tiles, places) = (&mut visible.tiles[..], &mut visible.group_ends[..]);
        places.fill(0);
        self.for_each_tile(cells, templates, |template, _| places[template.group] += 1);
        let mut start = 0;
        for place in places.iter_mut() {
            start += core::mem::replace(place, start);
        }
        self.for_each_tile(cells, templates, |template, offset| {
            let place = &mut places[template.group];
            tiles[*place] = bytemuck::cast(template.corners.map(|corner| corner + offset));
            *place += 1;
        });
    }

    /// Calls `found` for each cell that is not empty, with the step from the first of `cells` to it.
    #[inline(always)]
    fn for_each_tile(&self, cells: Rect, templates: &[Template], mut found: impl FnMut(&Template, u32)) {
        let (width, first) = (self.size().x as usize, cells.min().rem_euclid(self.size()));
        let rows =
            self.cells[first.y as usize * width..].chunks_exact(width).chain(self.cells.chunks_exact(width).cycle());
        for (row, values) in (0..cells.height() as u8).zip(rows) {
            let (mut offset, mut from, mut remaining) = (step(0, row), first.x as usize, cells.width() as usize);
            while remaining > 0 {
                let run = &values[from..width.min(from + remaining)];
                for &value in run {
                    if value != 0
                        && let Some(template) = templates.get(usize::from(value))
                    {
                        found(template, offset);
                    }
                    offset += step(1, 0);
                }
                (from, remaining) = (0, remaining - run.len());
            }
        }
    }
}
