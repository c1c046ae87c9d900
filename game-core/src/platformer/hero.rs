//! The character controller.

use super::{Body, PIXEL, Terrain};
use crate::input::Pad;
use retrohal_hal::input::Buttons;
use retrohal_hal::{IVec2, Rect, ivec2};

/// A jump still works this many ticks after leaving a ledge, or before landing.
const GRACE_TICKS: u8 = 6;

/// What the player asks of the hero in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// -1, 0 or 1 for each axis; y is down.
    pub direction: IVec2,
    /// Whether jump is held.
    pub jump: bool,
    /// Whether fire is held.
    pub fire: bool,
    /// Whether run is held.
    pub run: bool,
}

impl From<&Pad> for Controls {
    /// A jumps, B fires, and X, Y or a shoulder runs.
    fn from(pad: &Pad) -> Self {
        let axis = |push: f32, least: f32| i32::from(push > least) - i32::from(push < -least);
        let (push, run) = (pad.direction(), Buttons::X | Buttons::Y | Buttons::L | Buttons::R);
        Self {
            direction: ivec2(axis(push.x, 0.3), axis(push.y, 0.6)),
            jump: pad.held(Buttons::A),
            fire: pad.held(Buttons::B),
            run: pad.held(run),
        }
    }
}

/// How a hero moves, in steps of 1/[`PIXEL`] a tick. The default is Jazz Jackrabbit 2's.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Tuning {
    pub walking_speed: i32,
    pub running_speed: i32,
    pub acceleration: i32,
    pub braking: i32,
    pub jumping_speed: i32,
    /// The speed of a second jump in the air; 0 for none.
    pub second_jumping_speed: i32,
    pub rising_gravity: i32,
    pub falling_gravity: i32,
    /// A faster rise is stored, and lasts longer.
    pub fastest_rise: i32,
    pub fastest_fall: i32,
    pub stomping_speed: i32,
    pub swimming_speed: i32,
    /// In pixels.
    pub size: IVec2,
    pub most_health: u8,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            walking_speed: 4 * PIXEL,
            running_speed: 8 * PIXEL,
            acceleration: PIXEL / 5,
            braking: PIXEL * 2 / 5,
            jumping_speed: 10 * PIXEL,
            second_jumping_speed: 8 * PIXEL,
            rising_gravity: PIXEL * 3 / 8,
            falling_gravity: PIXEL / 8,
            fastest_rise: 8 * PIXEL,
            fastest_fall: 12 * PIXEL,
            stomping_speed: 10 * PIXEL,
            swimming_speed: 2 * PIXEL,
            size: ivec2(16, 26),
            most_health: 5,
        }
    }
}

/// What a hero is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stance {
    /// Standing, running, jumping or falling.
    Free,
    /// Dropping hard enough to break things.
    Stomping,
    /// Hanging from a vine.
    Hanging,
    /// Under water.
    Swimming,
    /// Going round a pole, and then leaving with this velocity.
    Spinning(IVec2),
    /// Carried along a tube, through whatever is in the way.
    InTube,
    /// Out of health, and about to start again.
    Beaten,
}

/// The player's character.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Hero {
    /// Where it is.
    pub body: Body,
    /// What it is doing.
    pub stance: Stance,
    /// Ticks since the stance changed.
    pub stance_ticks: u16,
    /// Whether it looks to the left.
    pub faces_left: bool,
    /// The hits that it can still take.
    pub health: u8,
    /// Ticks for which nothing hurts it.
    pub safe_ticks: u16,
    /// Ticks for which it keeps a speed that it was thrown at, whatever the player does.
    pub thrown_ticks: u8,
    /// Ticks until it can hold a vine or a pole again.
    pub(super) slippery_ticks: u8,
    airborne_ticks: u8,
    ticks_since_jump_press: u8,
    was_jump_held: bool,
    /// Whether letting go of the button cuts the rise short.
    is_jumping: bool,
    has_second_jump: bool,
}

impl Hero {
    /// A healthy hero whose feet are at a pixel.
    pub fn new(feet: IVec2, tuning: &Tuning) -> Self {
        Self {
            body: Body::new(feet, tuning.size),
            stance: Stance::Free,
            stance_ticks: 0,
            faces_left: false,
            health: tuning.most_health,
            safe_ticks: 0,
            thrown_ticks: 0,
            slippery_ticks: 0,
            airborne_ticks: u8::MAX,
            ticks_since_jump_press: u8::MAX,
            was_jump_held: true,
            is_jumping: false,
            has_second_jump: true,
        }
    }

    /// Changes what it is doing.
    pub fn set_stance(&mut self, stance: Stance) {
        if core::mem::replace(&mut self.stance, stance) != stance {
            self.stance_ticks = 0;
        }
    }

    /// Sends it off at a velocity, as a spring does.
    pub fn throw(&mut self, velocity: IVec2) {
        self.set_stance(Stance::Free);
        (self.body.velocity, self.is_jumping, self.has_second_jump) = (velocity, false, true);
        if velocity.y < 0 {
            (self.body.is_grounded, self.airborne_ticks) = (false, u8::MAX);
        }
    }

    /// Advances by one tick. Returns whether it jumped.
    pub fn advance(&mut self, controls: Controls, tuning: &Tuning, terrain: Terrain, is_under_water: bool) -> bool {
        let is_pressed = controls.jump && !core::mem::replace(&mut self.was_jump_held, controls.jump);
        self.was_jump_held = controls.jump;
        self.ticks_since_jump_press = if is_pressed { 0 } else { self.ticks_since_jump_press.saturating_add(1) };
        self.airborne_ticks = if self.body.is_grounded { 0 } else { self.airborne_ticks.saturating_add(1) };
        (self.stance_ticks, self.safe_ticks) = (self.stance_ticks.saturating_add(1), self.safe_ticks.saturating_sub(1));
        (self.thrown_ticks, self.slippery_ticks) =
            (self.thrown_ticks.saturating_sub(1), self.slippery_ticks.saturating_sub(1));
        if controls.direction.x != 0 && self.thrown_ticks == 0 && self.stance != Stance::Beaten {
            self.faces_left = controls.direction.x < 0;
        }
        match self.stance {
            Stance::Free | Stance::Stomping if is_under_water => self.set_stance(Stance::Swimming),
            Stance::Swimming if !is_under_water => {
                self.throw(ivec2(self.body.velocity.x, -tuning.second_jumping_speed.max(6 * PIXEL)))
            }
            _ => {}
        }
        match self.stance {
            Stance::Free => return self.run(controls, tuning, terrain),
            Stance::Hanging => return self.hang(controls, tuning, terrain),
            Stance::Stomping if self.body.is_grounded => self.set_stance(Stance::Free),
            Stance::Stomping => self.body.velocity = ivec2(0, tuning.stomping_speed),
            Stance::Swimming => {
                let push = ivec2(controls.direction.x, if controls.jump { -1 } else { controls.direction.y });
                self.body.velocity += (push * tuning.swimming_speed - self.body.velocity) / 16 + ivec2(0, PIXEL / 64);
            }
            Stance::Spinning(_) if self.stance_ticks < super::TICK_RATE => self.body.velocity = IVec2::ZERO,
            Stance::Spinning(velocity) => {
                self.throw(velocity);
                (self.slippery_ticks, self.thrown_ticks) = (12, if velocity.x != 0 { 20 } else { 0 });
            }
            // The world moves it, a little at a time, so that it meets every bend.
            Stance::InTube => return false,
            Stance::Beaten => {
                self.body.velocity = ivec2(0, (self.body.velocity.y + tuning.rising_gravity).min(tuning.fastest_fall))
            }
        }
        self.body.advance(terrain);
        false
    }

    fn run(&mut self, controls: Controls, tuning: &Tuning, terrain: Terrain) -> bool {
        let velocity = &mut self.body.velocity;
        if self.thrown_ticks == 0 {
            let goal = controls.direction.x * if controls.run { tuning.running_speed } else { tuning.walking_speed };
            let rate = if (goal - velocity.x).signum() == controls.direction.x && velocity.x * controls.direction.x >= 0
            {
                tuning.acceleration
            } else {
                tuning.braking
            };
            velocity.x += (goal - velocity.x).clamp(-rate, rate);
        }
        self.has_second_jump |= self.body.is_grounded;
        let is_first = self.ticks_since_jump_press < GRACE_TICKS && self.airborne_ticks < GRACE_TICKS;
        let is_second =
            !is_first && self.ticks_since_jump_press == 0 && self.has_second_jump && tuning.second_jumping_speed > 0;
        if is_first || is_second {
            velocity.y = velocity.y.min(-if is_first { tuning.jumping_speed } else { tuning.second_jumping_speed });
            (self.ticks_since_jump_press, self.airborne_ticks, self.is_jumping) = (u8::MAX, u8::MAX, true);
            self.has_second_jump = is_first;
        }
        let rising_gravity = tuning.rising_gravity * if self.is_jumping && !controls.jump { 3 } else { 1 };
        velocity.y = (velocity.y + if velocity.y < 0 { rising_gravity } else { tuning.falling_gravity })
            .min(tuning.fastest_fall);

        let (stored, before) = ((velocity.y + tuning.fastest_rise).min(0), self.body.area());
        self.body.velocity.y -= stored;
        if !self.body.advance(terrain).ceiling {
            self.body.velocity.y += stored;
        }
        if self.body.is_grounded {
            self.is_jumping = false;
        } else if controls.direction.y > 0 && self.slippery_ticks == 0 {
            self.set_stance(Stance::Stomping);
        } else if self.slippery_ticks == 0 {
            self.grab_vine(before.top, terrain);
        }
        is_first || is_second
    }

    /// The pixels that its hands reach when the top of its box is at `top`.
    fn hands(&self, top: i32) -> Rect {
        Rect::new(self.body.feet().x - 2, top - 2, 4, 4)
    }

    fn grab_vine(&mut self, top_before: i32, terrain: Terrain) {
        let top = self.body.area().top;
        if terrain.contact(self.hands(top).union(self.hands(top_before))).vine
            && let Some(held) =
                (top.min(top_before)..=top.max(top_before)).rev().find(|&top| terrain.contact(self.hands(top)).vine)
        {
            self.body.travel(ivec2(0, held - top) * PIXEL, terrain);
            (self.body.velocity, self.has_second_jump) = (IVec2::ZERO, true);
            self.set_stance(Stance::Hanging);
        }
    }

    fn hang(&mut self, controls: Controls, tuning: &Tuning, terrain: Terrain) -> bool {
        self.body.velocity = ivec2(controls.direction.x * tuning.walking_speed / 2, 0);
        self.body.advance(terrain);
        let jumps = self.ticks_since_jump_press == 0;
        if jumps || controls.direction.y > 0 || !terrain.contact(self.hands(self.body.area().top)).vine {
            self.throw(ivec2(self.body.velocity.x, if jumps { -tuning.jumping_speed } else { 0 }));
            (self.slippery_ticks, self.ticks_since_jump_press) =
                (if jumps || controls.direction.y > 0 { 14 } else { 0 }, u8::MAX);
        }
        jumps
    }
}
