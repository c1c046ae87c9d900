use super::loader::LAUNCH;
use retrohal_hal::storage::{File, Storage, WriteMode};
use retrohal_hal::{Error, Result};

/// The Wii's [`Storage`].
pub struct WiiStorage;

/// An open file.
pub struct WiiFile(&'static [u8]);

impl File for WiiFile {
    fn size(&self) -> u32 {
        self.0.len() as u32
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> Result<()> {
        let bytes = self.0.get(offset as usize..).and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(Error::CutOff)?);
        Ok(())
    }
}

impl Storage for WiiStorage {
    type File = WiiFile;

    fn open_pack(&mut self) -> Result<WiiFile> {
        log::debug!("started as {:?}", LAUNCH.get().map(|launch| &launch.path));
        LAUNCH.get().and_then(|launch| launch.pack).map(WiiFile).ok_or(Error::NotFound)
    }

    fn open(&mut self, _: &str) -> Result<WiiFile> {
        Err(Error::NoCard)
    }

    fn write(&mut self, _: &str, _: &[u8], _: WriteMode) -> Result<()> {
        Err(Error::NoCard)
    }

    fn remove(&mut self, _: &str) -> Result<()> {
        Err(Error::NoCard)
    }

    fn list(&mut self, _: &mut dyn FnMut(&str)) -> Result<()> {
        Err(Error::NoCard)
    }
}

pub fn save_crash_report(report: &str) {
    _ = WiiStorage.write("crash.txt", report.as_bytes(), WriteMode::Replace);
}
