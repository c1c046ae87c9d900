//! Bitmaps to textures in each GPU's own layout.

use crate::Target;
use crate::bitmap::Bitmap;
use crate::pack::{Blobs, Cooked};
use crate::target::with_layout;
use anyhow::Result;
use retrohal_backend::TextureLayout;
use retrohal_core::assets::TextureDescription;
use retrohal_core::pack::format::Kind;
use retrohal_hal::texture::{Filter, Format, TextureInfo};
use retrohal_hal::{Color, Rect};

/// Cooks the smallest texture whose channels are all within `tolerance` of the bitmap's.
pub(crate) fn cook(name: &str, bitmap: &Bitmap, tolerance: u8, target: Target) -> Result<Cooked> {
    let (info, bytes) = with_layout!(target, L => encode::<L>(bitmap, tolerance));
    let mut blobs = Blobs::default();
    let bytes = blobs.add(&bytes);
    blobs.finish(name, Kind::Texture, &TextureDescription { info, bytes })
}

fn visible(color: Color) -> Color {
    if color.a == 0 { Color::CLEAR } else { color }
}

fn encode<L: TextureLayout>(bitmap: &Bitmap, tolerance: u8) -> (TextureInfo, Vec<u8>) {
    let mut colors: Vec<_> = bitmap.pixels.iter().copied().map(visible).collect();
    colors.sort_unstable();
    colors.dedup();
    let error = |format| {
        let error = |&color: &Color| {
            let shown = visible(L::unpack(format, L::pack(format, color))).to_array();
            shown.into_iter().zip(color.to_array()).map(|(a, b)| a.abs_diff(b)).max()
        };
        colors.iter().filter_map(error).max().unwrap_or(0)
    };
    let describe = |format: Format| {
        let palette = match format.palette_len() {
            0 => format,
            len if len >= colors.len() => L::PALETTE_FORMATS.iter().copied().min_by_key(|&palette| error(palette))?,
            _ => return None,
        };
        let info =
            TextureInfo { size: L::padded(format, bitmap.size), format, palette, levels: 1, filter: Filter::Nearest };
        (!format.is_compressed() && error(palette) <= tolerance).then_some(info)
    };
    let info = L::FORMATS.iter().copied().filter_map(describe).min_by_key(L::byte_len).expect("Rgba8 is exact");

    let mut bytes = vec![0; L::byte_len(&info)];
    let (format, width) = (info.format, usize::from(info.size.width));
    for (index, &color) in bitmap.crop(Rect::from(info.size)).pixels.iter().enumerate() {
        let texel = match format.palette_len() {
            0 => L::pack(format, color),
            _ => colors.partition_point(|&other| other < visible(color)) as u32,
        };
        L::place(format, width, index % width, index / width).store(format, &mut bytes, texel);
    }
    let palette = &mut bytes[L::palette_bytes(&info)];
    for (index, &color) in colors.iter().take(format.palette_len()).enumerate() {
        L::palette_place(info.palette, index).store(info.palette, palette, L::pack(info.palette, color));
    }
    (info, bytes)
}
