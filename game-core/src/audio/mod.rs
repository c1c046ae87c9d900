//! Music and sound effects.
//!
//! The game's side sends commands and decodes music ahead. The mixer pre-empts it, and never allocates, frees or
//! reads storage. Nothing here tells a game how far a sound has got, so its logic stays repeatable.

mod deck;
mod effects;
mod mixer;
mod music;
mod resample;
mod sound;
mod stream;
#[cfg(test)]
mod tests;
mod track;
mod voice;

pub use effects::{Playing, Voice};
pub use mixer::VOICES;
pub use music::{Cue, Music, MusicDescription, Tune};
pub use sound::{SAMPLE_RATES, Sound, SoundDescription};

use crate::{Console, Result};
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::Relaxed;
use mixer::{Link, Mixer};
use retrohal_hal::Platform;
use retrohal_hal::audio::{Audio as _, AudioSource};
use retrohal_hal::storage::File;
use sound::Clip;
use track::Tracks;

/// The game's side of sound.
pub(crate) struct Audio {
    /// `None` until the first sound, and on a console that cannot make any.
    link: Option<Link>,
    has_tried_to_start: bool,
    /// Every sound in memory, so that the mixer never holds the last reference to one.
    clips: Vec<Arc<Clip>>,
    tracks: Tracks,
    voices_started: u32,
    sound_volume: f32,
    music_volume: f32,
}

impl Audio {
    pub fn new() -> Self {
        Self {
            link: None,
            has_tried_to_start: false,
            clips: Vec::new(),
            tracks: Tracks::default(),
            voices_started: 0,
            sound_volume: 1.0,
            music_volume: 1.0,
        }
    }

    fn connect(&mut self, sample_rate: u32) -> Mixer {
        let (mixer, link) = Mixer::new(sample_rate);
        self.link = Some(link);
        self.publish_volumes();
        mixer
    }

    fn publish_volumes(&self) {
        if let Some(Link { shared, .. }) = &self.link {
            shared.sound_gain.store(resample::gain(self.sound_volume), Relaxed);
            shared.music_gain.store(resample::gain(self.music_volume), Relaxed);
        }
    }

    /// Tops up the music, and frees what the mixer has finished with.
    pub fn feed(&mut self) {
        self.clips.retain(|clip| Arc::strong_count(clip) > 1);
        if let Some(link) = &mut self.link {
            self.tracks.feed(&mut link.decks);
        }
    }
}

/// A file that keeps the music going while it is read.
pub(crate) struct Feeding<'a, F> {
    pub file: &'a mut F,
    pub audio: &'a mut Audio,
}

impl<F: File> File for Feeding<'_, F> {
    fn size(&self) -> u32 {
        self.file.size()
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> retrohal_hal::Result<()> {
        self.audio.feed();
        self.file.read_at(offset, buffer)
    }
}

impl<P: Platform> Console<P> {
    /// The samples that an [`AudioSource`] must make for each second.
    pub fn sample_rate(&mut self) -> u32 {
        self.platform.audio().sample_rate()
    }

    /// Plays `source` from now on, in place of the mixer or an earlier source; the next sound or music takes
    /// over again. If the console cannot make sound, the reason is logged and returned, and the game can go on
    /// in silence.
    pub fn play_audio(&mut self, source: impl AudioSource + 'static) -> Result<()> {
        self.start_output(Box::new(source))?;
        (self.audio.link, self.audio.has_tried_to_start, self.audio.tracks) = (None, false, Tracks::default());
        Ok(())
    }

    /// Takes the mixer away from the sound hardware: from now on, it runs only when the caller renders it.
    /// This is for benchmarks and tests.
    pub fn detach_mixer(&mut self) -> impl AudioSource + use<P> {
        let rate = self.sample_rate();
        if self.audio.link.is_some() {
            _ = self.play_audio(Mixer::new(rate).0);
        }
        self.audio.has_tried_to_start = true;
        self.audio.connect(rate)
    }

    /// How often the sound hardware, or the music, has run out of samples.
    pub fn audio_underruns(&mut self) -> u32 {
        let music = self.audio.link.as_ref().map_or(0, |link| link.shared.music_underruns.load(Relaxed));
        self.platform.audio().underruns() + music
    }

    fn start_output(&mut self, source: Box<dyn AudioSource>) -> Result<()> {
        Ok(self.platform.audio().play(source).inspect_err(|error| log::warn!("no sound: {error}"))?)
    }

    /// Only playing calls this, so a silent game neither links the mixer nor starts the hardware.
    fn start_mixer(&mut self) {
        if !core::mem::replace(&mut self.audio.has_tried_to_start, true) {
            let mixer = self.audio.connect(self.platform.audio().sample_rate());
            if self.start_output(Box::new(mixer)).is_err() {
                self.audio.link = None;
            }
        }
    }
}
