//! Sound: a thread that outranks the game keeps one DSP voice supplied with short blocks.

use super::horizon::dsp::Dsp;
use super::horizon::fs::{Access, File, Path};
use super::horizon::kernel::Handle;
use super::horizon::thread::{self, Priority};
use super::horizon::voice::{Block, Progress, Voice};
use super::memory::{self, Memory};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use retrohal_hal::audio::{self, AudioSource, StereoSample};
use retrohal_hal::memory::Region;
use retrohal_hal::{Error, Result};
use spin::{Mutex, Once};

const SAMPLE_RATE: u32 = 32_728;
/// The console's owner dumps it; it may not be shipped.
const FIRMWARE: &str = "/3ds/dspfirm.cdc";
const MOST_FIRMWARE_BYTES: u32 = 1 << 20;
/// Together they hold 23 ms.
const BLOCKS: u32 = 4;
const BLOCK_SAMPLES: usize = 192;

type Blocks = [[StereoSample; BLOCK_SAMPLES]; BLOCKS as usize];

/// What the game's thread and the audio thread share.
pub(crate) struct Output {
    dsp: Dsp,
    each_frame: Handle,
    feeder: Mutex<Feeder>,
    running: AtomicBool,
    underruns: AtomicU32,
}

static OUTPUT: Once<Output> = Once::new();

struct Feeder {
    voice: Option<Voice>,
    source: Option<Box<dyn AudioSource>>,
    blocks: &'static mut Blocks,
    /// The blocks that the DSP has, counted from the last restart.
    queued: core::ops::Range<u32>,
}

/// The DSP's number for a block, which must not be zero.
fn id(block: u32) -> u16 {
    (block % u32::from(u16::MAX)) as u16 + 1
}

impl Feeder {
    fn feed(&mut self, output: &Output) {
        let (Some(voice), Some(source)) = (&mut self.voice, &mut self.source) else { return };
        let playing = match voice.begin_frame() {
            _ if self.queued.is_empty() => Some(0),
            Progress::Starting => Some(self.queued.start),
            Progress::Playing(playing) => self.queued.clone().find(|&block| id(block) == playing),
            Progress::RanDry => None,
        };
        self.queued = playing.map_or(0..0, |playing| playing..self.queued.end);
        output.underruns.fetch_add(playing.is_none().into(), Relaxed);

        while self.queued.len() < self.blocks.len() {
            let samples = &mut self.blocks[(self.queued.end % BLOCKS) as usize];
            source.render(samples);
            // This fails only while the DSP is being stopped.
            _ = output.dsp.flush_cache(bytemuck::bytes_of(samples));
            let block =
                Block { address: memory::physical(samples), samples: BLOCK_SAMPLES as u32, id: id(self.queued.end) };
            if self.queued.is_empty() {
                voice.restart(block)
            } else {
                voice.enqueue(block)
            }
            self.queued.end += 1;
        }
        voice.end_frame();
    }
}

fn serve() -> ! {
    let output = OUTPUT.wait();
    loop {
        output.each_frame.wait();
        // The game holds the lock for a moment at most, and the blocks outlast a missed frame.
        if let Some(mut feeder) = output.feeder.try_lock().filter(|_| output.running.load(Relaxed)) {
            feeder.feed(output);
        }
    }
}

/// Stops the DSP, and returns whether it was running. It takes no lock, so it works in a crash.
pub fn stop() -> bool {
    OUTPUT.get().filter(|output| output.running.swap(false, Relaxed)).inspect(|output| output.dsp.stop()).is_some()
}

/// The DSP as an [`Audio`](audio::Audio).
#[derive(Default)]
pub struct Audio {
    /// Kept, because the DSP forgets it during sleep and in the HOME Menu.
    firmware: Vec<u8>,
}

impl Audio {
    /// Starts the DSP, for the first time or after [`stop`].
    pub(crate) fn start(&mut self) -> Result<&'static Output> {
        if self.firmware.is_empty() {
            self.firmware = read_firmware()?;
        }
        let output = OUTPUT.try_call_once(|| {
            let (dsp, each_frame) = (Dsp::open()?, Handle::event()?);
            let blocks = bytemuck::from_bytes_mut(Memory::take_for_good(size_of::<Blocks>())?);
            let feeder = Feeder { voice: None, source: None, blocks, queued: 0..0 }.into();
            Ok(Output { dsp, each_frame, feeder, running: false.into(), underruns: 0.into() })
        })?;
        static THREAD: Once = Once::new();
        THREAD.try_call_once(|| thread::spawn(Priority::Audio, serve))?;
        if !output.running.load(Relaxed) {
            let mut feeder = output.feeder.lock();
            (feeder.voice, feeder.queued) = (Some(output.dsp.start(&self.firmware, &output.each_frame)?), 0..0);
            output.running.store(true, Relaxed);
        }
        Ok(output)
    }
}

fn read_firmware() -> Result<Vec<u8>> {
    let missing = Error::NoAudioFirmware(FIRMWARE);
    let file = File::open(&Path::new(&[FIRMWARE])?, Access::Read).map_err(|_| missing)?;
    let size = Some(file.size()?).filter(|size| (1..=MOST_FIRMWARE_BYTES).contains(size)).ok_or(missing)? as usize;
    let mut firmware = Vec::new();
    firmware.try_reserve_exact(size).map_err(|_| Error::OutOfMemory(Region::Main))?;
    firmware.resize(size, 0);
    file.read(0, &mut firmware).map(|()| firmware)
}

impl audio::Audio for Audio {
    fn sample_rate(&self) -> u32 {
        SAMPLE_RATE
    }

    fn play(&mut self, source: Box<dyn AudioSource>) -> Result<()> {
        let earlier = self.start()?.feeder.lock().source.replace(source);
        drop(earlier);
        Ok(())
    }

    fn underruns(&self) -> u32 {
        OUTPUT.get().map_or(0, |output| output.underruns.load(Relaxed))
    }
}
