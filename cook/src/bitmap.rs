//! Pixels on their way from a file to a texture.

use retrohal_hal::{Color, IVec2, Rect, Size, ivec2};

/// Rows of colours.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bitmap {
    /// Its size.
    pub size: Size,
    /// Its pixels, top row first.
    pub pixels: Vec<Color>,
}

impl Bitmap {
    /// A see-through bitmap.
    pub fn new(size: Size) -> Self {
        Self { size, pixels: vec![Color::CLEAR; size.area()] }
    }

    /// A bitmap of `pixel(x, y)`.
    pub fn from_fn(size: Size, mut pixel: impl FnMut(usize, usize) -> Color) -> Self {
        let mut pixels = Vec::with_capacity(size.area());
        for y in 0..usize::from(size.height) {
            pixels.extend((0..usize::from(size.width)).map(|x| pixel(x, y)));
        }
        Self { size, pixels }
    }

    /// The pixel nearest to `at`.
    #[inline]
    pub fn clamped(&self, at: IVec2) -> Color {
        let at = at.clamp(IVec2::ZERO, self.size.as_ivec2() - 1);
        self.pixels[at.y as usize * usize::from(self.size.width) + at.x as usize]
    }

    /// A copy of `area`, repeating the edge where that lies outside.
    pub fn crop(&self, area: Rect) -> Self {
        let size = Size::new(area.width() as u16, area.height() as u16);
        Self::from_fn(size, |x, y| self.clamped(area.min() + ivec2(x as i32, y as i32)))
    }

    /// Copies `other` in, with its top-left corner at `at`. It must fit.
    pub fn paste(&mut self, other: &Self, at: IVec2) {
        let rows = self.pixels.chunks_exact_mut(self.size.width.into()).skip(at.y as usize);
        for (row, from) in rows.zip(other.pixels.chunks_exact(other.size.width.into())) {
            row[at.x as usize..][..from.len()].copy_from_slice(from);
        }
    }

    /// Whether every pixel is invisible.
    pub fn is_blank(&self) -> bool {
        self.pixels.iter().all(|pixel| pixel.a == 0)
    }
}
