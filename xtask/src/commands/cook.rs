use super::{Targets, parse_targets};
use crate::cooking;
use anyhow::{Context, Result, ensure};
use retrohal_cook::budget::Amount;
use retrohal_cook::{fingerprint, pack, write_whole};
use retrohal_core::launch::Launch;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of assets
    folder: PathBuf,
    /// wii, psp, 3ds, desktop or all
    #[arg(long, value_parser = parse_targets)]
    target: Targets,
    /// The pack to write [default: dist/TARGET/FOLDER.pack]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { folder, target: Targets(targets), out }: Arguments) -> Result<()> {
    ensure!(folder.is_dir(), "{}: there is no such folder", folder.display());
    ensure!(out.is_none() || targets.len() == 1, "--out names one pack; give one target with it");
    let real_folder = folder.canonicalize()?;
    let sources = retrohal_cook::scan(&std::path::absolute(&folder)?)?;
    ensure!(!sources.is_empty(), "{}: it has no assets", folder.display());
    let caches = dirs::cache_dir().context("there is no cache folder; set HOME")?.join("retrohal/cooked");
    let caches = caches.join(format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(&real_folder)));
    for target in targets {
        let name = Path::new(real_folder.file_name().unwrap_or("assets".as_ref())).with_added_extension("pack");
        let out = out.clone().unwrap_or(Path::new("dist").join(target.name()).join(name));
        // With nothing changed, not even the cache needs to be read.
        let (inputs, record) = (fingerprint(&sources, target), caches.join(format!("{target}.last")));
        let state = || {
            format!(
                "{inputs:x} {:?} {:?}",
                out.canonicalize().ok(),
                out.metadata().ok().map(|file| (file.len(), file.modified().ok()))
            )
        };
        if fs::read_to_string(&record).is_ok_and(|last| last == state()) {
            eprintln!("{target}: {} is up to date", out.display());
            continue;
        }
        let cooked = cooking::cook(&sources, target, &caches.join(target.name()))?;
        let bytes = pack::assemble(&cooked, target, Launch::default())?;
        write_whole(&out, &[&bytes])?;
        write_whole(&record, &[state().as_bytes()])?;
        eprintln!(
            "{target}: {}, {}; copy it into the game's folder on the card",
            out.display(),
            Amount(bytes.len() as u64)
        );
        cooking::print_budget(&cooked, target);
    }
    Ok(())
}
