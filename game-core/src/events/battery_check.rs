//! BatteryCheck's events. Apart from 1, 17 and 29, its ids mean other things than Jazz Jackrabbit 2's.

crate::event_fields! {
    /// A belt that runs while its trigger is on.
    Belt { trigger: u8 = 6, speed: i8 = 5, length: u8 = 4, duration: u8 = 5 }
    /// A door or a stomper.
    Door { trigger: u8 = 6, starts_low: bool = 1, flag: bool = 1, stops_low: bool = 1, speed: u8 = 3, stomps: u8 = 6 }
    /// The time between drops.
    Drip { delay: u8 = 8 }
    /// Which way a gate faces.
    Gate { faces_right: bool = 1 }
    /// The trigger that a battery turns on.
    Holder { trigger: u8 = 6, faces_right: bool = 1 }
    /// How a monitor is mounted.
    Monitor { hangs: bool = 1, faces_right: bool = 1 }
    /// Something that travels `moves + 8 * more_moves` tiles while its trigger is on.
    Mover { trigger: u8 = 6, moves: u8 = 3, goes_right: bool = 1, speed: u8 = 4, more_moves: u8 = 3 }
    /// A pool, measured in tiles.
    Pool { water: u8 = 6, width: u8 = 5, height: u8 = 5, is_filled: bool = 1, mode: bool = 1 }
    /// The pools that a pump joins.
    Pump { trigger: u8 = 6, from_water: u8 = 6, to_water: u8 = 6 }
    /// The pool that a raft floats on.
    Raft { water: u8 = 6 }
    /// What rain costs.
    Rain { damage: u8 = 5 }
    /// The trigger that turns a save point on.
    SavePoint { trigger: u8 = 6 }
    /// Where an elevator halts.
    Stop { trigger: u8 = 6, flag: bool = 1 }
    /// How a sucker is mounted.
    Sucker { hangs: bool = 1 }
    /// A transporter, measured in tiles.
    Transporter { trigger: u8 = 6, height: u8 = 4, unknown: u8 = 4, speed: u8 = 4 }
    /// Palette entries for water.
    WaterColours { surface: u8 = 8, deep: u8 = 8 }
}

crate::event_table! {
    1 ONE_WAY, 17 EXIT, 29 START, 33 BATTERY_HOLDER(Holder), 35 LIFE_RAFT(Raft), 37 SECOND_PUMP(Pump),
    38 ELEVATOR(Mover), 39 ELEVATOR_STOP(Stop), 40 PLATFORM(Mover), 41 PUMP(Pump), 42 RECHARGE_GATE(Gate),
    43 DOOR(Door), 44 STOMPER(Door), 46 POOL(Pool), 47 BELT(Belt), 48 TRANSPORTER(Transporter), 50 DRIP(Drip),
    51 SMALL_SUCKER(Sucker), 52 LARGE_SUCKER(Sucker), 53 DRAGON, 54 RAIN(Rain), 55 MONITOR(Monitor), 56 BOSS,
    58 UMBRELLA(Mover), 60 EXTRA_LIFE, 61 SAVE_POINT(SavePoint), 62 BATTERY, 63 SUPER_BATTERY,
    65 WATER_COLOUR(WaterColours), 66 DEATH_BUTTON, 68 BOSS_SHOT, 69 FAKE_BATTERY, 70 ENERGY_LEAK,
}
