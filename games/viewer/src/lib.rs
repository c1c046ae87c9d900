//! Shows one asset, for `view`. Its arguments are the asset's kind, its name, and the camera's x and y.
#![no_std]

use retrohal::prelude::*;

const SCROLL_SPEED: f32 = 6.0;

enum Subject {
    Picture(Picture),
    Level(TileLevel),
}

struct Viewer {
    subject: Subject,
    camera: Vec2,
}

impl Game for Viewer {
    fn load(console: &mut Console) -> Result<Self> {
        let [kind, name, x, y] = &console.arguments().to_vec()[..] else {
            return Err("start the viewer with `cargo retrohal view FILE`".into());
        };
        let subject = match kind.as_str() {
            "Picture" => Subject::Picture(console.load_named(name)?),
            "TileLevel" => Subject::Level(console.load_named(name)?),
            _ => return Err("the viewer cannot show this kind of asset".into()),
        };
        Ok(Self { subject, camera: IVec2::from([x, y].map(|number| number.parse().unwrap_or(0))).as_vec2() })
    }

    fn update(&mut self, console: &mut Console) {
        self.camera += console.pad(0).direction() * SCROLL_SPEED;
        if console.pad(0).pressed(Buttons::START) {
            console.quit();
        }
    }

    fn draw(&self, frame: &mut Frame) {
        match &self.subject {
            Subject::Picture(picture) => frame.sprite(picture, -self.camera),
            Subject::Level(level) => level.draw(frame, self.camera),
        }
    }
}

retrohal::game!(Viewer);
