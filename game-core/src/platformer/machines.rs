//! Objects that carry or stop the hero.

use super::{Block, Machine, Object, PIXEL, Stage};
use crate::events::{battery_check, jj2};
use retrohal_hal::math::{direction, round};
use retrohal_hal::{IVec2, ivec2};

const PLATFORM: IVec2 = ivec2(48, 10);
/// The pixels in one link of a chain.
const LINK: i32 = 12;
/// A chain at speed 1 goes round once in this many ticks.
const TURN_TICKS: u32 = 1024;

impl Object {
    pub(super) fn work(&mut self, machine: Machine, is_touched: bool, stage: &mut Stage) {
        let (tile, before, mut belt) = (stage.level.tile_size(), self.body.feet(), 0);
        // Trigger 0 needs no battery.
        let is_on = |trigger| trigger == 0 || stage.is_triggered(trigger);
        let (offset, size) = match machine {
            Machine::Swing => (self.on_chain(stage.ticks), PLATFORM),
            Machine::SpikeBall => (self.on_chain(stage.ticks), ivec2(20, 20)),
            Machine::Bridge => {
                let width = i32::from(self.event.parameters::<jj2::Bridge>().width.max(1)) * tile.x;
                (ivec2((width - tile.x) / 2, PLATFORM.y - tile.y), ivec2(width, PLATFORM.y))
            }
            Machine::Elevator { goes_across } => {
                let mover: battery_check::Mover = self.event.parameters();
                let way = i32::from(mover.moves + 8 * mover.more_moves).max(1) * tile.x * PIXEL;
                self.counter = (self.counter
                    + i32::from(is_on(mover.trigger)) * i32::from(mover.speed.max(1)) * PIXEL / 2)
                    % (2 * way);
                let gone = (way - (way - self.counter).abs()) / PIXEL;
                (
                    if goes_across { ivec2(if mover.goes_right { gone } else { -gone }, 0) } else { ivec2(0, -gone) },
                    PLATFORM,
                )
            }
            Machine::Belt => {
                let battery_check::Belt { trigger, speed, length, .. } = self.event.parameters();
                let width = i32::from(length.max(1)) * tile.x;
                belt = i32::from(is_on(trigger)) * i32::from(speed);
                (ivec2((width - tile.x) / 2, 0), ivec2(width, PLATFORM.y))
            }
            Machine::Door => {
                let door: battery_check::Door = self.event.parameters();
                let speed = i32::from(door.speed.max(1)) * if stage.is_triggered(door.trigger) { 1 } else { -1 };
                // It waits for a hero that stands in its way.
                if speed > 0
                    || !stage
                        .hero
                        .body
                        .area()
                        .intersection(self.body.area().moved(ivec2(0, -speed)))
                        .size()
                        .cmpgt(IVec2::ZERO)
                        .all()
                {
                    self.counter = (self.counter + speed).clamp(0, 2 * tile.y);
                }
                (ivec2(0, -self.counter), ivec2(tile.x / 2, 2 * tile.y))
            }
            Machine::LifeRaft => {
                (ivec2(0, (stage.water[0] - self.home.y).min(-PLATFORM.y / 2) + PLATFORM.y / 2), PLATFORM)
            }
            Machine::BatteryHolder => {
                let trigger = self.event.parameters::<battery_check::Holder>().trigger;
                if is_touched && stage.batteries > 0 && !stage.is_triggered(trigger) {
                    stage.batteries -= 1;
                    stage.set_trigger(trigger, true);
                }
                return;
            }
        };
        (self.body.at, self.body.size) = ((self.home + offset) * PIXEL, size);
        if self.age == 1 {
            self.body.previous = self.body.at;
        }
        if machine != Machine::SpikeBall {
            let carry = if self.age == 1 { IVec2::ZERO } else { self.body.feet() - before } + ivec2(belt, 0);
            stage.add_block(Block { area: self.body.area(), carry, is_one_way: machine != Machine::Door });
        } else if is_touched {
            stage.hurt_hero();
        }
    }

    /// The end of its chain, measured from its home. It follows the level's clock, so chains keep in step.
    fn on_chain(&self, ticks: u32) -> IVec2 {
        let swing: jj2::Swing = self.event.parameters();
        let part =
            (u32::from(swing.phase) * TURN_TICKS / 4).wrapping_add(ticks.wrapping_mul(swing.speed as u32)) % TURN_TICKS;
        let turn = part as f32 * (core::f32::consts::TAU / TURN_TICKS as f32);
        let end =
            direction(if swing.swings { direction(turn).y } else { turn }) * (i32::from(swing.length) * LINK) as f32;
        ivec2(round(end.y), round(end.x))
    }
}
