//! Sound effects in memory.

use super::resample::WINDOW;
use crate::assets::{Load, Loader};
use crate::pack::format::{Blob, Kind};
use crate::pack::zeroed;
use crate::{ErrorKind, Result};
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Range, RangeInclusive};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use retrohal_hal::Platform;
use serde::{Deserialize, Serialize};

/// The rates that sounds and music may have in a pack.
pub const SAMPLE_RATES: RangeInclusive<u32> = 1000..=48_000;

/// A sound effect, whole in memory. Once it and its clones are dropped, voices that loop it stop, and the
/// others play to its end.
#[derive(Clone)]
pub struct Sound(Rc<Owner>);

struct Owner(Arc<Clip>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.is_dropped.store(true, Relaxed);
    }
}

/// What the mixer sees of a [`Sound`].
pub(super) struct Clip {
    /// Channels in turn, and silence after them if they would not fill a window.
    pub samples: Vec<i16>,
    pub is_stereo: bool,
    pub rate: u32,
    pub len: u32,
    /// Never empty, nor past `len`.
    pub repeat: Range<u32>,
    pub is_dropped: AtomicBool,
}

/// What the cook writes about a [`Sound`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SoundDescription {
    /// Samples a second.
    pub rate: u32,
    /// Whether it has two channels, not one.
    pub is_stereo: bool,
    /// The part that loops.
    pub repeat: Range<u32>,
    /// 16-bit samples in the console's byte order. They are never compressed, so they can be streamed too.
    pub samples: Blob,
}

impl SoundDescription {
    pub(super) fn channels(&self) -> usize {
        1 + usize::from(self.is_stereo)
    }

    /// Its length in samples of each channel, if it makes sense.
    pub(super) fn checked_len(&self) -> Result<u32> {
        let len = self.samples.len / (size_of::<i16>() * self.channels()) as u32;
        let is_sound = SAMPLE_RATES.contains(&self.rate) && !self.repeat.is_empty() && self.repeat.end <= len;
        if is_sound { Ok(len) } else { Err(ErrorKind::DamagedPack.into()) }
    }
}

impl Sound {
    pub(super) fn new(description: &SoundDescription, read: impl FnOnce(&mut [i16]) -> Result<()>) -> Result<Self> {
        let (len, channels) = (description.checked_len()?, description.channels());
        let mut samples = zeroed((len as usize).max(WINDOW + 1) * channels)?;
        read(&mut samples[..len as usize * channels])?;
        let SoundDescription { rate, is_stereo, repeat, .. } = description.clone();
        let clip = Arc::new(Clip { samples, is_stereo, rate, len, repeat, is_dropped: AtomicBool::new(false) });
        Ok(Self(Rc::new(Owner(clip))))
    }

    pub(super) fn clip(&self) -> &Arc<Clip> {
        &self.0.0
    }

    /// Its length in milliseconds, at its own pitch.
    pub fn duration(&self) -> u32 {
        (u64::from(self.clip().len) * 1000 / u64::from(self.clip().rate)) as u32
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Sound({} ms)", self.duration())
    }
}

impl Load for Sound {
    const KIND: Kind = Kind::Sound;
    type Description = SoundDescription;

    fn load<P: Platform>(description: SoundDescription, loader: &mut Loader<P>) -> Result<Self> {
        let Loader { mounted, file, entry, .. } = loader;
        let sound = Self::new(&description, |samples| {
            mounted.pack.read(file, *entry, description.samples, bytemuck::cast_slice_mut(samples))
        })?;
        file.audio.clips.push(sound.clip().clone());
        Ok(sound)
    }
}
