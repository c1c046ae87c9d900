//! Block compression, in rows of blocks as DDS and KTX files have them.

use crate::bitmap::Bitmap;
use retrohal_backend::TextureLayout;
use retrohal_backend::texel::{ABSENT, Channels, field};
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size, ivec2};
use texpresso::{Algorithm, Params};

const DXT_COLOR: Channels = Channels::Rgba([field(11, 5), field(5, 6), field(0, 5), ABSENT]);

/// How the standard, and every encoder, mixes the ends of a `Dxt1` block.
pub const THIRDS: (u16, u16) = (2, 3);

pub fn block_len(format: Format) -> usize {
    2 * format.bits()
}

fn dxt(format: Format) -> Option<texpresso::Format> {
    match format {
        Format::Dxt1 => Some(texpresso::Format::Bc1),
        Format::Dxt3 => Some(texpresso::Format::Bc2),
        Format::Dxt5 => Some(texpresso::Format::Bc3),
        _ => None,
    }
}

/// Both sides of `bitmap` are multiples of four.
pub fn compress(format: Format, bitmap: &Bitmap, is_careful: bool) -> Vec<u8> {
    let Size { width, height } = bitmap.size;
    if let Some(dxt) = dxt(format) {
        let algorithm = if is_careful { Algorithm::ClusterFit } else { Algorithm::RangeFit };
        let params = Params { algorithm, weights: texpresso::COLOUR_WEIGHTS_UNIFORM, weigh_colour_by_alpha: true };
        let mut out = vec![0; bitmap.size.area() * format.bits() / 8];
        dxt.compress(bytemuck::cast_slice(&bitmap.pixels), width.into(), height.into(), params, &mut out);
        return out;
    }
    let swapped: Vec<_> =
        bitmap.with_edges_spread().pixels.iter().map(|&Color { r, g, b, a }| Color::rgba(b, g, r, a)).collect();
    let colors = ctt_etcpak::etc1::compress_blocks(&ctt_etcpak::Surface::new(
        bytemuck::cast_slice(&swapped),
        width.into(),
        height.into(),
    ));
    if format == Format::Etc1 {
        return colors;
    }
    let with_alpha = |(block, colors): (i32, &[u8])| {
        let corner = ivec2(block % i32::from(width / 4), block / i32::from(width / 4)) * 4;
        let nibble = |index: i32| (u64::from(bitmap.clamped(corner + ivec2(index / 4, index % 4)).a) + 8) / 17;
        [&(0..16).map(|index| nibble(index) << (4 * index)).sum::<u64>().to_le_bytes(), colors].concat()
    };
    (0..).zip(colors.chunks(8)).flat_map(with_alpha).collect()
}

/// `weight` is a [`TextureLayout::DXT_WEIGHT`].
pub fn decompress(format: Format, size: Size, bytes: &[u8], weight: (u16, u16)) -> Bitmap {
    let blocks: Vec<_> =
        bytes.chunks_exact(block_len(format)).map(|block| decompress_block(format, block, weight)).collect();
    Bitmap::from_fn(size, |x, y| blocks[y / 4 * usize::from(size.width / 4) + x / 4][y % 4 * 4 + x % 4])
}

/// What the GPU would show for `bitmap`.
pub fn round_trip<L: TextureLayout>(format: Format, bitmap: &Bitmap) -> Vec<Color> {
    decompress(format, bitmap.size, &compress(format, bitmap, false), L::DXT_WEIGHT).pixels
}

fn decompress_block(format: Format, block: &[u8], (share, whole): (u16, u16)) -> [Color; 16] {
    if let Some(dxt) = dxt(format) {
        let mut pixels = dxt.decompress_block(block).map(Color::from);
        let ends = [0, 2].map(|at| u16::from_le_bytes([block[at], block[at + 1]]));
        // A GPU may mix the ends in other shares than the standard's thirds.
        if (share, whole) != THIRDS && ends[0] > ends[1] {
            let ends = ends.map(|end| DXT_COLOR.unpack(end.into()).to_array().map(u16::from));
            for (index, pixel) in pixels.iter_mut().enumerate() {
                if let Some(near) = usize::from(block[4 + index / 4] >> (index % 4 * 2) & 3).checked_sub(2) {
                    *pixel = [0, 1, 2, 3]
                        .map(|c| ((ends[near][c] * share + ends[1 - near][c] * (whole - share)) / whole) as u8)
                        .into();
                }
            }
        }
        return pixels;
    }
    let (alphas, colors) = block.split_at(block.len() - 8);
    let mut pixels = [0; 16];
    texture2ddecoder::decode_etc1_block(colors, &mut pixels);
    std::array::from_fn(|index| {
        let ([b, g, r, _], nibble) = (pixels[index].to_le_bytes(), index % 4 * 4 + index / 4);
        Color::rgba(r, g, b, alphas.get(nibble / 2).map_or(255, |pair| (pair >> (nibble % 2 * 4) & 15) * 17))
    })
}
