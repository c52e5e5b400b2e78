//! Removes the layout tokens from the text of a recognised page.
//!
//! A block of a page starts with a reference and a box. In DeepSeek's documentation the reference
//! holds the block's words. On the live service it is reported to hold a label, and the words follow:
//!
//! ```text
//! <｜ref｜>Lease<｜/ref｜><｜box｜>[[52, 40, 948, 96]]<｜/box｜>
//! <｜ref｜>sub_title<｜/ref｜><｜box｜>[[52, 40, 948, 96]]<｜/box｜>Lease
//! ```
//!
//! Both give `Lease`. Anything else, such as the HTML of a table, stays as it is.

/// The tokens are written with U+FF5C, or with ASCII bars as in the open model's output.
const BARS: [char; 2] = ['｜', '|'];

/// Labels that are known for what they are even with no words after them, as on a picture.
const LABELS: [&str; 11] = [
    "text",
    "title",
    "sub_title",
    "table",
    "table_caption",
    "table_footnote",
    "image",
    "image_caption",
    "figure",
    "figure_title",
    "equation",
];

/// A piece of a page's text, by the token that stands before it.
enum Segment<'a> {
    /// After `<｜ref｜>`: a label, or the block's words.
    Reference(&'a str),
    /// After `<｜box｜>`. On a page that was cut off, the closing token may be missing.
    Coordinates,
    /// After a closing token, or at the start of the page.
    Words(&'a str),
}

/// The words of a page, without white space around them.
pub(super) fn plain_text(page: &str) -> String {
    let segments = split(page);
    let mut text = String::new();
    let mut is_after_label = false;

    for (index, segment) in segments.iter().enumerate() {
        match *segment {
            Segment::Reference(reference) => {
                // Two blocks with nothing between them must not become one word.
                if !text.ends_with(char::is_whitespace) {
                    text.push('\n');
                }
                is_after_label = is_label(reference, &segments[index + 1..]);
                if !is_after_label {
                    text.push_str(reference);
                }
            }
            Segment::Coordinates => {}
            // The label stood on a line of its own, which goes with it.
            Segment::Words(words) if is_after_label => {
                text.push_str(words.trim_start_matches(['\r', '\n']));
            }
            Segment::Words(words) => text.push_str(words),
        }
    }
    text.trim().to_owned()
}

/// Whether a reference holds the kind of its block. `rest` is the page after it.
fn is_label(reference: &str, rest: &[Segment]) -> bool {
    let name = reference.trim();
    if rest.is_empty() {
        // The page was cut off inside the reference, as in `sub_ti`.
        return LABELS.iter().any(|label| label.starts_with(name));
    }
    if LABELS.contains(&name) {
        return true;
    }

    // The service may have more labels than we know. A block with words of its own shows one.
    let is_snake_case = name.chars().all(|ch| ch.is_ascii_lowercase() || ch == '_');
    is_snake_case && block_has_words(rest)
}

fn block_has_words(rest: &[Segment]) -> bool {
    for segment in rest {
        match segment {
            Segment::Reference(_) => return false,
            Segment::Words(words) if !words.trim().is_empty() => return true,
            Segment::Words(_) | Segment::Coordinates => {}
        }
    }
    false
}

#[derive(Clone, Copy)]
enum Token {
    OpenReference,
    OpenBox,
    Close,
}

impl Token {
    /// The token that `text` starts with, and the text after it.
    fn strip_from(text: &str) -> Option<(Self, &str)> {
        let inside = text.strip_prefix('<')?.strip_prefix(BARS)?;
        let after_name = inside.trim_start_matches(|ch: char| ch.is_ascii_lowercase() || ch == '/');
        let token = match &inside[..inside.len() - after_name.len()] {
            "ref" => Self::OpenReference,
            "box" | "det" => Self::OpenBox,
            "/ref" | "/box" | "/det" => Self::Close,
            _ => return None,
        };
        let rest = after_name.strip_prefix(BARS)?.strip_prefix('>')?;
        Some((token, rest))
    }

    fn segment(self, text_after: &str) -> Segment<'_> {
        match self {
            Self::OpenReference => Segment::Reference(text_after),
            Self::OpenBox => Segment::Coordinates,
            Self::Close => Segment::Words(text_after),
        }
    }
}

fn split(page: &str) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let mut last_token = Token::Close;
    let mut segment_start = 0;

    for (offset, _) in page.match_indices('<') {
        if let Some((token, rest)) = Token::strip_from(&page[offset..]) {
            segments.push(last_token.segment(&page[segment_start..offset]));
            last_token = token;
            segment_start = page.len() - rest.len();
        }
    }
    segments.push(last_token.segment(&page[segment_start..]));
    segments
}

#[cfg(test)]
mod tests {
    use super::plain_text;

    /// Writes `{name}` as a reference with its box.
    fn page(short: &str) -> String {
        short.replace('{', "<｜ref｜>").replace('}', "<｜/ref｜><｜box｜>[[1, 2, 3, 4]]<｜/box｜>")
    }

    #[test]
    fn labels_go_and_words_stay() {
        let cases = [
            ("words in the reference", "{Lease}{Rent is due.}", "Lease\nRent is due."),
            ("labels", "{sub_title}\n## Lease\n\n{text}\nRent.", "## Lease\n\nRent."),
            ("labels with no line ends", "{title}Lease{text}Rent.", "Lease\nRent."),
            ("Windows line ends", "{text}\r\nOne.\r\n{text}\r\nTwo.", "One.\r\nTwo."),
            ("a picture", "{text}\nOne.\n{image}\n\n{text}\nTwo.", "One.\nTwo."),
            ("only a picture", "{image}\n", ""),
            ("an unknown label", "{page_footer}\n3{aside}Note", "3\nNote"),
            ("a lower-case word", "{total}\n{12}", "total\n12"),
            ("a label's word in the text", "{text}\ntable\nsub_title", "table\nsub_title"),
            ("a capital", "{Title}", "Title"),
            ("HTML", "{table}<td>a < b</td><|x|>", "<td>a < b</td><|x|>"),
            ("no tokens", " # Lease\n\ntext\n", "# Lease\n\ntext"),
            ("ASCII bars", "<|ref|>text<|/ref|><|det|>[[1]]<|/det|>\nRent.", "Rent."),
            ("cut off in a label", "{text}Rent.{sub_ti", "Rent."),
            ("cut off in words", "{Rent is", "Rent is"),
            ("cut off in a box", "{text}Rent.{text<｜/ref｜><｜box｜>[[1,", "Rent."),
        ];
        let mut wrong = Vec::new();
        for (name, short, expected) in cases {
            let text = plain_text(&page(short));
            if text != expected {
                wrong.push(format!("{name}: {text:?}"));
            }
        }
        assert_eq!(wrong, [""; 0]);
    }
}
