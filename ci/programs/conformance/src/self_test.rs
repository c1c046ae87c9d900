//! What the program does on a real console: every check that needs no runner, then a view of the controllers.

use crate::audio::{IS_MUTED, Tones};
use crate::{Part, checks};
use alloc::format;
use alloc::string::String;
use core::fmt::Write;
use core::sync::atomic::Ordering::Relaxed;
use retrohal::hal::memory::Region;
use retrohal::hal::storage::WriteMode;
use retrohal::prelude::*;
use retrohal::{Platform, hal};

const CLOCK_REFRESHES: u64 = 30;

pub struct SelfTest {
    font: Font,
    report: String,
    live: String,
}

impl SelfTest {
    pub fn load(console: &mut Console) -> Result<Self> {
        _ = console.log_to_card();
        let screen = console.capabilities();
        let Size { width, height } = screen.main.size;
        let (name, millihertz) = (<Platform as hal::Platform>::NAME, screen.refresh_millihertz);
        let mut report =
            format!("retrohal {} on {name}, {width}x{height}, {millihertz} mHz\n", env!("CARGO_PKG_VERSION"));
        let mut has_failed = false;
        for (name, check) in checks::ALL {
            _ = match check(console) {
                Ok(checks::Passed::Yes) => writeln!(report, "ok {name}"),
                Ok(checks::Passed::NotTried) => writeln!(report, "not tried: {name}"),
                Err(reason) => {
                    has_failed = true;
                    writeln!(report, "FAIL {name}: {reason}")
                }
            };
        }
        _ = writeln!(report, "clock permille {}", clock_rate(console, millihertz));
        for region in Region::ALL {
            _ = write!(report, "{} {} KiB  ", region.name(), console.memory(region).capacity / 1024);
        }
        report += if has_failed { "\nsome failed" } else { "\nall passed" };
        log::info!("{report}");
        if let Err(error) = console.write_file("report.txt", report.as_bytes(), WriteMode::Replace) {
            _ = write!(report, "\n{error}");
        }

        IS_MUTED.store(true, Relaxed);
        let tones = Tones::new(console);
        _ = console.play_audio(tones);
        console.show_log(true)?;
        Ok(Self { font: console.built_in_font()?, report, live: String::new() })
    }
}

/// The clock's rate against the screen's, in thousandths.
fn clock_rate(console: &mut Console, millihertz: u32) -> u64 {
    let mut after = |refreshes| {
        for _ in 0..refreshes {
            hal::video::Video::wait_for_refresh(hal::Platform::video(console.platform()));
        }
        console.micros()
    };
    let start = after(2);
    (after(CLOCK_REFRESHES) - start) * u64::from(millihertz) / (CLOCK_REFRESHES * 1_000_000)
}

impl Part for SelfTest {
    fn update(&mut self, console: &mut Console) {
        if console.ticks() == 1 {
            // Starts the on-screen log afresh: the report is on the screen already.
            _ = console.show_log(false).and(console.show_log(true));
            log::info!("Hold A for tones and rumble. Start and B leave.");
        }
        self.live.clear();
        for (player, pad) in (*console.pads()).into_iter().enumerate() {
            let Some(device) = pad.device() else { continue };
            _ = write!(self.live, "{}: {:.1} {:.1}", device.name, pad.stick(), pad.second_stick());
            pad.buttons()
                .iter()
                .filter_map(|button| device.label(button))
                .for_each(|label| _ = write!(self.live, " {label}"));
            pad.pointer().inspect(|pointer| _ = write!(self.live, " at {:.0}", pointer.at));
            pad.acceleration().inspect(|force| _ = write!(self.live, " g {force:.1}"));
            self.live.push('\n');
            if pad.pressed(Buttons::A) || pad.released(Buttons::A) {
                IS_MUTED.store(!pad.held(Buttons::A), Relaxed);
                console.set_rumble(player, pad.held(Buttons::A));
            }
            if pad.buttons().contains(Buttons::START | Buttons::B) {
                console.quit();
            }
        }
    }

    fn draw(&self, frame: &mut Frame) {
        frame.fill(Color::hex(0x203048));
        let safe = frame.safe_area();
        let height = frame.paragraph(&self.font, &self.report, safe, Align::Left);
        frame.set_tint(Color::hex(0xffe080));
        frame.paragraph(&self.font, &self.live, safe.moved(ivec2(0, height + 4)), Align::Left);
    }
}
