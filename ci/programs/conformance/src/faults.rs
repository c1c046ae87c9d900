//! Goes wrong on purpose, after drawing one good frame.

use crate::Part;
use crate::scenes::Scene;
use alloc::string::String;
use core::hint::black_box;
use retrohal::prelude::*;

pub struct Fault {
    name: String,
    scene: Scene,
}

impl Fault {
    pub fn load(console: &mut Console, name: &str) -> Result<Self> {
        Ok(Self { name: name.into(), scene: Scene::load(console, "sprites")? })
    }
}

impl Part for Fault {
    fn update(&mut self, console: &mut Console) {
        match &*self.name {
            _ if console.ticks() == 0 => {}
            "panic" => panic!("this panic is on purpose"),
            "hang" => loop {
                black_box(());
            },
            // SAFETY: none. No target maps this address, and the runner must notice.
            "bad-access" => unsafe { (black_box(0x6000_0010) as *mut u32).write_volatile(1) },
            "stack-overflow" => _ = recurse(0),
            "out-of-memory" => loop {
                black_box(alloc::vec![1u8; 4 << 20]).leak();
            },
            _ => {}
        }
    }

    fn draw(&self, frame: &mut Frame) {
        self.scene.draw(frame);
        frame.rect(Rect::new(200, 100, 1, 1), Color::hex(0xff00ff));
    }
}

#[inline(never)]
fn recurse(depth: u32) -> u32 {
    let frame = black_box([depth; 64]);
    if depth == u32::MAX { 0 } else { recurse(depth + 1).wrapping_add(black_box(&frame)[1]) }
}
