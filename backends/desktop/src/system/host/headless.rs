use super::{Controls, Host, REFRESH_HERTZ, SAMPLE_RATE};
use crate::gpu::Surface;
use retrohal_hal::audio::{AudioSource, StereoSample};
use retrohal_hal::system::Event;
use retrohal_hal::{Result, vec2};
use std::path::PathBuf;

/// Runs as fast as it can, and on exit writes `frame.rgba` and `audio.pcm`.
pub struct Headless {
    folder: PathBuf,
    controls: Controls,
    frame: Surface,
    source: Option<Box<dyn AudioSource>>,
    sound: Vec<StereoSample>,
}

impl Headless {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, controls: Controls::default(), frame: Surface::default(), source: None, sound: Vec::new() }
    }
}

impl Host for Headless {
    fn controls(&mut self) -> &mut Controls {
        &mut self.controls
    }

    fn show(&mut self, frame: &Surface) {
        self.frame.size = frame.size;
        self.frame.pixels.clone_from(&frame.pixels);
    }

    fn wait_for_refresh(&mut self) -> u32 {
        let start = self.sound.len();
        self.sound.resize(start + (SAMPLE_RATE / REFRESH_HERTZ) as usize, [0; 2]);
        if let Some(source) = &mut self.source {
            source.render(&mut self.sound[start..]);
        }
        1
    }

    fn play(&mut self, source: Box<dyn AudioSource>) -> Result<()> {
        self.source = Some(source);
        Ok(())
    }

    /// Plays the part that an emulator's runner has for a console.
    fn hear(&mut self, line: &str) {
        let Some(request) = line.strip_prefix("@inject ") else { return };
        let number = |text: &str| text.parse().expect("a number to inject");
        match request.split_whitespace().collect::<Vec<_>>()[..] {
            ["key", code, down] => self.controls.set_key(code, down == "1"),
            ["mouse", "off"] => self.controls.mouse = None,
            ["mouse", x, y] => self.controls.mouse = Some(vec2(number(x), number(y))),
            ["click", down] => self.controls.is_mouse_down = down == "1",
            ["close"] => self.controls.events.push_back(Event::Quit),
            _ => panic!("the desktop has no such control: {request}"),
        }
    }
}

impl Drop for Headless {
    fn drop(&mut self) {
        let outputs = [
            ("frame.rgba", bytemuck::cast_slice(&self.frame.pixels)),
            ("audio.pcm", bytemuck::cast_slice(&self.sound)),
        ];
        for (name, bytes) in outputs {
            if let Err(error) = std::fs::write::<_, &[u8]>(self.folder.join(name), bytes) {
                eprintln!("cannot write {name}: {error}");
            }
        }
    }
}
