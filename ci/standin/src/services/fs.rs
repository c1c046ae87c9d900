//! `fs:USER`: the SD card as a folder of the host, and the program's own RomFS.

use super::Translated::{Copied, Input, Output, ProcessId};
use super::{Reply, Request, Session};
use crate::kernel::Object;
use crate::machine::System;
use crate::{Options, image};
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

const INITIALIZE: u32 = 0x801;
const OPEN_FILE_DIRECTLY: u32 = 0x803;
const DELETE_FILE: u32 = 0x804;
const CREATE_FOLDER: u32 = 0x809;
const OPEN_FOLDER: u32 = 0x80B;
const OPEN_ARCHIVE: u32 = 0x80C;
const CLOSE_ARCHIVE: u32 = 0x80E;
const IS_CARD_PRESENT: u32 = 0x817;
const IS_CARD_WRITABLE: u32 = 0x818;
const FILE_READ: u32 = 0x802;
const FILE_WRITE: u32 = 0x803;
const FILE_SIZE: u32 = 0x804;
const FILE_SET_SIZE: u32 = 0x805;
const FILE_CLOSE: u32 = 0x808;
const FOLDER_READ: u32 = 0x801;
const FOLDER_CLOSE: u32 = 0x802;

const OWN_ARCHIVE: u32 = 3;
const CARD_ARCHIVE: u32 = 9;
const CARD_HANDLE: u32 = 0x5D;
const EMPTY_PATH: u32 = 1;
const BINARY_PATH: u32 = 2;
const UTF16_PATH: u32 = 4;
const OPEN_READ: u32 = 1;
const OPEN_WRITE: u32 = 2;
const OPEN_CREATE: u32 = 4;

const NOT_FOUND: u32 = 0xC880_4478;
const ALREADY_EXISTS: u32 = 0xC820_44BE;
const NO_SPACE: u32 = 0xC860_44D2;
/// Stands for every failure whose code on a console is not known: programs must not rely on it.
const REFUSED: u32 = 0xC920_47FF;

#[derive(Clone, Copy, PartialEq)]
enum Card {
    Ready,
    Absent,
    Locked,
    Full,
}

pub struct Fs {
    folder: PathBuf,
    game: PathBuf,
    /// Where the RomFS starts in the game's file, if it is served as an archive. Only emulators do that.
    romfs: Option<u32>,
    card: Card,
    /// Open files, and the offset at which each starts.
    files: Vec<Option<(File, u64)>>,
    listings: Vec<Vec<fs::DirEntry>>,
}

/// Turns a failure on the host into the console's result code.
fn answer(outcome: io::Result<Reply>) -> Reply {
    outcome.unwrap_or_else(|error| {
        Reply::code(match error.kind() {
            ErrorKind::NotFound => NOT_FOUND,
            ErrorKind::AlreadyExists => ALREADY_EXISTS,
            ErrorKind::StorageFull => NO_SPACE,
            _ => REFUSED,
        })
    })
}

fn wide(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Fs {
    pub fn new(options: &Options, romfs: Option<u32>) -> Self {
        Self {
            folder: options.card.clone(),
            game: options.game.clone(),
            romfs: romfs.filter(|_| options.direct),
            card: Card::Ready,
            files: Vec::new(),
            listings: Vec::new(),
        }
    }

    pub fn inject(&mut self, state: &str) -> Result<()> {
        self.card = match state {
            "ready" => Card::Ready,
            "absent" => Card::Absent,
            "locked" => Card::Locked,
            "full" => Card::Full,
            _ => bail!("a card is ready, absent, locked or full"),
        };
        Ok(())
    }

    fn allow(&self, writes: bool, grows: bool) -> io::Result<()> {
        match self.card {
            Card::Absent => Err(ErrorKind::Other.into()),
            Card::Locked if writes => Err(ErrorKind::Other.into()),
            Card::Full if grows => Err(ErrorKind::StorageFull.into()),
            _ => Ok(()),
        }
    }

    /// Finds a path of the card on the host. Names ignore case, as FAT's do.
    fn locate(&self, system: &System, at: u32, size: u32) -> Result<PathBuf> {
        let units = system.memory.bytes(at, size)?.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
        let text = String::from_utf16(&units.collect::<Vec<_>>())?;
        let path = text
            .strip_suffix('\0')
            .filter(|path| path.starts_with('/'))
            .context("a path is absolute and ends in NUL")?;
        if path == image::OWN_PATH {
            return Ok(self.game.clone());
        }
        let mut found = self.folder.clone();
        for name in path.split('/').filter(|name| !name.is_empty()) {
            ensure!(name != "..", "{path} leaves its folder");
            let mut present = found.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
            found.push(present.find(|other| other.eq_ignore_ascii_case(name)).unwrap_or(name.into()));
        }
        Ok(found)
    }

    fn open(&mut self, system: &mut System, file: io::Result<File>, start: u32) -> Result<Reply> {
        let file = match file {
            Ok(file) => file,
            Err(error) => return Ok(answer(Err(error))),
        };
        self.files.push(Some((file, start.into())));
        Ok(Reply::default().handle(system.kernel.open(Object::Session(Session::File(self.files.len() - 1)))?))
    }

    pub fn serve(&mut self, system: &mut System, request: Request) -> Result<Reply> {
        let done = |()| Reply::default();
        Ok(match request {
            (INITIALIZE, [], [ProcessId]) | (CLOSE_ARCHIVE, [CARD_HANDLE, 0], []) => Reply::default(),
            (IS_CARD_PRESENT, [], []) => Reply::words(&[self.allow(false, false).is_ok().into()]),
            (IS_CARD_WRITABLE, [], []) => Reply::words(&[self.allow(true, false).is_ok().into()]),
            (OPEN_ARCHIVE, [CARD_ARCHIVE, EMPTY_PATH, 1], [Copied { slot: 0, size: 1, .. }]) => {
                answer(self.allow(false, false).map(|()| Reply::words(&[CARD_HANDLE, 0])))
            }
            (
                OPEN_FILE_DIRECTLY,
                [0, OWN_ARCHIVE, EMPTY_PATH, 1, BINARY_PATH, 12, OPEN_READ, 0],
                [Copied { slot: 2, size: 1, .. }, Copied { slot: 0, size: 12, .. }],
            ) => match self.romfs {
                Some(start) => self.open(system, File::open(&self.game), start)?,
                None => Reply::code(NOT_FOUND),
            },
            (
                OPEN_FILE_DIRECTLY,
                &[0, CARD_ARCHIVE, EMPTY_PATH, 1, UTF16_PATH, length, mode, 0],
                &[Copied { slot: 2, size: 1, .. }, Copied { slot: 0, at, size }],
            ) if length == size => {
                let (path, writes, creates) =
                    (self.locate(system, at, size)?, mode & OPEN_WRITE != 0, mode & OPEN_CREATE != 0);
                ensure!(!writes || path != self.game, "the program opens itself for writing");
                let mut options = File::options();
                options.read(mode & OPEN_READ != 0).write(writes).create(creates);
                self.open(system, self.allow(writes, false).and_then(|()| options.open(path)), 0)?
            }
            (DELETE_FILE, &[0, CARD_HANDLE, 0, UTF16_PATH, length], &[Copied { slot: 0, at, size }])
                if length == size =>
            {
                let path = self.locate(system, at, size)?;
                ensure!(path != self.game, "the program deletes itself");
                answer(self.allow(true, false).and_then(|()| fs::remove_file(path)).map(done))
            }
            (CREATE_FOLDER, &[0, CARD_HANDLE, 0, UTF16_PATH, length, 0], &[Copied { slot: 0, at, size }])
                if length == size =>
            {
                let path = self.locate(system, at, size)?;
                answer(self.allow(true, !path.exists()).and_then(|()| fs::create_dir(path)).map(done))
            }
            (OPEN_FOLDER, &[CARD_HANDLE, 0, UTF16_PATH, length], &[Copied { slot: 0, at, size }]) if length == size => {
                let path = self.locate(system, at, size)?;
                let mut entries: Vec<_> = match self.allow(false, false).and_then(|()| path.read_dir()?.collect()) {
                    Ok(entries) => entries,
                    Err(error) => return Ok(answer(Err(error))),
                };
                entries.sort_by_key(|entry| std::cmp::Reverse(entry.file_name()));
                self.listings.push(entries);
                Reply::default().handle(system.kernel.open(Object::Session(Session::Folder(self.listings.len() - 1)))?)
            }
            _ => bail!("not modelled"),
        })
    }

    pub fn serve_file(&mut self, system: &mut System, index: usize, request: Request) -> Result<Reply> {
        let (file, start) = self.files[index].as_ref().context("the file is closed")?;
        let length = file.metadata()?.len().saturating_sub(*start);
        // A RomFS is served from wherever the emulator found the program, and not from the card.
        let readable = if *start == 0 { self.allow(false, false) } else { Ok(()) };
        let count = |count: usize| Reply::words(&[count as u32]);
        Ok(answer(match request {
            (FILE_READ, &[low, high, wanted], &[Output { at, size }]) if wanted == size => {
                let buffer = system.memory.bytes_mut(at, size)?;
                readable.and_then(|()| file.read_at(buffer, start + wide(low, high))).map(count)
            }
            (FILE_WRITE, &[low, high, wanted, _flush], &[Input { at, size }]) if wanted == size => {
                let (data, offset) = (system.memory.bytes(at, size)?, wide(low, high));
                self.allow(true, offset + u64::from(size) > length)
                    .and_then(|()| file.write_at(data, offset))
                    .map(count)
            }
            (FILE_SIZE, [], []) => readable.map(|()| Reply::words(&[length as u32, (length >> 32) as u32])),
            (FILE_SET_SIZE, &[low, high], []) => {
                let size = wide(low, high);
                self.allow(true, size > length).and_then(|()| file.set_len(size)).map(|()| Reply::default())
            }
            (FILE_CLOSE, [], []) => {
                self.files[index] = None;
                Ok(Reply::default())
            }
            _ => bail!("not modelled"),
        }))
    }

    pub fn serve_folder(&mut self, system: &mut System, index: usize, request: Request) -> Result<Reply> {
        const ENTRY_BYTES: u32 = 0x228;
        const ATTRIBUTES: u32 = 0x21C;
        match request {
            (FOLDER_READ, [1], &[Output { at, size: ENTRY_BYTES }]) => {
                let Some(entry) = self.listings[index].pop() else { return Ok(Reply::words(&[0])) };
                let (name, metadata) = (entry.file_name(), entry.metadata()?);
                let name: Vec<u8> =
                    name.to_string_lossy().encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
                system.memory.write(at, &name)?;
                system.memory.write_words(at + ATTRIBUTES, &[metadata.is_dir().into(), metadata.len() as u32, 0])?;
                Ok(Reply::words(&[1]))
            }
            (FOLDER_CLOSE, [], []) => Ok(Reply::default()),
            _ => bail!("not modelled"),
        }
    }
}
