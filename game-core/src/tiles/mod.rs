//! Tile levels: layers of cells with parallax, drawn from a tile set.

pub mod description;
mod layer;

use crate::assets::{Load, Loader};
use crate::frame::whole_units;
use crate::pack::format::Kind;
use crate::{ErrorKind, Frame, Result, Texture};
use alloc::vec::Vec;
use description::{LevelDescription, Look, TileSetDescription};
use layer::{Layer, Template};
use retrohal_hal::video::{Tile, TileCorner};
use retrohal_hal::{IVec2, Platform, Rect, Size, Sprite, Vec2, ivec2};

/// Equal tiles, spread over as many textures as this GPU needs. Levels that name one set share its textures.
#[derive(Clone, Debug)]
pub struct TileSet {
    tile_size: Size,
    count: u16,
    page_size: Size,
    pages: Vec<Texture>,
}

impl TileSet {
    /// The size of a tile in pixels.
    pub fn tile_size(&self) -> Size {
        self.tile_size
    }

    /// The number of tiles.
    pub fn count(&self) -> u16 {
        self.count
    }

    /// One tile as a sprite, anchored at its top-left corner; `None` past the last.
    pub fn tile(&self, number: u16) -> Option<Sprite> {
        let (page, [u, v]) = self.locate(number)?;
        let (corner, size) = (ivec2(u.into(), v.into()) * self.tile_size.as_ivec2(), self.tile_size.as_ivec2());
        Some(Sprite::new(self.pages[page].id(), Rect::from_corners(corner, corner + size)))
    }

    /// A tile's page, and its column and row there.
    fn locate(&self, number: u16) -> Option<(usize, [u8; 2])> {
        let (per_page, columns) = (self.page_size.area(), usize::from(self.page_size.width));
        let (page, within) = (usize::from(number).checked_div(per_page)?, usize::from(number) % per_page);
        (number < self.count && page < self.pages.len())
            .then_some((page, [(within % columns) as u8, (within / columns) as u8]))
    }

    fn template(&self, look: Look) -> Option<Template> {
        let (page, [u, v]) = self.locate(look.tile)?;
        let (flip_u, flip_v) = (u8::from(look.flip_x), u8::from(look.flip_y));
        let near = TileCorner { column: 0, row: 0, u: u + flip_u, v: v + flip_v };
        let far = TileCorner { column: 1, row: 1, u: u + 1 - flip_u, v: v + 1 - flip_v };
        Some(Template::new(Tile { near, far }, page, look.translucent))
    }
}

impl Load for TileSet {
    const KIND: Kind = Kind::TileSet;
    type Description = TileSetDescription;

    fn load<P: Platform>(description: TileSetDescription, loader: &mut Loader<P>) -> Result<Self> {
        let TileSetDescription { tile_size, count, page_size, pages } = description;
        let pages = pages.iter().map(|name| loader.load(name)).collect::<Result<_>>()?;
        Ok(Self { tile_size, count, page_size, pages })
    }
}

/// A level of tile layers. Drawing costs the same however large it is.
pub struct TileLevel {
    tiles: TileSet,
    /// What each cell value draws; value 0 draws nothing.
    templates: Vec<Template>,
    /// From the back to the front.
    layers: Vec<Layer>,
    sprite_layer: usize,
    size: IVec2,
    start: Option<IVec2>,
    reference_view: IVec2,
}

impl TileLevel {
    /// Its size in pixels.
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Where the player starts, if the level says.
    pub fn start(&self) -> Option<Vec2> {
        self.start.map(|start| start.as_vec2())
    }

    /// Its tile set.
    pub fn tile_set(&self) -> &TileSet {
        &self.tiles
    }

    /// The camera that puts `focus` as near to the middle of a `view` as the level's edges allow.
    pub fn camera_on(&self, focus: Vec2, view: IVec2) -> Vec2 {
        (focus - (view / 2).as_vec2()).min((self.size - view).as_vec2()).max(Vec2::ZERO)
    }

    /// Draws every layer, with the level's pixel `camera` at the top-left corner. The frame's own camera
    /// plays no part.
    pub fn draw<P: Platform>(&self, frame: &mut Frame<P>, camera: Vec2) {
        self.draw_layers(frame, camera, &self.layers);
    }

    /// Draws the layers that belong behind the game's sprites.
    pub fn draw_background<P: Platform>(&self, frame: &mut Frame<P>, camera: Vec2) {
        self.draw_layers(frame, camera, &self.layers[..=self.sprite_layer]);
    }

    /// Draws the layers that belong in front of the game's sprites.
    pub fn draw_foreground<P: Platform>(&self, frame: &mut Frame<P>, camera: Vec2) {
        self.draw_layers(frame, camera, &self.layers[self.sprite_layer + 1..]);
    }

    fn draw_layers<P: Platform>(&self, frame: &mut Frame<P>, camera: Vec2, layers: &[Layer]) {
        let (camera, margin, visible) =
            (whole_units(camera), (frame.size() - self.reference_view) >> 1, frame.visible());
        for layer in layers {
            layer.draw(frame, visible, layer.corner(camera, margin), &self.tiles, &self.templates);
        }
    }
}

impl Load for TileLevel {
    const KIND: Kind = Kind::TileLevel;
    type Description = LevelDescription;

    fn load<P: Platform>(description: LevelDescription, loader: &mut Loader<P>) -> Result<Self> {
        let tiles: TileSet = loader.load(&description.tile_set)?;
        let looks = description.looks.iter().map(|&look| tiles.template(look));
        let templates: Option<Vec<_>> = [Some(Template::default())].into_iter().chain(looks).collect();
        let templates = templates.ok_or(ErrorKind::DamagedPack)?;
        let layers = description.layers.into_iter().map(|layer| Layer::new(layer, loader.read(layer.cells)?));
        let layers: Vec<_> = layers.collect::<Result<_>>()?;
        let sprite_layer = usize::from(description.sprite_layer);
        let size = layers.get(sprite_layer).ok_or(ErrorKind::DamagedPack)?.size() * tiles.tile_size.as_ivec2();
        let (start, reference_view) = (description.start.map(IVec2::from), description.reference_view.as_ivec2());
        Ok(Self { tiles, templates, layers, sprite_layer, size, start, reference_view })
    }
}
