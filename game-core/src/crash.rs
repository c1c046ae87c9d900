//! The crash and error screens. Nothing here needs the heap.

use crate::{Error, launch, logging};
use core::convert::Infallible;
use core::fmt::{Display, Write};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_6X10};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{Dimensions, DrawTarget, Drawable, Pixel, Point};
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, Text};
use retrohal_hal::Size;
use retrohal_hal::system::System;

const MOST_ADDRESSES: usize = 24;
/// The message is cut to this, so that the addresses always fit after it.
type Message = heapless::String<700>;
type Report = heapless::String<1200>;

/// Reports a panic in the debug output, on the screen and on the card, then waits for the player.
pub fn panic<S: System>(what: &dyn Display) -> ! {
    let mut report = begin::<S>("The game crashed", what);
    _ = report.push_str("\nbacktrace:");
    let mut count = 0;
    S::backtrace(&mut |address| {
        if count < MOST_ADDRESSES {
            _ = write!(report, "{}{address:#010x}", if count % 4 == 0 { "\n  " } else { " " });
        }
        count += 1;
    });
    finish::<S>(&report)
}

/// Shows an error that stops the game from running, then waits for the player.
pub(crate) fn error<S: System>(error: &Error) -> ! {
    finish::<S>(&begin::<S>("The game cannot go on", error))
}

fn begin<S: System>(heading: &str, what: &dyn Display) -> Report {
    static DEPTH: AtomicU32 = AtomicU32::new(0);
    // A crash while reporting one leaves the first report as it stands.
    if DEPTH.fetch_add(1, Relaxed) > 0 {
        S::debug_line(launch::CRASH);
        S::leave_after_crash();
    }
    logging::drain(S::debug_line);
    let (mut message, mut report) = (Cut(Message::new()), Report::new());
    _ = write!(message, "{what}");
    _ = write!(report, "{heading}\n\n{}\n", message.0);
    report
}

fn finish<S: System>(report: &str) -> ! {
    report.lines().filter(|line| !line.is_empty()).for_each(S::debug_line);
    S::show_crash(&|size, plot| paint(report, size, plot));
    S::save_crash_report(report);
    S::debug_line(launch::CRASH);
    S::leave_after_crash()
}

/// Keeps as much of the text as fits.
struct Cut(Message);

impl Write for Cut {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        text.chars().try_for_each(|character| self.0.push(character)).map_err(|_| core::fmt::Error)
    }
}

fn paint(report: &str, size: Size, plot: &mut dyn FnMut(u16, u16)) {
    // Televisions crop the edges and blur single pixels.
    let (zoom, margin) = if size.height >= 400 { (2, 18) } else { (1, 6) };
    let mut screen = Zoomed { zoom, size: Size::new(size.width / zoom, size.height / zoom), plot };
    let columns = usize::from(screen.size.width - 2 * margin) / FONT_6X10.character_size.width as usize;
    let mut at = Point::new(margin.into(), margin.into());
    for mut rest in report.lines().chain(["", "Press a button to leave."]) {
        loop {
            let end = rest
                .char_indices()
                .nth(columns)
                .map_or(rest.len(), |(end, _)| rest[..end].rfind(' ').map_or(end, |space| space + 1));
            let style = MonoTextStyle::new(&FONT_6X10, BinaryColor::On);
            let Ok(_) = Text::with_baseline(&rest[..end], at, style, Baseline::Top).draw(&mut screen);
            at.y += FONT_6X10.character_size.height as i32;
            rest = &rest[end..];
            if rest.is_empty() {
                break;
            }
        }
    }
}

struct Zoomed<'a> {
    zoom: u16,
    size: Size,
    plot: &'a mut dyn FnMut(u16, u16),
}

impl Dimensions for Zoomed<'_> {
    fn bounding_box(&self) -> Rectangle {
        Rectangle::new(Point::zero(), (u32::from(self.size.width), u32::from(self.size.height)).into())
    }
}

impl DrawTarget for Zoomed<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let (bounds, zoom) = (self.bounding_box(), self.zoom);
        for Pixel(at, _) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            (0..zoom * zoom).for_each(|i| (self.plot)(at.x as u16 * zoom + i % zoom, at.y as u16 * zoom + i / zoom));
        }
        Ok(())
    }
}
