use bytemuck::{Pod, Zeroable};
use retrohal_backend::{Vertices, shape};
use retrohal_hal::video::{Tile, TileGrid, Vertex};
use retrohal_hal::{Color, Sprite, Style, Vec2};

/// An upright rectangle. Both arrays are left, top, right, bottom.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    /// In units.
    pub edges: [i16; 4],
    /// In texels.
    pub texels: [u16; 4],
}

/// A triangle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    /// Its corners, in units.
    pub at: [[f32; 2]; 3],
    /// Their texels.
    pub texels: [[f32; 2]; 3],
    /// Their colours.
    pub colors: [Color; 3],
}

/// The software renderer's vertex formats.
pub struct DesktopVertices;

impl Vertices for DesktopVertices {
    type Sprite = Quad;
    type Styled = [Triangle; 2];
    type Tile = Quad;
    type Triangle = Triangle;

    #[inline]
    fn sprite(edges: [i32; 4], sprite: &Sprite) -> Quad {
        Quad { edges: edges.map(|edge| edge as i16), texels: sprite.texels() }
    }

    #[inline]
    fn styled(sprite: &Sprite, at: Vec2, style: &Style, reach: f32) -> Option<[Triangle; 2]> {
        let halves = shape::triangles(sprite, at, style);
        let is_near = |vertex: &Vertex| vertex.at.abs().cmple(Vec2::splat(reach)).all();
        halves.as_flattened().iter().all(is_near).then(|| halves.each_ref().map(Self::triangle))
    }

    #[inline]
    fn tile(&Tile { near, far }: &Tile, grid: &TileGrid) -> Quad {
        let (width, height) = (grid.tile_size.width, grid.tile_size.height);
        let pixels = |[left, top, right, bottom]: [u8; 4]| {
            [u16::from(left) * width, u16::from(top) * height, u16::from(right) * width, u16::from(bottom) * height]
        };
        let edges = pixels([near.column, near.row, far.column, far.row]);
        Quad {
            edges: [0, 1, 2, 3].map(|i| (i32::from(edges[i]) + grid.origin[i % 2]) as i16),
            texels: pixels([near.u, near.v, far.u, far.v]),
        }
    }

    #[inline]
    fn triangle(corners: &[Vertex; 3]) -> Triangle {
        Triangle {
            at: corners.map(|vertex| vertex.at.into()),
            texels: corners.map(|vertex| vertex.texel.into()),
            colors: corners.map(|vertex| vertex.color),
        }
    }
}
