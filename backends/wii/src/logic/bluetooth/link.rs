//! One remote's L2CAP link. The remote opens two channels; reports travel both ways on the second.

use super::{Address, Packet, packet};
use crate::logic::remote::Remote;
use heapless::Deque;

const SIGNALLING: u16 = 1;
/// The HID control and interrupt services, and our numbers for their channels.
const SERVICES: [u16; 2] = [0x11, 0x13];
const OUR_CHANNELS: [u16; 2] = [0x40, 0x41];
const REPORTS: usize = 1;
const INPUT_REPORT: u8 = 0xa1;
const OUTPUT_REPORT: u8 = 0xa2;
const SUCCESS: u16 = 0;
const UNKNOWN_INFORMATION: u16 = 1;
const UNKNOWN_SERVICE: u16 = 2;
/// An option's type and length, and then the largest frame that we take.
const SIZE_LIMIT: [u16; 2] = [0x0201, 185];

/// Each answer's code is one more than its request's.
mod signal {
    pub const CONNECT: u8 = 2;
    pub const CONFIGURE: u8 = 4;
    pub const CONFIGURED: u8 = 5;
    pub const DISCONNECT: u8 = 6;
    pub const ECHO: u8 = 8;
    pub const INFORM: u8 = 10;
}

#[derive(Clone, Copy, Default)]
struct Channel {
    theirs: u16,
    they_configured: bool,
    we_configured: bool,
}

pub struct Link {
    pub address: Address,
    /// The radio's number for it, once it is connected.
    pub handle: Option<u16>,
    /// When it was made, or was last seen open.
    pub since: u32,
    /// Packets that the radio still holds.
    pub unsent: u16,
    pub is_leaving: bool,
    pub remote: Remote,
    channels: [Channel; 2],
    signals: Deque<Packet, 8>,
}

impl Link {
    pub fn new(address: Address, remote: Remote, since: u32) -> Self {
        let (channels, signals) = Default::default();
        Self { address, handle: None, since, unsent: 0, is_leaving: false, remote, channels, signals }
    }

    pub fn is_open(&self) -> bool {
        self.channels.iter().all(|channel| channel.they_configured && channel.we_configured)
    }

    pub fn next_frame(&mut self, now: u32) -> Option<Packet> {
        let (channel, body) = match self.signals.pop_front() {
            Some(signal) => (SIGNALLING, signal),
            None if !self.is_open() || self.is_leaving => return None,
            None => (self.channels[REPORTS].theirs, packet(&[&[OUTPUT_REPORT], &self.remote.next_report(now)?])),
        };
        Some(packet(&[&(body.len() as u16).to_le_bytes(), &channel.to_le_bytes(), &body]))
    }

    pub fn receive(&mut self, frame: &[u8]) {
        let [_, _, low, high, body @ ..] = frame else { return };
        match (u16::from_le_bytes([*low, *high]), body) {
            (SIGNALLING, mut signals) => {
                while let [code, id, low, high, rest @ ..] = signals
                    && let Some((body, rest)) = rest.split_at_checked(u16::from_le_bytes([*low, *high]).into())
                {
                    self.on_signal(*code, *id, body);
                    signals = rest;
                }
            }
            (channel, [INPUT_REPORT, report @ ..]) if channel == OUR_CHANNELS[REPORTS] => self.remote.receive(report),
            _ => {}
        }
    }

    fn on_signal(&mut self, code: u8, id: u8, body: &[u8]) {
        let word = |index: usize| body.as_chunks().0.get(index).map_or(0, |&bytes| u16::from_le_bytes(bytes));
        let ours = OUR_CHANNELS.iter().position(|&channel| channel == word(0));
        match (code, ours) {
            (signal::CONNECT, _) => match SERVICES.iter().position(|&service| service == word(0)) {
                Some(index) => {
                    self.channels[index] = Channel { theirs: word(1), ..Channel::default() };
                    self.send(code + 1, id, &[OUR_CHANNELS[index], word(1), SUCCESS, 0]);
                    self.send(signal::CONFIGURE, 1 + index as u8, &[word(1), 0, SIZE_LIMIT[0], SIZE_LIMIT[1]]);
                }
                None => self.send(code + 1, id, &[0, word(1), UNKNOWN_SERVICE, 0]),
            },
            (signal::CONFIGURE, Some(index)) => {
                self.channels[index].they_configured = true;
                self.send(code + 1, id, &[self.channels[index].theirs, 0, SUCCESS]);
            }
            (signal::CONFIGURED, Some(index)) => self.channels[index].we_configured = word(2) == SUCCESS,
            (signal::DISCONNECT, Some(index)) => {
                self.channels[index] = Channel::default();
                self.send(code + 1, id, &[word(0), word(1)]);
            }
            (signal::ECHO, _) => self.send(code + 1, id, &[]),
            (signal::INFORM, _) => self.send(code + 1, id, &[word(0), UNKNOWN_INFORMATION]),
            _ => {}
        }
    }

    fn send(&mut self, code: u8, id: u8, words: &[u16]) {
        let mut signal = packet(&[&[code, id, 2 * words.len() as u8, 0]]);
        signal.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        _ = self.signals.push_back(signal);
    }
}
