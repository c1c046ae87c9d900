//! What cells do to the hero.

use super::{Behaviour, Body, Happening, PIXEL, Scenery, Stage, Stance, TICK_RATE, Terrain, Zone};
use crate::events::{EventWord, jj2};
use retrohal_hal::{IVec2, Rect, ivec2};

const TEXT_TICKS: u16 = 3 * TICK_RATE;
const USUAL_PUSH: i32 = 2;
const FASTEST_POLE_THROW: i32 = 20 * PIXEL;

impl Stage {
    /// Applies every zone that the hero's middle has passed since it was at the pixel `from`.
    pub(super) fn cross_zones(&mut self, from: IVec2) {
        let (to, stance) = (self.hero.body.middle(), self.hero.stance);
        let steps = (to - from).abs().max_element() / (self.level.tile_size().min_element() / 2).max(1) + 1;
        let mut last = self.level.cell_at(from);
        for step in 1..=steps {
            let cell = self.level.cell_at(from + (to - from) * step / steps);
            if cell != last || step == steps {
                self.enter(cell, cell != core::mem::replace(&mut last, cell));
            }
            if self.hero.stance != stance || self.hero.body.middle() != to {
                return;
            }
        }
        self.feel_around();
    }

    /// Moves a hero along a tube, or lets it out where the tube has ended.
    pub(super) fn ride_tube(&mut self) {
        let (velocity, mut last) = (self.hero.body.velocity, self.level.cell_at(self.hero.body.middle()));
        let steps = velocity.abs().max_element() / (8 * PIXEL) + 1;
        for _ in 0..steps {
            self.hero.body.at += velocity / steps;
            let cell = self.level.cell_at(self.hero.body.middle());
            self.enter(cell, cell != core::mem::replace(&mut last, cell));
            if self.hero.body.velocity != velocity || self.hero.stance != Stance::InTube {
                return;
            }
        }
        let is_in_tube = matches!(self.rules.behaviour(self.level.event(last).id()), Behaviour::Zone(Zone::Tube));
        let is_lost = !Rect::from_corners(IVec2::ZERO, self.level.size()).contains(self.hero.body.middle());
        if is_lost {
            self.beat_hero();
        } else if velocity == IVec2::ZERO || (!is_in_tube && !self.level.contact(self.hero.body.area()).solid) {
            self.hero.throw(velocity);
        }
    }

    fn enter(&mut self, cell: IVec2, is_new: bool) {
        let event = self.level.event(cell);
        let Behaviour::Zone(zone) = self.rules.behaviour(event.id()) else { return };
        let middle = self.level.cell_area(cell).min() + self.level.tile_size() / 2;
        let centred = (middle + ivec2(0, self.hero.body.size.y / 2)) * PIXEL;
        match zone {
            Zone::Exit => self.finish(event.parameters::<jj2::Exit>().is_secret),
            Zone::Pole { throws_across } if self.hero.slippery_ticks == 0 && self.hero.stance == Stance::Free => {
                let IVec2 { x, y } = self.hero.body.velocity;
                let (side, rise) =
                    (if x < 0 || (x == 0 && self.hero.faces_left) { -1 } else { 1 }, if y > 0 { 1 } else { -1 });
                let throw = if throws_across {
                    ivec2(side * (x.abs() + 8 * PIXEL).min(FASTEST_POLE_THROW), 0)
                } else {
                    ivec2(0, rise * 16 * PIXEL)
                };
                self.hero.body.travel(centred - self.hero.body.at, Terrain { level: &self.level, blocks: &[] });
                self.hero.set_stance(Stance::Spinning(throw));
            }
            Zone::Wind(side) => self.push_hero(side, event),
            Zone::FloatUp if self.hero.stance == Stance::Free => {
                self.hero.throw(ivec2(self.hero.body.velocity.x, self.hero.body.velocity.y.min(-4 * PIXEL)))
            }
            Zone::Tube if is_new || self.hero.stance != Stance::InTube => {
                let tube: jj2::Tube = event.parameters();
                let velocity = ivec2(tube.x_speed.into(), tube.y_speed.into()) * PIXEL;
                if velocity != IVec2::ZERO {
                    // It lines up with the tube across its direction, so that it keeps to the tube's cells.
                    self.hero.body.at = IVec2::select(velocity.cmpeq(IVec2::ZERO), centred, self.hero.body.at);
                    (self.hero.body.velocity, self.hero.body.is_grounded) = (velocity, false);
                    self.hero.set_stance(Stance::InTube);
                }
            }
            Zone::Warp if is_new => self.warp(event.parameters()),
            Zone::Text => {
                let text: jj2::Text = event.parameters();
                self.text = Some((text.id, TEXT_TICKS));
                if text.vanishes {
                    self.level.set_event(cell, EventWord::NONE);
                }
            }
            Zone::WaterLevel => {
                let water: jj2::Water = event.parameters();
                let surface = i32::from(water.height) * self.level.tile_size().y;
                self.water = [if water.is_instant { surface } else { self.water[0].min(self.level.size().y) }, surface];
            }
            Zone::SetLight => {
                self.darkness[1] =
                    (u32::from(100 - event.parameters::<jj2::Light>().intensity.min(100)) * 255 / 100) as u8
            }
            Zone::ResetLight => self.darkness[1] = self.level.info().darkness,
            Zone::Trigger if is_new => {
                let jj2::TriggerZone { trigger, on, toggles } = event.parameters();
                self.set_trigger(trigger, if toggles { !self.is_triggered(trigger) } else { on });
            }
            _ => {}
        }
    }

    /// Applies what the hero touches or stands on.
    fn feel_around(&mut self) {
        let (area, feet) = (self.hero.body.area(), self.hero.body.feet());
        let touched = [self.hero.body.middle(), feet, ivec2(feet.x, area.top - 1)];
        let hurts = |pixel: IVec2| {
            let (cell, near) = (self.level.cell_at(pixel), Rect::from_corners(area.min() - 1, area.max() + 1));
            // Spikes hurt where they are solid; a cell with no tile hurts anywhere.
            matches!(self.rules.behaviour(self.level.event(cell).id()), Behaviour::Zone(Zone::Hurt))
                && (pixel == touched[0] || self.level.contact(self.level.cell_area(cell).intersection(near)).solid)
        };
        if touched.into_iter().any(hurts) {
            self.hurt_hero();
        }
        if !self.hero.body.is_grounded {
            return;
        }
        let mut has_pushed = false;
        for pixel in [ivec2(area.left, feet.y), ivec2(area.right - 1, feet.y), feet - IVec2::Y] {
            let cell = self.level.cell_at(pixel);
            let event = self.level.event(cell);
            match self.rules.behaviour(event.id()) {
                Behaviour::Zone(Zone::Belt(side)) if !core::mem::replace(&mut has_pushed, true) => {
                    self.push_hero(side, event)
                }
                Behaviour::Scenery(Scenery::Stompable) if self.hero.stance == Stance::Stomping => {
                    self.break_cell(cell);
                    self.hero.body.is_grounded = false;
                }
                Behaviour::Scenery(Scenery::Collapsing) if !event.is_active() && !self.births.is_full() => {
                    self.level.set_event(cell, event.with_active(true));
                    self.spawn(event, self.floor_of(cell), IVec2::ZERO);
                }
                _ => {}
            }
        }
    }

    fn push_hero(&mut self, side: i8, event: EventWord) {
        let speed = i32::from(event.parameters::<jj2::Speed>().speed);
        let by = i32::from(side) * if speed == 0 { USUAL_PUSH } else { speed };
        let (was_grounded, terrain) =
            (self.hero.body.is_grounded, Terrain { level: &self.level, blocks: &self.blocks });
        self.hero.body.travel(ivec2(by * PIXEL, 0), terrain);
        self.hero.body.is_grounded &= was_grounded;
    }

    /// A warp with no target, or that costs more than the hero has, does nothing.
    fn warp(&mut self, warp: jj2::Warp) {
        let is_target = |event: EventWord| {
            matches!(self.rules.behaviour(event.id()), Behaviour::Zone(Zone::WarpTarget))
                && event.parameters::<jj2::Number>().id == warp.id
        };
        let target = self.level.events().find(|&(_, event)| is_target(event));
        if let Some(((cell, _), coins)) = target.zip(self.coins.checked_sub(warp.coins.into())) {
            self.coins = coins;
            self.hero.body = Body::new(self.floor_of(cell), self.hero.body.size);
            self.hero.throw(IVec2::ZERO);
            self.signal(Happening::Warped, self.hero.body.middle());
        }
    }
}
