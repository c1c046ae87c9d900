//! Plays this target's table in `assets/controls`: asks the emulator's runner to work each control, and waits
//! to see the result through the HAL.
//!
//! A line is `CONTROL => EXPECTATION; ...`. The control is in the runner's own words, or `-` for none, or
//! `rumble PLAYER 0|1`. An expectation is `event NAME`, `pack readable`, or `pad PLAYER` and then one of
//! `buttons A+B|none`, `stick INDEX X Y`, `pointer X Y down|up`, `pointer none`, `acceleration X Y Z` and
//! `device NAME|none`.

use crate::Part;
use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use retrohal::glam::Vec3;
use retrohal::prelude::*;
use retrohal::{Bytes, Platform, hal};

const PATIENCE_TICKS: u32 = 300;

enum Step {
    Work(String),
    Expect(String),
}

pub struct Controls {
    steps: VecDeque<Step>,
    last_control: String,
    events: VecDeque<Event>,
    waited: u32,
}

impl Controls {
    pub fn load(console: &mut Console) -> Result<Self> {
        console.set_dead_zone(0.0);
        let table = table(console)?;
        let mut steps = VecDeque::new();
        for line in
            table.text()?.lines().filter_map(|line| line.split('#').next()).filter(|line| !line.trim().is_empty())
        {
            let (control, expectations) = line.split_once("=>").unwrap_or((line, ""));
            steps.push_back(Step::Work(control.trim().into()));
            steps.extend(
                expectations
                    .split(';')
                    .map(str::trim)
                    .filter(|text| !text.is_empty())
                    .map(|text| Step::Expect(text.into())),
            );
        }
        Ok(Self { steps, last_control: String::new(), events: VecDeque::new(), waited: 0 })
    }

    /// Takes as many steps as can be taken now.
    fn advance(&mut self, console: &mut Console) {
        while let Some(step) = self.steps.pop_front() {
            match &step {
                Step::Work(control) => {
                    match words(control)[..] {
                        ["-"] => {}
                        ["rumble", player, on] => console.set_rumble(number(player) as usize, on == "1"),
                        _ => log::info!("@inject {control}"),
                    }
                    self.last_control.clone_from(control);
                }
                Step::Expect(expectation) if self.is_met(console, expectation) => self.waited = 0,
                Step::Expect(_) => return self.steps.push_front(step),
            }
            if self.steps.is_empty() {
                log::info!("all passed");
                console.quit();
            }
        }
    }

    fn is_met(&mut self, console: &mut Console, expectation: &str) -> bool {
        let words = words(expectation);
        if let ["event", name] = words[..] {
            return self.events.pop_front_if(|event| format!("{event:?}") == name).is_some();
        }
        if words == ["pack", "readable"] {
            // Waiting would let a second try hide the first one's failure.
            return table(console).inspect_err(|error| panic!("the pack is unreadable: {error}")).is_ok();
        }
        let pad = console.pad(number(words[1]) as usize);
        match words[2..] {
            ["buttons", names] => {
                pad.buttons() == names.split('+').filter(|&name| name != "none").map(button).collect()
            }
            ["stick", index, x, y] => {
                let stick = if index == "0" { pad.stick() } else { pad.second_stick() };
                (stick * 127.0).abs_diff_eq(vec2(number(x), number(y)).clamp_length_max(127.0), 12.0)
            }
            ["pointer", "none"] => pad.pointer().is_none(),
            ["pointer", x, y, state] => pad
                .pointer()
                .is_some_and(|p| p.at.abs_diff_eq(vec2(number(x), number(y)), 24.0) && p.down == (state == "down")),
            ["acceleration", x, y, z] => {
                pad.acceleration().is_some_and(|g| g.abs_diff_eq(Vec3::from([x, y, z].map(number)), 0.25))
            }
            ["device", ref name @ ..] => pad.device().map_or("none", |device| device.name) == name.join(" "),
            _ => panic!("unknown expectation: {expectation}"),
        }
    }
}

impl Part for Controls {
    fn update(&mut self, console: &mut Console) {
        self.advance(console);
        self.waited += 1;
        if let Some(Step::Expect(expectation)) = self.steps.front().filter(|_| self.waited > PATIENCE_TICKS) {
            log::info!("FAIL after `{}`, expected `{expectation}`; events {:?}", self.last_control, self.events);
            for pad in console.pads() {
                let device = pad.device().map(|device| device.name);
                log::info!(
                    "{device:?} {:?} {} {} {:?} {:?}",
                    pad.buttons(),
                    pad.stick(),
                    pad.second_stick(),
                    pad.pointer(),
                    pad.acceleration()
                );
            }
            console.quit();
        }
    }

    fn event(&mut self, console: &mut Console, event: Event) {
        self.events.push_back(event);
        // No tick comes after these, or none until the runner has been asked to wake the console.
        if matches!(event, Event::Quit | Event::Suspend) {
            self.advance(console);
        }
    }
}

fn table(console: &mut Console) -> Result<Bytes> {
    console.load_named(&format!("controls/{}.txt", <Platform as hal::Platform>::NAME))
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn number(text: &str) -> f32 {
    text.parse().expect("a number")
}

fn button(name: &str) -> Buttons {
    Buttons::from_name(&name.to_uppercase()).expect("a button's name")
}
