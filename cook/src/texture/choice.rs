//! Choosing the smallest format that keeps a picture looking right.

use super::{Palette, blocks};
use crate::Target;
use crate::bitmap::{Bitmap, few_colors};
use anyhow::{Context, Result, bail, ensure};
use retrohal_backend::TextureLayout;
use retrohal_hal::Color;
use retrohal_hal::texture::{Filter, Format, TextureInfo};
use retrohal_scan::Settings;
use std::borrow::Cow;

/// A lossy format looks right if its root-mean-square error is at most this (36 dB)...
const MOST_RMS: f64 = 4.0;
/// ...and few pixels are further off than this.
const NOTICEABLE: u32 = 16;
const MOST_NOTICEABLE_SHARE: f64 = 0.004;
/// Lossy formats are tried on this many 4x4 blocks.
const SAMPLE_BLOCKS: usize = 1024;

/// Each format by our name, then by the names that the consoles' own tools use.
const NAMES: [(Format, &[&str]); 18] = [
    (Format::Rgba8, &["rgba8", "rgba8888", "8888"]),
    (Format::Rgb565, &["rgb565", "rgba5650", "5650"]),
    (Format::Rgba5551, &["rgba5551", "5551"]),
    (Format::Rgba4, &["rgba4", "rgba4444", "4444"]),
    (Format::Rgb5a3, &["rgb5a3"]),
    (Format::Index4, &["index4", "ci4", "t4"]),
    (Format::Index8, &["index8", "ci8", "t8"]),
    (Format::L4, &["l4", "i4"]),
    (Format::L8, &["l8", "i8"]),
    (Format::A4, &["a4"]),
    (Format::A8, &["a8"]),
    (Format::La4, &["la4", "ia4"]),
    (Format::La8, &["la8", "ia8", "la"]),
    (Format::Dxt1, &["dxt1", "cmpr", "dxt"]),
    (Format::Dxt3, &["dxt3"]),
    (Format::Dxt5, &["dxt5"]),
    (Format::Etc1, &["etc1"]),
    (Format::Etc1a4, &["etc1a4"]),
];

/// The format of this name, in any letter case.
pub fn parse_format(name: &str) -> Result<Format> {
    let found = NAMES.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name.trim())));
    found.map(|&(format, _)| format).with_context(|| {
        format!("`{name}` is not a texture format; they are {}", list(&NAMES.map(|(format, _)| format)))
    })
}

fn list(formats: &[Format]) -> String {
    formats.iter().map(|format| format!("{format:?}").to_lowercase()).collect::<Vec<_>>().join(", ")
}

/// What is asked of a texture.
#[derive(Clone, Copy, Debug)]
pub struct Wishes {
    pub format: Option<Format>,
    /// How far each channel may be off and still count as exact.
    pub tolerance: u8,
    pub may_lose: bool,
    pub filter: Filter,
    pub mipmaps: bool,
}

impl Wishes {
    pub fn new(settings: &Settings, is_photograph: bool, target: Target) -> Result<Self> {
        let named = settings.format.as_deref().filter(|name| !name.trim().eq_ignore_ascii_case("auto"));
        // The preview keeps every pixel, whatever the consoles are given.
        let format = named.map(parse_format).transpose()?.filter(|_| target != Target::Desktop);
        if let Some(format) = format {
            let (name, known) = (list(&[format]), target.formats());
            ensure!(
                known.contains(&format),
                "{target} has no format {name}; give it `{target}.format` in assets.toml, one of auto, {}",
                list(known)
            );
        }
        let filter = match settings.filter.as_ref().map(|name| name.trim().to_lowercase()).as_deref() {
            Some("smooth" | "linear") => Filter::Smooth,
            None if is_photograph => Filter::Smooth,
            Some("nearest") | None => Filter::Nearest,
            Some(other) => bail!("`{other}` is not a filter; they are nearest and smooth"),
        };
        let may_lose = settings.lossless.map_or(is_photograph, |lossless| !lossless) && target != Target::Desktop;
        Ok(Self { format, tolerance: 0, may_lose, filter, mipmaps: settings.mipmaps })
    }

    /// Filtering mixes in the colour of invisible pixels, so those beside visible ones must have theirs.
    pub fn prepare(self, bitmap: &Bitmap) -> Bitmap {
        if self.filter == Filter::Smooth { bitmap.with_edges_spread() } else { bitmap.clone() }
    }
}

/// Returns the format, the palette's format, and the palette.
pub fn choose<L: TextureLayout>(bitmap: &Bitmap, wishes: Wishes) -> (Format, Format, Palette) {
    let few = few_colors(bitmap.pixels.iter().copied());
    let colors = few.as_deref().unwrap_or(&bitmap.pixels);
    let sample = if wishes.may_lose { Cow::Owned(bitmap.sample_blocks(SAMPLE_BLOCKS)) } else { Cow::Borrowed(bitmap) };
    let stored = |format, color| L::unpack(format, L::pack(format, color));
    let error = |format, &color: &Color| {
        let shown = stored(format, color);
        // Only filtering can show the colour of an invisible pixel.
        let hides_color = color.a == 0 && (wishes.filter == Filter::Nearest || color == Color::CLEAR);
        let channels = shown.to_array().into_iter().zip(color.to_array()).skip(if hides_color { 3 } else { 0 });
        channels.map(|(a, b)| a.abs_diff(b)).max().unwrap_or(0)
    };
    let is_exact = |format| colors.iter().all(|color| error(format, color) <= wishes.tolerance);

    let attempt = |format: Format| {
        let is_forced = wishes.format.is_some();
        let looks_right = |shown: &dyn Fn(Color) -> Color| {
            wishes.may_lose && looks_right(&sample, sample.pixels.iter().map(|&c| shown(c)))
        };
        if format.is_compressed() {
            // The PSP shows a `Dxt3` block's opaque pixels as slightly see-through.
            let is_tried = wishes.may_lose && format != Format::Dxt3;
            let is_good = || self::looks_right(&sample, blocks::round_trip::<L>(format, &sample).into_iter());
            return (is_forced || (is_tried && is_good())).then(|| (format, format, Palette::default()));
        }
        if format.palette_len() == 0 {
            let is_good = is_forced || is_exact(format) || looks_right(&|color| stored(format, color));
            return is_good.then(|| (format, format, Palette::default()));
        }
        // Smaller mipmap levels have colours of their own.
        let exact = few.as_ref().filter(|few| few.len() <= format.palette_len() && (is_forced || !wishes.mipmaps));
        let palette = match exact {
            Some(few) => Palette::exact(few.clone()),
            None if is_forced => Palette::reduced(&bitmap.pixels, format.palette_len(), true),
            None if wishes.may_lose && format == Format::Index8 => {
                Palette::reduced(&sample.pixels, format.palette_len(), false)
            }
            None => return None,
        };
        let worst = |&format: &Format| palette.colors().iter().map(|color| error(format, color)).max();
        let palette_format = L::PALETTE_FORMATS.iter().copied().min_by_key(worst)?;
        let is_good = is_forced
            || (exact.is_some() && is_exact(palette_format))
            || looks_right(&|color| stored(palette_format, palette.colors()[usize::from(palette.index(color))]));
        is_good.then_some((format, palette_format, palette))
    };
    let mut formats = wishes.format.map_or(L::FORMATS.to_vec(), |format| vec![format]);
    formats.sort_by_key(|&format| {
        let palette = L::PALETTE_FORMATS.first().copied().unwrap_or(format);
        L::byte_len(&TextureInfo {
            size: L::padded(format, bitmap.size),
            format,
            palette,
            levels: 1,
            filter: wishes.filter,
        })
    });
    formats.into_iter().find_map(attempt).expect("every GPU has Rgba8, which is exact")
}

/// Compares opacity, and colours as they come out over black and over white.
fn looks_right(wanted: &Bitmap, shown: impl Iterator<Item = Color>) -> bool {
    let (mut squares, mut noticeable, mut count) = (0, 0, 0);
    for (&wanted, shown) in wanted.pixels.iter().zip(shown).filter(|(wanted, shown)| wanted.a > 0 || shown.a > 0) {
        let covered =
            |color: Color| [color.r, color.g, color.b].map(|channel| i32::from(channel) * i32::from(color.a) / 255);
        let (wanted_colors, shown_colors, leak) =
            (covered(wanted), covered(shown), i32::from(wanted.a) - i32::from(shown.a));
        let errors = [0, 1, 2]
            .map(|i| shown_colors[i] - wanted_colors[i])
            .map(|error| error.unsigned_abs().max((error + leak).unsigned_abs()));
        squares += u64::from(errors.iter().map(|error| error * error).sum::<u32>());
        noticeable += u32::from(errors.iter().any(|&error| error > NOTICEABLE));
        count += 1;
    }
    squares as f64 <= MOST_RMS * MOST_RMS * 3.0 * f64::from(count)
        && f64::from(noticeable) <= MOST_NOTICEABLE_SHARE * f64::from(count)
}
