//! Paths, the EBOOT's header and the file system's result codes.

use core::ffi::c_char;
use core::ops::Range;
use retrohal_hal::{Error, Result};

/// The longest path, with its closing zero.
const PATH_BYTES: usize = 512;

/// An EBOOT starts with this, a version, and the offset of each of its eight parts.
pub const PBP_MAGIC: [u8; 4] = *b"\0PBP";
/// The length of all that.
pub const PBP_HEADER_BYTES: usize = 40;

/// A whole path, from its device on, in the firmware's own encoding.
#[derive(Clone, Debug, PartialEq)]
pub struct Path(heapless::Vec<u8, PATH_BYTES>);

impl Path {
    /// The executable, from the arguments that the launcher gave it.
    pub fn executable(arguments: &[u8]) -> Result<Self> {
        let path = arguments.split(|&byte| byte == 0).next().filter(|path| path.contains(&b'/'));
        Self::of(&[path.ok_or(Error::NotFound)?])
    }

    /// The folder that this is in.
    pub fn folder(&self) -> Result<Self> {
        Self::of(&[self.through_last_slash()])
    }

    /// The file `name` in the same folder.
    pub fn sibling(&self, name: &str) -> Result<Self> {
        let is_allowed = |byte: u8| byte >= b' ' && !br#"/\:*?"<>|"#.contains(&byte);
        if name.trim_matches('.').is_empty() || !name.bytes().all(is_allowed) {
            return Err(Error::BadName);
        }
        // A card ignores case, but PPSSPP on a host that does not fails to delete a file that is spelled otherwise.
        let (folder, mut path) = (self.through_last_slash(), Self::of(&[self.through_last_slash(), name.as_bytes()])?);
        path.0[folder.len()..].make_ascii_lowercase();
        Ok(path)
    }

    /// Its device: `ms0` is the Memory Stick and `ef0` the PSP Go's own storage.
    pub fn device(&self) -> Result<Self> {
        Self::of(&[self.0.split_inclusive(|&byte| byte == b':').next().unwrap_or_default()])
    }

    /// Whether it is on the Memory Stick, rather than the PSP Go's own storage or a debugger's host.
    pub fn is_on_memory_stick(&self) -> bool {
        self.0.starts_with(b"ms0:")
    }

    /// For the firmware.
    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }

    fn through_last_slash(&self) -> &[u8] {
        &self.0[..self.0.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)]
    }

    fn of(parts: &[&[u8]]) -> Result<Self> {
        let mut path = heapless::Vec::new();
        for part in parts.iter().chain(&[&[0][..]]) {
            path.extend_from_slice(part).map_err(|_| Error::BadName)?;
        }
        Ok(Self(path))
    }
}

/// Where the pack is in an EBOOT of `size` bytes: its last part, `DATA.PSAR`.
pub fn pack_range(header: &[u8; PBP_HEADER_BYTES], size: u32) -> Result<Range<u32>> {
    let [magic, .., last] = bytemuck::cast::<_, [[u8; 4]; PBP_HEADER_BYTES / 4]>(*header);
    match u32::from_le_bytes(last) {
        _ if magic != PBP_MAGIC => Err(Error::NotFound),
        start if start > size => Err(Error::CutOff),
        start => Ok(start..size),
    }
}

/// What a negative result of a file call means.
pub fn error(call: &'static str, code: u32) -> Error {
    const NO_SUCH_FILE: u32 = 0x8001_0002;
    const NOT_PERMITTED: u32 = 0x8001_000d;
    const DEVICE_GONE: u32 = 0x8001_0013;
    const NO_SPACE: u32 = 0x8001_001c;
    const READ_ONLY: u32 = 0x8001_001e;
    const PATH_TOO_LONG: u32 = 0x8001_0024;
    const NO_MEDIUM: u32 = 0x8001_007b;
    const WRONG_MEDIUM: u32 = 0x8001_007c;
    const UNKNOWN_DEVICE: u32 = 0x8002_0321;
    match code {
        NO_SUCH_FILE => Error::NotFound,
        DEVICE_GONE | NO_MEDIUM | UNKNOWN_DEVICE => Error::NoCard,
        NO_SPACE => Error::CardFull,
        NOT_PERMITTED | READ_ONLY => Error::CardLocked,
        WRONG_MEDIUM => Error::CardUnreadable,
        PATH_TOO_LONG => Error::BadName,
        _ => Error::System { call, code },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_lie_beside_the_executable_on_whatever_device_it_is() {
        let executable = Path::executable(b"ef0:/PSP/GAME/\x83Q/EBOOT.PBP\0--other/argument\0").unwrap();
        assert_eq!(executable.sibling("A.sav").unwrap().0, b"ef0:/PSP/GAME/\x83Q/a.sav\0");
        assert_eq!(executable.folder().unwrap().0, b"ef0:/PSP/GAME/\x83Q/\0");
        assert_eq!(executable.device().unwrap().0, b"ef0:\0");
        assert!(!executable.is_on_memory_stick());
        assert_eq!(Path::executable(b""), Err(Error::NotFound));
    }

    #[test]
    fn a_name_cannot_leave_the_folder() {
        let executable = Path::executable(b"ms0:/PSP/GAME/A/EBOOT.PBP").unwrap();
        for name in ["", "..", "../B/x", "a\\b", "flash0:x", "a\0b", &"x".repeat(PATH_BYTES)] {
            assert_eq!(executable.sibling(name), Err(Error::BadName), "{name:?}");
        }
    }

    #[test]
    fn the_pack_runs_from_the_last_offset_to_the_end() {
        let mut header = [0; PBP_HEADER_BYTES];
        header[36..].copy_from_slice(&700u32.to_le_bytes());
        assert_eq!(pack_range(&header, 1000), Err(Error::NotFound));
        header[..4].copy_from_slice(&PBP_MAGIC);
        assert_eq!([1000, 699].map(|size| pack_range(&header, size)), [Ok(700..1000), Err(Error::CutOff)]);
    }
}
