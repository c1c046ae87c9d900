use super::loader::LAUNCH;
use super::sd::Slot;
use crate::logic::card::{self, Card, OpenFile};
use alloc::boxed::Box;
use alloc::format;
use retrohal_hal::storage::{File, Storage, WriteMode};
use retrohal_hal::{Error, Result};
use spin::Mutex;

/// Only the game's thread uses it. It is never waited for: a crash may have struck while it was held.
static CARD: Mutex<Option<Box<Card<Slot>>>> = Mutex::new(None);

fn with_card<T>(work: impl FnOnce(&mut Card<Slot>) -> Result<T>) -> Result<T> {
    work(CARD.try_lock().ok_or(Error::NoCard)?.as_mut().ok_or(Error::NoCard)?)
}

/// The Wii's [`Storage`].
pub struct WiiStorage {
    game: &'static str,
}

/// An open file.
pub struct WiiFile(Source);

enum Source {
    Memory(&'static [u8]),
    Card(OpenFile),
}

impl File for WiiFile {
    fn size(&self) -> u32 {
        match &self.0 {
            Source::Memory(bytes) => bytes.len() as u32,
            Source::Card(file) => file.size(),
        }
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> Result<()> {
        match &mut self.0 {
            Source::Memory(bytes) => {
                let part = bytes.get(offset as usize..).and_then(|rest| rest.get(..buffer.len()));
                part.map(|part| buffer.copy_from_slice(part)).ok_or(Error::CutOff)
            }
            Source::Card(file) => with_card(|card| card.read(file, offset, buffer)),
        }
    }
}

impl Drop for WiiFile {
    fn drop(&mut self) {
        if let (Source::Card(file), Some(Some(card))) = (&mut self.0, CARD.try_lock().as_deref_mut()) {
            card.close(file);
        }
    }
}

impl WiiStorage {
    /// The card itself is not touched until it is needed.
    pub fn start(game: &'static str) -> Result<Self> {
        let folder = card::game_folder(LAUNCH.get().map_or("", |launch| &launch.path), game);
        *CARD.lock() = Some(Box::new(Card::new(Slot::open()?, folder)));
        Ok(Self { game })
    }
}

impl Storage for WiiStorage {
    type File = WiiFile;

    fn open_pack(&mut self) -> Result<WiiFile> {
        match LAUNCH.get().and_then(|launch| launch.pack) {
            Some(bytes) => Ok(WiiFile(Source::Memory(bytes))),
            None => self.open(&format!("{}.data", self.game)),
        }
    }

    fn open(&mut self, name: &str) -> Result<WiiFile> {
        with_card(|card| card.open(name)).map(|file| WiiFile(Source::Card(file)))
    }

    fn write(&mut self, name: &str, bytes: &[u8], mode: WriteMode) -> Result<()> {
        with_card(|card| card.write(name, bytes, mode))
    }

    fn remove(&mut self, name: &str) -> Result<()> {
        with_card(|card| card.remove(name))
    }

    fn list(&mut self, found: &mut dyn FnMut(&str)) -> Result<()> {
        with_card(|card| card.list(found))
    }
}

pub fn save_crash_report(report: &str) {
    _ = with_card(|card| card.write("crash.txt", report.as_bytes(), WriteMode::Replace));
}
