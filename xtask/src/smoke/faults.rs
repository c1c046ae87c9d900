//! Faults put in on purpose: each must fail its run, with a message that says which it was.

use super::{CONFORMANCE, Case, Expect, Finished};
use crate::headless::Fault;
use crate::pictures::{self, EXACT};
use anyhow::{Context, Result, bail, ensure};
use retrohal_cook::Target;

pub fn cases() -> Vec<Case> {
    let faults: [(&str, &'static [&'static str]); 4] = [
        ("panic", &["on purpose"]),
        ("hang", &["hang:"]),
        ("bad-access", &["bad memory access", "CPU exception"]),
        ("wrong-picture", &["wrong picture:"]),
    ];
    let case = |(fault, texts)| {
        let expect = Expect::Failure(Box::new(Expect::Golden { name: "sprites".to_owned(), tolerance: EXACT }), texts);
        Case::new(&format!("fault-{fault}"), CONFORMANCE, expect).arguments(["fault", fault])
    };
    let crashes =
        [("panic", "on purpose"), ("out-of-memory", "memory allocation of"), ("stack-overflow", "stack overflow")];
    let crash = |(fault, text): (&str, &'static str)| {
        // On the desktop, Rust itself reports the last two and ends the process.
        let targets = Target::ALL.into_iter().filter(|&target| target != Target::Desktop || fault == "panic");
        let expect = Expect::that(move |run| is_reported(run, text));
        Case::new(&format!("crash-{fault}"), CONFORMANCE, expect).arguments(["fault", fault]).on(targets)
    };
    faults.map(case).into_iter().chain(crashes.map(crash)).collect()
}

/// The crash must be in the log, on the card and on the screen, and the tool must name the function.
fn is_reported(run: &Finished, text: &str) -> Result<()> {
    let Some(Fault::Panic(message)) = &run.report.fault else { bail!("it ended with {:?}", run.report.fault) };
    ensure!(message.contains(text), "the report says: {message}");
    let saved = std::fs::read_to_string(run.folder.join("crash.txt")).context("crash.txt")?;
    ensure!(saved.contains(text), "crash.txt says: {saved}");
    let frame = pictures::open(&run.out.join("frame.png"))?;
    let light = frame.pixels().filter(|pixel| pixel[1] > 160).count() as f32 / frame.pixels().len() as f32;
    ensure!((0.005..0.3).contains(&light), "the crash screen shows no text");
    let is_named = run.report.log.iter().any(|line| line.contains("0x") && line.contains("conformance::faults::"));
    ensure!(is_named || run.target == Target::Desktop, "the backtrace does not name the faulty function");
    Ok(())
}
