use super::stage::Birth;
use super::{
    Behaviour, Camera, Controls, Happening, Hero, Object, PIXEL, Rules, Scenery, Stage, Stance, TICK_RATE, Terrain,
};
use crate::events::{EventSet, EventWord, battery_check, jj2};
use crate::tiles::TileLevel;
use alloc::vec::Vec;
use retrohal_hal::{IVec2, Rect, ivec2};

/// The most objects that are awake at once. Further ones wait for room.
const POOL: usize = 384;
/// Objects wake within this many pixels of the hero: past the edge of every screen, and the same on all of them.
const WAKE: IVec2 = ivec2(672, 512);
const SLEEP: IVec2 = ivec2(768, 608);
const BEATEN_TICKS: u16 = 90;
const SHOT_SPEED: i32 = 9 * PIXEL;

/// A level being played.
pub struct World {
    /// The level, the hero and the score.
    pub stage: Stage,
    /// It follows the hero.
    pub camera: Camera,
    objects: Vec<Object>,
    /// The cells whose events were last woken.
    woken: Rect,
    ticks_since_shot: u8,
}

impl World {
    /// Starts a level. With no start in it, the hero begins in its first free place.
    pub fn new(mut level: TileLevel, rules: Rules) -> Self {
        let (mut triggered, mut water, tile) = (Vec::new(), i32::MAX, level.tile_size());
        for (cell, event) in level.events().collect::<Vec<_>>() {
            let is_absent =
                level.info().event_set == EventSet::Jj2 && ![0, rules.difficulty].contains(&event.difficulty());
            level.set_event(cell, if is_absent { EventWord::NONE } else { event.with_active(false) });
            match rules.behaviour(event.id()) {
                Behaviour::Scenery(Scenery::Triggered) => {
                    triggered.push((cell, event.parameters::<jj2::Trigger>().trigger, level.value(cell)))
                }
                _ if level.info().event_set == EventSet::BatteryCheck && event.id() == battery_check::POOL => {
                    water = if event.parameters::<battery_check::Pool>().is_filled { cell.y * tile.y } else { water };
                }
                _ => {}
            }
        }
        let (cells, floor) = (level.size() / tile, |cell: IVec2| cell * tile + ivec2(tile.x / 2, tile.y));
        let is_free = |&feet: &IVec2| !level.contact(Hero::new(feet, &rules.tuning).body.area()).solid;
        let marked = level.info().start.map(|start| floor(level.cell_at(start.into())));
        // A start may be partly in the ground.
        let mut places = marked.into_iter().flat_map(|feet| (0..2 * tile.y).map(move |rise| feet - ivec2(0, rise)));
        let mut anywhere = (1..cells.y).flat_map(|y| (1..cells.x).map(move |x| floor(ivec2(x, y))));
        let checkpoint = places.find(is_free).or_else(|| anywhere.find(is_free)).unwrap_or(tile);
        let hero = Hero::new(checkpoint, &rules.tuning);
        let stage = Stage {
            darkness: [level.info().darkness; 2],
            water: [water; 2],
            ticks: 0,
            score: 0,
            coins: 0,
            gems: 0,
            batteries: 0,
            ammunition: 0,
            lives: 3,
            reload_ticks: 18,
            triggers: 0,
            finished: None,
            text: None,
            blocks: Default::default(),
            births: Default::default(),
            signals: Default::default(),
            level,
            rules,
            hero,
            checkpoint,
            triggered,
        };
        let mut world = Self {
            stage,
            camera: Camera::on(&hero.body),
            objects: Vec::with_capacity(POOL),
            woken: Rect::default(),
            ticks_since_shot: u8::MAX,
        };
        world.wake();
        world
    }

    /// Every object that is awake.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// Advances by one tick.
    pub fn advance(&mut self, controls: Controls) {
        let stage = &mut self.stage;
        stage.signals.clear();
        stage.blocks.clear();
        stage.ticks += 1;
        stage.level.set_time((u64::from(stage.ticks) * 1000 / u64::from(TICK_RATE)) as u32);
        stage.water[0] += (stage.water[1] - stage.water[0]).signum();
        stage.darkness[0] = stage.darkness[0]
            .wrapping_add_signed((i32::from(stage.darkness[1]) - i32::from(stage.darkness[0])).clamp(-2, 2) as i8);
        stage.text = stage.text.and_then(|(text, ticks)| Some((text, ticks.checked_sub(1)?)));

        self.objects.iter_mut().for_each(|object| object.advance(stage));
        self.land_shots();
        self.advance_hero(if self.stage.finished.is_some() { Controls::default() } else { controls });
        self.clear_away();
        self.wake();
        if self.stage.signals.iter().any(|signal| signal.what == Happening::Warped) {
            self.camera = Camera::on(&self.stage.hero.body);
        }
        self.camera.follow(&self.stage.hero.body);
    }

    /// A checksum of the state, for proving that two runs agree.
    pub fn state_hash(&self) -> u32 {
        let (stage, mut hash) = (&self.stage, crc32fast::Hasher::new());
        let mut add = |numbers: &[i32]| numbers.iter().for_each(|number| hash.update(&number.to_le_bytes()));
        let Hero { body, health, stance_ticks, .. } = stage.hero;
        add(&[
            body.at.x,
            body.at.y,
            body.velocity.x,
            body.velocity.y,
            health.into(),
            stance_ticks.into(),
            stage.lives,
            stage.water[0],
        ]);
        add(&[stage.ticks, stage.score, stage.coins, stage.gems, stage.triggers as u32].map(|number| number as i32));
        for Object { body, event, health, counter, .. } in &self.objects {
            add(&[body.at.x, body.at.y, body.velocity.x, body.velocity.y, event.0 as i32, (*health).into(), *counter]);
        }
        hash.finalize()
    }

    fn advance_hero(&mut self, controls: Controls) {
        let stage = &mut self.stage;
        stage.hero.body.previous = stage.hero.body.at;
        if stage.hero.stance == Stance::Beaten && stage.hero.stance_ticks > BEATEN_TICKS {
            stage.hero = Hero::new(stage.checkpoint, &stage.rules.tuning);
            stage.hero.safe_ticks = TICK_RATE;
            return stage.signal(Happening::Warped, stage.checkpoint);
        }
        (0..stage.rules.moves.len()).for_each(|index| (stage.rules.moves[index])(stage, controls));

        let (from, area) = (stage.hero.body.middle(), stage.hero.body.area());
        // A block carries a hero that stood on it, and picks up one that it rises into.
        let carrier = stage.blocks.iter().find(|block| {
            let was = block.area.top - block.carry.y;
            (block.area.top.min(was)..=was).contains(&area.bottom)
                && area.left < block.area.right
                && block.area.left < area.right
        });
        if let Some(block) = carrier.filter(|_| stage.hero.body.velocity.y >= 0 && stage.hero.stance != Stance::InTube)
        {
            stage.hero.body.is_grounded = false;
            stage.hero.body.travel(
                ivec2(block.carry.x, block.area.top - area.bottom) * PIXEL,
                Terrain { level: &stage.level, blocks: &[] },
            );
            stage.hero.body.is_grounded = true;
        }
        let terrain = Terrain { level: &stage.level, blocks: &stage.blocks };
        if stage.hero.advance(controls, &stage.rules.tuning, terrain, from.y > stage.water[0]) {
            stage.signal(Happening::Jumped, stage.hero.body.feet());
        }
        match stage.hero.stance {
            Stance::InTube => stage.ride_tube(),
            Stance::Beaten => return,
            _ => stage.cross_zones(from),
        }
        if stage.hero.body.area().top > stage.level.size().y {
            stage.beat_hero();
        }

        self.ticks_since_shot = self.ticks_since_shot.saturating_add(1);
        if controls.fire && self.ticks_since_shot >= stage.reload_ticks && self.objects.len() < POOL {
            let (body, side) = (stage.hero.body, if stage.hero.faces_left { -1 } else { 1 });
            let velocity = if controls.direction == IVec2::NEG_Y {
                ivec2(0, -SHOT_SPEED)
            } else {
                ivec2(side * SHOT_SPEED + body.velocity.x / 2, 0)
            };
            let mut shot = Object::new(
                Birth { event: EventWord::NONE, feet: body.middle() + ivec2(0, 4), velocity, parent: None },
                Behaviour::Shot,
                None,
            );
            shot.counter = if stage.ammunition > 0 { 2 } else { 1 };
            (stage.ammunition, self.ticks_since_shot) = (stage.ammunition.saturating_sub(1), 0);
            self.objects.push(shot);
            stage.signal(Happening::Fired, body.middle());
        }
    }

    fn land_shots(&mut self) {
        for index in 0..self.objects.len() {
            if !matches!(self.objects[index].behaviour, Behaviour::Shot) || self.objects[index].is_gone {
                continue;
            }
            let (body, harm) = (self.objects[index].body, self.objects[index].counter as u8);
            if let Some(victim) =
                self.objects.iter_mut().find(|other| other.health > 0 && !other.is_gone && other.body.touches(&body))
            {
                victim.hit(harm, &mut self.stage);
                self.objects[index].remove();
            }
        }
    }

    /// Removes the objects that are gone, and puts far ones back to sleep.
    fn clear_away(&mut self) {
        let (hero, mut index) = (self.stage.hero.body.feet(), 0);
        let is_far = |at: IVec2| (at - hero).abs().cmpgt(SLEEP).any();
        while let Some(object) = self.objects.get(index) {
            // One that has strayed sleeps only once its home is out of sight too, where it can wake again unseen.
            let sleeps =
                is_far(object.body.feet()) && is_far(object.home) && !matches!(object.behaviour, Behaviour::Scenery(_));
            if !object.is_gone && !sleeps && object.body.feet().y < self.stage.level.size().y + SLEEP.y {
                index += 1;
                continue;
            }
            let Object { cell, parent, event, is_gone, .. } = self.objects.swap_remove(index);
            cell.inspect(|&cell| {
                self.stage.level.set_event(cell, if is_gone { EventWord::NONE } else { event.with_active(false) })
            });
            self.objects
                .iter_mut()
                .filter(|other| parent.is_some() && other.cell == parent)
                .for_each(Object::wait_to_generate);
        }
    }

    /// Makes the objects that were asked for, and those of the cells that have come near.
    fn wake(&mut self) {
        let (Stage { level, rules, births, hero, .. }, objects) = (&mut self.stage, &mut self.objects);
        for birth in births.drain(..).take(POOL - objects.len()) {
            objects.push(Object::new(birth, rules.behaviour(birth.event.id()), None));
        }
        let feet = hero.body.feet();
        let near = Rect::from_corners(level.cell_at(feet - WAKE), level.cell_at(feet + WAKE) + 1);
        if near == self.woken {
            return;
        }
        let (first, tile) = (objects.len(), level.tile_size());
        for (cell, event) in level.events_in(near).filter(|(_, event)| !event.is_active()) {
            let behaviour = rules.behaviour(event.id());
            if objects.len() < POOL
                && !matches!(behaviour, Behaviour::None | Behaviour::Zone(_) | Behaviour::Scenery(_))
            {
                let birth =
                    Birth { event, feet: cell * tile + ivec2(tile.x / 2, tile.y), velocity: IVec2::ZERO, parent: None };
                let mut object = Object::new(birth, behaviour, Some(cell));
                // The ground often reaches into the cell of what stands on it.
                let rise = (0..tile.y)
                    .step_by(2)
                    .find(|&rise| !level.contact(object.body.area().moved(ivec2(0, -rise))).solid);
                if !matches!(behaviour, Behaviour::Machine(_)) {
                    object.body.at.y -= rise.unwrap_or(0) * PIXEL;
                    object.body.previous = object.body.at;
                }
                objects.push(object);
            }
        }
        for object in &objects[first..] {
            object.cell.inspect(|&cell| level.set_event(cell, object.event.with_active(true)));
        }
        self.woken = near;
    }
}
