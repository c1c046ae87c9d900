//! How the hero and each object look.

use crate::assets;
use retrohal::math::direction;
use retrohal::platformer::{Behaviour, Item, Machine, Object, PIXEL, Stage, Stance, TICK_RATE};
use retrohal::prelude::*;

pub const INK: Color = Color::hex(0x281c38);
pub const SHADE: Color = INK.with_alpha(190);
pub const GOLD: Color = Color::hex(0xffe050);
const WOOD: Color = Color::hex(0xc88850);
const CHAIN_LINKS: u8 = 8;

pub struct Art {
    pub font: Font,
    pub logo: Picture,
    pub star: Picture,
    pub heart: Animation,
    pub gem: Animation,
    fly: Animation,
    stand: Animation,
    run: Animation,
    beetle: Animation,
    wasp: Animation,
    spring: [Animation; 2],
    flag: [Animation; 2],
    nest: Animation,
    wooden_box: Animation,
    berry: Animation,
    seed: Animation,
    spikes: Animation,
}

fn millis(ticks: u32) -> u32 {
    ticks.wrapping_mul(1000 / u32::from(TICK_RATE))
}

fn facing(sprite: Sprite, faces_left: bool) -> Sprite {
    if faces_left { sprite.flipped_x() } else { sprite }
}

impl Art {
    pub fn load(console: &mut Console) -> Result<Self> {
        let (robin, things) = (console.load(assets::ROBIN)?, console.load(assets::THINGS)?);
        Ok(Self {
            font: console.built_in_font()?,
            logo: console.load(assets::LOGO)?.centred(),
            star: console.load(assets::STAR)?.centred(),
            heart: things.animation("heart")?,
            gem: things.animation("gem")?,
            fly: robin.animation("fly")?,
            stand: robin.animation("stand")?,
            run: robin.animation("run")?,
            beetle: things.animation("beetle")?,
            wasp: things.animation("wasp")?,
            spring: [things.animation("spring")?, things.animation("sprung")?],
            flag: [things.animation("flag")?, things.animation("raised_flag")?],
            nest: things.animation("nest")?,
            wooden_box: things.animation("box")?,
            berry: things.animation("berry")?,
            seed: things.animation("seed")?,
            spikes: things.animation("spikes")?,
        })
    }

    pub fn draw_hero(&self, frame: &mut Frame, stage: &Stage, between_ticks: f32) {
        let (hero, at) = (&stage.hero, stage.hero.body.shown_at(between_ticks));
        let animation = match hero.body.is_grounded {
            false => &self.fly,
            true if hero.body.velocity.x.abs() > PIXEL / 2 => &self.run,
            true => &self.stand,
        };
        let sprite = facing(animation.at(millis(stage.ticks)), hero.faces_left);
        match hero.stance {
            Stance::Beaten | Stance::Spinning(_) => {
                frame.styled_sprite(sprite, at, Style::new().rotate(f32::from(hero.stance_ticks) * 0.3))
            }
            _ if hero.safe_ticks / 4 % 2 == 1 => frame.styled_sprite(sprite, at, Style::new().alpha(90)),
            _ => frame.sprite(sprite, at),
        }
    }

    pub fn draw_object(&self, frame: &mut Frame, object: &Object, stage: &Stage, between_ticks: f32) {
        let mut at = object.body.shown_at(between_ticks);
        if let Behaviour::Pickup(_) = object.behaviour {
            at.y += 2.0 * direction((stage.ticks % 6283) as f32 * 0.07 + at.x * 0.03).y;
        }
        if let Behaviour::Machine(Machine::Swing | Machine::SpikeBall) = object.behaviour {
            for link in 0..CHAIN_LINKS {
                let along = object.home.as_vec2().lerp(at, f32::from(link) / f32::from(CHAIN_LINKS));
                frame.sprite(self.seed.at(0), along);
            }
        }
        let animation = match object.behaviour {
            Behaviour::Pickup(Item::Coins(_)) => return frame.sprite(&self.star, at - vec2(0.0, 14.0)),
            Behaviour::Pickup(Item::Gems(_)) => &self.gem,
            Behaviour::Pickup(Item::Life) => &self.heart,
            Behaviour::Pickup(Item::Ammunition(_)) | Behaviour::Shot => &self.seed,
            Behaviour::Pickup(_) => &self.berry,
            Behaviour::Walker(_) => &self.beetle,
            Behaviour::Flyer(_) => &self.wasp,
            Behaviour::Spring { .. } => &self.spring[usize::from(object.quiet_ticks < 10)],
            Behaviour::Checkpoint => &self.flag[usize::from(stage.checkpoint.x == object.home.x)],
            Behaviour::ExitSign => &self.nest,
            Behaviour::Crate(_) | Behaviour::GemCrate | Behaviour::TriggerCrate => &self.wooden_box,
            Behaviour::Machine(Machine::SpikeBall) => &self.spikes,
            Behaviour::Machine(_) => {
                let area = object.body.area().moved(at.as_ivec2() - object.body.feet());
                frame.rect(area, INK);
                return frame.rect(Rect::from_corners(area.min() + 1, area.max() - 1), WOOD);
            }
            _ => return,
        };
        frame.sprite(facing(animation.at(millis(object.age)), object.faces_left), at);
    }

    /// A line or two at the foot of the screen.
    pub fn caption(&self, frame: &mut Frame, text: &str) {
        if !text.is_empty() {
            let safe = frame.safe_area();
            let height = self.font.wrap(text, safe.width()).count() as i32 * self.font.line_height();
            let area = Rect { top: safe.bottom - height - 8, ..safe };
            frame.rect(area, SHADE);
            frame.paragraph(&self.font, text, area.moved(ivec2(0, 4)), Align::Centre);
        }
    }
}
