use super::{Font, Pen, to_pixels};

/// Where a line sits in a paragraph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Align {
    /// Against the left edge.
    #[default]
    Left,
    /// In the middle.
    Centre,
    /// Against the right edge.
    Right,
}

impl Align {
    pub(super) fn indent(self, spare: i32) -> i32 {
        match self {
            Self::Left => 0,
            Self::Centre => spare / 2,
            Self::Right => spare,
        }
    }
}

/// The lines of wrapped text, each with its width. See [`Font::wrap`].
#[derive(Clone)]
pub struct Lines<'a> {
    font: &'a Font,
    rest: Option<&'a str>,
    width: i32,
}

impl<'a> Lines<'a> {
    pub(super) fn new(font: &'a Font, text: &'a str, width: i32) -> Self {
        Self { font, rest: Some(text).filter(|text| !text.is_empty()), width }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (&'a str, i32);

    fn next(&mut self) -> Option<Self::Item> {
        let is_space = |character| matches!(character, ' ' | '\t' | '\r');
        let (text, mut pen) = (self.rest.take()?, Pen::default());
        // The line up to its last mark, and up to the last place where it may break: a length and a width.
        let (mut line, mut breakable) = ((0, 0), None);
        for (at, character) in text.char_indices() {
            if character == '\n' {
                self.rest = Some(&text[at + 1..]).filter(|rest| !rest.is_empty());
                break;
            }
            self.font.step(&mut pen, character);
            if !is_space(character) {
                if to_pixels(pen.x) > self.width && line.0 > 0 {
                    line = breakable.unwrap_or(line);
                    self.rest = Some(text[line.0..].trim_start_matches(is_space));
                    break;
                }
                line = (at + character.len_utf8(), to_pixels(pen.x));
            }
            if line.0 > 0 && (is_space(character) || character == '-') {
                breakable = Some(line);
            }
        }
        Some((&text[..line.0], line.1))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Glyph, SUBPIXELS};
    use super::*;
    use alloc::vec;
    use alloc::vec::Vec;
    use retrohal_hal::ivec2;

    /// Every glyph is 10 wide, and `AV` is 3 closer.
    fn font() -> Font {
        let glyphs = " ?AV".chars().map(|character| Glyph { character, sprite: None, advance: 10 * SUBPIXELS });
        Font::new(glyphs.collect(), vec![([2, 3], -3 * SUBPIXELS as i16)], 12, Vec::new())
    }

    #[test]
    fn text_wraps_at_spaces_hyphens_and_inside_long_words() {
        let font = font();
        let lines: Vec<_> = font.wrap("one two  three-four\r\n\n  éééééééééé\n", 70).collect();
        assert_eq!(lines, [("one two", 70), ("three-", 60), ("four", 40), ("", 0), ("  ééééé", 70), ("ééééé", 50)]);
        assert_eq!(font.wrap("ab", 0).collect::<Vec<_>>(), [("a", 10), ("b", 10)]);
    }

    #[test]
    fn kerning_counts_in_order_and_not_across_lines() {
        assert_eq!(
            ["AV", "VA", "AAA\nVAV"].map(|text| font().measure(text)),
            [ivec2(17, 12), ivec2(20, 12), ivec2(30, 24)]
        );
    }
}
