//! The SMDH: the title, author and icon that the launcher shows.

use image::RgbaImage;
use image::imageops::{self, FilterType};
use retrohal_3ds::gpu::Layout;
use retrohal_backend::TextureLayout;
use retrohal_hal::Color;
use retrohal_hal::texture::Format;

const LANGUAGES: usize = 16;
const EVERY_REGION: u32 = 0x7FFF_FFFF;
const VISIBLE: u32 = 1 << 0;
const ALLOWS_STEREO: u32 = 1 << 2;

pub fn write(title: &str, description: &str, author: &str, picture: &RgbaImage) -> Vec<u8> {
    let names = [text(title, 64), text(description, 128), text(author, 64)].concat();
    let (ratings, matchmaking, other_settings) = ([0; 16], [0; 12], [0; 20]);
    let (regions, flags) = (EVERY_REGION.to_le_bytes(), (VISIBLE | ALLOWS_STEREO).to_le_bytes());
    let settings = [&ratings[..], &regions, &matchmaking, &flags, &other_settings].concat();
    [b"SMDH\0\0\0\0".to_vec(), names.repeat(LANGUAGES), settings, icon(picture, 24), icon(picture, 48)].concat()
}

/// As many whole characters as fit before a NUL in a field of `units`.
fn text(text: &str, units: usize) -> Vec<u8> {
    let mut field = Vec::new();
    for character in text.chars() {
        if field.len() + character.len_utf16() >= units {
            break;
        }
        field.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    field.resize(units, 0);
    field.into_iter().flat_map(u16::to_le_bytes).collect()
}

/// A square picture, on white, as an RGB565 texture.
fn icon(picture: &RgbaImage, side: u32) -> Vec<u8> {
    let mut square = RgbaImage::from_pixel(picture.width(), picture.height(), [255; 4].into());
    imageops::overlay(&mut square, picture, 0, 0);
    let mut bytes = vec![0; 2 * (side * side) as usize];
    for (x, y, pixel) in imageops::resize(&square, side, side, FilterType::Triangle).enumerate_pixels() {
        let texel = Layout::pack(Format::Rgb565, Color::from(pixel.0));
        Layout::place(Format::Rgb565, side as usize, x as usize, y as usize).store(Format::Rgb565, &mut bytes, texel);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_at_their_offsets_and_long_names_are_cut_between_characters() {
        let smdh = write(&"🎮".repeat(40), "b", "c", &RgbaImage::from_pixel(5, 5, [255, 0, 0, 255].into()));
        assert_eq!(smdh.len(), 0x36C0);
        assert_eq!(smdh[8 + 120..8 + 130], [0x3C, 0xD8, 0xAE, 0xDF, 0, 0, 0, 0, b'b', 0]);
        assert_eq!((smdh[0x388], smdh[0x2018], smdh[0x2028]), (b'c', 0xFF, 5));
        assert!(smdh[0x2040..].chunks(2).all(|texel| texel == [0x00, 0xF8]));
    }
}
