//! The mixer's inner loop: linear interpolation, in fixed point.

/// Positions and steps count samples in units of `1 << FRACTION_BITS`.
pub const FRACTION_BITS: u32 = 15;
pub const ONE_SAMPLE: u32 = 1 << FRACTION_BITS;
/// With 16-bit samples, this leaves room in 32 bits for 64 voices at full level.
pub const GAIN_BITS: u32 = 10;
pub const FULL_GAIN: i32 = 1 << GAIN_BITS;
/// The inner loop reads from a window whose length is a power of two, so a mask replaces its bounds checks.
pub const WINDOW: usize = 1024;
/// A larger change of gain between two samples would be heard as a click.
const MOST_GAIN_STEP: u32 = 8;

/// One moment of the mix, scaled by [`FULL_GAIN`]: the left, then the right.
pub type Sum = [i32; 2];
/// For the left and the right.
pub type Gains = [i32; 2];
/// [`WINDOW`] samples, and the neighbour of the last.
pub type Window<const CHANNELS: usize> = [[i16; CHANNELS]; WINDOW + 1];

/// A volume from 0 to 1 as a gain. Anything else is clamped, and NaN is silent.
pub fn gain(volume: f32) -> i32 {
    ((volume * FULL_GAIN as f32 + 0.5) as i32).clamp(0, FULL_GAIN)
}

/// The product of two gains.
pub fn scale(gain: i32, by: i32) -> i32 {
    (gain * by + FULL_GAIN / 2) >> GAIN_BITS
}

/// The step through a sound of one rate, for each sample of another.
pub fn step(from_rate: u32, to_rate: u32) -> u32 {
    ((from_rate << FRACTION_BITS) + to_rate / 2) / to_rate
}

/// Adds the point that lies the fraction of `position` of the way from `before` to `after`.
#[inline(always)]
pub fn add_one<const CHANNELS: usize>(
    [before, after]: [&[i16; CHANNELS]; 2],
    position: u32,
    gains: Gains,
    sum: &mut Sum,
) {
    let fraction = (position % ONE_SAMPLE) as i32;
    let [left, right] = [0, CHANNELS - 1].map(|channel| {
        let (before, after) = (i32::from(before[channel]), i32::from(after[channel]));
        before + (((after - before) * fraction) >> FRACTION_BITS)
    });
    *sum = [sum[0] + left * gains[0], sum[1] + right * gains[1]];
}

/// Adds a point of `window` to each of `sums`. Every position must be inside the window.
#[inline(never)]
pub fn add_run<const CHANNELS: usize>(
    window: &Window<CHANNELS>,
    mut position: u32,
    step: u32,
    gains: Gains,
    sums: &mut [Sum],
) {
    let mut add = |sum: &mut Sum| {
        let index = (position >> FRACTION_BITS) as usize % WINDOW;
        add_one([&window[index], &window[index + 1]], position, gains, sum);
        position += step;
    };
    let (eights, rest) = sums.as_chunks_mut::<8>();
    eights.iter_mut().for_each(|eight| eight.iter_mut().for_each(&mut add));
    rest.iter_mut().for_each(add);
}

/// Cuts `sums` into pieces whose gains lead from `from` to `to` in steps too small to hear.
pub fn ramp(from: Gains, to: Gains, sums: &mut [Sum], mut add: impl FnMut(Gains, &mut [Sum])) {
    let change = from[0].abs_diff(to[0]).max(from[1].abs_diff(to[1]));
    if change <= MOST_GAIN_STEP {
        return add(to, sums);
    }
    let pieces = sums.chunks_mut((sums.len() / change.div_ceil(MOST_GAIN_STEP) as usize).max(1));
    let count = pieces.len() as i32;
    for (number, piece) in (1..).zip(pieces) {
        add([0, 1].map(|side| from[side] + (to[side] - from[side]) * number / count), piece);
    }
}
