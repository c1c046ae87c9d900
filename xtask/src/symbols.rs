//! Turning a crash report's addresses into function names and lines.

use addr2line::Loader;
use anyhow::{Result, anyhow};
use object::LittleEndian;
use object::elf::{FileHeader32, SHT_NULL, SHT_REL, SectionHeader32};
use object::read::elf::FileHeader;
use std::path::Path;

/// The lines of `report`, with each line of addresses replaced by a line for each function at them.
pub fn annotate(report: &str, elf: &Path) -> Result<Vec<String>> {
    let (mut lines, mut loader) = (Vec::new(), None);
    for line in report.lines() {
        let addresses: Option<Vec<_>> = line.split_whitespace().map(address).collect();
        let Some(addresses) = addresses.filter(|addresses| !addresses.is_empty()) else {
            lines.push(line.to_owned());
            continue;
        };
        let loader = match &mut loader {
            Some(loader) => loader,
            None => loader.insert(load(elf).map_err(|error| anyhow!("{}: {error}", elf.display()))?),
        };
        for address in addresses {
            // A return address is just past its call, which may be the function's last instruction.
            let places = describe(loader, address.saturating_sub(1)).filter(|places| !places.is_empty());
            lines.extend(
                places.unwrap_or(vec!["?".to_owned()]).iter().map(|place| format!("  {address:#010x} {place}")),
            );
        }
    }
    Ok(lines)
}

/// Some consoles' programs keep their relocations. The loader would apply them a second time, so it gets a copy
/// in which they are hidden.
fn load(elf: &Path) -> Result<Loader, Box<dyn std::error::Error>> {
    let mut bytes = std::fs::read(elf)?;
    let Ok(file) = FileHeader32::<LittleEndian>::parse(&*bytes).copied() else { return Loader::new(elf) };
    let Ok(endian) = file.endian() else { return Loader::new(elf) };
    let table = bytes.get_mut(file.e_shoff(endian) as usize..).unwrap_or_default();
    let sections = object::pod::slice_from_bytes_mut::<SectionHeader32<_>>(table, file.e_shnum(endian).into());
    for section in sections.map_err(|()| "its section table is cut off")?.0 {
        if section.sh_type.get(endian) == SHT_REL {
            section.sh_type.set(endian, SHT_NULL);
        }
    }
    let copy = tempfile::NamedTempFile::new()?;
    std::fs::write(&copy, bytes)?;
    Loader::new(copy.path())
}

fn address(word: &str) -> Option<u64> {
    u64::from_str_radix(word.to_lowercase().strip_prefix("0x")?, 16).ok()
}

/// The functions at `address`, inlined ones first.
fn describe(loader: &Loader, address: u64) -> Option<Vec<String>> {
    let (mut frames, mut places) = (loader.find_frames(address).ok()?, Vec::new());
    while let Some(frame) = frames.next().ok()? {
        let name = frame.function.as_ref().and_then(|name| name.demangle().ok()).unwrap_or_default();
        let place = frame.location.and_then(|at| Some(format!(" at {}:{}", at.file?, at.line?)));
        places.push(format!("{name}{}", place.unwrap_or_default()));
    }
    if places.is_empty() {
        places.extend(loader.find_symbol(address).map(|name| addr2line::demangle_auto(name.into(), None).into_owned()));
    }
    Some(places)
}
