//! A platform game's rules, as parts that a game picks from: physics, a hero, a camera, and a behaviour for each event.
//!
//! All of it is whole-number arithmetic at [`TICK_RATE`], so a recorded game plays the same on every console.
//! It draws no art and plays no sound: the game does, from the [`World`]'s objects and [`Signal`]s.

mod body;
mod camera;
mod draw;
mod hero;
mod machines;
mod objects;
mod rules;
mod stage;
mod world;
mod zones;

pub use body::{Block, Body, Bumps, PIXEL, Terrain};
pub use camera::Camera;
pub use hero::{Controls, Hero, Stance, Tuning};
pub use objects::Object;
pub use rules::{Behaviour, Item, Machine, Move, Rules, Scenery, Zone};
pub use stage::{Happening, Signal, Stage};
pub use world::World;

/// Ticks in a second, as in Jazz Jackrabbit 2. Give it to `Config::tick_rate`.
pub const TICK_RATE: u16 = 70;

#[cfg(test)]
mod tests;
