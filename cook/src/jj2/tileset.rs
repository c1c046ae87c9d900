use super::container::Container;
use crate::bitmap::Bitmap;
use crate::reader::Reader;
use anyhow::{Context, Result, bail, ensure};
use retrohal_hal::{Color, Size};

/// The side of every tile, in pixels.
pub const TILE_SIZE: u16 = 32;
const TILE: Size = Size::new(TILE_SIZE, TILE_SIZE);
const MAGIC: &[u8; 4] = b"TILE";
const MASK_BYTES: usize = TILE.area() / 8;
/// Marks the offset of a tile that has 32-bit colours in place of palette indices.
const TRUE_COLOR: u32 = 1 << 31;

/// A J2T file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tileset {
    /// Its title.
    pub title: String,
    /// Its 256 colours. The first is see-through.
    pub palette: Vec<Color>,
    /// Each tile's picture.
    pub tiles: Vec<Bitmap>,
    /// Each tile's solid pixels: four bytes a row, lowest bit leftmost.
    pub masks: Vec<[u8; MASK_BYTES]>,
}

impl Tileset {
    /// Reads any version.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let Container { title, version, streams: [info, images, _, masks] } =
            Container::parse(bytes, MAGIC, "tileset")?;
        let limit = match version {
            0x200 => 1024,
            0x201 | 0x300 => 4096,
            _ => bail!("tileset version {version:#x} is unknown; save it as a 1.23, 1.24 or JJ2+ tileset"),
        };
        let mut info = Reader::new(&info);
        let mut palette = info.many(256, |info| Ok(Color::from(info.array::<4>()?).with_alpha(255)))?;
        palette[0] = Color::CLEAR;
        let count = info.u32()? as usize;
        ensure!(count <= limit, "the file claims {count} tiles, but its version holds {limit}; save it again");
        info.take(2 * limit)?;
        let offsets = info.many(5, |info| info.many(limit, Reader::u32))?;

        let tile = |&offset: &u32| {
            let mut image = Reader::at(&images, (offset & !TRUE_COLOR) as usize)?;
            let pixels = if offset & TRUE_COLOR == 0 {
                image.take(TILE.area())?.iter().map(|&index| palette[usize::from(index)]).collect()
            } else {
                image.many(TILE.area(), |image| Ok(image.array::<4>()?.into()))?
            };
            Ok(Bitmap { size: TILE, pixels })
        };
        let tiles = offsets[0][..count].iter().map(tile).collect::<Result<_>>()?;
        let masks =
            offsets[4][..count].iter().map(|&at| Reader::at(&masks, at as usize)?.array()).collect::<Result<_>>()?;
        Ok(Self { title, palette, tiles, masks })
    }

    /// Writes it for tests and for tools that read tiles and masks; the original game's drawing lists are left
    /// out. Every pixel must be in the palette.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (version, limit) = if self.tiles.len() <= 1024 { (0x200, 1024) } else { (0x201, 4096) };
        let mut info: Vec<u8> = self.palette.iter().flat_map(|color| color.with_alpha(0).to_array()).collect();
        info.extend((self.tiles.len() as u32).to_le_bytes());
        info.resize(info.len() + 2 * limit, 0);
        let masks_len = self.masks.len() * MASK_BYTES;
        for (start, step) in
            [(0, TILE.area()), (0, 0), (0, MASK_BYTES), (0, 0), (0, MASK_BYTES), (masks_len, MASK_BYTES)]
        {
            let offset = |tile| if tile < self.tiles.len() { (start + tile * step) as u32 } else { 0 };
            info.extend((0..limit).map(offset).flat_map(u32::to_le_bytes));
        }
        let indices: std::collections::HashMap<_, _> = self.palette.iter().zip(0..=u8::MAX).collect();
        let pixels = self.tiles.iter().flat_map(|tile| &tile.pixels);
        let images: Option<Vec<u8>> = pixels.map(|pixel| indices.get(pixel).copied()).collect();
        let images = images.context("a tile has a colour that is not in the palette")?;
        let coverage =
            images.chunks(8).map(|run| run.iter().rev().fold(0, |bits, &index| bits << 1 | u8::from(index != 0)));
        let rows = self.masks.as_flattened().as_chunks().0;
        let mirrored: Vec<_> =
            rows.iter().flat_map(|&row| u32::from_le_bytes(row).reverse_bits().to_le_bytes()).collect();
        let (coverage, masks) = (coverage.collect(), [self.masks.as_flattened(), &mirrored].concat());
        Ok(Container { title: self.title.clone(), version, streams: [info, images, coverage, masks] }.to_bytes(MAGIC))
    }
}
