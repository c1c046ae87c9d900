//! The chip that turns pixels and samples into the analogue signal. It is set up over I2C.

use super::cpu;
use super::gpio::Pin;
use crate::logic::settings::Standard;
use crate::logic::television::Mode;

const ADDRESS: u8 = 0xe0;
const COMPONENT_OUTPUT: u8 = 1 << 5;
/// A straight line: six slopes, seven inputs and seven outputs.
const LINEAR_GAMMA: [u8; 33] = [
    0x10, 0, 0x10, 0, 0x10, 0, 0x10, 0, 0x10, 0, 0x10, 0, 0x10, 0x20, 0x40, 0x60, 0x80, 0xa0, 0xeb, 0x10, 0, 0x20, 0,
    0x40, 0, 0x60, 0, 0x80, 0, 0xa0, 0, 0xeb, 0,
];

enum Setting {
    Timing = 0x00,
    Output = 0x01,
    BlankingData = 0x02,
    TrapFilter = 0x03,
    Enable = 0x04,
    CopyFlags = 0x05,
    WidescreenSignal = 0x08,
    RgbOverdrive = 0x0a,
    Gamma = 0x10,
    CopyProtection = 0x40,
    Oversampling = 0x65,
    Converters = 0x6a,
    RgbFilter = 0x6e,
    Volume = 0x71,
    Captions = 0x7a,
}

pub fn start(mode: Mode, component_cable: bool) {
    let standard = match mode.standard {
        Standard::Ntsc => 0,
        Standard::PalM => 1,
        Standard::Pal => 2,
    };
    write(Setting::Converters, &[1]);
    write(Setting::Oversampling, &[3]);
    write(Setting::Output, &[standard | if component_cable { COMPONENT_OUTPUT } else { 0 }]);
    write(Setting::Timing, &[0]);
    write(Setting::Volume, &[0x8e; 2]);
    write(Setting::BlankingData, &[7]);
    write(Setting::CopyFlags, &[0; 2]);
    write(Setting::WidescreenSignal, &[0; 2]);
    write(Setting::Captions, &[0; 4]);
    write(Setting::CopyProtection, &[0; 26]);
    write(Setting::RgbOverdrive, &[0]);
    write(Setting::TrapFilter, &[1]);
    write(Setting::Gamma, &LINEAR_GAMMA);
    write(Setting::Enable, &[1]);
    write(Setting::RgbFilter, &[(mode.standard == Standard::Pal && !mode.is_50_hertz).into()]);
}

fn write(setting: Setting, value: &[u8]) {
    use Pin::{EncoderClock as Clock, EncoderData as Data};
    let set = |pin: Pin, high| {
        pin.set(high);
        cpu::delay_microseconds(2);
    };
    let clock_out =
        |bit| [(Data, bit), (Clock, true), (Clock, false)].into_iter().for_each(|(pin, high)| set(pin, high));
    Clock.set_driven(true);
    Data.set_driven(true);
    // Data falls while the clock is high to start, and rises to stop.
    [(Clock, true), (Data, true), (Data, false), (Clock, false)].into_iter().for_each(|(pin, high)| set(pin, high));
    for byte in [ADDRESS, setting as u8].iter().chain(value) {
        (0..8).rev().for_each(|bit| clock_out(byte >> bit & 1 != 0));
        // The chip acknowledges. Nothing could be done, or shown, if it did not.
        Data.set_driven(false);
        clock_out(false);
        Data.set_driven(true);
    }
    [(Clock, true), (Data, true)].into_iter().for_each(|(pin, high)| set(pin, high));
}
