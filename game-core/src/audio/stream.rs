//! Reading music from a pack, a piece at a time.

use super::{SAMPLE_RATES, SoundDescription};
use crate::{Error, ErrorKind, Result};
use core::ops::Range;
use retrohal_hal::audio::StereoSample;
use retrohal_hal::memory::Region;
use retrohal_hal::signal::Kernels;
use retrohal_hal::storage::File;
use retrohal_vorbis::Decoder;

/// Behind this trait, a decoder is linked only into games that play music.
pub trait Stream {
    fn rate(&self) -> u32;
    /// The samples that loop.
    fn repeat(&self) -> Range<u32>;
    fn position(&self) -> u32;
    /// Past the end is the end.
    fn seek(&mut self, sample: u32) -> Result<()>;
    /// Returns how many samples it made: none at the end.
    fn decode(&mut self, out: &mut [StereoSample]) -> Result<usize>;
}

/// A part of a file, as a file.
pub struct Part<F> {
    pub file: F,
    pub start: u32,
    pub len: u32,
}

impl<F: File> File for Part<F> {
    fn size(&self) -> u32 {
        self.len
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> retrohal_hal::Result<()> {
        if buffer.len() > self.len.saturating_sub(offset) as usize {
            return Err(retrohal_hal::Error::CutOff);
        }
        self.file.read_at(self.start.saturating_add(offset), buffer)
    }
}

pub struct Vorbis<F, K> {
    file: F,
    decoder: Decoder<K>,
}

fn from_vorbis(error: retrohal_vorbis::Error) -> Error {
    match error {
        retrohal_vorbis::Error::Storage(error) => error.into(),
        retrohal_vorbis::Error::OutOfMemory => retrohal_hal::Error::OutOfMemory(Region::Main).into(),
        // The cook has opened this file with the same decoder.
        _ => ErrorKind::DamagedPack.into(),
    }
}

impl<F: File, K: Kernels> Vorbis<F, K> {
    pub fn open(mut file: F) -> Result<Self> {
        let decoder = Decoder::open_with_kernels(&mut file).map_err(from_vorbis)?;
        let is_playable = SAMPLE_RATES.contains(&decoder.sample_rate());
        if is_playable { Ok(Self { file, decoder }) } else { Err(ErrorKind::DamagedPack.into()) }
    }
}

impl<F: File, K: Kernels> Stream for Vorbis<F, K> {
    fn rate(&self) -> u32 {
        self.decoder.sample_rate()
    }

    fn repeat(&self) -> Range<u32> {
        self.decoder.loop_range().unwrap_or(0..self.decoder.length())
    }

    fn position(&self) -> u32 {
        self.decoder.position()
    }

    fn seek(&mut self, sample: u32) -> Result<()> {
        self.decoder.seek(&mut self.file, sample.min(self.decoder.length())).map_err(from_vorbis)
    }

    fn decode(&mut self, out: &mut [StereoSample]) -> Result<usize> {
        self.decoder.decode(&mut self.file, out).map_err(from_vorbis)
    }
}

/// A sound effect's samples, played as music.
pub struct Pcm<F> {
    file: F,
    description: SoundDescription,
    len: u32,
    position: u32,
}

impl<F: File> Pcm<F> {
    pub fn open(file: F, description: SoundDescription) -> Result<Self> {
        Ok(Self { file, len: description.checked_len()?, description, position: 0 })
    }
}

impl<F: File> Stream for Pcm<F> {
    fn rate(&self) -> u32 {
        self.description.rate
    }

    fn repeat(&self) -> Range<u32> {
        self.description.repeat.clone()
    }

    fn position(&self) -> u32 {
        self.position
    }

    fn seek(&mut self, sample: u32) -> Result<()> {
        self.position = sample.min(self.len);
        Ok(())
    }

    fn decode(&mut self, out: &mut [StereoSample]) -> Result<usize> {
        let (count, channels) = (out.len().min((self.len - self.position) as usize), self.description.channels());
        let out = out[..count].as_flattened_mut();
        let offset = self.position * (channels * size_of::<i16>()) as u32;
        self.file.read_at(offset, bytemuck::cast_slice_mut(&mut out[..count * channels]))?;
        if channels == 1 {
            (0..out.len()).rev().for_each(|index| out[index] = out[index / 2]);
        }
        self.position += count as u32;
        Ok(count)
    }
}
