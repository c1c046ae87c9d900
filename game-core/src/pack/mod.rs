//! Reading an asset pack, a piece at a time.

pub mod format;

use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use bytemuck::Pod;
use format::{Blob, CHUNK, Entry, Header, Index, MAX_DESCRIPTION, VERSION};
use retrohal_hal::Error::OutOfMemory;
use retrohal_hal::memory::Region;
use retrohal_hal::storage::File;
use serde::de::DeserializeOwned;

/// A pack's index. Its other bytes stay in its file.
pub struct Pack {
    /// What it holds.
    pub index: Index,
    data_start: u32,
}

impl Pack {
    /// Checks the header and reads the index.
    pub fn open(file: &mut impl File, target: &str) -> Result<Self> {
        let mut bytes = [0; Header::LEN];
        file.read_at(0, &mut bytes)?;
        let header = Header::parse(bytes).ok_or(ErrorKind::DamagedPack)?;
        if header.version != VERSION {
            return Err(ErrorKind::PackVersion.into());
        }
        if header.pack_len > file.size() || header.index_len > header.pack_len.min(MAX_DESCRIPTION) {
            return Err(ErrorKind::DamagedPack.into());
        }
        let mut bytes = zeroed(header.index_len as usize)?;
        file.read_at(Header::LEN as u32, &mut bytes)?;
        check(crc32fast::hash(&bytes), header.index_crc)?;
        let index: Index = postcard::from_bytes(&bytes).map_err(|_| ErrorKind::DamagedPack)?;
        if index.target != target {
            return Err(ErrorKind::PackTarget.into());
        }
        Ok(Self { index, data_start: Header::LEN as u32 + header.index_len })
    }

    /// The position in the index of the entry with exactly this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.index.entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()
    }

    /// Reads the description of the entry at this position.
    pub fn describe<T: DeserializeOwned>(&self, file: &mut impl File, entry: usize) -> Result<T> {
        let Entry { description, .. } = self.index.entries[entry];
        if description.len > MAX_DESCRIPTION {
            return Err(ErrorKind::DamagedPack.into());
        }
        let bytes: Vec<u8> = self.read_vec(file, entry, description)?;
        Ok(postcard::from_bytes(&bytes).map_err(|_| ErrorKind::DamagedPack)?)
    }

    /// Reads one of an entry's blobs as an array, in the console's own byte order.
    pub fn read_vec<T: Pod>(&self, file: &mut impl File, entry: usize, blob: Blob) -> Result<Vec<T>> {
        let mut values = zeroed(blob.len as usize / size_of::<T>())?;
        self.read(file, entry, blob, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// Reads one of an entry's blobs straight into `out`, which must be as long as the blob.
    pub fn read(&self, file: &mut impl File, entry: usize, blob: Blob, out: &mut [u8]) -> Result<()> {
        read_blob(file, self.start(entry), blob, out)
    }

    /// The place in the file that an entry's blobs are measured from.
    pub fn start(&self, entry: usize) -> u32 {
        self.data_start.saturating_add(self.index.entries[entry].offset)
    }
}

/// Reads a blob of the entry that starts at `start` into `out`, which must be as long as the blob.
pub fn read_blob(file: &mut impl File, start: u32, blob: Blob, out: &mut [u8]) -> Result<()> {
    let mut at = start.saturating_add(blob.offset);
    if out.len() != blob.len as usize {
        return Err(ErrorKind::DamagedPack.into());
    }
    let is_packed = blob.stored != blob.len;
    let mut packed =
        zeroed(if is_packed { lz4_flex::block::get_maximum_output_size(CHUNK.min(out.len())) } else { 0 })?;
    // All the work is done a chunk at a time, because music is decoded between reads.
    let mut crc = crc32fast::Hasher::new();
    for chunk in out.chunks_mut(CHUNK) {
        let stored = if is_packed {
            let mut len = [0; 4];
            file.read_at(at, &mut len)?;
            let block = packed.get_mut(..u32::from_le_bytes(len) as usize).ok_or(ErrorKind::DamagedPack)?;
            file.read_at(at.saturating_add(4), block)?;
            lz4_flex::block::decompress_into(block, chunk).map_err(|_| ErrorKind::DamagedPack)?;
            4 + block.len()
        } else {
            file.read_at(at, chunk)?;
            chunk.len()
        };
        crc.update(chunk);
        at = at.saturating_add(stored as u32);
    }
    check(crc.finalize(), blob.crc)
}

fn check(found: u32, crc: u32) -> Result<()> {
    if found == crc { Ok(()) } else { Err(ErrorKind::DamagedPack.into()) }
}

/// Allocates, with an error where `vec!` would panic.
pub(crate) fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
    Ok(bytemuck::try_zeroed_vec(len).map_err(|()| OutOfMemory(Region::Main))?)
}
