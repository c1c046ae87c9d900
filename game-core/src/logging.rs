//! The `log` crate's back end: lines wait in a fixed queue until the frame has been sent.

use core::fmt::Write;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use heapless::{Deque, String};
use log::{Level, LevelFilter, Log, Metadata, Record};
use spin::Mutex;

/// A longer message goes on in the next line.
const LINE_BYTES: usize = 200;
pub type Line = String<LINE_BYTES>;

/// It is only ever tried, never waited for, so that logging from an interrupt cannot hang.
static QUEUE: Mutex<Deque<Line, 64>> = Mutex::new(Deque::new());
static LOST: AtomicU32 = AtomicU32::new(0);

struct Logger;

impl Log for Logger {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        let mut writer = LineWriter(Line::new());
        if record.level() != Level::Info {
            _ = write!(writer, "{}: ", record.level());
        }
        _ = writeln!(writer, "{}", record.args());
    }

    fn flush(&self) {}
}

struct LineWriter(Line);

impl LineWriter {
    fn end_line(&mut self) {
        let line = core::mem::take(&mut self.0);
        if QUEUE.try_lock().is_none_or(|mut queue| queue.push_back(line).is_err()) {
            LOST.fetch_add(1, Relaxed);
        }
    }
}

impl Write for LineWriter {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        for character in text.chars() {
            if character == '\n' {
                self.end_line();
            } else if self.0.push(character).is_err() {
                self.end_line();
                _ = self.0.push(character);
            }
        }
        Ok(())
    }
}

pub fn install() {
    // An error means that the game has set a logger of its own.
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

/// Hands over every waiting line.
pub fn drain(mut out: impl FnMut(&str)) {
    while let Some(line) = QUEUE.try_lock().and_then(|mut queue| queue.pop_front()) {
        out(&line);
    }
    if let lost @ 1.. = LOST.swap(0, Relaxed) {
        let mut line = Line::new();
        _ = write!(line, "WARN: {lost} log lines were lost; log fewer than 64 in a frame");
        out(&line);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;
    use alloc::vec::Vec;

    #[test]
    fn lines_are_split_and_losses_are_counted() {
        install();
        log::warn!("one\n{}", "é".repeat(101));
        (0..70).for_each(|number| log::info!("{number}"));
        let mut lines = Vec::new();
        drain(|line| lines.push(line.to_string()));
        assert_eq!(lines[..4], ["WARN: one", &"é".repeat(100), "é", "0"]);
        assert!(lines[64].starts_with("WARN: 9 log lines were lost"));
    }
}
