//! The identification and setup headers.

use crate::bits::{Bits, width};
use crate::codebook::{Books, Catalogue};
use crate::error::require;
use crate::floor0::Floor0;
use crate::floor1::Floor1;
use crate::memory::Allowance;
use crate::residue::Residue;
use crate::{Error, Result};
use alloc::vec::Vec;

/// What the identification header says, apart from the sample rate.
#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub channels: usize,
    /// The spectral lines of a short block and of a long one: half of their block sizes.
    pub lines: [usize; 2],
}

impl Format {
    pub const HEADER_SIZE: usize = 30;
    pub const SIGNATURE: &[u8] = b"\x01vorbis";

    /// The format and the sample rate.
    pub fn read(header: &[u8; Self::HEADER_SIZE]) -> Result<(Self, u32)> {
        let (channels, rate) = (header[11], u32::from_le_bytes([header[12], header[13], header[14], header[15]]));
        let (short, long) = (header[28] & 15, header[28] >> 4);
        require(header[7..11] == [0; 4] && channels != 0 && rate != 0 && header[29] & 1 != 0)?;
        require(6 <= short && short <= long && long <= 13)?;
        if channels > 2 {
            return Err(Error::TooManyChannels(channels));
        }
        Ok((Self { channels: channels.into(), lines: [1 << (short - 1), 1 << (long - 1)] }, rate))
    }
}

pub enum Floor {
    Pairs(Floor0),
    Lines(Floor1),
}

pub struct Submap {
    pub floor: usize,
    pub residue: usize,
}

pub struct Mapping {
    /// The magnitude channel of each coupling step. The other channel is the angle.
    pub couplings: Vec<u8>,
    /// Each channel's submap.
    pub routes: [usize; 2],
    pub submaps: Vec<Submap>,
}

impl Mapping {
    fn read(bits: &mut Bits, channels: usize, floors: usize, residues: usize, memory: &mut Allowance) -> Result<Self> {
        require(bits.read(16) == 0)?;
        let submap_count = if bits.flag() { bits.size(4) + 1 } else { 1 };
        let steps = if bits.flag() { bits.size(8) + 1 } else { 0 };
        let couplings = memory.list(steps, |_| {
            let (magnitude, angle) = (bits.read(1), bits.read(1));
            require(channels == 2 && magnitude != angle).map(|()| magnitude as u8)
        })?;
        require(bits.read(2) == 0)?;
        let mut routes = [0; 2];
        if submap_count > 1 {
            routes[..channels].fill_with(|| bits.size(4));
        }
        require(routes.iter().all(|route| *route < submap_count))?;
        let submaps = memory.list(submap_count, |_| {
            let (_time, floor, residue) = (bits.read(8), bits.size(8), bits.size(8));
            require(floor < floors && residue < residues).map(|()| Submap { floor, residue })
        })?;
        Ok(Self { couplings, routes, submaps })
    }
}

#[derive(Clone, Copy)]
pub struct Mode {
    pub long: bool,
    pub mapping: usize,
}

/// All that is needed to decode a stream's packets.
pub struct Setup {
    pub format: Format,
    pub books: Books,
    pub floors: Vec<Floor>,
    pub residues: Vec<Residue>,
    pub mappings: Vec<Mapping>,
    modes: Vec<Mode>,
}

impl Setup {
    pub fn read(mut bits: Bits, format: Format, memory: &mut Allowance) -> Result<Self> {
        let bits = &mut bits;
        require(b"\x05vorbis".iter().all(|byte| bits.read(8) == u32::from(*byte)))?;
        let mut catalogue = Catalogue::read(bits, memory)?;
        let time_transforms = bits.read(6) + 1;
        require((0..time_transforms).all(|_| bits.read(16) == 0))?;
        let floors = memory.list(bits.size(6) + 1, |memory| match bits.read(16) {
            0 => Floor0::read(bits, format.lines, &mut catalogue, memory).map(Floor::Pairs),
            1 => Floor1::read(bits, &mut catalogue, memory).map(Floor::Lines),
            _ => Err(Error::DamagedHeaders),
        })?;
        let residues = memory.list(bits.size(6) + 1, |memory| Residue::read(bits, &mut catalogue, memory))?;
        let mappings = memory.list(bits.size(6) + 1, |memory| {
            Mapping::read(bits, format.channels, floors.len(), residues.len(), memory)
        })?;
        let modes = memory.list(bits.size(6) + 1, |_| {
            let (long, window, transform, mapping) = (bits.flag(), bits.read(16), bits.read(16), bits.size(8));
            require(window == 0 && transform == 0 && mapping < mappings.len()).map(|()| Mode { long, mapping })
        })?;
        require(bits.flag() && !bits.overrun())?;
        Ok(Self { format, books: catalogue.books, floors, residues, mappings, modes })
    }

    /// The mode of a packet that starts with this byte, or `None` if it is not audio.
    pub fn mode(&self, first_byte: u8) -> Option<Mode> {
        let number = usize::from(first_byte >> 1) & ((1 << self.mode_bits()) - 1);
        self.modes.get(number).copied().filter(|_| first_byte & 1 == 0)
    }

    pub fn mode_bits(&self) -> u32 {
        width(self.modes.len() as u32 - 1)
    }

    pub fn lines(&self, mode: Mode) -> usize {
        self.format.lines[usize::from(mode.long)]
    }
}
