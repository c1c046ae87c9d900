//! Lists an asset folder without opening its assets. The cook and the typed constants both start here, so they agree.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

/// What a file becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A picture.
    Picture,
    /// A Jazz Jackrabbit 2 tileset.
    TileSet,
    /// A Jazz Jackrabbit 2 level.
    TileLevel,
    /// Any other file, kept as it is.
    Bytes,
}

impl Kind {
    /// The kind that a file's extension says, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "png" => Some(Self::Picture),
            "j2t" => Some(Self::TileSet),
            "j2l" => Some(Self::TileLevel),
            _ => Some(Self::Bytes),
        }
    }
}

/// One file to cook.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Where it is.
    pub path: PathBuf,
    /// Its name in the pack.
    pub name: String,
    /// What it becomes.
    pub kind: Kind,
}

impl Source {
    /// The file at `path`, named by its place under `folder`. `None` if it is not an asset.
    pub fn new(folder: &Path, path: &Path) -> Option<Self> {
        let parts: Vec<_> = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy()).collect();
        Some(Self { path: path.to_owned(), name: asset_name(&parts.join("/")), kind: Kind::of(path)? })
    }

    /// Its constant's modules, and then its name.
    pub fn constant(&self) -> Vec<String> {
        let stem = self.name.rsplit_once('.').map_or(&*self.name, |(stem, _)| stem);
        let mut path: Vec<_> = stem.split('/').map(identifier).collect();
        if let Some(name) = path.last_mut() {
            // A level and its tileset often share a name.
            *name =
                name.to_uppercase().nfc().collect::<String>() + if self.kind == Kind::TileSet { "_TILES" } else { "" };
        }
        path
    }
}

/// The one spelling of a name: macOS stores accents apart from their letters, and cards ignore letter case.
pub fn asset_name(text: &str) -> String {
    text.to_lowercase().nfc().collect()
}

fn identifier(text: &str) -> String {
    let words: Vec<_> =
        text.split(|c| c == '_' || !unicode_ident::is_xid_continue(c)).filter(|w| !w.is_empty()).collect();
    match words.join("_") {
        name if name.is_empty() => "unnamed".to_owned(),
        name if matches!(&*name, "self" | "super" | "crate") => name + "_",
        name if name.starts_with(unicode_ident::is_xid_start) => name,
        name => format!("_{name}"),
    }
}

/// Every asset under `folder`, sorted by name. A missing folder has none.
pub fn scan(folder: &Path) -> Result<Vec<Source>, String> {
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let mut sources = Vec::new();
    let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    for entry in
        WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
        let entry = entry.map_err(|error| error.to_string())?;
        sources.extend(entry.file_type().is_file().then(|| Source::new(folder, entry.path())).flatten());
    }
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    let mut taken = HashMap::new();
    for source in &sources {
        if let Some(other) = taken.insert(source.constant(), &source.path) {
            let (first, second, constant) = (other.display(), source.path.display(), source.constant().join("::"));
            return Err(format!("{first} and {second} would both be assets::{constant}; rename one of them"));
        }
    }
    Ok(sources)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan_files(names: &[&str]) -> Result<Vec<(String, String)>, String> {
        let folder = tempfile::tempdir().unwrap();
        for name in names {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        Ok(scan(folder.path())?.into_iter().map(|source| (source.constant().join("::"), source.name)).collect())
    }

    #[test]
    fn ordinary_names_become_constants() {
        let found = scan_files(&["Big Bad/He\u{301}ros (2).PNG", "1up.png", "a.j2l", "a.j2t", "._a.png", ".git/x.png"]);
        let expected =
            [("_1UP", "1up.png"), ("A", "a.j2l"), ("A_TILES", "a.j2t"), ("big_bad::HÉROS_2", "big bad/héros (2).png")];
        assert_eq!(found.unwrap(), expected.map(|(constant, name)| (constant.to_owned(), name.to_owned())));
    }

    #[test]
    fn names_that_collide_are_reported() {
        let message = scan_files(&["big-bat.png", "big bat.png"]).unwrap_err();
        assert!(message.contains("big-bat.png") && message.contains("big bat.png") && message.contains("BIG_BAT"));
    }
}
