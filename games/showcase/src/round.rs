//! One level, from its start to its end.

use crate::art::{Art, SHADE};
use crate::sounds::Sounds;
use alloc::vec::Vec;
use retrohal::platformer::{Happening, Rules, Signal, TICK_RATE, World};
use retrohal::prelude::*;

const FLARES: usize = 16;
const FLARE_TICKS: u8 = 20;
/// Ticks between a round's end and its menu.
const PAUSE_TICKS: u16 = TICK_RATE;

pub enum Ending {
    Won,
    Lost,
}

pub struct Round {
    world: World,
    /// Where something flashed, and how many ticks ago.
    flares: Vec<(Vec2, u8)>,
    ticks_since_end: u16,
    /// Every tick's state so far, folded together, to show that consoles agree.
    history: u32,
}

impl Round {
    pub fn load(name: &str, console: &mut Console) -> Result<Self> {
        let level: TileLevel = console.load_named(name)?;
        let rules = Rules::of(level.info().event_set);
        Ok(Self { world: World::new(level, rules), flares: Vec::with_capacity(FLARES), ticks_since_end: 0, history: 0 })
    }

    pub fn score(&self) -> u32 {
        self.world.stage.score
    }

    pub fn advance(&mut self, console: &mut Console, sounds: &Sounds) -> Option<Ending> {
        self.world.advance(console.pad(0).into());
        if console.is_headless() {
            self.history = self.history.rotate_left(1) ^ self.world.state_hash();
        }
        self.flares.retain_mut(|(_, age)| {
            *age += 1;
            *age < FLARE_TICKS
        });
        let stage = &self.world.stage;
        for &Signal { what, at } in stage.signals() {
            console.play(sounds.of(what));
            if !matches!(what, Happening::Jumped | Happening::Fired) && self.flares.len() < FLARES {
                self.flares.push((at.as_vec2(), 0));
            }
            if what == Happening::Finished {
                log::info!("finished at tick {} with history {:08x}", stage.ticks, self.history);
            }
        }
        let ending = stage.finished.map(|_| Ending::Won).or((stage.lives < 0).then_some(Ending::Lost))?;
        self.ticks_since_end += 1;
        (self.ticks_since_end > PAUSE_TICKS).then_some(ending)
    }

    pub fn draw(&self, frame: &mut Frame, art: &Art, is_running: bool) {
        let (stage, between_ticks) = (&self.world.stage, if is_running { frame.between_ticks() } else { 1.0 });
        self.world.draw(frame, between_ticks, |frame| {
            self.world.objects().iter().for_each(|object| art.draw_object(frame, object, stage, between_ticks));
            art.draw_hero(frame, stage, between_ticks);
            frame.set_blend(Blend::Additive);
            for &(at, ticks) in &self.flares {
                let (age, alpha) = (f32::from(ticks), (FLARE_TICKS - ticks) * (255 / FLARE_TICKS));
                frame.styled_sprite(&art.star, at, Style::new().rotate(age * 0.2).scale(0.8 + age * 0.08).alpha(alpha));
            }
            frame.set_blend(Blend::Alpha);
        });
    }

    pub fn draw_status(&self, frame: &mut Frame, art: &Art) {
        let (stage, safe) = (&self.world.stage, frame.safe_area());
        let place = |x: i32, y: i32| (safe.min() + ivec2(x, y)).as_vec2();
        frame.rect(Rect::new(safe.left + 16, safe.top + 9, 190, 16), SHADE);
        frame.sprite(&art.star, place(16, 16));
        frame.sprite(art.gem.at(0), place(66, 28));
        frame.text(&art.font, stage.coins, place(30, 12));
        frame.text(&art.font, stage.gems, place(80, 12));
        frame.text(&art.font, format_args!("{:06}  x{}", stage.score, stage.lives.max(0)), place(120, 12));
        for heart in 0..i32::from(stage.hero.health) {
            frame.sprite(art.heart.at(0), place(safe.width() - 16 - 16 * heart, 24));
        }
        art.caption(frame, stage.text().unwrap_or_default());
    }
}
