use alloc::boxed::Box;
use core::fmt;
use retrohal_hal as hal;

/// The result of a call that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// A failure, and the asset or file that it concerns. Its text is fit to show to a player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    subject: Option<Box<str>>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The console refused: no card, no memory and the like.
    Console(hal::Error),
    /// No pack has an asset of that name and kind.
    NoSuchAsset,
    /// Two assets answer to that name.
    AmbiguousName,
    /// The pack is not as it was cooked.
    DamagedPack,
    /// The pack was cooked by another version of retrohal.
    PackVersion,
    /// The pack was cooked for another console.
    PackTarget,
    /// Both copies of a save are damaged. Saving again replaces them.
    DamagedSave,
    /// A newer version of the game wrote the save. It is left as it is.
    NewerSave,
    /// An older version of the game wrote the save, and the game has no upgrade for it.
    OldSave,
    /// The saved type changed while its version did not, or serde cannot store it.
    SaveType,
    /// The game's own reason.
    Game(&'static str),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Names the asset or file that it concerns, unless it already names one.
    pub fn about(mut self, subject: &str) -> Self {
        self.subject.get_or_insert_with(|| subject.into());
        self
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, subject: None }
    }
}

impl From<hal::Error> for Error {
    fn from(error: hal::Error) -> Self {
        ErrorKind::Console(error).into()
    }
}

impl From<&'static str> for Error {
    fn from(reason: &'static str) -> Self {
        ErrorKind::Game(reason).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(subject) = &self.subject {
            write!(f, "{subject}: ")?;
        }
        f.write_str(match self.kind {
            ErrorKind::Console(error) => return error.fmt(f),
            ErrorKind::NoSuchAsset => "there is no such asset",
            ErrorKind::AmbiguousName => "two assets have that name; give its folder and extension",
            ErrorKind::DamagedPack => "the game's data is damaged; copy it to the card again",
            ErrorKind::PackVersion => "the data was cooked by another version of retrohal; cook it again",
            ErrorKind::PackTarget => "the data was cooked for another console; cook it again for this one",
            ErrorKind::DamagedSave => "the save is damaged",
            ErrorKind::NewerSave => "the save is from a newer version of the game; update the game to use it",
            ErrorKind::OldSave => "the save is from an older version of the game, which this one cannot read",
            ErrorKind::SaveType => {
                "the save does not match its type; the game must raise Save::VERSION when that changes"
            }
            ErrorKind::Game(reason) => reason,
        })
    }
}

impl core::error::Error for Error {}
