//! Works Dolphin's emulated controllers, through its pipe devices.
//!
//! A control is `gc1` to `gc4` or `remote1` to `remote4`, then a name from the tables here, then 0 or 1 for a
//! switch, or x and y (down) from -1 to 1 for a stick. Commas join several.

use anyhow::{Context, Result};
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};

/// All that one pipe device has.
const PIPE_BUTTONS: [&str; 12] = ["A", "B", "X", "Y", "Z", "START", "L", "R", "D_UP", "D_DOWN", "D_LEFT", "D_RIGHT"];
const PIPE_STICKS: [&str; 2] = ["MAIN", "C"];
const DIRECTIONS: [&str; 4] = ["Up", "Down", "Left", "Right"];
/// Dolphin numbers the extensions; its setting is the sum of these switches, each times its number.
const EXTENSIONS: [&str; 2] = ["nunchuk", "classic"];

/// Each list is of our name for a control, and Dolphin's.
struct Kind {
    name: &'static str,
    file: &'static str,
    section: &'static str,
    fixed: &'static str,
    switches: &'static [(&'static str, &'static str)],
    sticks: &'static [(&'static str, &'static str, [&'static str; 4])],
}

#[rustfmt::skip]
const KINDS: [Kind; 2] = [
    Kind {
        name: "gc", file: "GCPadNew.ini", section: "GCPad",
        // Without its default device, a pad is plugged in only while the `plugged` switch says so.
        fixed: "Device = Pipe/0/none\n",
        switches: &[
            ("A", "Buttons/A"), ("B", "Buttons/B"), ("X", "Buttons/X"), ("Y", "Buttons/Y"), ("Z", "Buttons/Z"),
            ("start", "Buttons/Start"), ("L", "Triggers/L"), ("R", "Triggers/R"),
            ("L-squeeze", "Triggers/L-Analog"), ("R-squeeze", "Triggers/R-Analog"),
            ("up", "D-Pad/Up"), ("down", "D-Pad/Down"), ("left", "D-Pad/Left"), ("right", "D-Pad/Right"),
            ("plugged", "Options/Always Connected"),
        ],
        sticks: &[("stick", "Main Stick", DIRECTIONS), ("c-stick", "C-Stick", DIRECTIONS)],
    },
    Kind {
        name: "remote", file: "WiimoteNew.ini", section: "Wiimote",
        fixed: "Source = 1\nIMUIR/Enabled = False\nTilt/Angle = 90\n",
        switches: &[
            ("A", "Buttons/A"), ("B", "Buttons/B"), ("1", "Buttons/1"), ("2", "Buttons/2"),
            ("minus", "Buttons/-"), ("plus", "Buttons/+"), ("home", "Buttons/Home"),
            ("up", "D-Pad/Up"), ("down", "D-Pad/Down"), ("left", "D-Pad/Left"), ("right", "D-Pad/Right"),
            ("hidden", "IR/Hide"), ("nunchuk", ""), ("classic", ""),
            ("nunchuk-C", "Nunchuk/Buttons/C"), ("nunchuk-Z", "Nunchuk/Buttons/Z"),
            ("classic-A", "Classic/Buttons/A"), ("classic-B", "Classic/Buttons/B"),
            ("classic-X", "Classic/Buttons/X"), ("classic-Y", "Classic/Buttons/Y"),
            ("classic-L", "Classic/Triggers/L"), ("classic-R", "Classic/Triggers/R"),
            ("classic-ZL", "Classic/Buttons/ZL"), ("classic-ZR", "Classic/Buttons/ZR"),
            ("classic-minus", "Classic/Buttons/-"), ("classic-plus", "Classic/Buttons/+"),
            ("classic-home", "Classic/Buttons/Home"),
            ("classic-up", "Classic/D-Pad/Up"), ("classic-down", "Classic/D-Pad/Down"),
            ("classic-left", "Classic/D-Pad/Left"), ("classic-right", "Classic/D-Pad/Right"),
        ],
        sticks: &[
            ("pointer", "IR", DIRECTIONS), ("tilt", "Tilt", ["Forward", "Backward", "Left", "Right"]),
            ("nunchuk-stick", "Nunchuk/Stick", DIRECTIONS),
            ("classic-left-stick", "Classic/Left Stick", DIRECTIONS),
            ("classic-right-stick", "Classic/Right Stick", DIRECTIONS),
        ],
    },
];

/// The pipe, and its input, for the control at `index` in one of a controller's lists.
fn place(controller: &str, index: usize, inputs: &[&'static str]) -> (String, &'static str) {
    (format!("{controller}-{}", index / inputs.len()), inputs[index % inputs.len()])
}

pub struct Controls {
    pipes: PathBuf,
}

impl Controls {
    /// Sets up a pad in the first port, and four remotes, in Dolphin's user folder.
    pub fn create(user: &Path) -> Result<Self> {
        let controls = Self { pipes: user.join("Pipes") };
        fs::create_dir_all(&controls.pipes)?;
        for kind in &KINDS {
            let mut settings = String::new();
            for number in 1..=4 {
                write!(settings, "[{}{number}]\n{}", kind.section, kind.fixed)?;
                controls.map(kind, &format!("{}{number}", kind.name), &mut settings)?;
            }
            fs::write(user.join("Config").join(kind.file), settings)?;
        }
        controls.work("gc1 plugged 1")?;
        Ok(controls)
    }

    fn map(&self, kind: &Kind, controller: &str, settings: &mut String) -> Result<()> {
        let mut extensions = Vec::new();
        for (index, (name, key)) in kind.switches.iter().enumerate() {
            let (pipe, button) = place(controller, index, &PIPE_BUTTONS);
            self.send(&pipe, "")?;
            let input = format!("`Pipe/0/{pipe}:Button {button}`");
            match EXTENSIONS.iter().position(|extension| extension == name) {
                Some(index) => extensions.push(format!("{input} * {}", index + 1)),
                None => writeln!(settings, "{key} = {input}")?,
            }
        }
        if !extensions.is_empty() {
            writeln!(settings, "Extension = {}", extensions.join(" + "))?;
        }
        for (index, (_, key, directions)) in kind.sticks.iter().enumerate() {
            let (pipe, stick) = place(controller, index, &PIPE_STICKS);
            self.send(&pipe, "")?;
            for (direction, axis) in directions.iter().zip(["Y -", "Y +", "X -", "X +"]) {
                writeln!(settings, "{key}/{direction} = `Pipe/0/{pipe}:Axis {stick} {axis}`")?;
            }
        }
        Ok(())
    }

    pub fn work(&self, controls: &str) -> Result<()> {
        controls.split(',').try_for_each(|control| {
            let (pipe, command) = translate(control).with_context(|| format!("the Wii has no control `{control}`"))?;
            self.send(&pipe, &command)
        })
    }

    /// Dolphin reads a plain file as it grows, just as it would a pipe.
    fn send(&self, pipe: &str, text: &str) -> Result<()> {
        Ok(fs::File::options().create(true).append(true).open(self.pipes.join(pipe))?.write_all(text.as_bytes())?)
    }
}

fn translate(control: &str) -> Option<(String, String)> {
    let [controller, name, ref values @ ..] = control.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let kind = KINDS.iter().find(|kind| controller.strip_suffix(['1', '2', '3', '4']) == Some(kind.name))?;
    match *values {
        [state @ ("0" | "1")] => {
            let (pipe, button) = place(controller, kind.switches.iter().position(|s| s.0 == name)?, &PIPE_BUTTONS);
            Some((pipe, format!("{} {button}\n", if state == "1" { "PRESS" } else { "RELEASE" })))
        }
        [x, y] => {
            let (pipe, stick) = place(controller, kind.sticks.iter().position(|s| s.0 == name)?, &PIPE_STICKS);
            let [x, y] = [x.parse::<f32>().ok()?, y.parse().ok()?].map(|value| value / 2.0 + 0.5);
            Some((pipe, format!("SET {stick} {x} {y}\n")))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_pipe_commands() {
        let expect = |pipe: &str, command: &str| Some((pipe.to_owned(), command.to_owned()));
        assert_eq!(translate("gc2 plugged 1"), expect("gc2-1", "PRESS X\n"));
        assert_eq!(translate(" remote1 tilt -1 0"), expect("remote1-0", "SET C 0 0.5\n"));
        assert!(["gc5 A 1", "gc1 A", "gc1 home 1", "gc1 stick x 0", ""].iter().all(|bad| translate(bad).is_none()));
    }
}
