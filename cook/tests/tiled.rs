//! Tiled's maps: real ones, and ours as another machine would save it.

mod common;

use common::{corpus, showcase};
use retrohal_cook::{Target, cook, inspect, scan_file};
use std::fs;

#[test]
fn corpus_maps_give_their_expected_facts_or_are_refused_by_name() {
    let Some((folder, expected)) = corpus("tmx") else { return };
    for (name, facts) in &expected {
        let described = inspect::describe(&scan_file(&folder.join(name)).unwrap()[0]);
        if facts["orientation"] != "orthogonal" {
            let message = format!("{:#}", described.unwrap_err());
            assert!(message.contains(facts["orientation"].as_str().unwrap()), "{name}: {message}");
            continue;
        }
        let described = described.unwrap_or_else(|error| panic!("{name}: {error:#}"));
        assert_eq!(described["objects"], facts["objects"], "{name}");
        if facts["infinite"] != "1" {
            assert_eq!(described["width"].to_string(), facts["width"], "{name}");
        }
        for layer in facts["tile_layers"].as_array().unwrap().iter().filter(|layer| layer["nonempty"].is_u64()) {
            let is_it = |ours: &serde_json::Value| [&ours["tiles"], &ours["pictures"]].contains(&&layer["nonempty"]);
            assert!(described["layers"].as_array().unwrap().iter().any(is_it), "{name}: {layer} in {described:?}");
        }
    }
}

#[test]
fn letter_case_separators_and_line_ends_change_nothing() {
    let (original, folder) = (showcase("dusk.tmx"), tempfile::tempdir().unwrap());
    let scenery = showcase("../scenery/").canonicalize().unwrap();
    fs::create_dir(folder.path().join("art")).unwrap();
    for file in scenery.read_dir().unwrap().flatten() {
        fs::copy(file.path(), folder.path().join("art").join(file.file_name())).unwrap();
    }
    let text = fs::read_to_string(&original).unwrap().replace("../scenery/", "ART\\").replace('\n', "\r\n");
    let copy = folder.path().join("Dusk.TMX");
    fs::write(&copy, format!("\u{feff}{text}")).unwrap();
    let cooked = |path| {
        let entries = cook(&scan_file(path).unwrap(), Target::Psp).unwrap();
        entries.into_iter().map(|entry| entry.bytes).collect::<Vec<_>>()
    };
    assert!(cooked(&original) == cooked(&copy));
}
