//! Running other programs under control, and writing files whole.

use anyhow::{Context, Result};
use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// A guest that runs off into empty memory can make an emulator log gigabytes.
const MAX_OUTPUT: u64 = 8 << 20;
const PULSE: Duration = Duration::from_millis(100);

/// Why a supervised program is no longer running.
#[derive(Debug, PartialEq)]
pub enum Ending {
    Exited(ExitStatus),
    /// The caller had seen enough.
    Stopped,
    TimedOut,
    TooMuchOutput,
}

/// A command for `program` that, on Linux, has no network.
pub fn offline(program: impl AsRef<OsStr>) -> Command {
    if !cfg!(target_os = "linux") {
        return Command::new(program);
    }
    let mut command = Command::new("unshare");
    command.args(["--net", "--map-root-user", "--"]).arg(program);
    command
}

/// Runs `command` for at most `limit`, giving `hear` each line of its output and errors. Whatever the
/// ending, it and its children are gone when this returns.
pub fn supervise(
    command: Command,
    limit: Duration,
    mut hear: impl FnMut(&str) -> Result<ControlFlow<()>>,
) -> Result<Ending> {
    watch(command, limit, |line| line.map_or(Ok(ControlFlow::Continue(())), &mut hear))
}

/// As [`supervise`], and also calls `hear` with `None` several times a second while the program is silent.
pub fn watch(
    mut command: Command,
    limit: Duration,
    mut hear: impl FnMut(Option<&str>) -> Result<ControlFlow<()>>,
) -> Result<Ending> {
    let (reader, writer) = std::io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = Group(command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?);
    // The command holds the pipe open.
    drop(command);

    let (sender, lines) = mpsc::channel();
    let listener = std::thread::spawn(move || {
        let mut output = BufReader::new(reader).take(MAX_OUTPUT);
        _ = (&mut output).split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line));
        output.limit() == 0
    });
    let deadline = Instant::now() + limit;
    loop {
        let line = match lines.recv_timeout(PULSE) {
            _ if Instant::now() >= deadline => return Ok(Ending::TimedOut),
            Ok(line) => Some(String::from_utf8_lossy(&line).into_owned()),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        if hear(line.as_deref().map(|line| line.trim_end_matches('\r')))?.is_break() {
            return Ok(Ending::Stopped);
        }
    }
    if listener.join().unwrap_or(false) {
        return Ok(Ending::TooMuchOutput);
    }
    while Instant::now() < deadline {
        if let Some(status) = child.0.try_wait()? {
            return Ok(Ending::Exited(status));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(Ending::TimedOut)
}

/// A child that leads a process group, which is ended on drop.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Finds a program: where the environment variable `setting` says, or else under one of `names` on `PATH`.
pub fn find_program(setting: &str, names: &[&str], fix: &str) -> Result<PathBuf> {
    if let Some(path) = std::env::var_os(setting) {
        return which::which(&path)
            .with_context(|| format!("{setting} is {}, which is not a program; {fix}", path.display()));
    }
    // Debian puts emulators in /usr/games, which is not on root's PATH.
    let found = names
        .iter()
        .find_map(|name| which::which(name).or_else(|_| which::which(Path::new("/usr/games").join(name))).ok());
    found.with_context(|| format!("{} is missing; {fix}, or set {setting} to its path", names[0]))
}

/// Writes a file whole or not at all, making its folder. An unchanged file keeps its time stamp.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    let has_same_len = path.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64);
    if has_same_len && fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    retrohal_cook::write_whole(path, &[bytes])
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> (Ending, usize) {
        let (mut command, mut count) = (Command::new("sh"), 0);
        command.args(["-c", script]);
        let ending = supervise(command, limit, |line| {
            count += 1;
            Ok(if line == "stop" { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        (ending.unwrap(), count)
    }

    #[test]
    fn every_way_of_ending_is_told_apart() {
        let long = Duration::from_secs(120);
        assert!(
            matches!(shell("echo a; echo b >&2; exit 3", long), (Ending::Exited(status), 2) if status.code() == Some(3))
        );
        assert_eq!(shell("echo stop; sleep 600", long), (Ending::Stopped, 1));
        assert_eq!(shell("sleep 600", Duration::from_millis(50)).0, Ending::TimedOut);
        assert_eq!(shell("cat /dev/zero", long).0, Ending::TooMuchOutput);
    }
}
