//! The game's folder on a FAT card. The card may be taken out, or exchanged, at any moment.

mod disk;
#[cfg(test)]
mod tests;

pub use disk::{SECTOR, Sectors};

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::ops::ControlFlow;
use disk::Disk;
use hadris_fat::embedded::{Dir, File, MountToken, sync::Fat};
use hadris_fs::{DirCursor, ErrorKind, OpenOptions, SeekFrom};
use retrohal_hal::storage::WriteMode;
use retrohal_hal::{Error, Result};

const MOST_OPEN_FILES: usize = 16;

type Volume<S> = Fat<'static, Disk<S>, MOST_OPEN_FILES>;
type FatResult<T> = hadris_fs::FsResult<T, Error>;

/// The folder that the loader says the program is in, if that is on the SD card; or else the usual one.
pub fn game_folder(program: &str, game: &str) -> String {
    let on_card = program.strip_prefix("sd:").unwrap_or(program).strip_prefix('/');
    on_card.map_or_else(|| format!("apps/{game}"), |path| path.rsplit_once('/').unwrap_or_default().0.into())
}

/// A file that is being read. It is opened again if the card has been out.
pub struct OpenFile {
    name: String,
    size: u32,
    handle: Option<File<'static>>,
    mount: u32,
}

impl OpenFile {
    pub fn size(&self) -> u32 {
        self.size
    }
}

pub struct Card<S: Sectors> {
    disk: Disk<S>,
    folder: String,
    volume: Option<Volume<S>>,
    mounts: u32,
    /// Made ahead of need, so that a crash report takes nothing from the heap.
    token: Option<&'static mut MountToken>,
}

impl<S: Sectors> Card<S> {
    pub fn new(sectors: S, folder: String) -> Self {
        Self { disk: Disk::new(sectors), folder, volume: None, mounts: 0, token: Some(new_token()) }
    }

    pub fn open(&mut self, name: &str) -> Result<OpenFile> {
        let (handle, size) = self.on_volume(|volume, folder, _| open(volume, folder, name))?;
        Ok(OpenFile { name: name.into(), size, handle: Some(handle), mount: self.mounts })
    }

    pub fn close(&mut self, file: &mut OpenFile) {
        if let (Some(volume), Some(handle)) = (&mut self.volume, file.handle.take()) {
            _ = volume.close(handle);
        }
    }

    pub fn read(&mut self, file: &mut OpenFile, offset: u32, buffer: &mut [u8]) -> Result<()> {
        if u64::from(offset) + buffer.len() as u64 > file.size.into() {
            return Err(Error::CutOff);
        }
        let got = self.on_volume(|volume, folder, mount| {
            let handle = match file.handle.take().filter(|_| file.mount == mount) {
                Some(handle) => handle,
                None => match open(volume, folder, &file.name)? {
                    (handle, size) if size == file.size => handle,
                    (handle, _) => return volume.close(handle).and(Err(ErrorKind::NotFound.into())),
                },
            };
            file.mount = mount;
            let handle = file.handle.insert(handle);
            volume.seek(handle, SeekFrom::Start(offset.into()))?;
            volume.read(handle, buffer)
        })?;
        if got == buffer.len() { Ok(()) } else { Err(Error::CutOff) }
    }

    pub fn write(&mut self, name: &str, bytes: &[u8], mode: WriteMode) -> Result<()> {
        let options = match mode {
            WriteMode::Replace => OpenOptions::new().write().create().truncate(),
            WriteMode::Append => OpenOptions::new().write().create().append(),
        };
        self.change(|volume, folder| {
            let folder = volume.create_dir_all(volume.root(), folder)?;
            let file = volume.open(folder, name, options)?;
            let written = volume.write(&file, bytes);
            volume.close(file)?;
            if written? == bytes.len() { Ok(()) } else { Err(ErrorKind::NoSpace.into()) }
        })
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.change(|volume, folder| find_folder(volume, folder).and_then(|folder| volume.remove_file(folder, name)))
    }

    pub fn list(&mut self, found: &mut dyn FnMut(&str)) -> Result<()> {
        // A second attempt goes on from where the first stopped.
        let mut from = DirCursor::START;
        let listed = self.on_volume(|volume, folder, _| {
            let folder = find_folder(volume, folder)?;
            volume.list(folder, from, |entry| {
                from = entry.next_cursor();
                if !entry.is_dir() {
                    found(&String::from_iter(entry.chars()));
                }
                ControlFlow::Continue(())
            })
        });
        if listed == Err(Error::NotFound) { Ok(()) } else { listed }
    }

    fn change(&mut self, mut work: impl FnMut(&mut Volume<S>, &str) -> FatResult<()>) -> Result<()> {
        self.disk.sectors().check_writable().inspect_err(|_| self.volume = None)?;
        self.on_volume(|volume, folder, _| work(volume, folder).and(volume.sync()))
    }

    /// If a card that was working fails, it may have been out: `work` gets a second attempt on whatever is in now.
    fn on_volume<T>(&mut self, mut work: impl FnMut(&mut Volume<S>, &str, u32) -> FatResult<T>) -> Result<T> {
        loop {
            let was_mounted = self.volume.is_some();
            let volume = match self.volume.take() {
                Some(volume) => volume,
                None => self.mount()?,
            };
            match work(self.volume.insert(volume), &self.folder, self.mounts) {
                Err(error) if error.device_error().is_some() => {
                    self.volume = None;
                    if !was_mounted {
                        return Err(convert(error));
                    }
                }
                result => return result.map_err(convert),
            }
        }
    }

    fn mount(&mut self) -> Result<Volume<S>> {
        let disk = self.disk.find_volume()?;
        self.mounts += 1;
        Fat::mount(disk, self.token.take().unwrap_or_else(new_token)).map_err(|error| convert(error.into_error()))
    }
}

fn new_token() -> &'static mut MountToken {
    Box::leak(Box::new(MountToken::new()))
}

fn find_folder<S: Sectors>(volume: &mut Volume<S>, path: &str) -> FatResult<Dir> {
    path.split('/')
        .filter(|name| !name.is_empty())
        .try_fold(volume.root(), |parent, name| volume.open_dir(parent, name))
}

fn open<S: Sectors>(volume: &mut Volume<S>, folder: &str, name: &str) -> FatResult<(File<'static>, u32)> {
    let folder = find_folder(volume, folder)?;
    let file = volume.open(folder, name, OpenOptions::new().read())?;
    let size = volume.seek(&file, SeekFrom::End(0))?;
    Ok((file, size as u32))
}

fn convert(error: hadris_fs::Error<Error>) -> Error {
    error.device_error().copied().unwrap_or(match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => Error::NotFound,
        ErrorKind::NoSpace | ErrorKind::FileTooLarge => Error::CardFull,
        ErrorKind::ReadOnly => Error::CardLocked,
        ErrorKind::InvalidInput | ErrorKind::NameTooLong => Error::BadName,
        ErrorKind::LimitExceeded => Error::System { call: "opening so many files", code: MOST_OPEN_FILES as u32 },
        ErrorKind::Busy => Error::System { call: "deleting an open file", code: 0 },
        _ => Error::CardUnreadable,
    })
}
