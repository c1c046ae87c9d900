//! An SD card for Dolphin: a folder is copied into a sparse disk image, and what the guest changed is copied back.

use crate::process::write_if_changed;
use anyhow::{Context, Result};
use fatfs::{FatType, FileSystem, FormatVolumeOptions, FsOptions, StdIoWrapper};
use fscommon::{BufStream, StreamSlice};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const SECTOR: u64 = 512;
const PARTITION_START: u64 = 1 << 20;
const PARTITION_ENTRY: u64 = 446;
const HIGH_CAPACITY_BYTES: u64 = 8 << 30;
const CLUSTER_BYTES: u32 = 32 << 10;
/// Where FAT32's hint of the next free cluster is, in a new volume.
const NEXT_FREE_HINT: u64 = SECTOR + 492;
const FILLER: &str = "FILLER";

type Partition = StdIoWrapper<BufStream<StreamSlice<File>>>;
type Folder<'a> = fatfs::Dir<'a, Partition, fatfs::DefaultTimeProvider, fatfs::LossyOemCpConverter>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// FAT16, with room to spare.
    Plain,
    Full,
    /// FAT32, with its files past the first 4 GiB.
    HighCapacity,
}

pub struct Image {
    pub path: PathBuf,
    root: PathBuf,
    /// What was copied in.
    files: Vec<PathBuf>,
}

impl Image {
    pub fn create(path: &Path, root: &Path, kind: Kind) -> Result<Self> {
        let mut image = Self { path: path.to_owned(), root: root.to_owned(), files: Vec::new() };
        let (bytes, fat, partition_type) = match (kind, size_of_tree(root)?.next_multiple_of(1 << 20)) {
            (Kind::Full, used) => (used + (16 << 20), FatType::Fat16, 0x06),
            (Kind::Plain, used) if used < 1 << 30 => (used + (256 << 20), FatType::Fat16, 0x06),
            _ => (HIGH_CAPACITY_BYTES, FatType::Fat32, 0x0c),
        };
        let mut file = File::create(path)?;
        file.set_len(bytes)?;
        let [start, sectors] = [PARTITION_START, bytes - PARTITION_START].map(|bytes| (bytes / SECTOR) as u32);
        let entry = [[0; 4], [partition_type, 0, 0, 0], start.to_le_bytes(), sectors.to_le_bytes()];
        write_at(&mut file, PARTITION_ENTRY, entry.as_flattened())?;
        write_at(&mut file, SECTOR - 2, &[0x55, 0xaa])?;

        let cluster_bytes =
            if kind == Kind::Full { 2048.max(bytes.next_power_of_two() >> 15) as u32 } else { CLUSTER_BYTES };
        fatfs::format_volume(
            &mut image.partition()?,
            FormatVolumeOptions::new().fat_type(fat).bytes_per_cluster(cluster_bytes),
        )?;
        if kind == Kind::HighCapacity {
            let cluster = ((5 << 30) / u64::from(CLUSTER_BYTES)) as u32;
            write_at(&mut file, PARTITION_START + NEXT_FREE_HINT, &cluster.to_le_bytes())?;
        }
        let volume = FileSystem::new(image.partition()?, FsOptions::new())?;
        copy_in(root, &volume.root_dir(), &mut image.files)
            .with_context(|| format!("copying {} to a card", root.display()))?;
        if kind == Kind::Full {
            let free = u64::from(volume.stats()?.free_clusters()) * u64::from(cluster_bytes);
            io::copy(&mut io::repeat(0).take(free), &mut volume.root_dir().create_file(FILLER)?)?;
        }
        volume.unmount()?;
        Ok(image)
    }

    /// Makes the folder what the card now is.
    pub fn copy_back(self) -> Result<()> {
        let (volume, mut kept) = (FileSystem::new(self.partition()?, FsOptions::new())?, Vec::new());
        copy_out(&volume.root_dir(), &self.root, &mut kept).context("the guest damaged the card's file system")?;
        Ok(self.files.iter().filter(|file| !kept.contains(file)).try_for_each(fs::remove_file)?)
    }

    fn partition(&self) -> io::Result<Partition> {
        let file = File::options().read(true).write(true).open(&self.path)?;
        let end = file.metadata()?.len();
        Ok(StdIoWrapper::new(BufStream::new(StreamSlice::new(file, PARTITION_START, end)?)))
    }
}

fn write_at(file: &mut File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

fn size_of_tree(path: &Path) -> io::Result<u64> {
    let own = path.metadata()?.len() + u64::from(CLUSTER_BYTES);
    if !path.is_dir() {
        return Ok(own);
    }
    fs::read_dir(path)?.try_fold(own, |sum, entry| Ok(sum + size_of_tree(&entry?.path())?))
}

fn copy_in(from: &Path, to: &Folder, files: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut paths = fs::read_dir(from)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // The same folder must make the same card.
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_dir() {
            copy_in(&path, &to.create_dir(&name)?, files)?;
        } else {
            to.create_file(&name)?.write_all(&fs::read(&path)?)?;
            files.push(path);
        }
    }
    Ok(())
}

fn copy_out(from: &Folder, to: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in from.iter() {
        let entry = entry?;
        let name = entry.file_name();
        // A name from the guest must not lead out of the folder.
        if name == FILLER || Path::new(&name).file_name() != Some(name.as_ref()) {
            continue;
        }
        let path = to.join(name);
        if entry.is_dir() {
            copy_out(&entry.to_dir(), &path, files)?;
        } else {
            let mut bytes = Vec::new();
            entry.to_file().read_to_end(&mut bytes)?;
            write_if_changed(&path, &bytes)?;
            files.push(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_on_the_card_come_back() -> Result<()> {
        for kind in [Kind::Plain, Kind::HighCapacity] {
            let scratch = tempfile::tempdir()?;
            let root = scratch.path().join("card");
            ["apps/A Long Name/kept.bin", "gone"]
                .iter()
                .try_for_each(|name| write_if_changed(&root.join(name), b"old"))?;
            let image = Image::create(&scratch.path().join("card.raw"), &root, kind)?;
            let volume = FileSystem::new(image.partition()?, FsOptions::new())?;
            volume.root_dir().remove("gone")?;
            volume.root_dir().create_file("apps/a long name/new.txt")?.write_all(b"new")?;
            volume.unmount()?;
            image.copy_back()?;
            let read = |name| fs::read_to_string(root.join(name)).unwrap_or_default();
            assert_eq!(["apps/A Long Name/kept.bin", "apps/A Long Name/new.txt", "gone"].map(read), ["old", "new", ""]);
        }
        Ok(())
    }
}
