//! A RomFS that holds one file, the asset pack. The tool writes it and the console reads it.

use bytemuck::{Pod, Zeroable};
use core::mem::offset_of;

/// Ends a chain of entries.
const NONE: u32 = u32::MAX;
const NAME: [u16; 4] = [b'p' as u16, b'a' as u16, b'c' as u16, b'k' as u16];

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Folder {
    parent: u32,
    sibling: u32,
    first_folder: u32,
    first_file: u32,
    next_in_bucket: u32,
    name_bytes: u32,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct File {
    parent: u32,
    sibling: u32,
    offset: [u32; 2],
    size: [u32; 2],
    next_in_bucket: u32,
    name_bytes: u32,
    name: [u16; 4],
}

/// Everything before the pack's bytes, as a little-endian machine holds it.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    header_bytes: u32,
    /// The offset and size of each of the four tables below.
    tables: [[u32; 2]; 4],
    data_offset: u32,
    /// Each hash table has a single bucket, which leads to entry 0.
    folder_bucket: u32,
    root: Folder,
    file_bucket: u32,
    file: File,
}

impl Header {
    /// The header for a pack of `size` bytes.
    pub fn new(size: u32) -> Self {
        let starts = [
            offset_of!(Self, folder_bucket),
            offset_of!(Self, root),
            offset_of!(Self, file_bucket),
            offset_of!(Self, file),
            size_of::<Self>(),
        ]
        .map(|start| start as u32);
        Self {
            header_bytes: starts[0],
            tables: [0, 1, 2, 3].map(|table| [starts[table], starts[table + 1] - starts[table]]),
            data_offset: starts[4],
            folder_bucket: 0,
            root: Folder { sibling: NONE, first_folder: NONE, next_in_bucket: NONE, ..Folder::zeroed() },
            file_bucket: 0,
            file: File {
                sibling: NONE,
                size: [size, 0],
                next_in_bucket: NONE,
                name_bytes: size_of_val(&NAME) as u32,
                name: NAME,
                ..File::zeroed()
            },
        }
    }

    /// The header as it is stored.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    /// The size of the pack that follows, unless this is some other RomFS.
    pub fn pack_size(&self) -> Option<u32> {
        let [size, _] = self.file.size;
        (*self == Self::new(size)).then_some(size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_are_where_the_header_says_and_damage_is_noticed() {
        let mut header = Header::new(1234);
        assert_eq!(bytemuck::cast_slice::<_, u32>(&[header])[..10], [40, 40, 4, 44, 24, 68, 4, 72, 40, 112]);
        assert_eq!(header.pack_size(), Some(1234));
        header.data_offset += 16;
        assert_eq!(header.pack_size(), None);
    }
}
