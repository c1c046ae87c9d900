//! The side of sound that pre-empts the game.

use super::deck::Deck;
use super::effects::{Manner, Voice};
use super::resample::{GAIN_BITS, Sum, WINDOW, Window};
use super::sound::Clip;
use super::voice::Sounding;
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::sync::atomic::{AtomicI32, AtomicU32, Ordering::Relaxed};
use retrohal_hal::audio::{AudioSource, StereoSample};
use rtrb::{Consumer, Producer, RingBuffer};

/// The sound effects that can play at once.
pub const VOICES: usize = 32;
/// Two pieces of music that cross-fade, and two more that are dying away.
pub const DECKS: usize = 4;
/// The most samples that are mixed at a time. Changes of volume are spread over one block.
const BLOCK: usize = 512;
const QUEUE_LEN: usize = 512;
/// The end of the queue is kept for stopping: a lost start is a missed sound, but a lost stop is an endless one.
const KEPT_FOR_STOPS: usize = 128;

pub enum Command {
    Play(Voice, Arc<Clip>, Manner),
    Adjust(Voice, Manner),
    Stop(Voice),
    StopAll,
}

#[derive(Default)]
pub struct Shared {
    pub sound_gain: AtomicI32,
    pub music_gain: AtomicI32,
    pub music_underruns: AtomicU32,
}

/// The game's ends of the mixer's queues.
pub struct Link {
    commands: Producer<Command>,
    pub decks: Producer<Deck>,
    pub shared: Arc<Shared>,
}

impl Link {
    pub fn send(&mut self, command: Command) {
        let command = match (self.commands.slots(), command) {
            (..=KEPT_FOR_STOPS, Command::Play(..) | Command::Adjust(..)) => return,
            // The last place must do for every stop that finds the queue full.
            (1, _) => Command::StopAll,
            (_, command) => command,
        };
        _ = self.commands.push(command);
    }
}

/// One block's sums. They are all zero between blocks.
pub struct Buses {
    len: usize,
    full_rate: [Sum; BLOCK],
    /// Every second sample, up to the one after the block. A sound of at most half the console's rate has
    /// nothing between them, so it is mixed here at half the cost, and the gaps are filled once for all voices.
    half_rate: [Sum; BLOCK / 2 + 1],
    is_full_rate_used: bool,
}

impl Buses {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn full_rate(&mut self) -> &mut [Sum] {
        self.is_full_rate_used = true;
        &mut self.full_rate[..self.len]
    }

    pub fn half_rate(&mut self) -> &mut [Sum] {
        &mut self.half_rate[..=self.len / 2]
    }

    fn drain(&mut self, out: &mut [StereoSample]) {
        if core::mem::take(&mut self.is_full_rate_used) {
            self.drain_with(out, core::mem::take);
        } else {
            self.drain_with(out, |_| [0; 2]);
        }
    }

    #[inline(always)]
    fn drain_with(&mut self, out: &mut [StereoSample], take_full: impl Fn(&mut Sum) -> Sum) {
        let finish = |half: Sum, full: &mut Sum| {
            let full = take_full(full);
            [saturate(half[0] + full[0]), saturate(half[1] + full[1])]
        };
        let (pairs, odd) = out.as_chunks_mut::<2>();
        let mut half = core::mem::take(&mut self.half_rate[0]);
        for ((pair, full), next) in
            pairs.iter_mut().zip(self.full_rate.as_chunks_mut::<2>().0).zip(&mut self.half_rate[1..])
        {
            let next = core::mem::take(next);
            let between = [(half[0] >> 1) + (next[0] >> 1), (half[1] >> 1) + (next[1] >> 1)];
            *pair = [finish(half, &mut full[0]), finish(between, &mut full[1])];
            half = next;
        }
        if let [last] = odd {
            *last = finish(half, &mut self.full_rate[self.len - 1]);
        }
    }
}

#[inline(always)]
fn saturate(sum: i32) -> i16 {
    let level = sum >> GAIN_BITS;
    i16::try_from(level).unwrap_or_else(|_| {
        core::hint::cold_path();
        (level >> 31) as i16 ^ i16::MAX
    })
}

pub struct Mixer {
    sample_rate: u32,
    commands: Consumer<Command>,
    new_decks: Consumer<Deck>,
    shared: Arc<Shared>,
    /// The oldest first.
    voices: heapless::Vec<Sounding, VOICES>,
    decks: heapless::Vec<Deck, DECKS>,
    buses: Box<Buses>,
    music_window: Box<Window<2>>,
}

impl Mixer {
    pub fn new(sample_rate: u32) -> (Self, Link) {
        let (commands, decks) = (RingBuffer::new(QUEUE_LEN), RingBuffer::new(DECKS));
        let shared = Arc::<Shared>::default();
        let buses = Buses { len: 0, full_rate: [[0; 2]; _], half_rate: [[0; 2]; _], is_full_rate_used: false };
        let mixer = Self {
            sample_rate,
            commands: commands.1,
            new_decks: decks.1,
            shared: shared.clone(),
            voices: heapless::Vec::new(),
            decks: heapless::Vec::new(),
            buses: Box::new(buses),
            music_window: Box::new([[0; 2]; WINDOW + 1]),
        };
        (mixer, Link { commands: commands.0, decks: decks.0, shared })
    }

    fn obey(&mut self, command: Command) {
        let find = |voice| self.voices.iter().position(|sounding| sounding.voice == voice);
        match command {
            Command::Play(voice, clip, manner) => {
                let worth = |manner: Manner| (manner.priority, manner.is_looping);
                if self.voices.is_full()
                    && let Some(least) = (0..VOICES).min_by_key(|&index| worth(self.voices[index].manner))
                    && worth(self.voices[least].manner) <= worth(manner)
                {
                    self.voices.remove(least).fade_out(&mut self.buses);
                }
                _ = self.voices.push(Sounding::new(voice, clip, manner, self.sample_rate));
            }
            Command::Adjust(voice, manner) => {
                if let Some(index) = find(voice) {
                    self.voices[index].manner = manner;
                }
            }
            Command::Stop(voice) => {
                if let Some(index) = find(voice) {
                    self.voices.remove(index).fade_out(&mut self.buses);
                }
            }
            Command::StopAll => self.voices.drain(..).for_each(|sounding| sounding.fade_out(&mut self.buses)),
        }
    }

    fn render_block(&mut self, out: &mut [StereoSample]) {
        self.buses.len = out.len();
        // Counted first, so that a game on another core cannot keep the mixer here.
        for _ in 0..self.commands.slots() {
            if let Ok(command) = self.commands.pop() {
                self.obey(command);
            }
        }
        while !self.decks.is_full()
            && let Ok(deck) = self.new_decks.pop()
        {
            _ = self.decks.push(deck);
        }
        let sound_gain = self.shared.sound_gain.load(Relaxed);
        self.voices.retain_mut(|sounding| sounding.mix(sound_gain, &mut self.buses));
        self.decks.retain_mut(|deck| deck.mix(self.sample_rate, &self.shared, &mut self.music_window, &mut self.buses));
        self.buses.drain(out);
    }
}

impl AudioSource for Mixer {
    fn render(&mut self, out: &mut [StereoSample]) {
        // Equal blocks, because a very short one would make a change of volume click.
        let len = out.len().div_ceil(out.len().div_ceil(BLOCK).max(1));
        out.chunks_mut(len.max(1)).for_each(|block| self.render_block(block));
    }
}
