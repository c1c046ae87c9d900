//! A sound for each thing that happens.

use crate::assets::sounds;
use retrohal::platformer::Happening;
use retrohal::prelude::*;

pub struct Sounds {
    jump: Sound,
    seed: Sound,
    star: Sound,
    spring: Sound,
    hurt: Sound,
    pop: Sound,
    fanfare: Sound,
}

impl Sounds {
    pub fn load(console: &mut Console) -> Result<Self> {
        Ok(Self {
            jump: console.load(sounds::JUMP)?,
            seed: console.load(sounds::SEED)?,
            star: console.load(sounds::STAR)?,
            spring: console.load(sounds::SPRING)?,
            hurt: console.load(sounds::HURT)?,
            pop: console.load(sounds::POP)?,
            fanfare: console.load(sounds::FANFARE)?,
        })
    }

    pub fn of(&self, happening: Happening) -> &Sound {
        match happening {
            Happening::Jumped => &self.jump,
            Happening::Fired => &self.seed,
            Happening::Collected(_) | Happening::Triggered => &self.star,
            Happening::Sprang | Happening::Warped => &self.spring,
            Happening::Hurt | Happening::Beaten => &self.hurt,
            Happening::HitEnemy | Happening::BeatEnemy | Happening::Broke => &self.pop,
            Happening::ReachedCheckpoint | Happening::Finished => &self.fanfare,
        }
    }
}
