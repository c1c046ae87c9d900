//! Boxes that move through a level without ever passing through it.

use crate::tiles::{Contact, TileLevel};
use retrohal_hal::{IVec2, Rect, Vec2, ivec2};

/// Positions and speeds are in fixed point, with this many steps to a pixel.
pub const PIXEL: i32 = 1 << SHIFT;
const SHIFT: u32 = 8;
/// The pixels that a walker climbs, or follows down, for each one across.
const STEEPEST: i32 = 3;

/// Something solid that is not a tile: a platform, a door.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its pixels.
    pub area: Rect,
    /// The pixels by which it carries what stands on it, in this tick.
    pub carry: IVec2,
    /// Whether only its top stops anything.
    pub is_one_way: bool,
}

/// All that a body can run into.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    /// The tiles.
    pub level: &'a TileLevel,
    /// And the rest.
    pub blocks: &'a [Block],
}

impl Terrain<'_> {
    /// What the pixels of `area` touch.
    pub fn contact(&self, area: Rect) -> Contact {
        let mut contact = self.level.contact(area);
        for block in self.blocks.iter().filter(|block| !block.area.intersection(area).is_empty()) {
            *(if block.is_one_way { &mut contact.one_way } else { &mut contact.solid }) = true;
        }
        contact
    }

    /// Whether a box stands on something.
    pub fn supports(&self, area: Rect) -> bool {
        let below = self.contact(Rect { top: area.bottom, bottom: area.bottom + 1, ..area });
        below.solid || (below.one_way && !self.contact(Rect { top: area.bottom - 1, ..area }).one_way)
    }
}

/// What stopped a [`Body`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bumps {
    /// A wall.
    pub wall: bool,
    /// A ceiling.
    pub ceiling: bool,
}

/// An upright box with a speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    /// The middle of its bottom edge, in steps of 1/[`PIXEL`].
    pub at: IVec2,
    /// Where it was before this tick, for drawing between ticks.
    pub previous: IVec2,
    /// Steps a tick.
    pub velocity: IVec2,
    /// Its width and height in pixels.
    pub size: IVec2,
    /// Whether it stands on something.
    pub is_grounded: bool,
}

impl Body {
    /// A still body of `size` whose feet are at a pixel.
    pub fn new(feet: IVec2, size: IVec2) -> Self {
        Self { at: feet * PIXEL, previous: feet * PIXEL, size, ..Self::default() }
    }

    /// The pixel at the middle of its bottom edge.
    #[inline]
    pub fn feet(&self) -> IVec2 {
        self.at >> SHIFT
    }

    /// The pixel at its middle.
    pub fn middle(&self) -> IVec2 {
        self.feet() - ivec2(0, self.size.y / 2)
    }

    /// Its pixels.
    #[inline]
    pub fn area(&self) -> Rect {
        let corner = self.feet() - ivec2(self.size.x / 2, self.size.y);
        Rect::from_corners(corner, corner + self.size)
    }

    /// Whether it shares a pixel with another.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        let (a, b) = (self.area(), other.area());
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
    }

    /// Where to draw its feet, given `Frame::between_ticks`.
    pub fn shown_at(&self, between_ticks: f32) -> Vec2 {
        (self.previous >> SHIFT).as_vec2().lerp(self.feet().as_vec2(), between_ticks)
    }

    /// Moves by its velocity, and loses the part of it that something stops.
    pub fn advance(&mut self, terrain: Terrain) -> Bumps {
        let bumps = self.travel(self.velocity, terrain);
        if bumps.wall {
            self.velocity.x = 0;
        }
        if bumps.ceiling || (self.is_grounded && self.velocity.y > 0) {
            self.velocity.y = 0;
        }
        bumps
    }

    /// Moves by some steps, across and then down, following slopes and stopping at whatever is in the way.
    pub fn travel(&mut self, by: IVec2, terrain: Terrain) -> Bumps {
        let (goal, mut area, mut bumps) = (self.at.saturating_add(by), self.area(), Bumps::default());
        let (pixels, start) = ((goal >> SHIFT) - self.feet(), area.min());
        let is_walking = self.is_grounded && by.y >= 0;
        for _ in 0..pixels.x.abs() {
            let Some(next) = step_across(area, pixels.x.signum(), is_walking, terrain) else {
                bumps.wall = true;
                break;
            };
            area = next;
        }

        let swept = area.union(area.moved(ivec2(0, pixels.y)));
        let mut is_grounded = by.y >= 0 && terrain.supports(area);
        if !is_grounded && pixels.y != 0 && terrain.contact(swept) == Contact::default() {
            area = area.moved(ivec2(0, pixels.y));
            is_grounded = by.y >= 0 && terrain.supports(area);
        } else {
            for _ in 0..pixels.y.abs() {
                bumps.ceiling =
                    pixels.y < 0 && terrain.contact(Rect { top: area.top - 1, bottom: area.top, ..area }).solid;
                if is_grounded || bumps.ceiling {
                    break;
                }
                area = area.moved(ivec2(0, pixels.y.signum()));
                is_grounded = by.y >= 0 && terrain.supports(area);
            }
        }

        let fraction = goal & (PIXEL - 1);
        let kept = ivec2(
            if bumps.wall { PIXEL / 2 } else { fraction.x },
            if is_grounded || bumps.ceiling { 0 } else { fraction.y },
        );
        self.at = (self.feet() + area.min() - start) * PIXEL + kept;
        self.is_grounded = is_grounded;
        bumps
    }
}

/// The box one pixel to a side, raised or lowered to follow the ground; `None` at a wall.
fn step_across(area: Rect, side: i32, is_walking: bool, terrain: Terrain) -> Option<Rect> {
    let at = |rise: i32| area.moved(ivec2(side, -rise));
    let edge = if side > 0 { Rect { left: area.right - 1, ..area } } else { Rect { right: area.left + 1, ..area } };
    let ahead = terrain.contact(edge.moved(ivec2(side, 0)));
    if !ahead.solid && (!is_walking || terrain.supports(at(0))) {
        return Some(at(0));
    }
    let is_free = |&rise: &i32| !terrain.contact(at(rise)).solid;
    if ahead.solid {
        return (1..=STEEPEST).find(is_free).map(at);
    }
    // A one-way slope rises through the box; any slope may fall away below it.
    let mut heights =
        (1..=STEEPEST).filter(|_| ahead.one_way).filter(is_free).chain((-STEEPEST..0).rev().take_while(is_free));
    Some(at(heights.find(|&rise| terrain.supports(at(rise))).unwrap_or(0)))
}
