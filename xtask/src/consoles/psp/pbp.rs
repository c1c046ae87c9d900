//! `EBOOT.PBP`, and the `PARAM.SFO` in it that the system's menu reads.

use super::Fields;
use crate::game::About;
use anyhow::{Result, ensure};
use image::ImageFormat;
use std::io::Cursor;

const PBP_VERSION: u32 = 0x0001_0000;
const SFO_VERSION: u32 = 0x0101;
const SFO_HEADER_BYTES: usize = 20;
const TITLE_BYTES: usize = 127;
const ICON: (u32, u32) = (144, 80);

pub fn assemble(about: &About, module: &[u8], pack: &[u8]) -> Result<Vec<u8>> {
    let mut icon = Vec::new();
    about.icon_sized(ICON.0, ICON.1).write_to(&mut Cursor::new(&mut icon), ImageFormat::Png)?;
    let (animated_icon, overlay, background, music) = (&[], &[], &[], &[]);
    let parts: [&[u8]; 8] = [&sfo(about), &icon, animated_icon, overlay, background, music, module, pack];

    let mut file = b"\0PBP".to_vec();
    file.words(&[PBP_VERSION]);
    let mut offset = file.len() + 4 * parts.len();
    for part in parts {
        file.words(&[offset as u32]);
        offset += part.len();
    }
    ensure!(i32::try_from(offset).is_ok(), "the PSP cannot seek in a file of 2 GiB or more; make the assets smaller");
    parts.iter().for_each(|part| file.extend_from_slice(part));
    Ok(file)
}

enum Value<'a> {
    Number(u32),
    Text(&'a str),
}

/// A header, an index sorted by key, the keys, then the values.
fn sfo(about: &About) -> Vec<u8> {
    let title = about.title.replace('\0', " ");
    let mut numbers = about.version.split('.').map(|number| number.parse().unwrap_or(0u64).min(99));
    let version = format!("{:02}.{:02}", numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    let entries = [
        ("APP_VER", Value::Text(&version)),
        ("BOOTABLE", Value::Number(1)),
        // A game on a Memory Stick.
        ("CATEGORY", Value::Text("MG")),
        // The id that homebrew has always shared, and that emulators know as such.
        ("DISC_ID", Value::Text("UCJS10041")),
        ("DISC_VERSION", Value::Text("1.00")),
        ("PARENTAL_LEVEL", Value::Number(1)),
        ("PSP_SYSTEM_VER", Value::Text("1.00")),
        // Every region.
        ("REGION", Value::Number(0x8000)),
        ("TITLE", Value::Text(&title[..title.floor_char_boundary(TITLE_BYTES)])),
    ];
    let (mut index, mut keys, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for (key, value) in &entries {
        let (kind, bytes) = match value {
            Value::Number(number) => (0x0404, number.to_le_bytes().to_vec()),
            Value::Text(text) => (0x0204, [text.as_bytes(), &[0]].concat()),
        };
        index.halves(&[keys.len() as u16, kind]);
        index.words(&[bytes.len(), bytes.len().next_multiple_of(4), values.len()].map(|number| number as u32));
        keys.extend(key.bytes().chain([0]));
        values.extend(bytes);
        values.pad_to_word();
    }
    keys.pad_to_word();
    let (mut header, keys_at) = (b"\0PSF".to_vec(), SFO_HEADER_BYTES + index.len());
    header.words(&[SFO_VERSION, keys_at as u32, (keys_at + keys.len()) as u32, entries.len() as u32]);
    [header, index, keys, values].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::RgbaImage;
    use std::collections::BTreeMap;

    fn word(bytes: &[u8], at: usize) -> usize {
        u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
    }

    fn read_sfo(sfo: &[u8]) -> BTreeMap<&str, &[u8]> {
        let entry = |index: usize| {
            let at = SFO_HEADER_BYTES + 16 * index;
            let key = std::ffi::CStr::from_bytes_until_nul(&sfo[word(sfo, 8) + word(sfo, at) % 0x1_0000..]).unwrap();
            (key.to_str().unwrap(), &sfo[word(sfo, 12) + word(sfo, at + 12)..][..word(sfo, at + 4)])
        };
        let entries: Vec<_> = (0..word(sfo, 16)).map(entry).collect();
        assert!(entries.is_sorted());
        entries.into_iter().collect()
    }

    #[test]
    fn every_part_is_where_the_header_says_and_a_long_title_is_cut_whole() {
        let about = About {
            name: "hop".into(),
            title: format!("a\0{}", "é".repeat(90)),
            author: String::new(),
            version: "3.140.1-beta".into(),
            description: String::new(),
            icon: RgbaImage::new(48, 48),
        };
        let file = assemble(&about, b"module", b"pack").unwrap();
        let part = |index: usize| &file[word(&file, 8 + 4 * index)..word(&file, 12 + 4 * index)];
        assert_eq!((part(6), &file[word(&file, 36)..]), (&b"module"[..], &b"pack"[..]));
        assert_eq!(image::load_from_memory(part(1)).unwrap().into_rgba8().dimensions(), ICON);
        let values = read_sfo(part(0));
        assert_eq!(values["TITLE"], format!("a {}\0", "é".repeat(62)).as_bytes());
        assert_eq!((values["APP_VER"], values["BOOTABLE"]), (&b"03.99\0"[..], &[1, 0, 0, 0][..]));
    }
}
