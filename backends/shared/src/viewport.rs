use retrohal_hal::math::{ROUNDING_BIAS, unbias};
use retrohal_hal::video::View;
use retrohal_hal::{IVec2, Rect, Size, Sprite, Vec2};

/// The PSP drops a triangle that reaches 2,048 pixels from the middle of the screen.
const GUARD_PIXELS: f32 = 1500.0;
/// Sprites that end this near past the right or bottom edge are left for the GPU to clip.
const MARGIN: i32 = 32;
/// Keeps the camera where [`ROUNDING_BIAS`] works.
const CAMERA_LIMIT: i32 = 1 << 21;

/// A view as the GPU sees it. Unit (0, 0) is at or just before the scissor's top-left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The scissor: not empty, and inside the surface.
    pub clip: Rect,
    /// The pixel position of unit (0, 0).
    pub origin: Vec2,
    /// Pixels for each unit.
    pub scale: Vec2,
    /// The units across and down that cover the scissor.
    pub extent: IVec2,
    /// Positions within this many units of zero are safe on every GPU.
    pub reach: f32,
    /// The view's own position of unit (0, 0).
    shift: IVec2,
}

impl Viewport {
    /// `None` if the view shows nothing.
    pub(crate) fn new(view: &View, surface: Size) -> Option<Self> {
        let clip = view.clip.intersection(surface.into());
        let is_sane = view.origin.abs().cmplt(Vec2::splat(65536.0)).all() && view.scale.cmpgt(Vec2::ZERO).all();
        if clip.is_empty() || !is_sane {
            return None;
        }
        if view.scale == Vec2::ONE && view.origin == Vec2::ZERO {
            let (origin, shift) = (clip.min().as_vec2(), clip.min());
            return Some(Self { clip, origin, scale: Vec2::ONE, extent: clip.size(), reach: GUARD_PIXELS, shift });
        }
        let scale = view.scale.clamp(Vec2::splat(0.125), Vec2::splat(8.0));
        let shift = ((clip.min().as_vec2() - view.origin) / scale).floor();
        let origin = view.origin + shift * scale;
        let extent = ((clip.max().as_vec2() - origin) / scale).ceil().as_ivec2();
        let reach = GUARD_PIXELS / scale.max_element().max(1.0);
        Some(Self { clip, origin, scale, extent, reach, shift: shift.as_ivec2() })
    }

    /// Whether a unit is a pixel, and lies on one.
    pub fn is_pixel_exact(&self) -> bool {
        self.scale == Vec2::ONE && self.origin == self.clip.min().as_vec2()
    }
}

/// Turns a game's positions into a viewport's units. It is all that the sprite paths read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placement {
    /// Adding this moves by the camera and rounds, in one step.
    bias: Vec2,
    /// The extent and a [`MARGIN`].
    near: [u32; 2],
    pub extent: IVec2,
    pub corner: IVec2,
    pub offset: Vec2,
    pub reach: f32,
}

impl Placement {
    pub fn new(viewport: &Viewport, camera: IVec2) -> Self {
        let corner = camera.clamp(IVec2::splat(-CAMERA_LIMIT), IVec2::splat(CAMERA_LIMIT)) + viewport.shift;
        let offset = -corner.as_vec2();
        let near = (viewport.extent + MARGIN).to_array().map(|side| side as u32);
        Self { bias: offset + ROUNDING_BIAS, near, extent: viewport.extent, corner, offset, reach: viewport.reach }
    }

    /// The edges of a sprite drawn at `at`. Those of NaN and huge positions are far outside the viewport.
    #[inline(always)]
    pub fn edges(&self, sprite: &Sprite, at: Vec2) -> [i32; 4] {
        let (x, y) = (unbias(at.x + self.bias.x), unbias(at.y + self.bias.y));
        let [left, top, right, bottom] = sprite.edges();
        [
            x.wrapping_add(left.into()),
            y.wrapping_add(top.into()),
            x.wrapping_add(right.into()),
            y.wrapping_add(bottom.into()),
        ]
    }

    /// Whether the bottom-right corner is in the viewport or just past it. That holds for nearly every sprite that
    /// can be seen, and takes only two comparisons.
    #[inline(always)]
    pub fn is_near(&self, [_, _, right, bottom]: [i32; 4]) -> bool {
        (right as u32) < self.near[0] && (bottom as u32) < self.near[1]
    }

    /// Whether these edges touch the viewport.
    #[inline(always)]
    pub fn touches(&self, [left, top, right, bottom]: [i32; 4]) -> bool {
        let [across, down] = self.near.map(|near| near as i32 - MARGIN);
        right | bottom | across.wrapping_sub(left) | down.wrapping_sub(top) >= 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use retrohal_hal::texture::TextureId;
    use retrohal_hal::{ivec2, vec2};

    const SURFACE: Size = Size::new(400, 240);

    #[test]
    fn sprites_round_follow_the_camera_and_are_culled() {
        let view = View { clip: Rect::new(100, 20, 50, 50), ..View::whole(SURFACE) };
        let placement = Placement::new(&Viewport::new(&view, SURFACE).unwrap(), ivec2(40_000, 0));
        let sprite = Sprite::new(TextureId::new(0, 0), Rect::new(0, 0, 16, 16));
        assert_eq!(placement.edges(&sprite, vec2(40_090.6, 30.2)), [-9, 10, 7, 26]);
        assert!(
            placement.is_near([-9, 10, 7, 26])
                && !placement.is_near([40, 0, 140, 9])
                && placement.touches([40, 0, 140, 9])
        );
        for x in [40_083.0, 40_170.0, 40_100.0 + 65_536.0, f32::NAN, f32::INFINITY, -1e30] {
            let edges = placement.edges(&sprite, vec2(x, 30.0));
            assert!(!placement.is_near(edges) && !placement.touches(edges), "{x}");
        }
    }

    #[test]
    fn a_scaled_view_covers_its_scissor_in_whole_units() {
        let view = View { clip: Rect::new(11, 0, 1000, 100), origin: vec2(4.0, 0.0), scale: Vec2::splat(2.0) };
        let viewport = Viewport::new(&view, SURFACE).unwrap();
        assert_eq!((viewport.origin, viewport.extent, viewport.shift), (vec2(10.0, 0.0), ivec2(195, 50), ivec2(3, 0)));
        assert_eq!(Viewport::new(&View { scale: Vec2::NAN, ..view }, SURFACE), None);
    }
}
