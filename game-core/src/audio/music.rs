//! Playing music.

use super::stream::{Part, Pcm, Stream, Vorbis};
use super::{Sound, SoundDescription};
use crate::assets::{Asset, Load, Loader};
use crate::pack::format::{Blob, Kind};
use crate::{Console, ErrorKind, Result};
use alloc::boxed::Box;
use alloc::string::String;
use retrohal_hal::Platform;
use retrohal_hal::storage::Storage;
use serde::{Deserialize, Serialize};

/// Where a piece of music is. It is streamed from there as it plays, so this takes almost no memory.
#[derive(Clone, Debug)]
pub struct Music {
    name: String,
    /// A player's pack on the card, or the game's own.
    pack_file: Option<String>,
    start: u32,
    len: u32,
    /// `None` for Ogg Vorbis.
    pcm: Option<SoundDescription>,
}

/// What the cook writes about [`Music`].
#[derive(Debug, Serialize, Deserialize)]
pub struct MusicDescription {
    /// An Ogg Vorbis file, never compressed.
    pub ogg: Blob,
}

impl Music {
    fn locate<P: Platform>(blob: Blob, pcm: Option<SoundDescription>, loader: &Loader<P>) -> Self {
        let (pack, pack_file) = (&loader.mounted.pack, loader.mounted.file_name.clone());
        let name = pack.index.entries[loader.entry].name.clone();
        Self { name, pack_file, start: pack.start(loader.entry).saturating_add(blob.offset), len: blob.stored, pcm }
    }

    fn open<P: Platform>(&self, storage: &mut P::Storage) -> Result<Box<dyn Stream>> {
        let file = match &self.pack_file {
            Some(name) => storage.open(name)?,
            None => storage.open_pack()?,
        };
        let part = Part { file, start: self.start, len: self.len };
        Ok(match &self.pcm {
            Some(description) => Box::new(Pcm::open(part, description.clone())?),
            None => Box::new(Vorbis::<_, P::Kernels>::open(part)?),
        })
    }
}

impl Load for Music {
    const KIND: Kind = Kind::Music;
    type Description = MusicDescription;

    fn load<P: Platform>(description: MusicDescription, loader: &mut Loader<P>) -> Result<Self> {
        Ok(Self::locate(description.ogg, None, loader))
    }
}

/// A short piece of music that was cooked as a sound effect.
struct Jingle(Music);

impl Load for Jingle {
    const KIND: Kind = Kind::Sound;
    type Description = SoundDescription;

    fn load<P: Platform>(description: SoundDescription, loader: &mut Loader<P>) -> Result<Self> {
        Ok(Self(Music::locate(description.samples, Some(description), loader)))
    }
}

/// What can be played as music: the constant of any sound file, a name as for
/// [`load_named`](Console::load_named), or [`Music`] that was found earlier.
pub trait Tune {
    /// Finds it in its pack.
    fn find<P: Platform>(self, console: &mut Console<P>) -> Result<Music>;
}

impl Tune for Asset<Music> {
    fn find<P: Platform>(self, console: &mut Console<P>) -> Result<Music> {
        console.load(self)
    }
}

impl Tune for Asset<Sound> {
    fn find<P: Platform>(self, console: &mut Console<P>) -> Result<Music> {
        Ok(console.load(Asset::<Jingle>::new(self.name()))?.0)
    }
}

impl Tune for &str {
    fn find<P: Platform>(self, console: &mut Console<P>) -> Result<Music> {
        match console.load_named(self) {
            Err(error) if error.kind() == ErrorKind::NoSuchAsset => Ok(console.load_named::<Jingle>(self)?.0),
            found => found,
        }
    }
}

impl Tune for &String {
    fn find<P: Platform>(self, console: &mut Console<P>) -> Result<Music> {
        Tune::find(self.as_str(), console)
    }
}

impl Tune for &Music {
    fn find<P: Platform>(self, _: &mut Console<P>) -> Result<Music> {
        Ok(self.clone())
    }
}

/// How to start music: `Cue::new().once().fade(500)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Cue {
    pub(super) is_once: bool,
    pub(super) fade: u32,
    pub(super) start: u32,
}

impl Cue {
    /// At once, from the start, and looping.
    pub const fn new() -> Self {
        Self { is_once: false, fade: 0, start: 0 }
    }

    /// Plays to the end of the file, and stops.
    pub const fn once(self) -> Self {
        Self { is_once: true, ..self }
    }

    /// Fades in over this many milliseconds, while the earlier music fades out.
    pub const fn fade(self, millis: u32) -> Self {
        Self { fade: millis, ..self }
    }

    /// Starts this many milliseconds in.
    pub const fn at(self, millis: u32) -> Self {
        Self { start: millis, ..self }
    }
}

impl<P: Platform> Console<P> {
    /// Plays music in place of any other, looping: between its loop points, if it has any.
    ///
    /// After an error the earlier music goes on. A console that cannot make sound is not an error.
    pub fn play_music(&mut self, tune: impl Tune) -> Result<()> {
        self.play_music_with(tune, Cue::new())
    }

    /// Plays music once, with a cross-fade, or from the middle.
    pub fn play_music_with(&mut self, tune: impl Tune, cue: Cue) -> Result<()> {
        let music = tune.find(self)?;
        let stream = music.open::<P>(self.platform.storage()).map_err(|error| error.about(&music.name))?;
        self.start_mixer();
        if self.audio.link.is_some() {
            self.audio.tracks.play(stream, cue);
        }
        Ok(())
    }

    /// Fades the music out over this many milliseconds, which may be 0, and ends it.
    pub fn stop_music(&mut self, fade_millis: u32) {
        self.audio.tracks.stop(fade_millis);
    }

    /// Holds the music where it is. New music plays all the same.
    pub fn pause_music(&mut self) {
        self.audio.tracks.set_paused(true);
    }

    /// Goes on from where the music was paused.
    pub fn resume_music(&mut self) {
        self.audio.tracks.set_paused(false);
    }

    /// Jumps to where the music would be this many milliseconds after its start.
    pub fn seek_music(&mut self, millis: u32) {
        self.audio.tracks.seek(millis);
    }

    /// Moves this piece of music to a volume from 0 to 1, over this many milliseconds. New music starts at 1.
    pub fn fade_music(&mut self, volume: f32, millis: u32) {
        self.audio.tracks.fade(volume, millis);
    }

    /// Sets the volume of all music, from 0 to 1.
    pub fn set_music_volume(&mut self, volume: f32) {
        self.audio.music_volume = volume;
        self.audio.publish_volumes();
    }

    /// Decodes more music. Each frame and each load does this; a game needs it only in work of its own that
    /// takes over a tenth of a second.
    pub fn feed_music(&mut self) {
        self.audio.feed();
    }
}
