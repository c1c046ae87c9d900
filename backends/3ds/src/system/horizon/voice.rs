//! One DSP voice that plays a queue of stereo buffers, driven through the memory that the firmware shares.

use super::kernel::{self, Handle};
use bitfield_struct::bitfield;
use core::ptr::with_exposed_provenance_mut;

/// Which of a voice's settings the firmware should take.
#[bitfield(u32)]
struct VoiceChanges {
    #[bits(4)]
    __: u8,
    forget_buffers: bool,
    #[bits(11)]
    __: u16,
    enabled: bool,
    interpolation: bool,
    rate: bool,
    queue: bool,
    __: bool,
    position: bool,
    filters: bool,
    #[bits(2)]
    __: u8,
    #[bits(3)]
    gains: u8,
    generation: bool,
    reset: bool,
    first_buffer: bool,
    __: bool,
}

#[bitfield(u32)]
struct MasterChanges {
    #[bits(15)]
    __: u16,
    buffer_count: bool,
    volume: bool,
    #[bits(9)]
    __: u16,
    output_mode: bool,
    clipping: bool,
    #[bits(4)]
    __: u8,
}

/// Samples in linear memory. The DSP keeps the halves of its 32-bit numbers the other way round.
#[derive(Clone, Copy)]
#[repr(C)]
struct Span([u32; 2]);

#[derive(Clone, Copy)]
#[repr(C)]
struct Queued {
    span: Span,
    adpcm_and_looping: [u16; 4],
    id: u16,
    padding: u16,
}

#[repr(C)]
struct Settings {
    changes: VoiceChanges,
    /// For each of three mixes: front left and right, then back left and right.
    gains: [[f32; 4]; 3],
    rate: f32,
    interpolation: [u8; 2],
    filters: [u16; 8],
    fresh_slots: u16,
    queue: [Queued; 4],
    looping: u32,
    enabled: u16,
    generation: u16,
    position: [u32; 2],
    first: Span,
    format: u16,
    adpcm_and_looping: [u16; 4],
    first_id: u16,
}

const _: () = assert!(size_of::<Settings>() == 192);

#[repr(C)]
struct Status {
    enabled: u8,
    moved_on: u8,
    generation: u16,
    position: u32,
    playing_id: u16,
    last_id: u16,
}

#[repr(C)]
struct Master {
    changes: MasterChanges,
    volume: f32,
    effect_volumes: [f32; 2],
    buffer_count: u16,
    padding: [u16; 2],
    output_mode: u16,
    soft_clipping: u16,
    headset: u16,
}

/// One of the two copies of the firmware's structures. The program writes one while the DSP reads the other.
pub struct Bank {
    counter: *mut u16,
    settings: *mut Settings,
    status: *const Status,
    master: *mut Master,
}

impl Bank {
    pub(super) fn new(counter: usize, settings: usize, status: usize, master: usize) -> Self {
        Self {
            counter: with_exposed_provenance_mut(counter),
            settings: with_exposed_provenance_mut(settings),
            status: with_exposed_provenance_mut(status),
            master: with_exposed_provenance_mut(master),
        }
    }
}

/// Stereo samples at a physical address, and a number for them that is not zero.
#[derive(Clone, Copy)]
pub struct Block {
    pub address: u32,
    pub samples: u32,
    pub id: u16,
}

impl Block {
    fn span(self) -> Span {
        Span([self.address, self.samples].map(|word| word.rotate_left(16)))
    }
}

/// How far the voice has got.
pub enum Progress {
    /// It has not reported on what it was last told to play.
    Starting,
    Playing(u16),
    RanDry,
}

pub struct Voice {
    banks: [Bank; 2],
    frame_ready: Handle,
    /// The frame being prepared; its lowest bit picks the bank.
    frame: u16,
    generation: u16,
    next_slot: usize,
}

// SAFETY: the banks are mapped for the whole process, and only their owner touches them.
unsafe impl Send for Voice {}

impl Voice {
    /// # Safety
    ///
    /// The banks are those of the running firmware.
    pub(super) unsafe fn new(banks: [Bank; 2], frame_ready: Handle) -> Self {
        const FIRST_FRAME: u16 = 4;
        const STEREO: u16 = 1;
        let mut voice = Self { banks, frame_ready, frame: FIRST_FRAME, generation: 0, next_slot: 0 };
        voice.end_frame();
        let changes =
            MasterChanges::new().with_buffer_count(true).with_volume(true).with_output_mode(true).with_clipping(true);
        let master = Master {
            changes,
            volume: 1.0,
            effect_volumes: [0.0; 2],
            buffer_count: 2,
            padding: [0; 2],
            output_mode: STEREO,
            soft_clipping: 0,
            headset: 0,
        };
        // SAFETY: the caller vouches for the bank, and the DSP is reading the other one.
        unsafe { voice.bank().master.write_volatile(master) };
        voice
    }

    fn bank(&self) -> &Bank {
        &self.banks[usize::from(self.frame & 1)]
    }

    fn change(&mut self, change: impl FnOnce(&mut Settings)) {
        let place = self.bank().settings;
        // SAFETY: the bank is mapped, any bits are valid settings, and the DSP is reading the other bank.
        unsafe {
            let mut settings = place.read_volatile();
            change(&mut settings);
            place.write_volatile(settings);
        }
    }

    /// Starts preparing a frame, after the DSP's interrupt.
    pub fn begin_frame(&mut self) -> Progress {
        // SAFETY: the banks are mapped.
        let last = unsafe { self.banks[usize::from(!self.frame & 1)].counter.read_volatile() };
        if last != 0 {
            // Zero means that no frame has been sent, so it is skipped with the banks still in turn.
            self.frame = last.checked_add(1).unwrap_or(2);
        }
        // SAFETY: as above, and any bits are a valid status.
        match unsafe { self.bank().status.read_volatile() } {
            Status { generation, .. } if generation != self.generation => Progress::Starting,
            Status { enabled: 0, .. } => Progress::RanDry,
            Status { playing_id: 0, .. } => Progress::Starting,
            Status { playing_id, .. } => Progress::Playing(playing_id),
        }
    }

    /// Forgets everything queued, and plays `first`.
    pub fn restart(&mut self, first: Block) {
        const STEREO_PCM16: u16 = 0b0110;
        const NO_INTERPOLATION: [u8; 2] = [2, 1];
        (self.generation, self.next_slot) = (self.generation.wrapping_add(1), 0);
        let generation = self.generation;
        self.change(|settings| {
            let reset = VoiceChanges::new().with_reset(true).with_forget_buffers(true).with_generation(true);
            let sound = reset.with_gains(0b111).with_rate(true).with_interpolation(true).with_filters(true);
            *settings = Settings {
                changes: sound.with_first_buffer(true).with_position(true).with_enabled(true),
                gains: [[1.0, 1.0, 0.0, 0.0], [0.0; 4], [0.0; 4]],
                rate: 1.0,
                interpolation: NO_INTERPOLATION,
                filters: [0; 8],
                fresh_slots: 0,
                queue: settings.queue,
                looping: 0,
                enabled: 1,
                generation,
                position: [0; 2],
                first: first.span(),
                format: STEREO_PCM16,
                adpcm_and_looping: [0; 4],
                first_id: first.id,
            };
        });
    }

    /// Plays `block` after the others. At most four can wait.
    pub fn enqueue(&mut self, block: Block) {
        let slot = self.next_slot;
        self.next_slot = (slot + 1) % 4;
        self.change(|settings| {
            settings.queue[slot] = Queued { span: block.span(), adpcm_and_looping: [0; 4], id: block.id, padding: 0 };
            settings.fresh_slots |= 1 << slot;
            settings.changes.set_queue(true);
        });
    }

    /// Hands the frame to the DSP.
    pub fn end_frame(&mut self) {
        kernel::barrier();
        // SAFETY: the bank is mapped.
        unsafe { self.bank().counter.write_volatile(self.frame) };
        kernel::barrier();
        self.frame = self.frame.wrapping_add(1);
        self.frame_ready.signal();
    }
}
