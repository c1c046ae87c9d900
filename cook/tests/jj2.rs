//! Jazz Jackrabbit 2 files: real ones, cut-off ones and damaged ones.

mod common;

use common::{corpus, crc, mutated, showcase};
use retrohal_cook::jj2::{Level, Tileset};
use retrohal_cook::{Target, cook, scan, scan_file};
use std::fs;

#[test]
fn corpus_levels_and_tilesets_give_their_expected_facts() {
    let Some((folder, expected)) = corpus("jj2") else { return };
    let mut levels = 0;
    for (name, facts) in expected.iter().filter(|(_, facts)| facts["kind"] == "level") {
        let level = Level::parse(&fs::read(folder.join(name)).unwrap()).unwrap();
        assert_eq!(level.tileset, facts["tileset"].as_str().unwrap(), "{name}");
        assert_eq!(crc(bytemuck::cast_slice(&level.events)), facts["events_crc32"], "{name}");
        assert_eq!(level.animations.len(), facts["animated_tile_count"], "{name}");
        for (layer, facts) in level.layers.iter().zip(facts["layers"].as_array().unwrap()) {
            assert_eq!(crc(bytemuck::cast_slice(&layer.cells)), facts["tiles_crc32"], "{name}");
            assert_eq!([&facts["speed_x"], &facts["speed_y"]], [layer.speed[0], layer.speed[1]], "{name}");
        }
        levels += 1;
    }
    assert!(levels >= 10);
    let tileset = Tileset::parse(&fs::read(folder.join("teeworlds_tsf.j2t")).unwrap()).unwrap();
    assert_eq!(tileset.tiles.len(), expected["teeworlds_tsf.j2t"]["tile_count"]);
    assert_eq!(crc(tileset.masks.as_flattened()), expected["teeworlds_tsf.j2t"]["masks_crc32"]);
}

#[test]
fn what_is_written_reads_back_with_or_without_the_notice() {
    let level = Level::parse(&fs::read(showcase("meadow.j2l")).unwrap()).unwrap();
    assert_eq!(Level::parse(&level.to_bytes()).unwrap(), level);
    assert_eq!(Level::parse(&level.to_bytes()[180..]).unwrap(), level);
    let tileset = Tileset::parse(&fs::read(showcase("meadow.j2t")).unwrap()).unwrap();
    assert_eq!(Tileset::parse(&tileset.to_bytes().unwrap()).unwrap(), tileset);
}

#[test]
fn a_missing_tileset_is_named_and_any_letter_case_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join("Level.J2L");
    fs::copy(showcase("meadow.j2l"), &level).unwrap();
    for error in [scan_file(&level).unwrap_err(), cook(&scan(folder.path()).unwrap(), Target::Psp).unwrap_err()] {
        let message = format!("{error:#}");
        assert!(message.contains("Level.J2L: its tileset, meadow.j2t, is missing; copy"), "{message}");
    }
    fs::copy(showcase("meadow.j2t"), folder.path().join("MEADOW.J2T")).unwrap();
    assert_eq!(scan_file(&level).unwrap()[1].name, "meadow.j2t");
}

#[test]
fn a_level_cut_off_anywhere_says_so() {
    let bytes = fs::read(showcase("meadow.j2l")).unwrap();
    for len in 0..bytes.len() {
        assert!(Level::parse(&bytes[..len]).unwrap_err().to_string().contains("cut off"), "at {len}");
    }
}

/// Changes bytes inside the zlib streams, where their checksums would otherwise hide the damage from the parser.
fn mutated_inside(file: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let (mut header, mut body, mut rest) = (file[..230].to_vec(), Vec::new(), &file[262..]);
    let chosen = random.usize(..4);
    for (index, sizes) in file[230..262].chunks(8).enumerate() {
        let packed = rest.split_off(..u32::from_le_bytes(sizes[..4].try_into().unwrap()) as usize).unwrap();
        let mut plain = miniz_oxide::inflate::decompress_to_vec_zlib(packed).unwrap();
        if index == chosen {
            // A level's layer table and a tileset's tile count lie past the start.
            let from = [0, 1024, 8403][random.usize(..3)].min(plain.len() - 1);
            plain = [&plain[..from], &mutated(&plain[from..], random)].concat();
        }
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(&plain, 0);
        header.extend([packed.len() as u32, plain.len() as u32].map(u32::to_le_bytes).as_flattened());
        body.extend(packed);
    }
    [header, body].concat()
}

#[test]
fn damaged_files_give_errors_and_never_panic() {
    let [level, tileset] = ["meadow.j2l", "meadow.j2t"].map(|name| fs::read(showcase(name)).unwrap());
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..600 {
        let damage = if round % 3 == 0 { mutated } else { mutated_inside };
        match Level::parse(&damage(&level, &mut random)) {
            Ok(level) => level
                .layers
                .iter()
                .flat_map(|layer| &layer.cells)
                .for_each(|&cell| _ = level.animation(level.split(cell).0).map(|a| a.steps())),
            Err(_) => refused += 1,
        }
        refused += usize::from(Tileset::parse(&damage(&tileset, &mut random)).is_err());
    }
    assert!((200..1100).contains(&refused), "{refused}");
}
