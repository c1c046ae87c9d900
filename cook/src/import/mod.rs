//! Picture files of every kind, to bitmaps.

mod aseprite;
mod decompress;
pub mod gim;
mod t3x;
mod tpl;

use crate::bitmap::Bitmap;
use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use retrohal_core::sheet::AnimationDescription;
use retrohal_hal::{Color, Size, ivec2};
use std::io::Cursor;
use std::path::Path;

/// The longest side of a picture.
pub const MAX_SIDE: u32 = 16_384;
/// The most pixels in a file, all its frames together.
pub const MAX_PIXELS: u64 = 1 << 26;

/// A decoded file.
#[derive(Debug)]
pub struct Imported {
    /// The file's format, and its pixels' where that matters.
    pub format: String,
    /// All that it holds: the picture, the whole atlas, or the frames in a grid.
    pub picture: Bitmap,
    /// Its frames, if it has several.
    pub frames: Vec<Bitmap>,
    /// Its own animations.
    pub animations: Vec<AnimationDescription>,
}

impl Imported {
    fn single(format: String, picture: Bitmap) -> Self {
        Self { format, picture, frames: Vec::new(), animations: Vec::new() }
    }

    /// `frames` is not empty.
    fn several(format: String, frames: Vec<Bitmap>) -> Result<Self> {
        let cell = frames.iter().fold(ivec2(1, 1), |cell, frame| cell.max(frame.size.as_ivec2()));
        let count = frames.len() as u32;
        let columns = if count * cell.x as u32 <= 1024 { count } else { count.isqrt() };
        let mut picture = Bitmap::new(checked_size(columns * cell.x as u32, count.div_ceil(columns) * cell.y as u32)?);
        for (number, frame) in (0..).zip(&frames) {
            picture.paste(frame, ivec2((number % columns) as i32, (number / columns) as i32) * cell);
        }
        Ok(Self { frames, ..Self::single(format, picture) })
    }
}

/// Refuses a picture before any memory is taken for it.
pub(crate) fn checked_size(width: u32, height: u32) -> Result<Size> {
    ensure!(width > 0 && height > 0, "it is {width}x{height} pixels, which is empty; export it again");
    ensure!(
        width.max(height) <= MAX_SIDE && u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "it is {width}x{height} pixels; the limit is {MAX_SIDE} a side and {MAX_PIXELS} in all, so scale it down or split it"
    );
    Ok(Size::new(width as u16, height as u16))
}

/// Reads a picture file.
pub fn open(path: &Path) -> Result<Imported> {
    decode(&std::fs::read(path)?, &path.extension().unwrap_or_default().to_string_lossy())
}

/// Decodes a picture file. Its first bytes say what it is; its extension counts only where they cannot.
pub fn decode(bytes: &[u8], extension: &str) -> Result<Imported> {
    let mut imported = match &*extension.to_lowercase() {
        _ if gim::is_gim(bytes) => gim::decode(bytes),
        "tpl" => tpl::decode(bytes),
        "t3x" => t3x::decode(bytes),
        "ase" | "aseprite" => aseprite::decode(bytes),
        _ => decode_common(bytes, extension),
    }?;
    // Editors leave any colour under invisible pixels, which would only waste palette entries.
    for bitmap in imported.frames.iter_mut().chain([&mut imported.picture]) {
        bitmap.pixels.iter_mut().filter(|pixel| pixel.a == 0).for_each(|pixel| *pixel = Color::CLEAR);
    }
    Ok(imported)
}

fn decode_common(bytes: &[u8], extension: &str) -> Result<Imported> {
    const UNREADABLE: &str = "it cannot be read as a picture; save it again as PNG, JPEG, BMP or TGA";
    // TGA has no signature, and can start like something else.
    let named = ImageFormat::from_extension(extension);
    let guessed =
        image::guess_format(bytes).ok().filter(|format| named != Some(ImageFormat::Tga) || format.reading_enabled());
    let format = guessed.or(named).context(UNREADABLE)?;
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().context(UNREADABLE)?;
    checked_size(decoder.dimensions().0, decoder.dimensions().1)?;
    let orientation = decoder.orientation().context(UNREADABLE)?;
    let mut image = DynamicImage::from_decoder(decoder).context(UNREADABLE)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    let picture = Bitmap::from_rgba(checked_size(image.width(), image.height())?, &image);
    Ok(Imported::single(format!("{format:?}").to_uppercase(), picture))
}
