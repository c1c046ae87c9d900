//! Floor type 1: a spectral envelope as straight lines, in decibels, between posts.

use crate::Result;
use crate::bits::{Bits, width};
use crate::codebook::{Books, Catalogue};
use crate::error::require;
use crate::memory::Allowance;
use crate::overlap::FULL_SCALE;
use alloc::vec::Vec;

const STEP: usize = 4;
/// Lines are drawn a step at a time, so each may run this far into the next, which then draws over it.
pub const OVERSHOOT: usize = STEP - 1;
const MOST_POSTS: usize = 65;
/// Heights along a line have this many bits of fraction, which leaves a byte for the whole part.
const FRACTION: u32 = 24;

/// The gain at each height: steps of 35/64 dB up to full scale. The compiler works it out.
static GAINS: [f32; 256] = {
    let (mut gains, mut gain, mut height) = ([0.0; 256], FULL_SCALE as f64, 256);
    while height > 0 {
        height -= 1;
        gains[height] = gain as f32;
        gain /= 1.064_985_635_350_429;
    }
    gains
};

/// One over each width, rounded up. Lines this narrow land on the same heights as they would with a division.
static RECIPROCALS: [u32; 256] = {
    let (mut reciprocals, mut width) = ([0; 256], 1);
    while width < 256 {
        reciprocals[width] = (1u32 << FRACTION).div_ceil(width as u32);
        width += 1;
    }
    reciprocals
};

/// A way to code a few posts.
#[derive(Clone, Copy)]
struct Class {
    posts: u8,
    subclass_bits: u8,
    /// Chooses among `books`, if there are any subclass bits.
    master: u8,
    books: [Option<u8>; 8],
}

/// How a post's height is predicted from two earlier posts.
struct Prediction {
    low: u8,
    high: u8,
    /// How far the post is from `low` to `high`.
    fraction: u32,
}

pub struct Floor1 {
    partitions: Vec<Class>,
    multiplier: u8,
    range: i32,
    /// For each post after the first two.
    predictions: Vec<Prediction>,
    /// Each post's line and number, from left to right.
    order: Vec<(u16, u8)>,
}

/// One channel's envelope in one block. It has room for any `u8` as an index.
pub struct Envelope {
    heights: [u8; 256],
    drawn: [bool; 256],
}

impl Envelope {
    pub const EMPTY: Self = Self { heights: [0; 256], drawn: [true; 256] };
}

impl Class {
    fn read(bits: &mut Bits, catalogue: &mut Catalogue, memory: &mut Allowance) -> Result<Self> {
        let (posts, subclass_bits) = (bits.read(3) as u8 + 1, bits.read(2) as u8);
        let master = if subclass_bits == 0 { 0 } else { catalogue.scalar(bits.size(8), memory)? };
        let mut books = [None; 8];
        for book in &mut books[..1 << subclass_bits] {
            *book = bits.size(8).checked_sub(1).map(|number| catalogue.scalar(number, memory)).transpose()?;
        }
        Ok(Self { posts, subclass_bits, master, books })
    }
}

impl Floor1 {
    pub fn read(bits: &mut Bits, catalogue: &mut Catalogue, memory: &mut Allowance) -> Result<Self> {
        let numbers = memory.table(bits.size(5), |_| bits.size(4))?;
        let class_count = numbers.iter().max().map_or(0, |highest| highest + 1);
        let classes = memory.list(class_count, |memory| Class::read(bits, catalogue, memory))?;
        let partitions = memory.table(numbers.len(), |partition| classes[numbers[partition]])?;
        let (multiplier, line_bits) = (bits.read(2) as u8 + 1, bits.read(4));
        let posts = 2 + partitions.iter().map(|class| usize::from(class.posts)).sum::<usize>();
        require(posts <= MOST_POSTS)?;
        let mut order = memory.table(posts, |post| {
            let line = if post < 2 { (post as u32) << line_bits } else { bits.read(line_bits) };
            (line as u16, post as u8)
        })?;
        let mut predictions = memory.room(posts - 2)?;
        // An insertion sort, which finds each post's neighbours among the earlier ones as it goes.
        for post in 2..posts {
            let line = order[post].0;
            let place = order[..post].partition_point(|earlier| earlier.0 <= line);
            let ((left, low), (right, high)) = (order[place - 1], order[place]);
            require(left != line)?;
            let fraction = (u64::from(line - left) << FRACTION).div_ceil(u64::from(right - left)) as u32;
            predictions.push(Prediction { low, high, fraction });
            order.copy_within(place..post, place + 1);
            order[place] = (line, post as u8);
        }
        Ok(Self { partitions, multiplier, range: [256, 128, 86, 64][usize::from(multiplier - 1)], predictions, order })
    }

    /// `None` if the channel is silent in this block.
    #[inline(never)]
    pub fn decode(&self, packet: &mut Bits, books: &Books, envelope: &mut Envelope) -> Option<()> {
        // A copy stays in registers.
        let mut bits = *packet;
        let result = self.decode_posts(&mut bits, books, envelope);
        *packet = bits;
        result
    }

    #[inline(always)]
    fn decode_posts(&self, bits: &mut Bits, books: &Books, envelope: &mut Envelope) -> Option<()> {
        if !bits.flag() {
            return None;
        }
        let top = self.range - 1;
        for height in &mut envelope.heights[..2] {
            *height = (bits.read(width(top as u32)) as i32).min(top) as u8;
        }
        let (mut post, mut predictions) = (2u8, self.predictions.iter());
        for class in &self.partitions {
            let mut subclasses = match class.subclass_bits {
                0 => 0,
                _ => books.scalar[usize::from(class.master)].read(bits)?,
            };
            let mask = ((1 << class.subclass_bits) - 1) & 7;
            for prediction in predictions.by_ref().take(class.posts.into()) {
                let correction = match class.books[(subclasses & mask) as usize] {
                    Some(book) => books.scalar[usize::from(book)].read(bits)?,
                    None => 0,
                };
                subclasses >>= class.subclass_bits;
                self.place_post(usize::from(post), prediction, correction as i32, envelope);
                post += 1;
            }
        }
        (!bits.overrun()).then_some(())
    }

    #[inline(always)]
    fn place_post(&self, post: usize, prediction: &Prediction, correction: i32, envelope: &mut Envelope) {
        let (low, high) = (usize::from(prediction.low), usize::from(prediction.high));
        let (from, to) = (i32::from(envelope.heights[low]), i32::from(envelope.heights[high]));
        let change = ((from.abs_diff(to) * prediction.fraction) >> FRACTION) as i32;
        let mut height = if to < from { from - change } else { from + change };
        envelope.drawn[post] = correction != 0;
        if correction != 0 {
            (envelope.drawn[low], envelope.drawn[high]) = (true, true);
            let headroom = self.range - height;
            height = if correction < 2 * headroom.min(height) {
                height + ((correction >> 1) ^ -(correction & 1))
            } else if headroom > height {
                correction.min(self.range - 1)
            } else {
                (self.range - 1 - correction).max(0)
            };
        }
        envelope.heights[post] = height as u8;
    }

    /// Fills the first `count` lines of `spectrum` with the envelope times every `CHANNELS`th of `residue`. Both have
    /// [`OVERSHOOT`] more lines, and where those of `residue` are zero, those of `spectrum` may be set to zero.
    #[inline(never)]
    pub fn apply<const CHANNELS: usize>(
        &self,
        envelope: &Envelope,
        residue: &[f32],
        spectrum: &mut [f32],
        count: usize,
    ) {
        assert!(count + OVERSHOOT <= spectrum.len() && (count + OVERSHOOT) * CHANNELS <= residue.len());
        let height = |post: u8| u32::from(envelope.heights[usize::from(post)]) * u32::from(self.multiplier);
        let (mut left, mut from, mut posts) = (0, height(0), self.order[1..].iter());
        while left < count {
            // After the last post the envelope is flat.
            let (mut right, mut to) = (count, from);
            if let Some(&(line, post)) = posts.find(|(_, post)| envelope.drawn[usize::from(*post)]) {
                (right, to) = (usize::from(line), height(post));
            }
            let (width, end) = (right - left, right.min(count));
            let slope = match RECIPROCALS.get(width) {
                Some(reciprocal) => from.abs_diff(to) * reciprocal,
                None if width <= 1 << (FRACTION / 2) => (from.abs_diff(to) << FRACTION).div_ceil(width as u32),
                None => return draw_wide_line::<CHANNELS>([from, to], width, left..end, residue, spectrum),
            };
            // Heights round towards the line's start.
            let (mut height, slope) = if to < from {
                (from << FRACTION | ((1 << FRACTION) - 1), slope.wrapping_neg())
            } else {
                (from << FRACTION, slope)
            };
            // SAFETY: each step starts under `count`, and the assertion covers the lines after its first.
            unsafe {
                let (mut input, mut output) = (residue.as_ptr().add(left * CHANNELS), spectrum.as_mut_ptr().add(left));
                let end = spectrum.as_mut_ptr().add(end);
                loop {
                    for line in 0..STEP {
                        *output.add(line) = *input.add(line * CHANNELS) * GAINS[(height >> FRACTION) as usize];
                        height = height.wrapping_add(slope);
                    }
                    (input, output) = (input.wrapping_add(STEP * CHANNELS), output.add(STEP));
                    if output >= end {
                        break;
                    }
                }
            }
            (left, from) = (right, to);
        }
    }
}

/// A line that is wider than any block, and too wide for the fraction to be exact.
#[cold]
fn draw_wide_line<const CHANNELS: usize>(
    [from, to]: [u32; 2],
    width: usize,
    lines: core::ops::Range<usize>,
    residue: &[f32],
    spectrum: &mut [f32],
) {
    for (x, line) in lines.enumerate() {
        let change = from.abs_diff(to) * x as u32 / width as u32;
        let height = if to < from { from - change } else { from + change };
        spectrum[line] = residue[line * CHANNELS] * GAINS[usize::from(height as u8)];
    }
}
