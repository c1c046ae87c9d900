//! The program's four threads, and the semaphores between them.

use super::firmware::*;
use core::arch::asm;
use core::ffi::CStr;
use core::ptr;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use retrohal_hal::Result;

const USER_MODE: u32 = 0x8000_0000;
const MAY_USE_VFPU: u32 = 0x4000;

/// Sleeps, hears the firmware's callbacks and watches the game's stack.
pub static WATCH: Thread = Thread::new(c"watch", 16, 32 << 10, 0);
/// Feeds the GE and flips the screen.
pub static DISPLAY: Thread = Thread::new(c"display", 17, 32 << 10, 0);
/// Runs the audio source.
pub static AUDIO: Thread = Thread::new(c"audio", 18, 64 << 10, 0);
/// Runs the game.
pub static GAME: Thread = Thread::new(c"game", 32, 1 << 20, MAY_USE_VFPU);
const ALL: [&Thread; 4] = [&WATCH, &DISPLAY, &AUDIO, &GAME];

pub struct Thread {
    name: &'static CStr,
    /// The lowest number runs first.
    priority: u32,
    stack_bytes: usize,
    attributes: u32,
    id: AtomicU32,
    stack_top: AtomicUsize,
}

impl Thread {
    const fn new(name: &'static CStr, priority: u32, stack_bytes: usize, attributes: u32) -> Self {
        Self { name, priority, stack_bytes, attributes, id: AtomicU32::new(0), stack_top: AtomicUsize::new(0) }
    }

    /// Starts it in `B::run`. Call this once.
    pub fn start<B: Body>(&self) -> Result<()> {
        let Self { name, priority, stack_bytes, attributes, .. } = *self;
        // SAFETY: the name is a C string, and there are no options.
        let id = unsafe {
            sceKernelCreateThread(name.as_ptr(), enter::<B>, priority, stack_bytes, USER_MODE | attributes, 0)
        };
        let id = id.check("creating a thread")?;
        self.id.store(id, SeqCst);
        // SAFETY: there are no arguments.
        unsafe { sceKernelStartThread(id, 0, ptr::null()) }.check("starting a thread").map(drop)
    }

    /// The thread that is running, unless it is the loader's.
    pub fn current() -> Option<&'static Self> {
        let id = sceKernelGetThreadId();
        ALL.into_iter().find(|thread| thread.id.load(SeqCst) == id)
    }

    /// The address above its outermost frame; zero until it runs.
    pub fn stack_top(&self) -> usize {
        self.stack_top.load(SeqCst)
    }

    /// Freezes it for good, unless it is the caller or was never started.
    pub fn stop(&self) {
        let id = self.id.load(SeqCst);
        if id != 0 && id != sceKernelGetThreadId() {
            sceKernelSuspendThread(id);
        }
    }
}

/// What a thread does.
pub trait Body {
    fn run() -> !;
}

extern "C" fn enter<B: Body>() -> i32 {
    // A new thread traps on float overflow, division by zero and invalid operations, which are all legal in Rust.
    // SAFETY: zero is the state that compiled code assumes: round to nearest, with no traps.
    unsafe { asm!("ctc1 $0, $31", "nop", options(nostack)) };
    if let Some(thread) = Thread::current() {
        thread.stack_top.store(stack_pointer(), SeqCst);
    }
    run_in_own_frame::<B>()
}

/// Keeps all of the body's variables below `stack_top`, and its arithmetic after the traps are off.
#[inline(never)]
fn run_in_own_frame<B: Body>() -> ! {
    B::run()
}

#[inline(always)]
pub fn stack_pointer() -> usize {
    let address;
    // SAFETY: this only reads a register.
    unsafe { asm!("move $2, $sp", out("$2") address, options(nomem, nostack)) };
    address
}

/// A kernel semaphore that counts to one.
pub struct Semaphore(AtomicU32);

impl Semaphore {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// Call this once, before any other use.
    pub fn create(&self, name: &CStr, is_signalled: bool) -> Result<()> {
        // SAFETY: the name is a C string, and there are no options.
        let id = unsafe { sceKernelCreateSema(name.as_ptr(), 0, is_signalled.into(), 1, 0) };
        self.0.store(id.check("creating a semaphore")?, SeqCst);
        Ok(())
    }

    pub fn wait(&self) {
        // SAFETY: a null timeout waits for ever.
        let status = unsafe { sceKernelWaitSema(self.0.load(SeqCst), 1, ptr::null_mut()) };
        assert!(status.code().is_ok(), "the kernel broke off a wait");
    }

    pub fn signal(&self) {
        sceKernelSignalSema(self.0.load(SeqCst), 1);
    }
}
