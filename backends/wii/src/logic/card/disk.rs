//! A card's FAT partition, as a block device.

use hadris_io::ErrorType;
use hadris_storage::sync::BlockDevice;
use hadris_storage::{BlockIndex, BlockSize};
use retrohal_hal::{Error, Result};

pub const SECTOR: usize = 512;
/// The file system reads its tables and folders a sector at a time, and a card is slow to start each read.
const READ_AHEAD: usize = 8;
const PARTITION_TABLE: usize = 446;
const FAT_PARTITION_TYPES: [u8; 6] = [0x01, 0x04, 0x06, 0x0b, 0x0c, 0x0e];

/// A handle to the card slot.
pub trait Sectors: Clone {
    /// Readies whichever card is in the slot. Transfers to a card that has been out since then fail.
    fn start(&self) -> Result<()>;
    /// Fails if there is no card, or its switch is set.
    fn check_writable(&self) -> Result<()>;
    fn read(&self, first: u32, sectors: &mut [u8]) -> Result<()>;
    fn write(&self, first: u32, sectors: &[u8]) -> Result<()>;
}

pub struct Disk<S> {
    sectors: S,
    start: u32,
    len: u32,
    /// Which run of [`READ_AHEAD`] sectors is in `cache`.
    cached: Option<u32>,
    cache: [[u8; SECTOR]; READ_AHEAD],
}

impl<S: Sectors> Disk<S> {
    pub fn new(sectors: S) -> Self {
        Self { sectors, start: 0, len: u32::MAX, cached: None, cache: [[0; SECTOR]; READ_AHEAD] }
    }

    pub fn sectors(&self) -> &S {
        &self.sectors
    }

    /// The first FAT partition, or else the whole card.
    pub fn find_volume(&self) -> Result<Self> {
        let mut first = [0; SECTOR];
        self.sectors.start()?;
        self.sectors.read(0, &mut first)?;
        let (start, len) = partition(&first).unwrap_or((0, u32::MAX));
        Ok(Self { start, len, ..Self::new(self.sectors.clone()) })
    }

    /// The card's own number for the first of these sectors.
    fn locate(&self, first: BlockIndex, bytes: usize) -> Result<u32> {
        let is_inside = first.get().saturating_add((bytes / SECTOR) as u64) <= self.len.into();
        self.start.checked_add(first.get() as u32).filter(|_| is_inside).ok_or(Error::CardUnreadable)
    }

    fn read(&mut self, first: BlockIndex, buffer: &mut [u8]) -> Result<()> {
        let first = self.locate(first, buffer.len())?;
        if buffer.len() != SECTOR {
            return self.sectors.read(first, buffer);
        }
        let (run, index) = (first / READ_AHEAD as u32, first % READ_AHEAD as u32);
        if self.cached.take() != Some(run) {
            self.sectors.read(first - index, self.cache.as_flattened_mut())?;
        }
        self.cached = Some(run);
        buffer.copy_from_slice(&self.cache[index as usize]);
        Ok(())
    }

    fn write(&mut self, first: BlockIndex, bytes: &[u8]) -> Result<()> {
        let first = self.locate(first, bytes.len())?;
        for (at, sector) in (first..=u32::MAX).zip(bytes.as_chunks().0) {
            if self.cached == Some(at / READ_AHEAD as u32) {
                self.cache[at as usize % READ_AHEAD] = *sector;
            }
        }
        self.sectors.write(first, bytes)
    }
}

fn partition(first: &[u8; SECTOR]) -> Option<(u32, u32)> {
    let is_boot_sector = matches!(first[0], 0xe9 | 0xeb) && first[11..13] == (SECTOR as u16).to_le_bytes();
    let mut entries = first[PARTITION_TABLE..].as_chunks::<16>().0.iter().filter(|_| !is_boot_sector);
    let entry = entries.find(|entry| FAT_PARTITION_TYPES.contains(&entry[4]))?;
    let [_, _, start, len] = bytemuck::cast::<_, [u32; 4]>(*entry).map(u32::from_le);
    Some((start, len))
}

impl<S> ErrorType for Disk<S> {
    type Error = Error;
}

impl<S: Sectors> BlockDevice for Disk<S> {
    fn block_size(&self) -> BlockSize {
        const { BlockSize::new(SECTOR as u32).unwrap() }
    }

    fn block_count(&self) -> u64 {
        self.len.into()
    }

    fn writable(&self) -> bool {
        true
    }

    fn read_blocks(&mut self, first: BlockIndex, buffer: &mut [u8]) -> super::FatResult<()> {
        self.read(first, buffer).map_err(|error| hadris_fs::Error::device(error, "reading"))
    }

    fn write_blocks(&mut self, first: BlockIndex, bytes: &[u8]) -> super::FatResult<()> {
        self.write(first, bytes).map_err(|error| hadris_fs::Error::device(error, "writing"))
    }
}
