//! Decoded sound.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::f64::consts::PI;
use std::ops::Range;

/// Half an hour at 48 kHz.
const MOST_SAMPLES: usize = 30 * 60 * 48_000;
const MOST_RATE: u32 = 768_000;
pub const FULL_SCALE: f32 = 32_768.0;
/// Of the resampling filter, on each side.
const ZERO_CROSSINGS: f64 = 16.0;

pub struct Recording {
    pub rate: u32,
    /// One or two, of equal length, from -1 to 1.
    pub channels: Vec<Vec<f32>>,
    /// Not empty, and not past the end.
    pub repeat: Option<Range<u32>>,
}

impl Recording {
    pub fn new(rate: u32, channels: usize) -> Result<Self> {
        ensure!((1000..=MOST_RATE).contains(&rate), "its sample rate is {rate}; save it at a usual one, such as 44100");
        Ok(Self { rate, channels: vec![Vec::new(); channels], repeat: None })
    }

    pub fn len(&self) -> usize {
        self.channels[0].len()
    }

    /// Mono takes the left.
    pub fn push(&mut self, sample: [f32; 2]) -> Result<()> {
        ensure!(self.len() < MOST_SAMPLES, "it has over {MOST_SAMPLES} samples, about half an hour; split it");
        self.channels.iter_mut().zip(sample).for_each(|(channel, level)| channel.push(level));
        Ok(())
    }

    /// Keeps as much of a loop as the recording holds.
    pub fn with_repeat(self, repeat: Option<Range<u32>>) -> Self {
        let repeat = repeat.map(|repeat| repeat.start..repeat.end.min(self.len() as u32));
        Self { repeat: repeat.filter(|repeat| !repeat.is_empty()), ..self }
    }

    pub fn interleaved(&self) -> impl Iterator<Item = i16> {
        let sample =
            |at: usize| self.channels.iter().map(move |channel: &Vec<f32>| (channel[at] * FULL_SCALE).round() as i16);
        (0..self.len()).flat_map(sample)
    }

    pub fn mono_if_same(mut self) -> Self {
        self.channels.dedup();
        self
    }

    /// At another rate, through a windowed sinc filter.
    pub fn resampled(self, rate: u32) -> Self {
        if rate == self.rate {
            return self;
        }
        let step = f64::from(self.rate) / f64::from(rate);
        let (band, len) = (0.95 / step.max(1.0), (self.len() as f64 / step).ceil() as usize);
        let reach = ZERO_CROSSINGS / band;
        let weight = |distance: f64| {
            let sinc = if distance == 0.0 { band } else { (PI * band * distance).sin() / (PI * distance) };
            sinc * (0.5 + 0.5 * (PI * distance / reach).cos())
        };
        let sample = |channel: &[f32], at: f64| {
            let near = (at - reach).ceil() as usize..channel.len().min((at + reach) as usize + 1);
            near.map(|index| f64::from(channel[index]) * weight(index as f64 - at)).sum::<f64>() as f32
        };
        let resample =
            |channel: &Vec<f32>| (0..len).into_par_iter().map(|at| sample(channel, at as f64 * step)).collect();
        let moved = |at: u32| (f64::from(at) / step).round() as u32;
        Self { rate, channels: self.channels.iter().map(resample).collect(), repeat: None }
            .with_repeat(self.repeat.map(|repeat| moved(repeat.start)..moved(repeat.end)))
    }
}
