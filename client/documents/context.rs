//! What a chunk lacks because it stands further up in the text: its headings, and the caption, the
//! header and the section of its first row.
//!
//! The range of a chunk goes in, and the message to send before it comes out. Without that message
//! the model has to guess the columns of every chunk but the first.

use std::ops::Range;

use super::rows::Outline;

/// Opens the message. The rest of it is the caller's text.
const LEAD: &str = "Context only: the next message is a part of a longer text, and stands under \
                    the lines below. Extract nothing from these lines, and do not quote them.";

/// The message repeats at most this much of one heading, so that its size has a bound.
const MAX_HEADING_BYTES: usize = 300;

/// The same for a line of a table's header.
const MAX_LABEL_BYTES: usize = 4_000;

/// The message to send before `chunk`, or `None` if the chunk lacks nothing.
pub(super) fn context_message(outline: &Outline, chunk: &Range<usize>) -> Option<String> {
    let text = outline.text;
    let start = chunk.end - text[chunk.clone()].trim_start().len();
    let blocks = outline.blocks_in(&(start..chunk.end));

    let headings = outline.headings_of(blocks.start);
    let mut above = [headings.clone(), outline.labels_of(blocks)].concat();
    above.retain(|&block| outline.trimmed_span(block).start < start);
    above.sort_unstable();

    let mut message = LEAD.to_owned();
    let mut is_apart = true;
    for &block in &above {
        let is_heading = headings.contains(&block);
        message.push_str(if is_apart || is_heading { "\n\n" } else { "\n" });
        is_apart = is_heading;

        // The spaces before a header's names show which columns they stand over.
        let line = outline.text_of(block).trim_start_matches('\u{feff}').trim_end();
        let max_bytes = if is_heading { MAX_HEADING_BYTES } else { MAX_LABEL_BYTES };
        message.push_str(&line[..line.floor_char_boundary(max_bytes)]);
    }
    (!above.is_empty()).then_some(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    const REPORT: &str = "Report\n======\n\nIntro.\n\n## March\n\n### Rent\n\nPaid.\n\n## April\n\n\
                          | who | sum |\n|---|---|\n| Ada | 5 |\n| Bob | 6 |\n\nThat is all.\n\n\
                          ```\n# a comment\n```\nThe end.";

    /// What follows the lead in the message for a chunk that starts at `first_words`.
    fn context(text: &str, first_words: &str) -> Option<String> {
        let chunk = text.find(first_words).unwrap()..text.len();
        let message = context_message(&Outline::new(text), &chunk)?;
        Some(message.strip_prefix(LEAD).unwrap().trim_start().to_owned())
    }

    #[test]
    fn the_first_chunk_needs_no_context() {
        assert_eq!(context(REPORT, "Report"), None);
    }

    #[test]
    fn plain_prose_needs_no_context() {
        assert_eq!(context("One.\n\n#2 is next.\n\nThree.", "Three"), None);
    }

    #[test]
    fn a_chunk_gets_the_heading_of_each_section_around_it() {
        assert_eq!(context(REPORT, "Paid").unwrap(), "Report\n\n## March\n\n### Rent");
    }

    #[test]
    fn a_chunk_that_starts_a_section_gets_no_heading_of_the_one_before() {
        assert_eq!(context(REPORT, "## April").unwrap(), "Report");
    }

    #[test]
    fn a_chunk_that_starts_below_a_header_gets_it() {
        let expected = "Report\n\n## April\n\n| who | sum |\n|---|---|";
        assert_eq!(context(REPORT, "| Bob").unwrap(), expected);
    }

    #[test]
    fn a_chunk_that_has_the_header_or_none_of_the_rows_gets_no_header() {
        assert_eq!(context(REPORT, "| who").unwrap(), "Report\n\n## April");
        assert_eq!(context(REPORT, "That is").unwrap(), "Report\n\n## April");
    }

    #[test]
    fn a_comment_in_code_is_no_heading() {
        assert_eq!(context(REPORT, "The end").unwrap(), "Report\n\n## April");
    }

    #[test]
    fn a_huge_heading_is_cut_short() {
        let text = format!("# {}\n\nBody.", "é".repeat(5_000));
        assert_eq!(context(&text, "Body").unwrap().len(), MAX_HEADING_BYTES);
    }
}
