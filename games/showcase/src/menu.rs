//! A list to choose from, over the level.

use crate::art::{Art, GOLD, SHADE};
use alloc::string::String;
use alloc::vec::Vec;
use retrohal::prelude::*;

const ROW: i32 = 18;
const WIDTH: i32 = 180;

pub struct Menu<T> {
    /// Without one, it shows the game's logo.
    heading: Option<&'static str>,
    rows: Vec<(String, T)>,
    selected: usize,
    last_push: isize,
}

impl<T: Copy> Menu<T> {
    pub fn new(heading: Option<&'static str>, rows: impl IntoIterator<Item = (String, T)>) -> Self {
        Self { heading, rows: rows.into_iter().collect(), selected: 0, last_push: 0 }
    }

    /// What the player chose in this tick, if anything.
    pub fn advance(&mut self, pad: &Pad) -> Option<T> {
        let push = (pad.direction().y * 1.7) as isize;
        if core::mem::replace(&mut self.last_push, push) != push {
            self.selected = self.selected.saturating_add_signed(push).min(self.rows.len() - 1);
        }
        (pad.pressed(Buttons::A) || pad.pressed(Buttons::START)).then(|| self.rows[self.selected].1)
    }

    pub fn draw(&self, frame: &mut Frame, art: &Art, footnote: &str) {
        let middle = frame.size() / 2;
        let line = |row: i32| Rect::new(middle.x - WIDTH / 2, middle.y + row * ROW, WIDTH, ROW);
        let top = if self.heading.is_some() { line(-2) } else { line(0) }.top - 10;
        frame.rect(Rect { top, ..line(self.rows.len() as i32 - 1) }, SHADE);
        match self.heading {
            Some(heading) => _ = frame.paragraph(&art.font, heading, line(-2), Align::Centre),
            None => frame.sprite(&art.logo, (middle - ivec2(0, 56)).as_vec2()),
        }
        for (row, (text, _)) in self.rows.iter().enumerate() {
            frame.set_tint(if row == self.selected { GOLD } else { Color::WHITE });
            frame.paragraph(&art.font, text, line(row as i32), Align::Centre);
        }
        frame.set_tint(Color::WHITE);
        frame.sprite(&art.star, (line(self.selected as i32).min() + ivec2(14, 4)).as_vec2());
        art.caption(frame, footnote);
    }
}
