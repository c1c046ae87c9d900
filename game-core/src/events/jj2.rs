//! Jazz Jackrabbit 2's events. Ids 82, 239, 247 and 254 are unassigned.

crate::event_fields! {
    /// A looping sound.
    Ambience { sample: u8 = 8, volume: u8 = 8, fades: bool = 1, wavers: bool = 1 }
    /// A strength, a count or a duration.
    Amount { amount: u8 = 8 }
    /// A team's flag.
    Base { is_red: bool = 1, faces_right: bool = 1 }
    /// The text to show when a boss is beaten.
    Boss { text: u8 = 4 }
    /// Whether a boss brings the second tune.
    BossStart { second_tune: bool = 1 }
    /// A bridge, measured in tiles.
    Bridge { width: u8 = 4, look: u8 = 3, toughness: u8 = 4 }
    /// How fast bubbles come.
    Bubbles { speed: u8 = 4 }
    /// Ticks until scenery starts to fall, and its frames a second.
    Collapse { wait: u16 = 10, fps: u8 = 5 }
    /// What a crate holds besides its usual contents.
    Crate { event: u8 = 8, count: u8 = 4, scatters: bool = 1 }
    /// Whether an exit leads to the secret level.
    Exit { is_secret: bool = 1 }
    /// How long a flight lasts.
    Flight { duration: u8 = 8, flies_away: bool = 1 }
    /// The gems in a crate or barrel.
    Gems { red: u8 = 4, green: u8 = 4, blue: u8 = 4, purple: u8 = 4 }
    /// What a generator makes, and how long after the last one is gone.
    Generator { event: u8 = 8, seconds: u8 = 8, waits_first: bool = 1 }
    /// Pixels downwards.
    Lift { y: i8 = 8 }
    /// The ambient light, in percent.
    Light { intensity: u8 = 8 }
    /// A moth's colour.
    Moth { look: u8 = 3 }
    /// Pixels from the middle of the cell.
    Nudge { y: u8 = 5, x: i8 = 6 }
    /// The number that links two events, or picks a pattern.
    Number { id: u8 = 8 }
    /// A pulsing light.
    Pulse { speed: u8 = 8, phase: u8 = 4 }
    /// A ring of gems.
    Ring { count: u8 = 5, speed: u8 = 5 }
    /// A rock that waits to be released.
    Rock { id: u8 = 8, x_speed: i8 = 4, y_speed: i8 = 4 }
    /// What breaks a piece of scenery; weapon 0 is any.
    Shootable { unused: u16 = 10, by_speed: u8 = 5, weapon: u8 = 4 }
    /// The texts before and after a fight.
    Speech { first_text: u8 = 4, last_text: u8 = 4 }
    /// Pixels a tick; 0 is the usual speed.
    Speed { speed: i8 = 8 }
    /// A spring.
    Spring { on_ceiling: bool = 1, keeps_x: bool = 1, keeps_y: bool = 1, delay: u8 = 4 }
    /// A player's place in a race.
    Start { position: u8 = 4 }
    /// Something on a chain, which swings or goes round.
    Swing { phase: u8 = 2, speed: i8 = 6, length: u8 = 4, swings: bool = 1 }
    /// Which team starts here.
    Team { is_red: bool = 1 }
    /// One of the level's texts.
    Text { id: u8 = 8, vanishes: bool = 1 }
    /// The coins that it takes.
    Toll { coins: u16 = 10 }
    /// One of 32 switches.
    Trigger { trigger: u8 = 5 }
    /// What entering does to a switch.
    TriggerZone { trigger: u8 = 5, on: bool = 1, toggles: bool = 1 }
    /// Where a tube sends the hero, in pixels a tick.
    Tube { x_speed: i8 = 7, y_speed: i8 = 7, sound: u8 = 3, wait: u8 = 3 }
    /// The second of two kinds.
    Variant { is_second: bool = 1 }
    /// The target to go to, and the coins that it takes.
    Warp { id: u8 = 8, coins: u8 = 8, sets_lap: bool = 1, is_shown: bool = 1 }
    /// The water's new surface, in tiles from the top.
    Water { height: u8 = 8, is_instant: bool = 1 }
}

crate::event_table! {
    1 ONE_WAY, 2 HURT, 3 VINE, 4 HOOK, 5 SLIDE, 6 HORIZONTAL_POLE, 7 VERTICAL_POLE, 8 END_FLIGHT, 9 RICOCHET,
    10 BELT_RIGHT(Speed), 11 BELT_LEFT(Speed), 12 ACCELERATING_BELT_RIGHT(Speed), 13 ACCELERATING_BELT_LEFT(Speed),
    14 STOP_ENEMY, 15 WIND_LEFT(Speed), 16 WIND_RIGHT(Speed), 17 EXIT(Exit), 18 WARP_EXIT, 19 END_MORPH, 20 FLOAT_UP,
    21 RELEASE_ROCK(Number), 22 DIM_LIGHT, 23 SET_LIGHT(Light), 24 LIMIT_SCROLLING, 25 RESET_LIGHT,
    26 SECRET_WARP(Toll), 27 ECHO(Amount), 28 START_BOSS(BossStart), 29 START(Start), 30 SPAZ_START(Start),
    31 MULTIPLAYER_START(Team), 32 LORI_START(Start), 33 FREEZER_AMMO, 34 BOUNCER_AMMO, 35 SEEKER_AMMO,
    36 THREE_WAY_AMMO, 37 TOASTER_AMMO, 38 TNT_AMMO, 39 GUN8_AMMO, 40 GUN9_AMMO, 41 TURTLE_SHELL, 42 SWINGING_VINE,
    43 BOMB, 44 SILVER_COIN, 45 GOLD_COIN, 46 AMMO_CRATE(Crate), 47 CARROT_CRATE(Crate), 48 LIFE_CRATE(Crate),
    49 GEM_BARREL(Gems), 50 CARROT_BARREL, 51 LIFE_BARREL, 52 BOMB_CRATE(Crate), 53 FREEZER_BOX, 54 BOUNCER_BOX,
    55 SEEKER_BOX, 56 THREE_WAY_BOX, 57 TOASTER_BOX, 58 ARMED_TNT, 59 AIRBOARD, 60 FROZEN_SPRING(Spring),
    61 FAST_FIRE, 62 SPRING_CRATE(Crate), 63 RED_GEM, 64 GREEN_GEM, 65 BLUE_GEM, 66 PURPLE_GEM, 67 SUPER_GEM,
    68 BIRD_CAGE(Variant), 69 AMMO_BARREL, 70 GEM_CRATE(Gems), 71 SWAP_HERO, 72 CARROT, 73 FULL_HEALTH,
    74 FIRE_SHIELD, 75 WATER_SHIELD, 76 LIGHTNING_SHIELD, 77 MAX_WEAPON, 78 AUTO_FIRE, 79 FAST_FEET, 80 EXTRA_LIFE,
    81 EXIT_SIGN(Exit), 83 CHECKPOINT, 84 BONUS_SIGN, 85 RED_SPRING(Spring), 86 GREEN_SPRING(Spring),
    87 BLUE_SPRING(Spring), 88 INVINCIBILITY, 89 EXTRA_TIME, 90 FREEZE_ENEMIES, 91 RED_SIDE_SPRING(Spring),
    92 GREEN_SIDE_SPRING(Spring), 93 BLUE_SIDE_SPRING(Spring), 94 BIRD_MORPH, 95 TRIGGER_CRATE(Trigger),
    96 FLY_CARROT, 97 RED_SQUARE_GEM, 98 GREEN_SQUARE_GEM, 99 BLUE_SQUARE_GEM, 100 TOUGH_TURTLE,
    101 TOUGH_BOSS(Boss), 102 LAB_RAT, 103 DRAGON, 104 LIZARD, 105 BEE, 106 RAPIER, 107 SPARKS, 108 BAT, 109 SUCKER,
    110 CATERPILLAR, 111 CHESHIRE_HOOK, 112 CHESHIRE_RIDE(Amount), 113 HATTER, 114 BILSY_BOSS(Boss), 115 SKELETON,
    116 DOG, 117 TURTLE, 118 HELMUT, 119 LEAF, 120 DEMON, 121 FIRE, 122 LAVA, 123 DRAGONFLY, 124 MONKEY,
    125 FAT_CHICK, 126 FENCER, 127 FISH, 128 MOTH(Moth), 129 STEAM, 130 ROLLING_ROCK(Rock), 131 BLASTER_UPGRADE,
    132 BOUNCER_UPGRADE, 133 FREEZER_UPGRADE, 134 SEEKER_UPGRADE, 135 THREE_WAY_UPGRADE, 136 TOASTER_UPGRADE,
    137 LEFT_PADDLE, 138 RIGHT_PADDLE, 139 SCORE_BUMPER, 140 CARROT_BUMPER, 141 APPLE, 142 BANANA, 143 CHERRY,
    144 ORANGE, 145 PEAR, 146 PRETZEL, 147 STRAWBERRY, 148 STEADY_LIGHT, 149 PULSING_LIGHT(Pulse),
    150 FLICKERING_LIGHT(Number), 151 QUEEN_BOSS(Boss), 152 FLOATING_SUCKER, 153 BRIDGE(Bridge), 154 LEMON, 155 LIME,
    156 THING, 157 WATERMELON, 158 PEACH, 159 GRAPES, 160 LETTUCE, 161 EGGPLANT, 162 CUCUMBER, 163 SOFT_DRINK,
    164 SODA, 165 MILK, 166 PIE, 167 CAKE, 168 DONUT, 169 CUPCAKE, 170 CHIPS, 171 CANDY, 172 CHOCOLATE,
    173 ICE_CREAM, 174 BURGER, 175 PIZZA, 176 FRIES, 177 CHICKEN_LEG, 178 SANDWICH, 179 TACO, 180 SAUSAGE, 181 HAM,
    182 CHEESE, 183 FLOATING_LIZARD(Flight), 184 STANDING_MONKEY, 185 SHOOTABLE_SCENERY(Shootable), 186 TNT_SCENERY,
    187 COLLAPSING_SCENERY(Collapse), 188 STOMP_SCENERY, 189 HIDDEN_GEM, 190 RAVEN, 191 TUBE_TURTLE,
    192 GEM_RING(Ring), 193 SMALL_TREE(Nudge), 194 AMBIENT_SOUND(Ambience), 195 UTERUS_BOSS(Boss), 196 CRAB,
    197 WITCH, 198 ROCKET_TURTLE_BOSS(Boss), 199 BUBBA_BOSS(Boss), 200 DEVIL_DEVAN_BOSS(Boss),
    201 DEVAN_BOSS(Speech), 202 ROBOT_BOSS, 203 CARROTUS_POLE(Nudge), 204 PSYCH_POLE(Nudge),
    205 DIAMONDUS_POLE(Nudge), 206 SUCKER_TUBE(Tube), 207 TEXT(Text), 208 WATER_LEVEL(Water),
    209 FRUIT_PLATFORM(Swing), 210 BALL_PLATFORM(Swing), 211 GRASS_PLATFORM(Swing), 212 PINK_PLATFORM(Swing),
    213 SONIC_PLATFORM(Swing), 214 SPIKE_PLATFORM(Swing), 215 SPIKE_BALL(Swing), 216 GENERATOR(Generator), 217 EVA,
    218 BUBBLER(Bubbles), 219 TNT_UPGRADE, 220 GUN8_UPGRADE, 221 GUN9_UPGRADE, 222 FROG_MORPH,
    223 DEEP_SPIKE_BALL(Swing), 224 SPRING_CORD, 225 BEES(Amount), 226 COPTER(Amount), 227 LASER_SHIELD,
    228 STOPWATCH, 229 JUNGLE_POLE(Nudge), 230 WARP(Warp), 231 BIG_ROCK, 232 BIG_BOX, 233 WATER_BLOCK(Lift),
    234 TRIGGER_SCENERY(Trigger), 235 BOLLY_BOSS, 236 BUTTERFLY, 237 BEE_SWARM(Amount), 238 SNOW,
    240 WARP_TARGET(Number), 241 TWEEDLE_BOSS, 242 ROCKET_TURTLE_PATH(Number), 243 SINGLE_PLAYER_AIRBOARD,
    244 FLAG_BASE(Base), 245 NO_FIRE_ZONE, 246 TRIGGER_ZONE(TriggerZone), 248 WINTER_TURTLE, 249 WINTER_LIZARD,
    250 WINTER_FLOATING_LIZARD(Flight), 251 WINTER_BILSY_BOSS(Boss), 252 CAT, 253 GHOST,
    255 GENERATOR_OR_PIT(Generator),
}
