use color_quant::NeuQuant;
use retrohal_hal::Color;

/// Below this many pixels the quantiser learns too little, so they are shown to it again.
const LEAST_LESSON: usize = 16_384;

/// Up to 256 colours, and a way to find the nearest.
#[derive(Default)]
pub struct Palette {
    colors: Vec<Color>,
    /// Without it, `colors` are sorted.
    quantiser: Option<NeuQuant>,
}

impl Palette {
    /// `colors` are sorted.
    pub fn exact(colors: Vec<Color>) -> Self {
        Self { colors, quantiser: None }
    }

    /// At most `len` colours that suit `pixels`. If any is invisible, the last colour is too.
    pub fn reduced(pixels: &[Color], len: usize, is_careful: bool) -> Self {
        let mut visible: Vec<_> = pixels.iter().copied().filter(|pixel| pixel.a > 0).collect();
        let (has_holes, is_solid) = (visible.len() < pixels.len(), visible.iter().all(|pixel| pixel.a == 255));
        if visible.is_empty() {
            return Self::exact(vec![Color::CLEAR]);
        }
        visible = visible.repeat(LEAST_LESSON.div_ceil(visible.len()));
        let skip = (visible.len() / if is_careful { 8 * LEAST_LESSON } else { LEAST_LESSON / 2 }).clamp(1, 30);
        let quantiser = NeuQuant::new(skip as i32, len - usize::from(has_holes), bytemuck::cast_slice(&visible));
        let learnt = quantiser.color_map_rgba();
        let colors = learnt.as_chunks::<4>().0.iter().map(|&color| Color::from(color));
        let colors = colors.map(|color| if is_solid { color.with_alpha(255) } else { color });
        Self { colors: colors.chain(has_holes.then_some(Color::CLEAR)).collect(), quantiser: Some(quantiser) }
    }

    pub fn colors(&self) -> &[Color] {
        &self.colors
    }

    /// The entry nearest to `color`.
    #[inline]
    pub fn index(&self, color: Color) -> u8 {
        let distance = |other: &Color| {
            other.to_array().iter().zip(color.to_array()).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
        };
        let nearest = |_| (0..self.colors.len()).min_by_key(|&index| distance(&self.colors[index])).unwrap_or(0);
        (match &self.quantiser {
            Some(_) if color.a == 0 && self.colors.last() == Some(&Color::CLEAR) => self.colors.len() - 1,
            Some(quantiser) => quantiser.index_of(&color.to_array()),
            None => self.colors.binary_search(&color).unwrap_or_else(nearest),
        }) as u8
    }
}
