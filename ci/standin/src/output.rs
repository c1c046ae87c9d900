//! What the screens show and what the speakers played.

use crate::machine::Machine;
use crate::services::dsp;
use crate::services::gsp::{HEIGHT, Pixels};
use anyhow::{Context, Result};
use std::{fs::File, io::BufWriter, path::Path};

pub struct Capture {
    pictures: Vec<(&'static str, Pixels)>,
    sound: Vec<i16>,
}

impl Capture {
    pub fn take(machine: &Machine) -> Result<Self> {
        let pictures = machine.gsp.pictures(&machine.system.memory).context("the screens")?;
        Ok(Self { pictures, sound: machine.dsp.played.clone() })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let sample_format = hound::SampleFormat::Int;
        let format = hound::WavSpec { channels: 2, sample_rate: dsp::RATE, bits_per_sample: 16, sample_format };
        let mut sound = hound::WavWriter::create(folder.join("audio.wav"), format)?;
        self.sound.iter().try_for_each(|&sample| sound.write_sample(sample))?;
        sound.finalize()?;

        for (name, pixels) in &self.pictures {
            let file = BufWriter::new(File::create(folder.join(name))?);
            let mut encoder = png::Encoder::new(file, pixels.len() as u32 / HEIGHT, HEIGHT);
            encoder.set_color(png::ColorType::Rgb);
            encoder.write_header()?.write_image_data(pixels.as_flattened())?;
        }
        Ok(())
    }
}
