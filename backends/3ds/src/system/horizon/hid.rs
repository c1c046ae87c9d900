//! `hid:USER`: the buttons, circle pad and touch screen; and the 3D slider.

use super::ipc::{Command, Session};
use core::sync::atomic::{AtomicU32, Ordering};
use retrohal_hal::Result;
use spin::Once;

const GET_HANDLES: Command = Command(0x0A, "opening the controls");
const SHARED_AT: u32 = 0x1000_2000;
const SLIDER_AT: usize = 0x1FF8_1080;

/// The last eight samples of one device, each `N` words long.
#[repr(C)]
struct Ring<const HEADER: usize, const N: usize> {
    times: [AtomicU32; 4],
    newest: AtomicU32,
    rest_of_header: [AtomicU32; HEADER],
    samples: [[AtomicU32; N]; 8],
}

impl<const HEADER: usize, const N: usize> Ring<HEADER, N> {
    fn newest(&self) -> [u32; N] {
        // The page is read-only, where only relaxed loads are allowed.
        let index = self.newest.load(Ordering::Relaxed) as usize % self.samples.len();
        core::sync::atomic::fence(Ordering::Acquire);
        self.samples[index].each_ref().map(|word| word.load(Ordering::Relaxed))
    }
}

#[repr(C)]
struct Shared {
    pad: Ring<5, 4>,
    touch: Ring<3, 2>,
}

/// The controls at one moment.
pub struct Sample {
    /// A bit for each button that is down.
    pub buttons: u32,
    /// Right and up, to about [`CIRCLE_PAD_REACH`].
    pub circle_pad: [i16; 2],
    pub touch: Option<[u16; 2]>,
}

pub const CIRCLE_PAD_REACH: i32 = 154;

pub struct Hid {
    _session: Session,
    shared: &'static Shared,
}

impl Hid {
    pub fn get() -> Result<&'static Self> {
        static HID: Once<Hid> = Once::new();
        HID.try_call_once(|| {
            let session = Session::open("hid:USER")?;
            let reply = session.call(GET_HANDLES, &[])?;
            let [block, _events @ ..] = [0, 1, 2, 3, 4, 5].map(|index| reply.handle(0, index));
            // SAFETY: the page stays mapped, and is only ever read through atomics.
            Ok(Self { _session: session, shared: unsafe { block.map(SHARED_AT, false)?.cast().as_ref() } })
        })
    }

    pub fn sample(&self) -> Sample {
        let ([buttons, _pressed, _released, circle_pad], [touch, touching]) =
            (self.shared.pad.newest(), self.shared.touch.newest());
        Sample {
            buttons,
            circle_pad: bytemuck::cast(circle_pad),
            touch: (touching & 1 != 0).then(|| bytemuck::cast(touch)),
        }
    }
}

/// The 3D slider, from 0 to 1.
pub fn slider() -> f32 {
    // SAFETY: the kernel maps this page into every process.
    unsafe { core::ptr::with_exposed_provenance::<f32>(SLIDER_AT).read_volatile() }
}
