//! The smallest game: a star that the pad moves.
#![no_std]

use retrohal::prelude::*;

struct Wander {
    star: Picture,
    at: Vec2,
}

impl Game for Wander {
    fn load(console: &mut Console) -> Result<Self> {
        Ok(Self { star: console.load(assets::STAR)?, at: vec2(100.0, 100.0) })
    }

    fn update(&mut self, console: &mut Console) {
        self.at += console.pad(0).direction() * 3.0;
    }

    fn draw(&self, frame: &mut Frame) {
        frame.sprite(&self.star, self.at);
    }
}

retrohal::game!(Wander);

#[test]
fn plain_cargo_test_works_on_a_game() {
    assert_eq!(assets::STAR.name(), "star.png");
}
