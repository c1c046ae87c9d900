//! `fs:USER`: files on the SD card, and the RomFS that an emulator serves. Nothing here needs the heap.

use super::ipc::{Command, Extra, Reply, Session};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;
use retrohal_hal::{Error, Result};
use spin::Once;

const INITIALIZE: Command = Command(0x801, "starting the file system");
const OPEN_FILE: Command = Command(0x803, "opening a file");
const DELETE_FILE: Command = Command(0x804, "deleting a file");
const CREATE_FOLDER: Command = Command(0x809, "creating a folder");
const OPEN_FOLDER: Command = Command(0x80B, "opening a folder");
const OPEN_ARCHIVE: Command = Command(0x80C, "opening the SD card");
const CLOSE_ARCHIVE: Command = Command(0x80E, "closing the SD card");
const IS_CARD_PRESENT: Command = Command(0x817, "looking for the SD card");
const IS_CARD_WRITABLE: Command = Command(0x818, "checking the SD card's lock");
const READ: Command = Command(0x802, "reading a file");
const WRITE: Command = Command(0x803, "writing a file");
const GET_SIZE: Command = Command(0x804, "measuring a file");
const SET_SIZE: Command = Command(0x805, "resizing a file");
const CLOSE: Command = Command(0x808, "closing a file");
const READ_FOLDER: Command = Command(0x801, "listing a folder");
const CLOSE_FOLDER: Command = Command(0x802, "closing a folder");

const OWN_ARCHIVE: u32 = 3;
const CARD_ARCHIVE: u32 = 9;
const EMPTY_PATH: u32 = 1;
const BINARY_PATH: u32 = 2;
const UTF16_PATH: u32 = 4;
const NO_TRANSACTION: u32 = 0;
const NO_ATTRIBUTES: u32 = 0;

// The descriptions in result codes.
const NOT_FOUND: Range<u32> = 100..180;
const ALREADY_EXISTS: Range<u32> = 180..200;
const NO_SPACE: Range<u32> = 200..220;
const NOT_A_FILE: u32 = 250;
const BAD_FORMAT: Range<u32> = 340..400;
const BAD_PATH: Range<u32> = 702..704;

/// How a file is opened.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read = 0b001,
    Write = 0b010,
    WriteOrCreate = 0b110,
}

/// An absolute path on the card.
pub struct Path(heapless::Vec<u16, 262>);

impl Path {
    /// The parts, end to end.
    pub fn new(parts: &[&str]) -> Result<Self> {
        let mut units = heapless::Vec::new();
        let mut all = parts.iter().flat_map(|part| part.encode_utf16()).chain([0]);
        all.try_for_each(|unit| units.push(unit)).map_err(|_| Error::BadName)?;
        Ok(Self(units))
    }

    /// Replaces the last name in the path with `name`, if they differ only in the case of ASCII letters.
    pub fn respell(&mut self, name: &[u16]) {
        let fold = |&unit: &u16| u8::try_from(unit).map_or(unit, |byte| byte.to_ascii_lowercase().into());
        let end = self.0.len() - 1;
        if let Some(own) = self.0[..end].rsplit_mut(|&unit| unit == u16::from(b'/')).next()
            && own.iter().map(fold).eq(name.iter().map(fold))
        {
            own.copy_from_slice(name);
        }
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

fn service() -> Result<&'static Session> {
    static FS: Once<Session> = Once::new();
    FS.try_call_once(|| {
        let session = Session::open("fs:USER")?;
        session.call_with(INITIALIZE, &[], &mut [Extra::ProcessId]).map(|_| session)
    })
}

/// The part of a result code that says what went wrong.
fn description(error: Error) -> Option<u32> {
    if let Error::System { code, .. } = error { Some(code & 0x3FF) } else { None }
}

/// Finds the cause of a failure. The card's state is asked for, because its result codes are not well known.
fn explain(error: Error, writing: bool) -> Error {
    let denies = |question| service().and_then(|fs| fs.call(question, &[])).is_ok_and(|reply| reply.byte(0) == 0);
    match description(error) {
        _ if denies(IS_CARD_PRESENT) => Error::NoCard,
        _ if writing && denies(IS_CARD_WRITABLE) => Error::CardLocked,
        Some(code) if NOT_FOUND.contains(&code) || code == NOT_A_FILE => Error::NotFound,
        Some(code) if NO_SPACE.contains(&code) => Error::CardFull,
        Some(code) if BAD_FORMAT.contains(&code) => Error::CardUnreadable,
        Some(code) if BAD_PATH.contains(&code) => Error::BadName,
        _ => error,
    }
}

/// An open file.
pub struct File(Session);

impl File {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        Self::open_in(CARD_ARCHIVE, UTF16_PATH, path.bytes(), access)
    }

    /// This program's RomFS, where the system knows of one.
    pub fn open_romfs() -> Result<Self> {
        Self::open_in(OWN_ARCHIVE, BINARY_PATH, &[0; 12], Access::Read)
    }

    fn open_in(archive: u32, kind: u32, path: &[u8], access: Access) -> Result<Self> {
        let plain = [NO_TRANSACTION, archive, EMPTY_PATH, 1, kind, path.len() as u32, access as u32, NO_ATTRIBUTES];
        let reply = service()?.call_with(OPEN_FILE, &plain, &mut [Extra::Copied(2, &[0]), Extra::Copied(0, path)]);
        Ok(Self(Session(reply.map_err(|error| explain(error, access != Access::Read))?.handle(0, 0))))
    }

    /// Its length, which FAT keeps below 4 GiB.
    pub fn size(&self) -> Result<u32> {
        Ok(self.0.call(GET_SIZE, &[]).map_err(|error| explain(error, false))?.word(0))
    }

    pub fn empty(&self) -> Result<()> {
        self.0.call(SET_SIZE, &[0, 0]).map(drop).map_err(|error| explain(error, true))
    }

    /// Fills all of `buffer`.
    pub fn read(&self, mut offset: u32, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            let reply = self.0.call_with(READ, &[offset, 0, buffer.len() as u32], &mut [Extra::Output(buffer)]);
            let count = reply.map_err(|error| explain(error, false))?.word(0);
            buffer.split_off_mut(..count as usize).filter(|read| !read.is_empty()).ok_or(Error::CutOff)?;
            offset += count;
        }
        Ok(())
    }

    /// Writes all of `bytes` through to the card.
    pub fn write(&self, mut offset: u32, mut bytes: &[u8]) -> Result<()> {
        const FLUSH_AND_DATE: u32 = 0x101;
        while !bytes.is_empty() {
            let reply =
                self.0.call_with(WRITE, &[offset, 0, bytes.len() as u32, FLUSH_AND_DATE], &mut [Extra::Input(bytes)]);
            let count = reply.map_err(|error| explain(error, true))?.word(0);
            bytes.split_off(..count as usize).filter(|written| !written.is_empty()).ok_or(Error::CardFull)?;
            offset += count;
        }
        Ok(())
    }
}

impl Drop for File {
    fn drop(&mut self) {
        // Writes are flushed one by one, so a failure here loses nothing.
        _ = self.0.call(CLOSE, &[]);
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    name: [u16; 262],
    short_name: [u8; 16],
    is_folder: u8,
    other_attributes: [u8; 3],
    size: [u32; 2],
}

/// The SD card, opened for work on its folders.
pub struct Card([u32; 2]);

impl Card {
    pub fn open() -> Result<Self> {
        let reply = service()?.call_with(OPEN_ARCHIVE, &[CARD_ARCHIVE, EMPTY_PATH, 1], &mut [Extra::Copied(0, &[0])]);
        reply.map(|reply| Self([reply.word(0), reply.word(1)])).map_err(|error| explain(error, false))
    }

    /// Makes a request whose plain words are `before`, the archive, the path and `after`.
    fn request(&self, command: Command, before: &[u32], path: &Path, after: &[u32]) -> Result<Reply> {
        let middle = [self.0[0], self.0[1], UTF16_PATH, path.bytes().len() as u32];
        let plain: heapless::Vec<u32, 6> = before.iter().chain(&middle).chain(after).copied().collect();
        service()?.call_with(command, &plain, &mut [Extra::Copied(0, path.bytes())])
    }

    /// Creates a folder unless it exists.
    pub fn create_folder(&self, path: &Path) -> Result<()> {
        match self.request(CREATE_FOLDER, &[NO_TRANSACTION], path, &[NO_ATTRIBUTES]) {
            Err(error) if !description(error).is_some_and(|code| ALREADY_EXISTS.contains(&code)) => {
                Err(explain(error, true))
            }
            _ => Ok(()),
        }
    }

    pub fn delete_file(&self, path: &Path) -> Result<()> {
        self.request(DELETE_FILE, &[NO_TRANSACTION], path, &[]).map(drop).map_err(|error| explain(error, true))
    }

    /// Calls `found` with the name of each file in a folder.
    pub fn list(&self, path: &Path, mut found: impl FnMut(&[u16])) -> Result<()> {
        let folder =
            Session(self.request(OPEN_FOLDER, &[], path, &[]).map_err(|error| explain(error, false))?.handle(0, 0));
        let mut entry = Entry::zeroed();
        let outcome = loop {
            match folder.call_with(READ_FOLDER, &[1], &mut [Extra::Output(bytemuck::bytes_of_mut(&mut entry))]) {
                Err(error) => break Err(explain(error, false)),
                Ok(reply) if reply.word(0) == 0 => break Ok(()),
                Ok(_) if entry.is_folder != 0 => {}
                Ok(_) => found(entry.name.split(|&unit| unit == 0).next().unwrap_or_default()),
            }
        };
        _ = folder.call(CLOSE_FOLDER, &[]);
        outcome
    }
}

impl Drop for Card {
    fn drop(&mut self) {
        _ = service().and_then(|fs| fs.call(CLOSE_ARCHIVE, &self.0));
    }
}
