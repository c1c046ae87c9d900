//! The things that events wake.

use super::stage::Birth;
use super::{Behaviour, Body, Happening, PIXEL, Scenery, Stage, Stance, TICK_RATE, Zone};
use crate::events::{EventWord, jj2};
use retrohal_hal::{IVec2, Rect, ivec2};

const GRAVITY: i32 = PIXEL / 4;
const WALKING_SPEED: i32 = PIXEL * 3 / 4;
/// A flyer gives chase within this many pixels of its home.
const FLYER_SIGHT: i32 = 150;
const SHOT_TICKS: u32 = 32;

/// One thing that is awake.
#[derive(Clone, Copy, Debug)]
pub struct Object {
    /// The event that made it.
    pub event: EventWord,
    /// What it does.
    pub behaviour: Behaviour,
    /// Where it is.
    pub body: Body,
    /// The pixel where its feet began.
    pub home: IVec2,
    /// Ticks since it woke.
    pub age: u32,
    /// Whether it looks to the left.
    pub faces_left: bool,
    /// The hits that it can take. At 0, shots pass it by.
    pub health: u8,
    /// Ticks since it was last hit, or went off; it starts at its most.
    pub quiet_ticks: u8,
    /// For its behaviour's own use.
    pub counter: i32,
    pub(super) is_gone: bool,
    /// The cell whose event it is.
    pub(super) cell: Option<IVec2>,
    pub(super) parent: Option<IVec2>,
}

impl Object {
    pub(super) fn new(birth: Birth, behaviour: Behaviour, cell: Option<IVec2>) -> Self {
        let (size, health) = match behaviour {
            Behaviour::Walker(health) | Behaviour::Flyer(health) => (ivec2(24, 20), health),
            Behaviour::Crate(_) | Behaviour::GemCrate | Behaviour::TriggerCrate => (ivec2(26, 26), 1),
            Behaviour::Spring { .. } => (ivec2(24, 16), 0),
            Behaviour::Checkpoint | Behaviour::ExitSign => (ivec2(24, 64), 0),
            Behaviour::Shot => (ivec2(8, 6), 0),
            _ => (ivec2(24, 28), 0),
        };
        let Birth { event, feet: home, velocity, parent } = birth;
        let body = Body { velocity, ..Body::new(home, size) };
        Self {
            event,
            behaviour,
            body,
            home,
            age: 0,
            faces_left: velocity.x <= 0,
            health,
            quiet_ticks: u8::MAX,
            counter: 0,
            is_gone: false,
            cell,
            parent,
        }
    }

    /// Ends it for good: its event will not wake again.
    pub fn remove(&mut self) {
        self.is_gone = true;
    }

    /// Falls, and stops on the ground.
    pub fn fall(&mut self, stage: &Stage) {
        if !self.body.is_grounded || self.age.is_multiple_of(8) {
            self.body.velocity.y = (self.body.velocity.y + GRAVITY).min(8 * PIXEL);
            self.body.advance(stage.tiles());
            self.body.velocity.x *= i32::from(!self.body.is_grounded);
        }
    }

    /// Walks at a speed in steps a tick, turning at walls, ledges and the cells that stop enemies.
    pub fn patrol(&mut self, speed: i32, stage: &Stage) {
        if !self.body.is_grounded {
            return self.fall(stage);
        }
        let (side, before) = (if self.faces_left { -1 } else { 1 }, self.body.feet());
        self.body.velocity = ivec2(side * speed, 0);
        if (self.body.at.x + side * speed).div_euclid(PIXEL) == before.x {
            self.body.at.x += side * speed;
            return;
        }
        let is_stopped = self.body.advance(stage.tiles()).wall;
        // Looking ahead costs as much as moving, and every few pixels is often enough.
        let must_turn = || {
            let ahead = self.body.feet() + ivec2(side * (self.body.size.x / 2 + 2), 0);
            let ground = stage.level.contact(Rect::new(ahead.x, ahead.y - 4, 1, self.body.size.x + 12));
            let marker = stage.level.event(stage.level.cell_at(ahead - ivec2(0, 8)));
            !(ground.solid || ground.one_way)
                || matches!(stage.rules.behaviour(marker.id()), Behaviour::Zone(Zone::StopEnemy))
        };
        self.faces_left ^= is_stopped || (before.x >> 2 != self.body.feet().x >> 2 && must_turn());
    }

    /// Hurts a hero that touches it, unless the hero lands on it, which is a hit.
    pub fn fight(&mut self, stage: &mut Stage) {
        let hero = &mut stage.hero;
        if !self.body.touches(&hero.body) || hero.stance == Stance::Beaten {
            return;
        }
        if hero.body.previous.y < hero.body.at.y
            && hero.body.previous.y <= self.body.at.y - self.body.size.y * PIXEL / 3
        {
            let harm = if hero.stance == Stance::Stomping { 4 } else { 1 };
            hero.throw(ivec2(hero.body.velocity.x, -7 * PIXEL));
            self.hit(harm, stage);
        } else if self.quiet_ticks > 12 {
            stage.hurt_hero();
        }
    }

    /// Takes some harm, which may be the end of it.
    pub fn hit(&mut self, harm: u8, stage: &mut Stage) {
        (self.health, self.quiet_ticks) = (self.health.saturating_sub(harm), 0);
        let (middle, mut dropped) = (self.body.middle(), 0);
        if self.health > 0 {
            return stage.signal(Happening::HitEnemy, middle);
        }
        self.remove();
        let mut drop = |id: u8, count: u8| {
            for _ in 0..count {
                stage.spawn(
                    EventWord(id.into()),
                    self.body.feet(),
                    ivec2([0, -1, 1, -2, 2][dropped % 5] * PIXEL / 2, -3 * PIXEL),
                );
                dropped += 1;
            }
        };
        match self.behaviour {
            Behaviour::Crate(usual) => match self.event.parameters() {
                jj2::Crate { event: 0, .. } => drop(usual, 1),
                jj2::Crate { event, count, .. } => drop(event, count.max(1)),
            },
            Behaviour::GemCrate => {
                let jj2::Gems { red, green, blue, purple } = self.event.parameters();
                let red = if red + green + blue + purple == 0 { 3 } else { red };
                (jj2::RED_GEM..).zip([red, green, blue, purple]).for_each(|(id, count)| drop(id, count));
            }
            Behaviour::TriggerCrate => stage.set_trigger(self.event.parameters::<jj2::Trigger>().trigger, true),
            _ => {
                stage.score += 100;
                return stage.signal(Happening::BeatEnemy, middle);
            }
        }
        stage.signal(Happening::Broke, middle);
    }

    pub(super) fn advance(&mut self, stage: &mut Stage) {
        (self.body.previous, self.age, self.quiet_ticks) =
            (self.body.at, self.age + 1, self.quiet_ticks.saturating_add(1));
        let is_touched = self.body.touches(&stage.hero.body) && stage.hero.stance != Stance::Beaten;
        match self.behaviour {
            Behaviour::Pickup(item) => {
                // One that was placed floats; one that was dropped falls.
                if self.cell.is_none() && self.parent.is_none() {
                    self.fall(stage);
                }
                self.is_gone = is_touched && stage.collect(item, self.body.middle());
            }
            Behaviour::Spring { speed, is_sideways } => {
                self.spring(i32::from(speed) * PIXEL, is_sideways, is_touched, stage)
            }
            Behaviour::Crate(_) | Behaviour::GemCrate | Behaviour::TriggerCrate => {
                self.fall(stage);
                if is_touched && stage.hero.stance == Stance::Stomping {
                    self.hit(1, stage);
                }
            }
            Behaviour::Checkpoint => {
                self.fall(stage);
                if is_touched && core::mem::replace(&mut stage.checkpoint, self.home) != self.home {
                    stage.signal(Happening::ReachedCheckpoint, self.body.middle());
                }
            }
            Behaviour::ExitSign => {
                self.fall(stage);
                if is_touched {
                    stage.finish(self.event.parameters::<jj2::Exit>().is_secret);
                }
            }
            Behaviour::Generator => self.generate(stage),
            Behaviour::Walker(_) => {
                self.patrol(WALKING_SPEED, stage);
                self.fight(stage);
            }
            Behaviour::Flyer(_) => {
                self.fly(stage);
                self.fight(stage);
            }
            Behaviour::Machine(machine) => self.work(machine, is_touched, stage),
            Behaviour::Shot => self.shoot(stage),
            Behaviour::Scenery(_) => self.collapse(stage),
            Behaviour::Custom(advance) => advance(self, stage),
            Behaviour::None | Behaviour::Zone(_) => self.remove(),
        }
    }

    fn spring(&mut self, speed: i32, is_sideways: bool, is_touched: bool, stage: &mut Stage) {
        let spring: jj2::Spring = self.event.parameters();
        if is_sideways && self.age == 1 {
            self.faces_left = stage.level.contact(self.body.area().moved(ivec2(20, -8))).solid;
        } else if !is_sideways && !spring.on_ceiling {
            self.fall(stage);
        }
        if is_touched && self.quiet_ticks > 8 {
            let old = stage.hero.body.velocity;
            stage.hero.throw(match (is_sideways, spring.on_ceiling) {
                (true, _) => {
                    ivec2(if self.faces_left { -speed } else { speed }, if spring.keeps_y { old.y } else { 0 })
                }
                (false, on_ceiling) => {
                    ivec2(if spring.keeps_x { old.x } else { old.x / 2 }, if on_ceiling { speed } else { -speed })
                }
            });
            (stage.hero.thrown_ticks, self.quiet_ticks) = (if is_sideways { 24 } else { 0 }, 0);
            stage.signal(Happening::Sprang, self.body.middle());
        }
    }

    /// `counter` is the ticks until its next object, or negative while that is awake.
    fn generate(&mut self, stage: &mut Stage) {
        let generator: jj2::Generator = self.event.parameters();
        if self.age == 1 && generator.waits_first {
            self.wait_to_generate();
        }
        let birth = Birth {
            event: EventWord(generator.event.into()),
            feet: self.home,
            velocity: IVec2::ZERO,
            parent: self.cell,
        };
        if self.counter > 0
            || (self.counter == 0 && generator.event != self.event.id() && stage.births.push(birth).is_ok())
        {
            self.counter -= 1;
        }
    }

    pub(super) fn wait_to_generate(&mut self) {
        self.counter = i32::from(self.event.parameters::<jj2::Generator>().seconds.max(1)) * i32::from(TICK_RATE);
    }

    fn fly(&mut self, stage: &Stage) {
        let hero = stage.hero.body.feet();
        let is_chasing = (hero - self.home).abs().max_element() < FLYER_SIGHT && stage.hero.safe_ticks == 0;
        let towards = (if is_chasing { hero - ivec2(0, 4) } else { self.home } - self.body.feet()).signum();
        self.body.velocity =
            (self.body.velocity + towards * (PIXEL / 64)).clamp(IVec2::splat(-PIXEL), IVec2::splat(PIXEL));
        self.body.at += self.body.velocity;
        self.faces_left = hero.x < self.body.feet().x;
    }

    fn shoot(&mut self, stage: &mut Stage) {
        let before = self.body.area();
        self.body.at += self.body.velocity;
        let swept = before.union(self.body.area());
        self.is_gone = self.age > SHOT_TICKS;
        if !stage.level.contact(swept).solid {
            return;
        }
        let (min, max) = (stage.level.cell_at(swept.min()), stage.level.cell_at(swept.max() - 1));
        self.is_gone = true;
        for cell in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| ivec2(x, y))) {
            match stage.rules.behaviour(stage.level.event(cell).id()) {
                Behaviour::Scenery(Scenery::Shootable) => return stage.break_cell(cell),
                Behaviour::Zone(Zone::Ricochet) if self.age <= SHOT_TICKS => {
                    (self.body.at, self.body.velocity, self.is_gone) = (self.body.previous, -self.body.velocity, false);
                    self.faces_left ^= true;
                    return;
                }
                _ => {}
            }
        }
    }

    /// Takes a collapsing cell through its frames. `counter` is the cell's first value.
    fn collapse(&mut self, stage: &mut Stage) {
        let (cell, collapse) = (stage.level.cell_at(self.home - IVec2::Y), self.event.parameters::<jj2::Collapse>());
        if self.age == 1 {
            self.counter = stage.level.value(cell).into();
        }
        let fps = if collapse.fps == 0 { 7 } else { u32::from(collapse.fps) };
        let frame = (self.age.saturating_sub(collapse.wait.into()) * fps / u32::from(TICK_RATE)) as usize;
        let stages = stage.level.stages(self.counter as u16);
        if frame + 1 >= stages.len().max(2) {
            stage.level.set_value(cell, self.counter as u16);
            stage.break_cell(cell);
            self.remove();
        } else if let Some(&(value, _)) = stages.get(frame).filter(|&&(value, _)| value != stage.level.value(cell)) {
            stage.level.set_value(cell, value);
        }
    }
}
