//! Checks a back end against the HAL. The first argument picks a part.
#![no_std]

extern crate alloc;

mod faults;
mod scenes;

use alloc::boxed::Box;
use retrohal::prelude::*;

/// One part of the program.
trait Part {
    fn update(&mut self, _console: &mut Console) {}
    fn draw(&self, frame: &mut Frame);
}

struct Conformance(Box<dyn Part>);

impl Game for Conformance {
    const CONFIG: Config = Config::DEFAULT;

    fn load(console: &mut Console) -> Result<Self> {
        let arguments = console.arguments().to_vec();
        Ok(Self(match arguments.iter().map(|argument| &**argument).collect::<alloc::vec::Vec<_>>()[..] {
            ["fault", fault] => Box::new(faults::Fault::load(console, fault)?),
            [scene] => Box::new(scenes::Scene::load(console, scene)?),
            _ => Box::new(scenes::Scene::load(console, "sprites")?),
        }))
    }

    fn update(&mut self, console: &mut Console) {
        self.0.update(console);
    }

    fn draw(&self, frame: &mut Frame) {
        self.0.draw(frame);
    }
}

retrohal::game!(Conformance);
