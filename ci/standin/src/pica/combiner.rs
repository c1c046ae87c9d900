//! The six texture combiner stages.

use super::colour::Colour;
use super::registers::{self as reg, Registers, bits};
use anyhow::{Result, ensure};

const BANKS: [u32; 6] = [0x00, 0x08, 0x10, 0x18, 0x30, 0x38];

// Sources.
const VERTEX: usize = 0;
const FIRST_TEXTURE: usize = 3;
const BUFFER: usize = 13;
const CONSTANT: usize = 14;
const PREVIOUS: usize = 15;

// Functions.
const REPLACE: u32 = 0;
const MODULATE: u32 = 1;
const ADD: u32 = 2;
const ADD_SIGNED: u32 = 3;
const INTERPOLATE: u32 = 4;
const SUBTRACT: u32 = 5;
const MULTIPLY_ADD: u32 = 8;
const ADD_MULTIPLY: u32 = 9;

/// How a stage makes one channel.
#[derive(Clone, Copy, Default, PartialEq)]
struct Recipe {
    /// The source, its channel, and 0xFF to invert it.
    operands: [(usize, usize, u8); 3],
    function: u32,
    shift: u32,
}

impl Recipe {
    fn new(registers: &Registers, bank: u32, channel: usize, available: u32) -> Result<Self> {
        let is_alpha = channel == 3;
        let half =
            |field: reg::Field| registers.get(field.plus(bank)).map(|word| if is_alpha { word >> 16 } else { word });
        let (sources, function) = (half(reg::COMBINER_SOURCES)?, half(reg::COMBINER_FUNCTIONS)? & 0xF);
        let used = match function {
            REPLACE => 1,
            MODULATE | ADD | ADD_SIGNED | SUBTRACT => 2,
            INTERPOLATE | MULTIPLY_ADD | ADD_MULTIPLY => 3,
            _ => anyhow::bail!("combiner function {function} is not modelled"),
        };
        let mut recipe = Self { function, shift: half(reg::COMBINER_SCALES)? & 3, ..Self::default() };
        let modifiers = registers.get(reg::COMBINER_OPERANDS.plus(bank))? >> if is_alpha { 12 } else { 0 };
        for position in 0..used {
            let (source, modifier) = (bits(sources, 4 * position, 4), bits(modifiers, 4 * position, 4));
            ensure!(available >> source & 1 == 1, "a combiner reads source {source}, which is off or not modelled");
            let from = match (is_alpha, modifier / 2) {
                (false, 0) => channel,
                (false, 1) | (true, 0) => 3,
                (false, 2) | (true, 1) => 0,
                (false, 4) | (true, 2) => 1,
                _ => 2,
            };
            recipe.operands[position as usize] = (source as usize, from, 0xFF * (modifier & 1) as u8);
        }
        Ok(recipe)
    }

    fn apply(&self, sources: &[Colour; 16]) -> u8 {
        let [a, b, c] = self.operands.map(|(source, channel, invert)| i32::from(sources[source][channel] ^ invert));
        let value = match self.function {
            REPLACE => a,
            MODULATE => a * b / 255,
            ADD => a + b,
            ADD_SIGNED => a + b - 128,
            INTERPOLATE => (a * c + b * (255 - c)) / 255,
            SUBTRACT => a - b,
            MULTIPLY_ADD => a * b / 255 + c,
            _ => (a + b).min(255) * c / 255,
        };
        (value << self.shift).clamp(0, 255) as u8
    }
}

struct Stage {
    recipes: [Recipe; 4],
    constant: Colour,
    /// Which channels of the result go on to the buffer.
    buffered: [bool; 4],
}

pub struct Combiner {
    stages: Vec<Stage>,
    buffer: Colour,
}

impl Combiner {
    pub fn new(registers: &Registers) -> Result<Self> {
        let mut available = 1 << VERTEX | 1 << CONSTANT | registers.get(reg::TEXTURES_ON)? << FIRST_TEXTURE;
        let updates = registers.get(reg::COMBINER_BUFFER_UPDATES)?;
        let mut stages = Vec::new();
        for (index, bank) in BANKS.into_iter().enumerate() {
            let mut recipes = [Recipe::default(); 4];
            for (channel, recipe) in recipes.iter_mut().enumerate() {
                *recipe = Recipe::new(registers, bank, channel, available)?;
            }
            let buffered = [0, 0, 0, 4].map(|low| index < 4 && updates >> (low + index) & 1 == 1);
            stages.push(Stage {
                recipes,
                constant: registers.get(reg::COMBINER_CONSTANT.plus(bank))?.to_le_bytes(),
                buffered,
            });
            available |= 1 << PREVIOUS | 1 << BUFFER;
        }
        let passes_on = |(channel, recipe): (usize, &Recipe)| {
            (recipe.function, recipe.shift, recipe.operands[0]) == (REPLACE, 0, (PREVIOUS, channel, 0))
        };
        while stages.pop_if(|stage| stage.recipes.iter().enumerate().all(passes_on)).is_some() {}
        Ok(Self { stages, buffer: registers.get(reg::COMBINER_BUFFER_COLOUR)?.to_le_bytes() })
    }

    pub fn combine(&self, vertex: Colour, textures: [Colour; 3]) -> Colour {
        let mut sources = [[0; 4]; 16];
        sources[VERTEX] = vertex;
        sources[FIRST_TEXTURE..][..3].copy_from_slice(&textures);
        // The buffer runs one stage behind.
        let mut next_buffer = self.buffer;
        for stage in &self.stages {
            sources[CONSTANT] = stage.constant;
            sources[PREVIOUS] = std::array::from_fn(|channel| stage.recipes[channel].apply(&sources));
            sources[BUFFER] = next_buffer;
            next_buffer = std::array::from_fn(|channel| {
                sources[if stage.buffered[channel] { PREVIOUS } else { BUFFER }][channel]
            });
        }
        sources[PREVIOUS]
    }
}
