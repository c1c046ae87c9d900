//! Sound output: 16-bit stereo at the console's own rate.

use crate::Result;
use alloc::boxed::Box;

/// One moment of sound: the left sample, then the right.
pub type StereoSample = [i16; 2];

/// Makes sound on demand. It pre-empts the game, from an interrupt or another thread, so it must be quick
/// and must not allocate, log, block or touch storage.
pub trait AudioSource: Send {
    /// Fills all of `out` with the next samples.
    fn render(&mut self, out: &mut [StereoSample]);
}

/// Plays one [`AudioSource`], at most 30 ms behind it, however long the game's frames take.
pub trait Audio {
    /// Samples a second.
    fn sample_rate(&self) -> u32;

    /// Plays `source` from now on, in place of any earlier one. After an error the game runs silently.
    fn play(&mut self, source: Box<dyn AudioSource>) -> Result<()>;

    /// How often the hardware has run out of samples.
    fn underruns(&self) -> u32;
}
