//! Files that go into the pack as they are.

use crate::Result;
use crate::assets::{Load, Loader};
use crate::pack::format::{Blob, Kind};
use alloc::vec::Vec;
use core::ops::Deref;
use retrohal_hal::Platform;

/// The contents of a file that the cook has no other use for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    /// The contents as UTF-8 text, without the byte order mark that Windows editors add.
    pub fn text(&self) -> Result<&str> {
        let text = str::from_utf8(self).map_err(|_| "a text asset is not UTF-8; save it in that encoding")?;
        Ok(text.trim_start_matches('\u{feff}'))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Load for Bytes {
    const KIND: Kind = Kind::Bytes;
    type Description = Blob;

    fn load<P: Platform>(blob: Blob, loader: &mut Loader<P>) -> Result<Self> {
        loader.read(blob).map(Self)
    }
}
