use super::{Passed, Reason, same};
use crate::Part;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use retrohal::hal::Error;
use retrohal::hal::storage::WriteMode::{Append, Replace};
use retrohal::prelude::*;
use retrohal::{ErrorKind, File};
use serde::{Deserialize, Serialize};

/// Layout 1 of a save, holding [`Progress::example`]. Every later retrohal must read these very bytes.
const RELEASED_SAVE: &[u8] = include_bytes!("progress.sva");

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Progress {
    name: String,
    score: u64,
    position: [f32; 2],
    depth: i16,
    controls: Bindings<u8>,
}

impl Save for Progress {
    const VERSION: u16 = 3;
}

impl Progress {
    fn example() -> Self {
        let controls = Bindings::new([(1, Buttons::A | Buttons::START)]);
        Self { name: "Zoë".into(), score: 0x0102_0304_0506, position: [1.5, -1e9], depth: -300, controls }
    }
}

fn console_error<T>(result: Result<T>) -> Option<Error> {
    if let Some(ErrorKind::Console(error)) = result.err().map(|error| error.kind()) { Some(error) } else { None }
}

fn read(file: &mut File, offset: u32, len: u32) -> Result<Vec<u8>> {
    // One byte in, so that the buffer is not aligned; and with a byte on each side that must not change.
    let mut bytes = vec![0xee; len as usize + 2];
    file.read_at(offset, &mut bytes[1..=len as usize])?;
    assert_eq!([bytes.remove(0), bytes.pop().unwrap_or(0)], [0xee; 2], "a read wrote outside its buffer");
    Ok(bytes)
}

fn read_all(console: &mut Console, name: &str) -> Result<Vec<u8>> {
    let mut file = console.open_file(name)?;
    let size = file.size();
    read(&mut file, 0, size)
}

pub fn files(console: &mut Console) -> Result<Passed, Reason> {
    let long: Vec<u8> = (0..70_000u32).map(|at| (at % 253) as u8).collect();
    console.write_file("Test_1.bin", &long, Replace)?;
    same!(read_all(console, "TEST_1.BIN")? == long, true);
    console.write_file("test_1.BIN", b"short", Replace)?;
    console.write_file("test_1.bin", b" and more", Append)?;
    same!(read_all(console, "test_1.bin")?, b"short and more");
    same!(console.files()?.iter().filter(|name| name.eq_ignore_ascii_case("test_1.bin")).count(), 1);

    let mut open = (0..5).map(|_| console.open_file("test_1.bin")).collect::<Result<Vec<_>>>()?;
    for (offset, file) in (0..).zip(&mut open) {
        same!(read(file, offset, 1)?[0], b"short"[offset as usize]);
    }
    same!(console_error(read(&mut open[0], 10, 5)), Some(Error::CutOff));
    same!(console_error(read(&mut open[0], u32::MAX - 1, 5)), Some(Error::CutOff));
    drop(open);

    console.remove_file("test_1.bin")?;
    same!(console_error(console.open_file("test_1.bin")), Some(Error::NotFound));
    same!(console_error(console.remove_file("test_1.bin")), Some(Error::NotFound));
    same!(console_error(console.open_file("../test_1.bin")), Some(Error::BadName));
    Ok(Passed::Yes)
}

pub fn players_file(console: &mut Console) -> Result<Passed, Reason> {
    const NAME: &str = "a player's large file.bin";
    if !console.files()?.iter().any(|name| name.eq_ignore_ascii_case(NAME)) {
        return Ok(Passed::NotTried);
    }
    let mut file = console.open_file(NAME)?;
    same!(file.size(), 300_000);
    for (offset, len) in [(299_990, 10), (511, 2), (3, 100_000), (65_536, 512), (0, 0)] {
        same!(read(&mut file, offset, len)?.into_iter().eq((offset..offset + len).map(|at| (at % 251) as u8)), true);
    }
    Ok(Passed::Yes)
}

pub fn saves(console: &mut Console) -> Result<Passed, Reason> {
    console.delete_save("trial")?;
    same!(console.load_save::<Progress>("trial")?, None);
    for score in 1..=3 {
        console.save("trial", &Progress { score, ..Progress::example() })?;
        same!(console.load_save::<Progress>("trial")?.map(|progress| progress.score), Some(score));
    }
    let newest = read_all(console, "trial.sva")?;
    console.write_file("trial.sva", &newest[..newest.len() - 1], Replace)?;
    same!(console.load_save::<Progress>("trial")?.map(|progress| progress.score), Some(2));
    console.delete_save("trial")?;
    Ok(Passed::Yes)
}

/// Every target writes these bytes and reads them, so a save from any loads on the others.
pub fn released_save(console: &mut Console) -> Result<Passed, Reason> {
    console.delete_save("progress")?;
    console.save("progress", &Progress::example())?;
    same!(read_all(console, "progress.sva")?, RELEASED_SAVE);
    console.write_file("progress.sva", RELEASED_SAVE, Replace)?;
    same!(console.load_save("progress")?, Some(Progress::example()));
    console.delete_save("progress")?;
    Ok(Passed::Yes)
}

/// Saving to a card that is missing, full or locked must say which.
pub struct UnusableCard;

impl UnusableCard {
    pub fn check(console: &mut Console, state: &str) -> Self {
        let wanted = match state {
            "full-card" => Error::CardFull,
            "locked-card" => Error::CardLocked,
            _ => Error::NoCard,
        };
        match console_error(console.save("large", &Progress { name: "x".repeat(1 << 20), ..Progress::example() })) {
            got if got == Some(wanted) => log::info!("all passed: {wanted}"),
            got => log::info!("FAIL saving gave {got:?}, not {wanted:?}"),
        }
        Self
    }
}

impl Part for UnusableCard {}
