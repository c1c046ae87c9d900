use super::display::{self, FRAME_PIXELS, SCREEN, STRIDE};
use super::firmware::*;
use super::input::PspInput;
use super::lifecycle::{self, CPU_MEGAHERTZ, POWER};
use super::storage::PspStorage;
use super::{stack, threads};
use core::{ptr, slice};
use retrohal_hal::Color;
use retrohal_hal::input::Buttons;
use retrohal_hal::storage::{Storage, WriteMode};
use retrohal_hal::system::{CrashPainter, System};

/// A longer debug line is cut.
const LINE_BYTES: usize = 800;

/// The PSP's [`System`].
pub struct PspSystem;

impl System for PspSystem {
    const CYCLES_PER_SECOND: u32 = CPU_MEGAHERTZ * 1_000_000;

    /// The CPU's own counter is the kernel's, so this moves in steps of a microsecond.
    fn cycles() -> u64 {
        sceKernelGetSystemTimeWide() * u64::from(CPU_MEGAHERTZ)
    }

    fn debug_line(line: &str) {
        // Emulators take each write for a line.
        let mut text = heapless::Vec::<u8, LINE_BYTES>::new();
        _ = text.extend_from_slice(&line.as_bytes()[..line.floor_char_boundary(LINE_BYTES - 1)]);
        _ = text.push(b'\n');
        // SAFETY: the text is readable for that length.
        unsafe { sceIoWrite(sceKernelStdout(), text.as_ptr(), text.len()) };
    }

    fn backtrace(found: &mut dyn FnMut(u32)) {
        stack::return_addresses(found);
    }

    fn show_crash(paint: CrashPainter) {
        // The watch thread goes on, so that HOME > Quit still works.
        [&threads::GAME, &threads::AUDIO, &threads::DISPLAY].into_iter().for_each(threads::Thread::stop);
        // SAFETY: the options are writable.
        unsafe { sceGeBreak(true.into(), &mut [0; 4]) };
        let start = ptr::with_exposed_provenance_mut::<Color>(display::address(false) as usize);
        // SAFETY: it is a frame buffer, and both the GE and the threads that drive it have stopped.
        let pixels = unsafe { slice::from_raw_parts_mut(start, FRAME_PIXELS) };
        pixels.fill(Color::hex(0x101030));
        paint(SCREEN, &mut |x, y| pixels[usize::from(y) * usize::from(STRIDE) + usize::from(x)] = Color::WHITE);
        sceKernelDcacheWritebackInvalidateAll();
        _ = display::set_mode();
        display::show(false);
    }

    fn save_crash_report(report: &str) {
        _ = PspStorage.write("crash.txt", report.as_bytes(), WriteMode::Replace);
    }

    fn leave_after_crash() -> ! {
        // A button that was down at the crash does not count.
        let (input, mut held) = (PspInput::start(), Buttons::all());
        loop {
            let buttons = input.read().buttons;
            if !held.contains(buttons) || POWER.must_quit() {
                lifecycle::exit();
            }
            held = buttons;
            sceKernelDelayThreadCB(16_000);
        }
    }
}
