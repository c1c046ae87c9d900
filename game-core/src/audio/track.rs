//! The game's end of the music: decoding ahead into rings.

use super::Cue;
use super::deck::{Controls, Deck, Fade};
use super::mixer::DECKS;
use super::stream::Stream;
use crate::Result;
use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use retrohal_hal::audio::StereoSample;
use rtrb::{Producer, RingBuffer};

/// How far ahead music is decoded, and so the longest stall that it plays through.
const RING_MILLIS: u32 = 340;
/// What is decoded before music starts.
const FIRST_MILLIS: u32 = 150;
/// What each feed adds beyond what was played, until the ring is full.
const CATCH_UP_MILLIS: u32 = 12;
/// Keeps a loop of a few samples from taking the whole frame.
const MOST_LOOPS_IN_A_FEED: u32 = 8;

struct Track {
    /// `None` once it is only dying away.
    stream: Option<Box<dyn Stream>>,
    rate: u32,
    is_looping: bool,
    ring: Producer<StereoSample>,
    controls: Arc<Controls>,
    /// The mixer's end, until the first feed sends it.
    deck: Option<Deck>,
    seek_to: Option<u32>,
    /// How many samples the ring should hold.
    goal: usize,
}

fn samples(millis: u32, rate: u32) -> u32 {
    (u64::from(millis) * u64::from(rate) / 1000).try_into().unwrap_or(u32::MAX)
}

impl Track {
    fn fade(&self, fade: Fade) {
        self.controls.fade.store(fade.into_bits(), Relaxed);
    }

    fn stop(&self, millis: u32) {
        self.fade(Fade::to(0.0, millis).with_is_last(true));
    }

    fn is_stopping(&self) -> bool {
        Fade::from_bits(self.controls.fade.load(Relaxed)).is_last()
    }

    fn is_held_by_mixer(&self) -> bool {
        Arc::strong_count(&self.controls) > 1
    }

    fn feed(&mut self) {
        if self.controls.wants_emptying.load(Acquire) {
            return;
        }
        match self.decode() {
            Ok(true) => {}
            ended => {
                _ = ended.inspect_err(|error| log::warn!("the music stopped: {error}"));
                self.controls.has_ended.store(true, Release);
            }
        }
    }

    /// Returns whether there is more.
    fn decode(&mut self) -> Result<bool> {
        let Some(stream) = &mut self.stream else { return Ok(false) };
        let repeat = if self.is_looping { stream.repeat() } else { 0..u32::MAX };
        if let Some(millis) = self.seek_to.take() {
            let sample = samples(millis, self.rate);
            let past = sample.checked_sub(repeat.end);
            self.controls.has_ended.store(false, Release);
            self.goal = 0;
            stream.seek(past.map_or(sample, |past| repeat.start + past % (repeat.end - repeat.start).max(1)))?;
        } else if self.controls.has_ended.load(Relaxed) {
            return Ok(false);
        }
        let span = |millis| samples(millis, self.rate) as usize;
        let capacity = span(RING_MILLIS);
        self.goal = (self.goal + span(CATCH_UP_MILLIS)).max(span(FIRST_MILLIS)).min(capacity);
        let (mut wanted, mut loops) = (self.ring.slots().saturating_sub(capacity - self.goal), 0);
        while wanted > 0
            && loops < MOST_LOOPS_IN_A_FEED
            && let Ok(mut chunk) = self.ring.write_chunk(wanted)
        {
            let (out, position) = (chunk.as_mut_slices().0, stream.position());
            let len = repeat.end.saturating_sub(position).min(out.len() as u32) as usize;
            let count = if len == 0 { 0 } else { stream.decode(&mut out[..len])? };
            chunk.commit(count);
            wanted -= count;
            if count == 0 {
                if !self.is_looping || position <= repeat.start {
                    return Ok(false);
                }
                stream.seek(repeat.start)?;
                loops += 1;
            }
        }
        Ok(true)
    }
}

/// The music, last, and what is fading out before it. Each stays until the mixer lets go, so that it is freed here.
#[derive(Default)]
pub struct Tracks(Vec<Track>);

impl Tracks {
    pub fn play(&mut self, stream: Box<dyn Stream>, cue: Cue) {
        self.stop(cue.fade);
        // Only two decode at once, which bounds the time, the memory and the open files.
        for older in self.0.iter_mut().rev().skip(1) {
            older.stream = None;
            older.stop(0);
        }
        let rate = stream.rate();
        let ((ring, consumer), controls) = (RingBuffer::new(samples(RING_MILLIS, rate) as usize), Arc::default());
        let track = Track {
            deck: Some(Deck::new(consumer, Arc::clone(&controls), rate, cue.start == 0)),
            stream: Some(stream),
            seek_to: (cue.start > 0).then_some(cue.start),
            is_looping: !cue.is_once,
            goal: 0,
            rate,
            ring,
            controls,
        };
        track.fade(Fade::to(1.0, cue.fade));
        self.0.push(track);
    }

    pub fn stop(&mut self, millis: u32) {
        self.0.retain(|track| track.deck.is_none());
        self.0.iter().filter(|track| millis == 0 || !track.is_stopping()).for_each(|track| track.stop(millis));
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.0.iter().for_each(|track| track.controls.is_paused.store(is_paused, Relaxed));
    }

    pub fn fade(&mut self, volume: f32, millis: u32) {
        if let Some(track) = self.current() {
            track.fade(Fade::to(volume, millis));
        }
    }

    pub fn seek(&mut self, millis: u32) {
        if let Some(track) = self.current() {
            track.seek_to = Some(millis);
            track.controls.wants_emptying.store(track.deck.is_none(), Release);
        }
    }

    fn current(&mut self) -> Option<&mut Track> {
        self.0.last_mut().filter(|track| !track.is_stopping())
    }

    pub fn feed(&mut self, decks: &mut Producer<Deck>) {
        self.0.retain(Track::is_held_by_mixer);
        for track in self.0.iter_mut().take(DECKS) {
            track.feed();
            if let Some(deck) = track.deck.take() {
                _ = decks.push(deck);
            }
        }
    }
}
