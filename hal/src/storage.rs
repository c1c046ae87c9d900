//! The game's built-in asset pack, and its own folder on the card.

use crate::Result;

/// A file that is read a piece at a time. It stays usable after the console has slept.
pub trait File {
    /// Its length in bytes.
    fn size(&self) -> u32;

    /// Fills all of `buffer`, which may have any alignment, from `offset`; or fails, with
    /// [`CutOff`](crate::Error::CutOff) if the file ends first.
    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> Result<()>;
}

/// Bytes in memory are a file too.
impl File for &[u8] {
    fn size(&self) -> u32 {
        self.len() as u32
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> Result<()> {
        let bytes = self.get(offset as usize..).and_then(|rest| rest.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or(crate::Error::CutOff)?);
        Ok(())
    }
}

/// What a write does to an existing file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    /// Discards its contents. If the power fails meanwhile, any part of the new contents may be left.
    Replace,
    /// Adds to its end.
    Append,
}

/// Files, by a name with no folder in it. Letter case does not matter.
pub trait Storage {
    /// An open file. At least six can be open at once.
    type File: File + 'static;

    /// Opens the pack that was attached to the binary.
    fn open_pack(&mut self) -> Result<Self::File>;

    /// Opens a file in the game's folder.
    fn open(&mut self, name: &str) -> Result<Self::File>;

    /// Writes a file in the game's folder, creating both if need be. The bytes are on the card when this returns.
    /// `name` has at most eight ASCII characters, a dot and three more.
    fn write(&mut self, name: &str, bytes: &[u8], mode: WriteMode) -> Result<()>;

    /// Deletes a file in the game's folder.
    fn remove(&mut self, name: &str) -> Result<()>;

    /// Calls `found` with the name of each file in the game's folder. A missing folder is an empty one.
    fn list(&mut self, found: &mut dyn FnMut(&str)) -> Result<()>;
}
