//! A Homebrew Channel application: `boot.dol`, `meta.xml` and `icon.png`.

use crate::consoles::Package;
use crate::game::About;
use crate::process::write_if_changed;
use anyhow::{Context, Result, ensure};
use object::BigEndian as BE;
use object::elf::{self, FileHeader32};
use object::read::elf::{FileHeader, ProgramHeader};
use std::io::Cursor;
use std::path::{Path, PathBuf};

const HEADER_BYTES: usize = 0x100;
const ALIGN: usize = 32;
/// The header has seven slots for code, and then eleven for data.
const SLOTS: usize = 18;
const CODE_SLOT: usize = 0;
const DATA_SLOT: usize = 7;
const PACK_SLOT: usize = 8;
/// Where the pack's address and length go, from the entry point.
const PACK_FIELDS: usize = 32;
/// Loaders run from just above this, and the frame buffers need what is left of MEM1.
const LOAD_LIMIT: usize = 0x8110_0000;
const PACK_EXTENSION: &str = "data";

#[derive(Clone, Copy)]
struct Segment<'a> {
    address: usize,
    contents: &'a [u8],
    /// With the zeros that follow.
    size: usize,
}

pub fn write(package: &Package, folder: &Path) -> Result<PathBuf> {
    let (dol, has_pack) = dol(segments(package.program)?, package.pack);
    let binary = folder.join("boot.dol");
    write_if_changed(&binary, &dol)?;
    if has_pack {
        _ = std::fs::remove_file(pack_path(&binary));
    } else {
        write_if_changed(&pack_path(&binary), package.pack)?;
    }
    write_if_changed(&folder.join("meta.xml"), meta(package.about).as_bytes())?;
    let mut icon = Cursor::new(Vec::new());
    package.about.icon_sized(128, 48).write_to(&mut icon, image::ImageFormat::Png)?;
    write_if_changed(&folder.join("icon.png"), icon.get_ref())?;
    Ok(binary)
}

/// `NAME.data`, in the folder `NAME`.
fn pack_path(binary: &Path) -> PathBuf {
    let name = binary.parent().and_then(Path::file_name).unwrap_or_default();
    binary.with_file_name(name).with_added_extension(PACK_EXTENSION)
}

pub fn has_separate_pack(binary: &Path) -> bool {
    pack_path(binary).is_file()
}

/// The code and the data, as the target crate's linker script lays them out.
fn segments(elf: &[u8]) -> Result<[Segment<'_>; 2]> {
    let header = FileHeader32::<BE>::parse(elf)?;
    let loaded = header.program_headers(BE, elf)?.iter().filter(|segment| segment.p_type(BE) == elf::PT_LOAD);
    let segments = loaded.map(|segment| {
        let contents = segment.data(BE, elf).ok().context("a segment is cut off")?;
        let (address, size) = (segment.p_vaddr(BE) as usize, segment.p_memsz(BE) as usize);
        ensure!((address | size | contents.len()).is_multiple_of(ALIGN), "the segment at {address:#x} is misaligned");
        ensure!(address + size <= LOAD_LIMIT, "the program and its statics exceed 17 MiB; move large ones to the heap");
        Ok(Segment { address, contents, size })
    });
    let segments: Vec<_> = segments.collect::<Result<_>>()?;
    let [code, data] = segments.try_into().ok().context("the program should have two segments")?;
    ensure!(header.e_entry(BE) as usize == code.address, "the program should start with its entry point");
    Ok([code, data])
}

/// The file, and whether the pack fitted into it.
fn dol([code, data]: [Segment; 2], pack: &[u8]) -> (Vec<u8>, bool) {
    let pack_address = data.address + data.size;
    let has_pack = pack.len() <= LOAD_LIMIT - pack_address;
    let mut sections = vec![(CODE_SLOT, code.address, code.contents), (DATA_SLOT, data.address, data.contents)];
    sections.extend(has_pack.then_some((PACK_SLOT, pack_address, pack)));

    let (mut file, mut tables) = (vec![0; HEADER_BYTES], [[0; SLOTS]; 3]);
    for (slot, address, contents) in sections {
        let (offset, size) = (file.len(), contents.len().next_multiple_of(ALIGN));
        tables.iter_mut().zip([offset, address, size]).for_each(|(table, value)| table[slot] = value);
        file.extend(contents);
        file.resize(offset + size, 0);
    }
    let mut patch = |at: usize, words: &[usize]| {
        let bytes: Vec<u8> = words.iter().flat_map(|&word| (word as u32).to_be_bytes()).collect();
        file[at..][..bytes.len()].copy_from_slice(&bytes);
    };
    let zeros_and_entry = [data.address + data.contents.len(), data.size - data.contents.len(), code.address];
    patch(0, &[tables.as_flattened(), &zeros_and_entry].concat());
    if has_pack {
        patch(HEADER_BYTES + PACK_FIELDS, &[pack_address, pack.len()]);
    }
    (file, has_pack)
}

fn meta(about: &About) -> String {
    let summary = about.description.lines().next().unwrap_or_default();
    let fields = [
        ("name", &*about.title),
        ("coder", &about.author),
        ("version", &about.version),
        ("short_description", summary),
        ("long_description", &about.description),
    ];
    let element = |(tag, text): (&str, &str)| {
        // XML cannot hold other control characters, even escaped.
        let text = text.replace(|character: char| character.is_control() && !"\n\t".contains(character), "");
        format!("  <{tag}>{}</{tag}>\n", html_escape::encode_text(&text))
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<app version=\"1\">\n{}</app>\n", fields.map(element).concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: [Segment; 2] = [
        Segment { address: 0x8000_4000, contents: &[0; 64], size: 64 },
        Segment { address: 0x8000_4040, contents: &[2; 32], size: 96 },
    ];

    fn word(file: &[u8], at: usize) -> u32 {
        u32::from_be_bytes(file[at..][..4].try_into().unwrap())
    }

    #[test]
    fn a_small_pack_is_a_section_that_the_entry_point_knows() {
        let (file, has_pack) = dol(PROGRAM, b"pack!");
        assert!(has_pack);
        assert_eq!([0x00, 0x48, 0x90].map(|at| word(&file, at)), [0x100, 0x8000_4000, 64]);
        assert_eq!([0x20, 0x68, 0xb0].map(|at| word(&file, at)), [0x160, 0x8000_40a0, 32]);
        assert_eq!([0xd8, 0xdc, 0xe0].map(|at| word(&file, at)), [0x8000_4060, 64, 0x8000_4000]);
        assert_eq!([0x120, 0x124].map(|at| word(&file, at)), [0x8000_40a0, 5]);
        assert_eq!((&file[0x160..0x165], file.len()), (&b"pack!"[..], 0x180));
    }

    #[test]
    fn a_large_pack_is_left_out() {
        let (file, has_pack) = dol(PROGRAM, &vec![1; 17 << 20]);
        assert_eq!((has_pack, file.len(), word(&file, 0x124)), (false, 0x160, 0));
    }

    #[test]
    fn text_stays_text() {
        let [name, author, version, description] = Default::default();
        let title = "</name> & \0co".to_owned();
        let about = About { name, title, author, version, description, icon: Default::default() };
        assert!(meta(&about).contains("<name>&lt;/name&gt; &amp; co</name>"));
    }
}
