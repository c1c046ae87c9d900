use core::fmt;

/// Why a file cannot be played. Once it is open, only [`Storage`](Self::Storage) can happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The file could not be read.
    Storage(retrohal_hal::Error),
    /// The file does not start with an Ogg page.
    NotOgg,
    /// The file holds Opus.
    Opus,
    /// The file is Ogg, but holds neither Vorbis nor Opus.
    NotVorbis,
    /// The stream has this many channels, which is more than two.
    TooManyChannels(u8),
    /// The stream's headers are cut off or break the format's rules.
    DamagedHeaders,
    /// The stream's tables do not fit in memory, or are over the crate's limits.
    OutOfMemory,
}

impl From<retrohal_hal::Error> for Error {
    fn from(error: retrohal_hal::Error) -> Self {
        Self::Storage(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Storage(error) => error.fmt(f),
            Self::NotOgg => f.write_str("this is not an Ogg file; convert it to Ogg Vorbis"),
            Self::Opus => f.write_str("this Ogg file holds Opus, not Vorbis; convert it to Ogg Vorbis"),
            Self::NotVorbis => f.write_str("this Ogg file holds no Vorbis sound; convert it to Ogg Vorbis"),
            Self::TooManyChannels(count) => write!(f, "the sound has {count} channels; mix it down to one or two"),
            Self::DamagedHeaders => f.write_str("the Vorbis headers are damaged; copy or encode the file again"),
            Self::OutOfMemory => f.write_str("there is not enough memory for this Vorbis stream's tables"),
        }
    }
}

impl core::error::Error for Error {}

/// Fails unless a rule of the headers holds.
pub(crate) fn require(rule: bool) -> crate::Result<()> {
    if rule { Ok(()) } else { Err(Error::DamagedHeaders) }
}
