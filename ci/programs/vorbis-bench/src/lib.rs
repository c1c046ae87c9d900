//! Decodes `music.ogg`, from the game's folder, with our decoder and with stb_vorbis, and compares them.
//!
//! Both read the file from memory and give interleaved 16-bit samples, a frame's worth at a time.
#![no_std]

extern crate alloc;

mod stb;

use alloc::vec;
use retrohal::hal::memory::Region;
use retrohal::hal::signal::{Kernels, Portable};
use retrohal::hal::system::System;
use retrohal::hal::{self, Platform};
use retrohal::prelude::*;
use retrohal_vorbis::Decoder;

type Clock = <retrohal::Platform as Platform>::System;
type Native = <retrohal::Platform as Platform>::Kernels;

const FRAME_RATE: usize = 60;
const SAMPLE_RATE: usize = 44100;
const PIECE: usize = SAMPLE_RATE / FRAME_RATE;

struct InMemory<'a>(&'a [u8]);

impl hal::storage::File for InMemory<'_> {
    fn size(&self) -> u32 {
        self.0.len() as u32
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> hal::Result<()> {
        buffer.copy_from_slice(self.0.get(offset as usize..offset as usize + buffer.len()).ok_or(hal::Error::CutOff)?);
        Ok(())
    }
}

fn timed<T>(cycles: &mut u64, work: impl FnOnce() -> T) -> T {
    let start = Clock::cycles();
    let result = work();
    *cycles += Clock::cycles() - start;
    result
}

fn assert_close(ours: &[[i16; 2]], theirs: &[[i16; 2]], name: &str) {
    assert_eq!(ours.len(), theirs.len(), "the length differs from {name}");
    for (ours, theirs) in ours.as_flattened().iter().zip(theirs.as_flattened()) {
        assert!(ours.abs_diff(*theirs) <= 1, "a sample is {ours}, but {theirs} from {name}");
    }
}

/// Music has few of the levels that try a kernel's rounding and saturation.
fn check_extreme_levels() {
    for level in [0.4, 0.6, 1.4, 32766.6, 32767.4, 32767.6, 32768.6, 70_000.0, 5e6, 2e7, 3e9, 1e30, f32::INFINITY] {
        let (levels, mut native, mut portable) = (core::hint::black_box([level, -level]), [0; 2], [0; 2]);
        Native::store_samples(levels, &mut native);
        Portable::store_samples(levels, &mut portable);
        assert_close(&[native], &[portable], "the portable rounding");
    }
}

fn measure(console: &Console, music: &[u8]) -> Result<(), retrohal_vorbis::Error> {
    let (file, mut opening, mut piece) = (&mut InMemory(music), 0, [[0; 2]; PIECE]);
    let before = console.memory(Region::Main);
    let mut ours = timed(&mut opening, || Decoder::<Native>::open_with_kernels(file))?;
    // This is the peak while opening, unless an earlier one was higher.
    let memory = console.memory(Region::Main).high_water - before.used + size_of_val(&ours);
    assert_eq!((ours.sample_rate() as usize, ours.channels()), (SAMPLE_RATE, 2));

    let (mut portable, mut stb, mut other) = (Decoder::open(file)?, stb::Stb::open(music), [[0; 2]; PIECE]);
    let (allocations, mut cycles) = (console.memory(Region::Main).allocations, [0; 3]);
    loop {
        let first = ours.position() == 0;
        let count = timed(&mut cycles[0], || ours.decode(file, &mut piece))?;
        opening += if first { cycles[0] } else { 0 };
        let other_count = timed(&mut cycles[1], || portable.decode(file, &mut other))?;
        assert_close(&piece[..count], &other[..other_count], "the portable kernels");
        let other_count = timed(&mut cycles[2], || stb.decode(&mut other));
        assert_close(&piece[..count], &other[..other_count], "stb_vorbis");
        if count == 0 {
            break;
        }
    }
    assert_eq!(console.memory(Region::Main).allocations, allocations, "decoding must not allocate");

    // The worst of a few seeks, each with the first samples after it.
    let mut seeking = 0;
    for sample in [5, 1, 7, 3, 6, 2, 4].map(|eighth| ours.length() / 8 * eighth) {
        let mut cycles = 0;
        timed(&mut cycles, || ours.seek(file, sample).and_then(|()| ours.decode(file, &mut piece)))?;
        seeking = cycles.max(seeking);
    }

    let seconds = ours.length() as f32 / SAMPLE_RATE as f32;
    let [native, portable, stb] = cycles.map(|cycles| cycles as f32 / seconds / 1e6);
    let frame = Clock::CYCLES_PER_SECOND as f32 / FRAME_RATE as f32;
    log::info!("figure vorbis_ratio ratio {:.3}", native / stb);
    log::info!("figure vorbis Mcycles/s {native:.2}");
    log::info!("figure vorbis_portable Mcycles/s {portable:.2}");
    log::info!("figure vorbis_stb Mcycles/s {stb:.2}");
    log::info!("figure vorbis_open %frame {:.1}", opening as f32 / frame * 100.0);
    log::info!("figure vorbis_seek %frame {:.1}", seeking as f32 / frame * 100.0);
    log::info!("figure vorbis_memory KiB {:.1}", memory as f32 / 1024.0);
    Ok(())
}

struct Bench;

impl Game for Bench {
    fn load(console: &mut Console) -> Result<Self> {
        let mut file = console.open_file("music.ogg")?;
        let mut music = vec![0; file.size() as usize];
        file.read_at(0, &mut music)?;
        check_extreme_levels();
        measure(console, &music).unwrap_or_else(|error| panic!("music.ogg: {error}"));
        log::info!("all passed");
        Ok(Self)
    }

    fn update(&mut self, _: &mut Console) {}

    fn draw(&self, _: &mut Frame) {}
}

retrohal::game!(Bench);
