//! Picture files of every kind: real ones, ones that we write, and damaged ones.

mod common;

use common::{conformance, corpus, crc, mutated, worst_error};
use retrohal_cook::bitmap::Bitmap;
use retrohal_cook::import::{self, gim};
use retrohal_cook::{Target, cook, scan_file};
use retrohal_hal::texture::Format;
use retrohal_hal::{Color, Size};
use std::fs;

#[test]
fn corpus_pngs_give_their_expected_pixels() {
    let Some((folder, expected)) = corpus("png") else { return };
    assert!(expected.len() > 100);
    for (name, facts) in expected {
        let picture = import::open(&folder.join(&name)).unwrap().picture;
        assert_eq!([&facts["width"], &facts["height"]], [picture.size.width, picture.size.height], "{name}");
        if let Some(wanted) = facts["rgba8_crc32"].as_str() {
            assert_eq!(crc(bytemuck::cast_slice(&picture.pixels)), wanted, "{name}");
        }
    }
}

#[test]
fn corpus_gims_give_their_expected_pixels() {
    let Some((folder, expected)) = corpus("gim") else { return };
    assert!(expected.len() > 10);
    for path in expected.keys().map(|name| folder.join(name)) {
        let wanted = import::open(&path.with_extension("expected.png")).unwrap().picture;
        assert!(import::open(&path).unwrap().picture == wanted, "{}", path.display());
    }
}

#[test]
fn corpus_tpls_are_as_near_to_their_sources_as_their_encoder_left_them() {
    let Some((folder, _)) = corpus("tpl") else { return };
    for (name, source, worst) in [("mud.tpl", "Mud.bmp", 82), ("sky.tpl", "Sky.bmp", 32)] {
        let [picture, source] = [name, source].map(|name| import::open(&folder.join(name)).unwrap().picture);
        assert_eq!(picture.size, source.size);
        assert!(worst_error(&picture, &source).abs_diff(worst) <= 1, "{name}: {}", worst_error(&picture, &source));
    }
}

#[test]
fn corpus_t3xs_hold_their_sources_even_where_turned() {
    let Some((folder, _)) = corpus("t3x") else { return };
    for path in ["cube_pause/pause", "prism/sprites", "prism_shooter/shootersprites"].map(|name| folder.join(name)) {
        let script = fs::read_to_string(path.with_extension("t3s")).unwrap();
        let sources: Vec<_> = script
            .lines()
            .skip(1)
            .map(|name| import::open(&path.with_file_name(name.trim())).unwrap().picture)
            .collect();
        assert!(import::open(&path.with_extension("t3x")).unwrap().frames == sources, "{}", path.display());
    }
}

#[test]
fn every_gim_that_we_write_reads_back() {
    for &format in Target::Psp.formats() {
        for (width, height) in [(1, 1), (33, 5), (120, 8), (112, 20)] {
            // Two colours that every format holds exactly.
            let colors = [Color::rgb(255, 0, 0), Color::rgb(0, 255, 255)];
            let bitmap = Bitmap::from_fn(Size::new(width, height), |x, y| colors[(x * x + y * 3) % 5 % 2]);
            for (is_linear, is_big_endian) in [(false, false), (false, true), (true, false), (true, true)] {
                let options = gim::Options { format: Some(format), is_linear, is_big_endian };
                let read = import::decode(&gim::encode(&bitmap, options).unwrap(), "gim").unwrap().picture;
                assert!(read == bitmap, "{options:?} at {width}x{height}");
            }
        }
    }
}

#[test]
fn common_formats_agree_whatever_their_extension_says() {
    let image = image::RgbImage::from_fn(24, 10, |x, y| image::Rgb([x as u8 * 9, y as u8 * 20, 77]));
    let wanted = Bitmap::from_fn(Size::new(24, 10), |x, y| Color::rgb(x as u8 * 9, y as u8 * 20, 77));
    for (format, extension, worst) in [("png", "JPG", 0), ("bmp", "bmp", 0), ("tga", "TGA", 0), ("jpg", "png", 12)] {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image.write_to(&mut bytes, image::ImageFormat::from_extension(format).unwrap()).unwrap();
        assert!(
            worst_error(&import::decode(bytes.get_ref(), extension).unwrap().picture, &wanted) <= worst,
            "{format}"
        );
    }
}

#[test]
fn a_picture_that_claims_to_be_huge_is_refused() {
    let mut png = fs::read(conformance("badge.png")).unwrap();
    png[16..24].copy_from_slice([100_000u32; 2].map(u32::to_be_bytes).as_flattened());
    let crc = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&crc.to_be_bytes());
    let message = format!("{:#}", import::decode(&png, "png").unwrap_err());
    assert!(message.contains("100000x100000 pixels; the limit is 16384"), "{message}");
}

#[test]
fn aseprite_tags_become_animations_and_hidden_groups_stay_hidden() {
    let file = import::open(&conformance("spinner.aseprite")).unwrap();
    let found: Vec<_> =
        file.animations.iter().map(|animation| (&*animation.name, &animation.steps[..], animation.repeats)).collect();
    let expected: [(_, &[_], _); 4] = [
        ("swing", &[(0, 200), (1, 300), (2, 400), (3, 500), (2, 600), (1, 700)], true),
        ("back once", &[(3, 100), (2, 200), (1, 300)], false),
        ("sway", &[(2, 100), (1, 200), (0, 400), (1, 500)], true),
        ("all", &[(0, 200), (1, 300), (2, 400), (3, 500)], true),
    ];
    assert_eq!(found, expected);
    assert_eq!([0, 15].map(|at| file.frames[0].pixels[at]), [Color::rgb(255, 255, 0), Color::CLEAR]);
}

#[test]
fn both_kinds_of_font_give_the_same_kerning() {
    for name in ["wedge.ttf", "wedge-cff.otf"] {
        let cooked = cook(&scan_file(&conformance(name)).unwrap(), Target::Wii).unwrap();
        let font: retrohal_core::text::FontDescription = cooked.last().unwrap().description().unwrap();
        assert_eq!(font.characters.iter().map(|&(character, _)| character).collect::<String>(), " ?ATVoé");
        assert_eq!(font.kerning, [([2, 4], -96), ([3, 5], -58), ([3, 6], -58), ([4, 2], -96)], "{name}");
        assert_eq!(font.line_height, 24);
    }
}

/// A TPL of one 8x4 picture of 8-bit indices, with a palette of red and see-through green.
fn tpl() -> Vec<u8> {
    let words = [0x0020_af30, 1, 12, 20, 32, 4 << 16 | 8, 9, 48, 2 << 16, 2, 44, 0xfc00_30f0u32];
    words.into_iter().flat_map(u32::to_be_bytes).chain((0..32).map(|at| u8::from(at == 9))).collect()
}

/// A T3X of one 3x2 picture in an 8x8 grey texture.
fn t3x() -> Vec<u8> {
    let region = [3u16, 2, 0, 1024, 384, 768].map(u16::to_le_bytes);
    [
        &[1, 0, 0, 7, 0],
        region.as_flattened(),
        &[0x10, 64, 0, 0, 0b0011_1100, 10, 20, 0xf0, 1, 0xf0, 1, 0xf0, 1, 0x50, 1],
    ]
    .concat()
}

#[test]
fn a_tpl_with_a_palette_and_a_t3x_of_one_picture_decode() {
    let picture = import::decode(&tpl(), "tpl").unwrap().picture;
    assert_eq!([picture.pixels[0], picture.pixels[9]], [Color::rgb(255, 0, 0), Color::rgba(0, 255, 0, 109)]);
    let picture = import::decode(&t3x(), "t3x").unwrap().picture;
    assert_eq!(picture.pixels.iter().map(|pixel| pixel.g).collect::<Vec<_>>(), [10, 20, 10, 10, 20, 10]);
}

#[test]
fn damaged_files_give_errors_and_never_panic() {
    let badge = import::open(&conformance("badge.png")).unwrap().picture.crop(Size::new(13, 9).into());
    let gim = |format| gim::encode(&badge, gim::Options { format: Some(format), ..Default::default() }).unwrap();
    let files = [
        ("gim", gim(Format::Index4)),
        ("gim", gim(Format::Dxt5)),
        ("gim", gim(Format::Rgba4)),
        ("tpl", tpl()),
        ("t3x", t3x()),
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for (extension, bytes) in files {
        let refused = (0..3000).filter(|_| import::decode(&mutated(&bytes, &mut random), extension).is_err()).count();
        assert!((100..2950).contains(&refused), "{extension}: {refused}");
    }
}
