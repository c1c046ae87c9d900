//! The pins that the CPU drives.

use super::cpu;
use super::mmio::Register;

const LEVELS: Register<u32> = Register::at(0xcd00_00c0);
const OUTPUTS: Register<u32> = Register::at(0xcd00_00c4);

#[derive(Clone, Copy)]
pub enum Pin {
    SensorBar = 8,
    EncoderClock = 14,
    EncoderData = 15,
}

impl Pin {
    pub fn set(self, high: bool) {
        self.change(LEVELS, high);
    }

    /// Drives it, or leaves it for another chip to.
    pub fn set_driven(self, driven: bool) {
        self.change(OUTPUTS, driven);
    }

    fn change(self, register: Register<u32>, on: bool) {
        cpu::without_interrupts(|| register.modify(|pins| pins & !(1 << self as u32) | u32::from(on) << self as u32));
    }
}
