use super::host;
use retrohal_hal::Result;
use retrohal_hal::audio::{Audio, AudioSource};

/// Sound through the host.
pub struct DesktopAudio;

impl Audio for DesktopAudio {
    fn sample_rate(&self) -> u32 {
        host::SAMPLE_RATE
    }

    fn play(&mut self, source: Box<dyn AudioSource>) -> Result<()> {
        host::with(|host| host.play(source)).unwrap_or(Ok(()))
    }

    fn underruns(&self) -> u32 {
        host::with(|host| host.underruns()).unwrap_or(0)
    }
}
