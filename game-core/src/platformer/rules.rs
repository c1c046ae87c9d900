//! What each event does.

use super::{Controls, Object, Stage, Tuning};
use crate::events::{EventSet, battery_check, jj2};
use alloc::vec::Vec;

/// Something to pick up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// Coins, which some warps cost.
    Coins(u8),
    /// Gems.
    Gems(u8),
    /// Points, and nothing else.
    Food,
    /// Health. It is left lying while the hero has all there is.
    Health(u8),
    /// Another try.
    Life,
    /// Shots that do double harm.
    Ammunition(u8),
    /// Shorter waits between shots.
    FastFire,
    /// Ten seconds in which nothing hurts.
    Shield,
    /// What a [`Machine::BatteryHolder`] takes.
    Battery,
}

/// Something that happens to the hero in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// The cell only marks a place, or changes what its mask means.
    Marker,
    /// Hurts.
    Hurt,
    /// Ends the level.
    Exit,
    /// Spins the hero, and throws it on faster the way that it came: across, or else up or down.
    Pole {
        /// Whether it throws across.
        throws_across: bool,
    },
    /// Carries a hero that stands on it, to the right (1) or the left (-1).
    Belt(i8),
    /// Blows to the right (1) or the left (-1).
    Wind(i8),
    /// Lifts.
    FloatUp,
    /// Carries the hero through walls.
    Tube,
    /// Moves the hero to the [`WarpTarget`](Self::WarpTarget) with its number.
    Warp,
    /// Where a warp leads.
    WarpTarget,
    /// Shows one of the level's texts.
    Text,
    /// Moves the water's surface.
    WaterLevel,
    /// Changes the ambient light.
    SetLight,
    /// Puts the light back as it was at the start.
    ResetLight,
    /// Works a trigger.
    Trigger,
    /// Turns walkers round.
    StopEnemy,
    /// Turns shots round.
    Ricochet,
}

/// What makes a cell go through its animation's frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenery {
    /// A shot.
    Shootable,
    /// A stomp.
    Stompable,
    /// Being stood on.
    Collapsing,
    /// Its trigger.
    Triggered,
}

/// Something that carries or stops the hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    /// A platform on a chain.
    Swing,
    /// A ball on a chain, which hurts.
    SpikeBall,
    /// A row of planks.
    Bridge,
    /// A platform that goes up and down, or else from side to side, while its trigger is on.
    Elevator {
        /// Whether it goes from side to side.
        goes_across: bool,
    },
    /// A belt that runs while its trigger is on.
    Belt,
    /// A door that opens while its trigger is on.
    Door,
    /// Takes a battery, and turns its trigger on.
    BatteryHolder,
    /// Floats on the water.
    LifeRaft,
}

/// What an event does.
#[derive(Clone, Copy, Debug)]
pub enum Behaviour {
    /// Nothing.
    None,
    /// Something happens to the hero in its cell.
    Zone(Zone),
    /// Its cell changes.
    Scenery(Scenery),
    /// It waits to be picked up.
    Pickup(Item),
    /// It throws the hero at this many pixels a tick: up, or down from a ceiling, or else away from a wall.
    Spring {
        /// Pixels a tick.
        speed: u8,
        /// Whether it throws across.
        is_sideways: bool,
    },
    /// A shot or a stomp opens it. It holds what its parameters say, or else one of this event.
    Crate(u8),
    /// A crate of the gems that its parameters count.
    GemCrate,
    /// A crate that turns its trigger on.
    TriggerCrate,
    /// The hero starts again from here.
    Checkpoint,
    /// Touching it ends the level.
    ExitSign,
    /// It makes another event's object, and makes it again when that is gone.
    Generator,
    /// An enemy that walks to and fro, and takes this many hits.
    Walker(u8),
    /// An enemy that flies at a hero who comes near, and takes this many hits.
    Flyer(u8),
    /// It carries or stops the hero.
    Machine(Machine),
    /// One of the hero's shots.
    Shot,
    /// The game's own object: this is called on each tick while it is awake. If it gives itself health, shots hit it.
    Custom(fn(&mut Object, &mut Stage)),
}

/// A move of the game's own, called on each tick before the hero's usual ones.
pub type Move = fn(&mut Stage, Controls);

/// A game's choice of behaviours.
#[derive(Clone)]
pub struct Rules {
    behaviours: [Behaviour; 256],
    /// How the hero moves.
    pub tuning: Tuning,
    /// The game's own moves.
    pub moves: Vec<Move>,
    /// Events that are marked as only for this difficulty appear too: 1 is easy and 2 hard.
    pub difficulty: u8,
}

impl Rules {
    /// No event does anything.
    pub fn empty() -> Self {
        Self { behaviours: [Behaviour::None; 256], tuning: Tuning::default(), moves: Vec::new(), difficulty: 1 }
    }

    /// Every behaviour that there is for these events.
    pub fn of(set: EventSet) -> Self {
        let behaviour = if set == EventSet::Jj2 { jazz } else { battery };
        Self { behaviours: core::array::from_fn(|id| behaviour(id as u8)), ..Self::empty() }
    }

    /// Gives an event another behaviour.
    pub fn with(mut self, id: u8, behaviour: Behaviour) -> Self {
        self.behaviours[usize::from(id)] = behaviour;
        self
    }

    /// What an event does.
    #[inline]
    pub fn behaviour(&self, id: u8) -> Behaviour {
        self.behaviours[usize::from(id)]
    }
}

fn jazz(id: u8) -> Behaviour {
    use Behaviour::{Crate, Flyer, Pickup, Walker};
    use jj2::*;
    let spring = |first: u8, is_sideways| Behaviour::Spring {
        speed: [16, 24, 32][usize::from(id - first)] / if is_sideways { 2 } else { 1 },
        is_sideways,
    };
    let zone = match id {
        ONE_WAY | VINE | HOOK | START..=LORI_START => Zone::Marker,
        HURT => Zone::Hurt,
        EXIT | WARP_EXIT => Zone::Exit,
        HORIZONTAL_POLE | VERTICAL_POLE => Zone::Pole { throws_across: id == VERTICAL_POLE },
        BELT_RIGHT | ACCELERATING_BELT_RIGHT => Zone::Belt(1),
        BELT_LEFT | ACCELERATING_BELT_LEFT => Zone::Belt(-1),
        WIND_RIGHT | WIND_LEFT => Zone::Wind(if id == WIND_RIGHT { 1 } else { -1 }),
        FLOAT_UP => Zone::FloatUp,
        SUCKER_TUBE => Zone::Tube,
        WARP => Zone::Warp,
        WARP_TARGET => Zone::WarpTarget,
        TEXT => Zone::Text,
        WATER_LEVEL => Zone::WaterLevel,
        SET_LIGHT => Zone::SetLight,
        RESET_LIGHT => Zone::ResetLight,
        TRIGGER_ZONE => Zone::Trigger,
        STOP_ENEMY => Zone::StopEnemy,
        RICOCHET => Zone::Ricochet,
        SHOOTABLE_SCENERY | TNT_SCENERY => return Behaviour::Scenery(Scenery::Shootable),
        STOMP_SCENERY => return Behaviour::Scenery(Scenery::Stompable),
        COLLAPSING_SCENERY => return Behaviour::Scenery(Scenery::Collapsing),
        TRIGGER_SCENERY => return Behaviour::Scenery(Scenery::Triggered),
        SILVER_COIN | GOLD_COIN => return Pickup(Item::Coins(if id == GOLD_COIN { 5 } else { 1 })),
        RED_GEM | PURPLE_GEM | RED_SQUARE_GEM => return Pickup(Item::Gems(1)),
        GREEN_GEM | GREEN_SQUARE_GEM => return Pickup(Item::Gems(5)),
        BLUE_GEM | BLUE_SQUARE_GEM | SUPER_GEM => return Pickup(Item::Gems(10)),
        APPLE..=STRAWBERRY | LEMON..=CHEESE => return Pickup(Item::Food),
        CARROT | FULL_HEALTH => return Pickup(Item::Health(if id == CARROT { 1 } else { u8::MAX })),
        EXTRA_LIFE => return Pickup(Item::Life),
        FREEZER_AMMO..=GUN9_AMMO => return Pickup(Item::Ammunition(3)),
        FREEZER_BOX..=TOASTER_BOX | BLASTER_UPGRADE..=TOASTER_UPGRADE => return Pickup(Item::Ammunition(15)),
        FAST_FIRE => return Pickup(Item::FastFire),
        INVINCIBILITY | FIRE_SHIELD..=LIGHTNING_SHIELD | LASER_SHIELD => return Pickup(Item::Shield),
        RED_SPRING..=BLUE_SPRING => return spring(RED_SPRING, false),
        RED_SIDE_SPRING..=BLUE_SIDE_SPRING => return spring(RED_SIDE_SPRING, true),
        AMMO_CRATE | AMMO_BARREL => return Crate(BOUNCER_AMMO),
        CARROT_CRATE | CARROT_BARREL => return Crate(CARROT),
        LIFE_CRATE | LIFE_BARREL => return Crate(EXTRA_LIFE),
        SPRING_CRATE => return Crate(GREEN_SPRING),
        BOMB_CRATE => return Crate(0),
        GEM_BARREL | GEM_CRATE => return Behaviour::GemCrate,
        TRIGGER_CRATE => return Behaviour::TriggerCrate,
        CHECKPOINT => return Behaviour::Checkpoint,
        EXIT_SIGN => return Behaviour::ExitSign,
        GENERATOR => return Behaviour::Generator,
        TOUGH_TURTLE | FAT_CHICK | DOG => return Walker(3),
        TURTLE | LIZARD | LAB_RAT | SUCKER | HATTER | SKELETON | HELMUT | DEMON | MONKEY | STANDING_MONKEY | FENCER
        | TUBE_TURTLE | CRAB | WINTER_TURTLE | WINTER_LIZARD | CAT => return Walker(1),
        BEE
        | RAPIER
        | SPARKS
        | BAT
        | DRAGONFLY
        | FISH
        | FLOATING_SUCKER
        | FLOATING_LIZARD
        | RAVEN
        | WINTER_FLOATING_LIZARD
        | GHOST => return Flyer(1),
        FRUIT_PLATFORM..=SPIKE_PLATFORM => return Behaviour::Machine(Machine::Swing),
        SPIKE_BALL | DEEP_SPIKE_BALL => return Behaviour::Machine(Machine::SpikeBall),
        BRIDGE => return Behaviour::Machine(Machine::Bridge),
        _ => return Behaviour::None,
    };
    Behaviour::Zone(zone)
}

fn battery(id: u8) -> Behaviour {
    use battery_check::*;
    match id {
        ONE_WAY | START | POOL => Behaviour::Zone(Zone::Marker),
        EXIT => Behaviour::Zone(Zone::Exit),
        SAVE_POINT => Behaviour::Checkpoint,
        EXTRA_LIFE => Behaviour::Pickup(Item::Life),
        BATTERY | SUPER_BATTERY => Behaviour::Pickup(Item::Battery),
        ELEVATOR | PLATFORM | UMBRELLA => Behaviour::Machine(Machine::Elevator { goes_across: id != ELEVATOR }),
        BELT => Behaviour::Machine(Machine::Belt),
        DOOR => Behaviour::Machine(Machine::Door),
        BATTERY_HOLDER => Behaviour::Machine(Machine::BatteryHolder),
        LIFE_RAFT => Behaviour::Machine(Machine::LifeRaft),
        _ => Behaviour::None,
    }
}
