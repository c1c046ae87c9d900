//! Writes what the screens show and what the speakers played.

use crate::machine::Machine;
use crate::services::{dsp, gsp::HEIGHT};
use anyhow::{Context, Result};
use std::{fs::File, io::BufWriter, path::Path};

pub fn write(machine: &Machine, folder: &Path) -> Result<()> {
    let channels = 2;
    let format = hound::WavSpec {
        channels,
        sample_rate: dsp::RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut sound = hound::WavWriter::create(folder.join("audio.wav"), format)?;
    machine.dsp.played.iter().try_for_each(|&sample| sound.write_sample(sample))?;
    sound.finalize()?;

    for (name, pixels) in machine.gsp.pictures(&machine.system.memory).context("the screens")? {
        let file = BufWriter::new(File::create(folder.join(name))?);
        let mut encoder = png::Encoder::new(file, pixels.len() as u32 / HEIGHT, HEIGHT);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    }
    Ok(())
}
