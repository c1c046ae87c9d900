use super::firmware::*;
use super::lifecycle::POWER;
use super::threads::{AUDIO, Body, Semaphore};
use alloc::boxed::Box;
use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};
use retrohal_hal::Result;
use retrohal_hal::audio::{Audio, AudioSource, StereoSample};

/// 11.6 ms. One block plays while the next waits.
const BLOCK_LEN: usize = 512;
const ANY_CHANNEL: i32 = -1;
const STEREO: u32 = 0;
const FULL_VOLUME: u32 = 0x8000;

static SOURCE: SharedSource = SharedSource { free: Semaphore::new(), source: UnsafeCell::new(None) };
static CHANNEL: AtomicU32 = AtomicU32::new(0);
static UNDERRUNS: AtomicU32 = AtomicU32::new(0);

struct SharedSource {
    free: Semaphore,
    source: UnsafeCell<Option<Box<dyn AudioSource>>>,
}

// SAFETY: `free` lets one thread at a time reach the source, which is `Send`.
unsafe impl Sync for SharedSource {}

impl SharedSource {
    fn with<T>(&self, work: impl FnOnce(&mut Option<Box<dyn AudioSource>>) -> T) -> T {
        self.free.wait();
        // SAFETY: we hold `free`.
        let result = work(unsafe { &mut *self.source.get() });
        self.free.signal();
        result
    }
}

/// Sound through one of the firmware's channels. Its thread starts with the first source.
pub struct PspAudio {
    started: Option<Result<()>>,
}

impl PspAudio {
    pub fn new() -> Self {
        Self { started: None }
    }

    fn start() -> Result<()> {
        SOURCE.free.create(c"audio source", true)?;
        CHANNEL.store(sceAudioChReserve(ANY_CHANNEL, BLOCK_LEN, STEREO).check("reserving a sound channel")?, SeqCst);
        Ok(())
    }
}

impl Audio for PspAudio {
    fn sample_rate(&self) -> u32 {
        44_100
    }

    fn play(&mut self, source: Box<dyn AudioSource>) -> Result<()> {
        (*self.started.get_or_insert_with(Self::start))?;
        // The old source is dropped here, because only the game's thread may use the heap.
        if SOURCE.with(|current| current.replace(source)).is_none() {
            (*self.started.insert(AUDIO.start::<Output>()))?;
        }
        Ok(())
    }

    fn underruns(&self) -> u32 {
        UNDERRUNS.load(SeqCst)
    }
}

struct Output;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Block([StereoSample; BLOCK_LEN]);

impl Body for Output {
    fn run() -> ! {
        let (channel, mut blocks) = (CHANNEL.load(SeqCst), [Block([[0; 2]; BLOCK_LEN]); 2]);
        // The count of sleeps when the last block was queued. A gap over a sleep is not an underrun.
        let mut queued_in = None;
        loop {
            for Block(block) in &mut blocks {
                SOURCE.with(|source| source.iter_mut().for_each(|source| source.render(block)));
                let has_run_dry = sceAudioGetChannelRestLength(channel).code() == Ok(0);
                let now = (!POWER.is_asleep()).then(|| POWER.sleeps());
                if has_run_dry && now.is_some() && queued_in == now {
                    UNDERRUNS.fetch_add(1, SeqCst);
                }
                queued_in = now;
                // SAFETY: the block is whole. The firmware reads it until the next call returns, and we leave it alone.
                if unsafe { sceAudioOutputBlocking(channel, FULL_VOLUME, block.as_ptr()) }.code().is_err() {
                    // A call that fails does not block, and this thread must not starve the game's.
                    sceKernelDelayThread(10_000);
                }
            }
        }
    }
}
