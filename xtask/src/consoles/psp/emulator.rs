//! Headless runs: PPSSPP's core in Node, driven by the scripts in `runner`.

use super::ppsspp;
use crate::headless::{self, Fault, GuestLog, Outcome, Session};
use crate::process::{self, Ending, find_program};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::Command;

const SCRIPTS: [(&str, &str); 6] = [
    ("card.mjs", include_str!("runner/card.mjs")),
    ("controls.mjs", include_str!("runner/controls.mjs")),
    ("core.mjs", include_str!("runner/core.mjs")),
    ("machine.mjs", include_str!("runner/machine.mjs")),
    ("run.mjs", include_str!("runner/run.mjs")),
    ("sound.mjs", include_str!("runner/sound.mjs")),
];
const OLDEST_NODE: u32 = 20;
/// Optimises only the core's hottest functions. By default that work costs as much as the rest of a run.
const NODE_OPTION: &str = "--wasm-tiering-budget=300000000";
const SAMPLE_RATE: u32 = 44_100;

pub fn node() -> Result<PathBuf> {
    let fix = format!("headless PSP runs need it; install Node.js {OLDEST_NODE} or later");
    let node = find_program("RETROHAL_NODE", &["node"], &fix)?;
    let output =
        Command::new(&node).arg("--version").output().with_context(|| format!("cannot run {}", node.display()))?;
    let version = String::from_utf8_lossy(&output.stdout);
    let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok());
    ensure!(major >= Some(OLDEST_NODE), "{} is version {}; {fix}", node.display(), version.trim());
    Ok(node)
}

pub fn run(session: &Session, log: &mut GuestLog) -> Result<Outcome> {
    for (name, source) in SCRIPTS {
        fs::write(session.scratch.join(name), source)?;
    }
    let sound = session.scratch.join("audio.pcm");
    let job = serde_json::json!({
        "core": ppsspp::install()?,
        "card": session.card,
        "binary": session.binary.strip_prefix(session.card)?,
        "settings": session.settings,
        "refreshLimit": session.refresh_limit,
        "frame": session.out.join("frame.png"),
        "sound": sound,
        "sampleRate": SAMPLE_RATE,
    });
    let mut command = process::offline(node()?);
    command.arg(NODE_OPTION).arg(session.scratch.join("run.mjs")).arg(job.to_string());

    let (mut own_log, mut fault, mut is_over) = (String::new(), None, false);
    let ending = process::supervise(command, session.time_limit, |line| {
        match line.split_once('\t') {
            // The script itself works the controls and stops, so that both happen on an exact refresh.
            Some(("guest", text)) => _ = log.push(text),
            Some(("bad-access", what)) => fault = Some(Fault::BadAccess(what.to_owned())),
            Some(("failed", what)) => fault = Some(Fault::Emulator(what.to_owned())),
            Some(("hang", _)) => fault = Some(Fault::Hang),
            Some(("over", _)) => is_over = true,
            _ => own_log.extend([line, "\n"]),
        }
        Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    fs::write(session.out.join("emulator.txt"), own_log)?;
    let sound = fs::read(sound).unwrap_or_default();
    headless::write_audio(
        session.out,
        SAMPLE_RATE,
        sound.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes)),
    )?;
    let fault = match ending {
        Ending::Exited(status) => Some(Fault::Emulator(format!("Node ended with {status}; see emulator.txt"))),
        ending => fault.or(Fault::of_ending(ending)),
    };
    Ok(Outcome { emulator: "PPSSPP".to_owned(), fault })
}
