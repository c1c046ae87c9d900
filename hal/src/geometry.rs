use glam::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    /// Pixels across.
    pub width: u16,
    /// Pixels down.
    pub height: u16,
}

impl Size {
    /// A size.
    pub const fn new(width: u16, height: u16) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The size as a whole-number vector.
    pub const fn as_ivec2(self) -> IVec2 {
        ivec2(self.width as i32, self.height as i32)
    }

    /// The size as a vector.
    pub const fn as_vec2(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }
}

/// A rectangle of whole pixels; y points down. The right and bottom edges lie just outside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The first column.
    pub left: i32,
    /// The first row.
    pub top: i32,
    /// One past the last column.
    pub right: i32,
    /// One past the last row.
    pub bottom: i32,
}

impl Rect {
    /// A rectangle from its top-left corner and its size.
    pub const fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, right: left.saturating_add(width), bottom: top.saturating_add(height) }
    }

    /// A rectangle between two corners.
    pub const fn from_corners(min: IVec2, max: IVec2) -> Self {
        Self { left: min.x, top: min.y, right: max.x, bottom: max.y }
    }

    /// Pixels across.
    pub const fn width(self) -> i32 {
        self.right.saturating_sub(self.left)
    }

    /// Pixels down.
    pub const fn height(self) -> i32 {
        self.bottom.saturating_sub(self.top)
    }

    /// The top-left corner.
    pub const fn min(self) -> IVec2 {
        ivec2(self.left, self.top)
    }

    /// The corner just past the bottom-right pixel.
    pub const fn max(self) -> IVec2 {
        ivec2(self.right, self.bottom)
    }

    /// Width and height.
    pub const fn size(self) -> IVec2 {
        ivec2(self.width(), self.height())
    }

    /// Whether it holds no pixel.
    pub const fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    /// Whether it holds the pixel at `point`.
    pub fn contains(self, point: IVec2) -> bool {
        point.cmpge(self.min()).all() && point.cmplt(self.max()).all()
    }

    /// The pixels that both rectangles hold; possibly [empty](Self::is_empty).
    pub fn intersection(self, other: Self) -> Self {
        let min = self.min().max(other.min());
        Self::from_corners(min, self.max().min(other.max()).max(min))
    }

    /// The smallest rectangle that holds both.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::from_corners(self.min().min(other.min()), self.max().max(other.max())),
        }
    }

    /// The same rectangle, moved.
    pub fn moved(self, by: IVec2) -> Self {
        Self::from_corners(self.min().saturating_add(by), self.max().saturating_add(by))
    }
}

impl From<Size> for Rect {
    fn from(size: Size) -> Self {
        Self::from_corners(IVec2::ZERO, size.as_ivec2())
    }
}
