use super::SAMPLE_RATE;
use super::window::failure;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use retrohal_hal::Result;
use retrohal_hal::audio::AudioSource;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// About 10 ms.
const BLOCK: usize = 512;

/// The default sound device, playing for as long as this lives.
pub struct Speakers {
    _stream: cpal::Stream,
    underruns: Arc<AtomicU32>,
}

impl Speakers {
    pub fn play(mut source: Box<dyn AudioSource>) -> Result<Self> {
        const CALL: &str = "opening the sound device";
        let device = cpal::default_host().default_output_device().ok_or("there is none").map_err(failure(CALL))?;
        let config = cpal::StreamConfig {
            channels: 2,
            sample_rate: SAMPLE_RATE,
            buffer_size: cpal::BufferSize::Fixed(BLOCK as u32),
        };
        // Floats are the one sample format that every system takes.
        let render = move |out: &mut [f32], _: &_| {
            for out in out.chunks_mut(2 * BLOCK) {
                let samples = &mut [[0; 2]; BLOCK][..out.len() / 2];
                source.render(samples);
                out.iter_mut()
                    .zip(samples.as_flattened())
                    .for_each(|(out, &sample)| *out = f32::from(sample) / 32768.0);
            }
        };
        let underruns = Arc::new(AtomicU32::new(0));
        let counter = underruns.clone();
        let count =
            move |error: cpal::Error| _ = counter.fetch_add((error.kind() == cpal::ErrorKind::Xrun).into(), Relaxed);
        let stream = device.build_output_stream(config, render, count, None).map_err(failure(CALL))?;
        stream.play().map_err(failure(CALL))?;
        Ok(Self { _stream: stream, underruns })
    }

    pub fn underruns(&self) -> u32 {
        self.underruns.load(Relaxed)
    }
}
