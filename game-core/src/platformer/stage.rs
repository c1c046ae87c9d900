//! What objects and zones can see and change.

use super::{Block, Hero, Item, PIXEL, Rules, Stance, Terrain};
use crate::events::EventWord;
use crate::tiles::TileLevel;
use alloc::vec::Vec;
use retrohal_hal::{IVec2, ivec2};

const SAFE_TICKS_AFTER_HURT: u16 = 120;

/// Something for the game to show, or to play a sound for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Happening {
    Jumped,
    Fired,
    Collected(Item),
    Sprang,
    Hurt,
    Beaten,
    HitEnemy,
    BeatEnemy,
    Broke,
    Triggered,
    ReachedCheckpoint,
    Warped,
    Finished,
}

/// A [`Happening`], and the pixel where it happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    /// What happened.
    pub what: Happening,
    /// Where.
    pub at: IVec2,
}

/// A request for a new object.
#[derive(Clone, Copy)]
pub(super) struct Birth {
    pub event: EventWord,
    pub feet: IVec2,
    pub velocity: IVec2,
    /// The cell of the generator that made it.
    pub parent: Option<IVec2>,
}

/// A [`World`](super::World) but for its objects. Its fields are the game's to read and change.
pub struct Stage {
    /// The tiles and events.
    pub level: TileLevel,
    /// What each event does.
    pub rules: Rules,
    /// The player's character.
    pub hero: Hero,
    /// Ticks since the level began.
    pub ticks: u32,
    /// Points.
    pub score: u32,
    /// Coins in hand.
    pub coins: u32,
    /// Gems in hand.
    pub gems: u32,
    /// Batteries in hand.
    pub batteries: u32,
    /// Strong shots left.
    pub ammunition: u32,
    /// Tries left. The world goes on below zero; what that means is the game's choice.
    pub lives: i32,
    /// Ticks between shots.
    pub reload_ticks: u8,
    /// The pixel that a beaten hero starts again from.
    pub checkpoint: IVec2,
    /// The pixel row of the water's surface, and the one that it is moving to.
    pub water: [i32; 2],
    /// How dark it is, from 0 to 255, and how dark it is becoming.
    pub darkness: [u8; 2],
    /// `Some` once the level is over: true if by a secret exit.
    pub finished: Option<bool>,
    /// The number of the text on show, and the ticks that it has left.
    pub(super) text: Option<(u8, u16)>,
    pub(super) triggers: u64,
    /// Each cell of triggered scenery, with its trigger and its value while that is off.
    pub(super) triggered: Vec<(IVec2, u8, u16)>,
    pub(super) blocks: heapless::Vec<Block, 64>,
    pub(super) births: heapless::Vec<Birth, 64>,
    pub(super) signals: heapless::Vec<Signal, 32>,
}

impl Stage {
    /// The tiles, and this tick's blocks so far.
    pub fn terrain(&self) -> Terrain<'_> {
        Terrain { level: &self.level, blocks: &self.blocks }
    }

    /// The tiles alone, which is all that enemies mind.
    pub fn tiles(&self) -> Terrain<'_> {
        Terrain { level: &self.level, blocks: &[] }
    }

    /// Puts something solid in the hero's way, for this tick.
    pub fn add_block(&mut self, block: Block) {
        _ = self.blocks.push(block);
    }

    /// Makes an event's object at the end of this tick, with its feet at a pixel.
    pub fn spawn(&mut self, event: EventWord, feet: IVec2, velocity: IVec2) {
        _ = self.births.push(Birth { event, feet, velocity, parent: None });
    }

    /// Tells the game of something.
    pub fn signal(&mut self, what: Happening, at: IVec2) {
        _ = self.signals.push(Signal { what, at });
    }

    /// What happened in the last tick.
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// What the sign that the hero last passed says, for a few seconds.
    pub fn text(&self) -> Option<&str> {
        Some(self.level.info().texts.get(usize::from(self.text?.0))?)
    }

    /// Whether one of the 64 triggers is on.
    pub fn is_triggered(&self, trigger: u8) -> bool {
        self.triggers >> (trigger % 64) & 1 != 0
    }

    /// Works a trigger, and with it its scenery.
    pub fn set_trigger(&mut self, trigger: u8, is_on: bool) {
        if self.is_triggered(trigger) == is_on {
            return;
        }
        self.triggers ^= 1 << (trigger % 64);
        for &(cell, _, value) in self.triggered.iter().filter(|&&(_, its_trigger, _)| its_trigger == trigger) {
            let second_stage = self.level.stages(value).get(1).map_or(0, |&(stage, _)| stage);
            self.level.set_value(cell, if is_on { second_stage } else { value });
        }
        self.signal(Happening::Triggered, self.hero.body.middle());
    }

    /// Takes a cell to the last frame of its animation, or empties it if it has none, and ends its event.
    pub fn break_cell(&mut self, cell: IVec2) {
        let last = self.level.stages(self.level.value(cell)).last().map_or(0, |&(stage, _)| stage);
        self.level.set_value(cell, last);
        self.level.set_event(cell, EventWord::NONE);
        self.signal(Happening::Broke, self.level.cell_area(cell).min() + self.level.tile_size() / 2);
    }

    /// Takes one health from the hero and knocks it back, unless it is safe.
    pub fn hurt_hero(&mut self) {
        let hero = &mut self.hero;
        if hero.safe_ticks > 0 || matches!(hero.stance, Stance::Beaten | Stance::InTube) {
            return;
        }
        hero.health = hero.health.saturating_sub(1);
        hero.throw(ivec2(if hero.faces_left { 2 * PIXEL } else { -2 * PIXEL }, -5 * PIXEL));
        (hero.safe_ticks, hero.thrown_ticks) = (SAFE_TICKS_AFTER_HURT, 16);
        if hero.health == 0 { self.beat_hero() } else { self.signal(Happening::Hurt, self.hero.body.middle()) }
    }

    /// Costs the hero a try, whatever its health.
    pub fn beat_hero(&mut self) {
        if self.hero.stance != Stance::Beaten {
            (self.hero.health, self.lives) = (0, self.lives - 1);
            self.hero.set_stance(Stance::Beaten);
            self.signal(Happening::Beaten, self.hero.body.middle());
        }
    }

    /// Ends the level.
    pub fn finish(&mut self, is_secret: bool) {
        if self.finished.is_none() {
            self.finished = Some(is_secret);
            self.signal(Happening::Finished, self.hero.body.middle());
        }
    }

    /// The pixel where something that stands in a cell has its feet.
    pub fn floor_of(&self, cell: IVec2) -> IVec2 {
        let area = self.level.cell_area(cell);
        ivec2((area.left + area.right) / 2, area.bottom)
    }

    /// Gives the hero an item, unless it has no use for it.
    pub(super) fn collect(&mut self, item: Item, at: IVec2) -> bool {
        let most_health = self.rules.tuning.most_health;
        match item {
            Item::Health(_) if self.hero.health >= most_health => return false,
            Item::Health(amount) => self.hero.health = self.hero.health.saturating_add(amount).min(most_health),
            Item::Coins(count) => self.coins += u32::from(count),
            Item::Gems(count) => self.gems += u32::from(count),
            Item::Ammunition(count) => self.ammunition += u32::from(count),
            Item::Life => self.lives += 1,
            Item::FastFire => self.reload_ticks = self.reload_ticks.saturating_sub(2).max(6),
            Item::Shield => self.hero.safe_ticks = 10 * super::TICK_RATE,
            Item::Battery => self.batteries += 1,
            Item::Food => {}
        }
        self.score += 50;
        self.signal(Happening::Collected(item), at);
        true
    }
}
