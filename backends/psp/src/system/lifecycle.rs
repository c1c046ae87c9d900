//! From the loader's call to the game's thread, the firmware's callbacks, and leaving.

use super::firmware::*;
use super::threads::{Body, GAME, WATCH};
use super::{PspSystem, memory, stack, storage};
use crate::protocol::power::{Power, PowerNews};
use core::marker::PhantomData;
use retrohal_hal::Result;
use retrohal_hal::system::System;

pub const CPU_MEGAHERTZ: u32 = 333;
const WATCH_MICROS: u32 = 4000;
/// After HOME > Quit, a game that has not left by then has hung.
const QUIT_GRACE_MICROS: u32 = 5_000_000;
const ANY_SLOT: i32 = -1;

pub static POWER: Power = Power::new();

/// Starts the threads, one of which runs `main`. `arguments` are the loader's: first the executable's path.
/// Returns what `module_start` must: zero keeps the module loaded.
///
/// # Safety
///
/// Call it once, from `module_start`.
pub unsafe fn boot<P: Program>(arguments: &[u8]) -> i32 {
    scePowerSetClockFrequency(CPU_MEGAHERTZ, CPU_MEGAHERTZ, CPU_MEGAHERTZ / 2);
    // SAFETY: no other thread runs yet.
    unsafe { storage::remember_executable(arguments) };
    // Stacks are placed downwards, so an overflow of the game's runs away from the watch's.
    match WATCH.start::<Watch>().and_then(|()| GAME.start::<Game<P>>()) {
        Ok(()) => 0,
        Err(_) => {
            PspSystem::debug_line("there is no memory for the game's threads");
            exit()
        }
    }
}

/// What [`boot`] runs on the game's thread.
pub trait Program {
    /// Runs the game.
    fn main() -> !;
}

struct Game<P>(PhantomData<P>);

impl<P: Program> Body for Game<P> {
    fn run() -> ! {
        stack::place_marks();
        if let Err(error) = memory::take_ram() {
            panic!("{error}");
        }
        P::main()
    }
}

struct Watch;

impl Body for Watch {
    fn run() -> ! {
        if let Err(error) = register_callbacks() {
            panic!("{error}");
        }
        let mut grace = QUIT_GRACE_MICROS;
        loop {
            sceKernelDelayThreadCB(WATCH_MICROS);
            if stack::has_overflowed() {
                GAME.stop();
                panic!("stack overflow: the game used more than {} KiB", stack::GAME_STACK_BYTES >> 10);
            }
            if POWER.must_quit() && !storage::is_writing() {
                grace = grace.checked_sub(WATCH_MICROS).unwrap_or_else(|| exit());
            }
        }
    }
}

/// The callbacks run on the calling thread, whenever it sleeps with callbacks allowed.
fn register_callbacks() -> Result<()> {
    extern "C" fn quit(_: u32, _: u32) -> i32 {
        POWER.hear_quit();
        0
    }
    extern "C" fn power(_: u32, news: u32) -> i32 {
        POWER.hear(PowerNews::from_bits_truncate(news));
        0
    }
    // SAFETY: the names are C strings.
    let (quit, power) = unsafe {
        (
            sceKernelCreateCallback(c"exit callback".as_ptr(), quit, 0),
            sceKernelCreateCallback(c"power callback".as_ptr(), power, 0),
        )
    };
    sceKernelRegisterExitCallback(quit.check("creating the exit callback")?).check("registering the exit callback")?;
    scePowerRegisterCallback(ANY_SLOT, power.check("creating the power callback")?)
        .check("registering the power callback")
        .map(drop)
}

pub fn wait_until_awake() {
    while POWER.is_asleep() {
        // With callbacks, because the watch thread comes here to save a crash report.
        sceKernelDelayThreadCB(WATCH_MICROS);
    }
}

/// Returns to the system's menu.
pub fn exit() -> ! {
    sceKernelExitGame();
    loop {
        sceKernelDelayThread(QUIT_GRACE_MICROS);
    }
}
