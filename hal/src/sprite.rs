use crate::texture::TextureId;
use crate::{Color, Rect, Size};
use glam::{IVec2, Vec2};

/// A rectangle of a texture, placed around an anchor: the point that is drawn at the given position and
/// that rotation and scaling leave still. It is a plain value; once its texture is released it draws nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Sprite {
    key: u32,
    edges: [i16; 4],
    /// The texels at the top-left, bottom-right, top-right and bottom-left corners, each as a GPU takes it.
    corners: [u32; 4],
    /// Makes it a power of two in size, which is quicker to index.
    _padding: u32,
}

#[inline(always)]
fn corners([u0, v0, u1, v1]: [u16; 4]) -> [u32; 4] {
    [[u0, v0], [u1, v1], [u1, v0], [u0, v1]].map(bytemuck::cast)
}

impl Sprite {
    /// Sprites wider than this are [wide](Self::is_wide).
    pub const STRIP_WIDTH: i32 = 64;
    const WIDE: u32 = 1;

    /// The `source` rectangle of `texture`, anchored at its top-left corner.
    pub fn new(texture: TextureId, source: Rect) -> Self {
        let source = source.intersection(Rect::new(0, 0, 1 << 12, 1 << 12));
        Self {
            key: texture.to_bits() << 1 | if source.width() > Self::STRIP_WIDTH { Self::WIDE } else { 0 },
            corners: corners([source.left, source.top, source.right, source.bottom].map(|texel| texel as u16)),
            _padding: 0,
            edges: [0, 0, source.width() as i16, source.height() as i16],
        }
    }

    /// The texture that it shows.
    #[inline]
    pub fn texture(&self) -> TextureId {
        TextureId::from_bits(self.key >> 1)
    }

    /// Equal for sprites that a back end can draw in one run: the texture, and whether they are wide.
    #[inline(always)]
    pub fn batch_key(&self) -> u32 {
        self.key
    }

    /// Whether a GPU with a small texture cache should draw it in strips.
    #[inline]
    pub fn is_wide(&self) -> bool {
        self.key & Self::WIDE != 0
    }

    /// Texel coordinates at its left, top, right and bottom edge. A flip exchanges two of them.
    #[inline(always)]
    pub fn texels(&self) -> [u16; 4] {
        bytemuck::cast([self.corners[0], self.corners[1]])
    }

    /// The texels at its corners, clockwise from the top left. In memory each is a `u16` u and then a `u16` v.
    #[inline(always)]
    pub fn corner_texels(&self) -> [u32; 4] {
        [self.corners[0], self.corners[2], self.corners[1], self.corners[3]]
    }

    /// The same picture between other [`edges`](Self::edges), which must be as far apart as its own. For back ends.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with_edges(&self, edges: [i16; 4]) -> Self {
        let corners = [self.corners[0], self.corners[1], self.corners[2], self.corners[3]];
        Self { key: self.key, edges, corners, _padding: 0 }
    }

    /// Its left, top, right and bottom edge, measured from the anchor.
    #[inline(always)]
    pub fn edges(&self) -> [i16; 4] {
        // One by one, so that each is one sign-extending load.
        [self.edges[0], self.edges[1], self.edges[2], self.edges[3]]
    }

    /// The pixels that it covers, measured from the anchor.
    #[inline]
    pub fn bounds(&self) -> Rect {
        let [left, top, right, bottom] = self.edges.map(i32::from);
        Rect { left, top, right, bottom }
    }

    /// Its size in pixels.
    pub fn size(&self) -> Size {
        let bounds = self.bounds();
        Size::new(bounds.width() as u16, bounds.height() as u16)
    }

    /// The same picture, drawn `by` further from the anchor.
    #[inline]
    pub fn moved(self, by: IVec2) -> Self {
        // Clamping the corner keeps the size, which back ends rely on.
        let corner = self.bounds().min().saturating_add(by).clamp(IVec2::splat(-(1 << 14)), IVec2::splat(1 << 14));
        let far = corner + self.bounds().size();
        Self { edges: [corner.x, corner.y, far.x, far.y].map(|edge| edge as i16), ..self }
    }

    /// The same picture with its anchor at `anchor`, measured from its top-left corner.
    pub fn anchored(self, anchor: IVec2) -> Self {
        self.moved((-self.bounds().min()).saturating_sub(anchor))
    }

    /// The same picture with its anchor in the middle.
    pub fn centred(self) -> Self {
        self.anchored(self.bounds().size() / 2)
    }

    /// Mirrored left to right around the anchor.
    #[inline]
    pub fn flipped_x(self) -> Self {
        let ([u0, v0, u1, v1], [left, top, right, bottom]) = (self.texels(), self.edges);
        Self { corners: corners([u1, v0, u0, v1]), edges: [-right, top, -left, bottom], ..self }
    }

    /// Turned upside down around the anchor.
    #[inline]
    pub fn flipped_y(self) -> Self {
        let ([u0, v0, u1, v1], [left, top, right, bottom]) = (self.texels(), self.edges);
        Self { corners: corners([u0, v1, u1, v0]), edges: [left, -bottom, right, -top], ..self }
    }

    /// Only the pixels inside `area`, which is measured from the anchor like [`bounds`](Self::bounds).
    /// They stay where they were.
    pub fn cropped(self, area: Rect) -> Self {
        let (old, [u0, v0, u1, v1]) = (self.bounds(), self.texels().map(i32::from));
        let kept = old.intersection(area);
        if kept.is_empty() {
            return Self::new(self.texture(), Rect::default());
        }
        let u = |x: i32| (u0 + (u1 - u0).signum() * (x - old.left)) as u16;
        let v = |y: i32| (v0 + (v1 - v0).signum() * (y - old.top)) as u16;
        Self {
            key: Self::new(self.texture(), Rect::from_corners(IVec2::ZERO, kept.size())).key,
            corners: corners([u(kept.left), v(kept.top), u(kept.right), v(kept.bottom)]),
            _padding: 0,
            edges: [kept.left, kept.top, kept.right, kept.bottom].map(|edge| edge as i16),
        }
    }
}

/// How to turn, stretch and colour a sprite.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Style {
    /// Stretch along the sprite's own axes, applied before rotation. A negative factor flips.
    pub scale: Vec2,
    /// Radians, clockwise on the screen.
    pub rotation: f32,
    /// Multiplies the sprite's colours and opacity.
    pub tint: Color,
}

impl Style {
    /// No change.
    pub const fn new() -> Self {
        Self { scale: Vec2::ONE, rotation: 0.0, tint: Color::WHITE }
    }

    /// Turns by `radians`, clockwise on the screen.
    pub const fn rotate(self, radians: f32) -> Self {
        Self { rotation: radians, ..self }
    }

    /// Stretches both axes alike.
    pub const fn scale(self, factor: f32) -> Self {
        self.stretch(Vec2::splat(factor))
    }

    /// Stretches each axis by its own factor.
    pub const fn stretch(self, scale: Vec2) -> Self {
        Self { scale, ..self }
    }

    /// Multiplies colours and opacity.
    pub const fn tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// Sets the opacity alone.
    pub const fn alpha(self, alpha: u8) -> Self {
        self.tint(self.tint.with_alpha(alpha))
    }
}

impl Default for Style {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::ivec2;

    fn sprite() -> Sprite {
        Sprite::new(TextureId::new(3, 7), Rect::new(10, 20, 100, 8)).anchored(ivec2(30, 2))
    }

    #[test]
    fn flips_mirror_around_the_anchor() {
        assert_eq!(sprite().edges(), [-30, -2, 70, 6]);
        assert_eq!(sprite().flipped_x().edges(), [-70, -2, 30, 6]);
        assert_eq!(sprite().flipped_y().texels(), [10, 28, 110, 20]);
        assert_eq!(sprite().flipped_x().flipped_x(), sprite());
    }

    #[test]
    fn cropping_follows_flips_and_can_make_a_sprite_narrow() {
        let part = sprite().flipped_x().cropped(Rect::new(-60, -100, 16, 200));
        assert_eq!((part.edges(), part.texels()), ([-60, -2, -44, 6], [100, 20, 84, 28]));
        assert!(sprite().is_wide() && !part.is_wide());
        assert_eq!(part.texture(), TextureId::new(3, 7));
    }
}
