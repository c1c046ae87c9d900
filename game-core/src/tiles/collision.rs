//! What a rectangle touches, pixel by pixel.

use super::{Look, TileLevel};
use crate::events::{EventSet, jj2};
use retrohal_hal::{IVec2, Rect, ivec2};

/// The kinds of masked pixel in an area.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contact {
    /// A wall, a floor or a ceiling. The level's left and right edges are walls too.
    pub solid: bool,
    /// Something that can be stood on, and passed from below.
    pub one_way: bool,
    /// A vine or a hook, which can be hung from.
    pub vine: bool,
}

impl TileLevel {
    /// What the pixels of `area` touch in the sprite layer. It stops looking at the first solid one.
    pub fn contact(&self, area: Rect) -> Contact {
        let mut contact = Contact { solid: area.left < 0 || area.right > self.size().x, ..Contact::default() };
        if contact.solid || area.is_empty() {
            return contact;
        }
        let (min, max) = (self.cell_at(area.min()), self.cell_at(area.max() - 1));
        for y in min.y.max(0)..(max.y + 1).min(self.cells.y) {
            for x in min.x..max.x + 1 {
                let (cell, value) = (ivec2(x, y), self.value(ivec2(x, y)));
                if value == 0 || !self.is_masked(&self.looks[usize::from(value)], area.moved(-cell * self.tile_size()))
                {
                    continue;
                }
                match self.event(cell).id() {
                    jj2::ONE_WAY => contact.one_way = true,
                    jj2::VINE | jj2::HOOK if self.info.event_set == EventSet::Jj2 => contact.vine = true,
                    _ => return Contact { solid: true, ..contact },
                }
            }
        }
        contact
    }

    /// Changes a collision mask, for every cell that has it: `is_solid` is asked about each of its pixels.
    pub fn set_mask(&mut self, mask: u16, mut is_solid: impl FnMut(IVec2) -> bool) {
        let (range, pitch, width) = (self.tiles.mask_range(mask), self.tiles.mask_pitch(), self.tile_size().x);
        for (index, word) in self.tiles.masks.get_mut(range).into_iter().flatten().enumerate() {
            let first = ivec2((index % pitch * 32) as i32, (index / pitch) as i32);
            *word = (0..32.min(width - first.x)).map(|bit| u32::from(is_solid(first + ivec2(bit, 0))) << bit).sum();
        }
    }

    /// `area` is measured from the cell's corner, and overlaps it.
    #[inline]
    fn is_masked(&self, look: &Look, area: Rect) -> bool {
        let Some(mask) = look.mask.and_then(|mask| self.tiles.masks.get(self.tiles.mask_range(mask))) else {
            return false;
        };
        let (size, pitch) = (self.tile_size(), self.tiles.mask_pitch());
        let span = |from: i32, to: i32, size: i32, is_flipped| {
            let (from, to) = (from.max(0), to.min(size));
            if is_flipped { (size - to, size - from) } else { (from, to) }
        };
        let ((left, right), (top, bottom)) =
            (span(area.left, area.right, size.x, look.flip_x), span(area.top, area.bottom, size.y, look.flip_y));
        (left / 32..(right + 31) / 32).any(|word| {
            let bits = (!0 << (left - 32 * word).max(0)) & (u32::MAX >> (32 * (word + 1) - right).max(0));
            (top as usize..bottom as usize).any(|row| mask[row * pitch + word as usize] & bits != 0)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_are_read_pixel_by_pixel_through_flips_and_changes() {
        let mut level = TileLevel::sketch(&[" / "], &[]);
        let solid = |level: &TileLevel, x, y| level.contact(Rect::new(32 + x, y, 1, 1)).solid;
        assert_eq!([(31, 0), (30, 0), (0, 31), (0, 30)].map(|(x, y)| solid(&level, x, y)), [true, false, true, false]);
        level.set_look(ivec2(1, 0), Look { flip_x: true, ..Look::of_tile(1) });
        assert_eq!([(0, 0), (1, 0)].map(|(x, y)| solid(&level, x, y)), [true, false]);
        level.set_mask(1, |at| at == ivec2(3, 9));
        assert_eq!([(28, 9), (3, 9), (0, 0)].map(|(x, y)| solid(&level, x, y)), [true, false, false]);
    }
}
