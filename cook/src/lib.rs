//! Users' files in, one native asset pack for each console out.

pub mod bitmap;
pub mod jj2;
mod level;
pub mod pack;
mod picture;
mod reader;
mod target;
pub mod texture;

pub use retrohal_scan::{Kind, Source};
pub use target::Target;

use anyhow::{Context, Result, anyhow, ensure};
use pack::Cooked;
use rayon::prelude::*;
use std::path::Path;

/// Every asset in a folder.
pub fn scan(folder: &Path) -> Result<Vec<Source>> {
    retrohal_scan::scan(folder).map_err(|message| anyhow!(message))
}

/// One file, first, and then the files beside it that it needs.
pub fn scan_file(path: &Path) -> Result<Vec<Source>> {
    ensure!(path.is_file(), "{}: there is no such file", path.display());
    let path = &std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(path);
    let source =
        Source::new(folder, path).with_context(|| format!("{}: this is not a kind of asset", path.display()))?;
    let mut needed = Vec::new();
    if source.kind == Kind::TileLevel {
        let beside: Vec<_> = folder.read_dir()?.filter_map(|entry| Source::new(folder, &entry.ok()?.path())).collect();
        let tile_set = level::read(&source).and_then(|level| level::find_tile_set(&source, &level, &beside));
        needed.push(tile_set.with_context(|| path.display().to_string())?.clone());
    }
    Ok([vec![source], needed].concat())
}

/// Cooks every source for one console.
pub fn cook(sources: &[Source], target: Target) -> Result<Vec<Cooked>> {
    let cook_one = |source: &Source| match source.kind {
        Kind::Picture => picture::cook(source, target),
        Kind::Bytes => pack::cook_bytes(&source.name, &std::fs::read(&source.path)?).map(|cooked| vec![cooked]),
        Kind::TileSet => level::cook_tile_set(source, target),
        Kind::TileLevel => level::cook_level(source, sources, target),
    };
    let results: Vec<_> =
        sources.par_iter().map(|source| cook_one(source).with_context(|| source.path.display().to_string())).collect();
    Ok(results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Reads a text file that a user wrote: UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned())
}
