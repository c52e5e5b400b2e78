//! The small parts of a review page: escaping, counts and the colours of fields.

use std::collections::HashMap;
use std::fmt::{self, Write};

/// Text that stays text, both inside an element and inside a quoted attribute.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A browser would drop a NUL without a trace.
        let visible = self.0.replace('\0', "\u{fffd}");
        f.write_str(&html_escape::encode_quoted_attribute(&visible))
    }
}

/// A number with its noun, as in `1 quote` and `3 quotes`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}

/// Gives each field a colour, which a page applies with the class `f0`, `f1` and so on.
#[derive(Default)]
pub(super) struct Palette {
    colours: HashMap<String, usize>,
}

impl Palette {
    /// Gives `path` a colour, and returns its number. `lines[2].total` and `lines[7].total` share one.
    pub(super) fn add(&mut self, path: &str) -> usize {
        let unused = self.colours.len();
        *self.colours.entry(without_indices(path)).or_insert(unused)
    }

    /// The number of the colour of a path that was added.
    pub(super) fn colour_of(&self, path: &str) -> usize {
        self.colours[&without_indices(path)]
    }

    /// Writes the CSS class of each colour that was given out.
    pub(super) fn write_classes(&self, out: &mut impl Write) -> fmt::Result {
        const YELLOW: usize = 95;
        // Steps of this many degrees keep any number of hues apart.
        const GOLDEN_ANGLE: usize = 137;

        for colour in 0..self.colours.len() {
            let hue = (YELLOW + colour * GOLDEN_ANGLE) % 360;
            writeln!(out, ".f{colour} {{ --hue: {hue} }}")?;
        }
        Ok(())
    }
}

/// Turns `lines[2].total` into `lines[].total`.
fn without_indices(path: &str) -> String {
    let mut field = String::new();
    for ch in path.chars() {
        let is_index = ch.is_ascii_digit() && field.ends_with('[');
        if !is_index {
            field.push(ch);
        }
    }
    field
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_quotation_marks_are_escaped() {
        let escaped = Escaped("<a b=\"c\" d='e'>&\0").to_string();
        assert_eq!(escaped, "&lt;a b=&quot;c&quot; d=&#x27;e&#x27;&gt;&amp;\u{fffd}");
    }

    #[test]
    fn a_field_has_one_colour_in_every_item() {
        let mut palette = Palette::default();
        let paths = ["lines[2].tax1", "lines[2].tax2", "lines[17].tax1"];
        assert_eq!(paths.map(|path| palette.add(path)), [0, 1, 0]);
    }
}
