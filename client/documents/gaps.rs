//! Recognises an invalid item that has no place, because none of its quotes was found.
//!
//! Such an item still stands somewhere between its neighbours in the reply: in its gap. Two items
//! go in, and out comes whether the gap and the words show that they are one.

use deepseek_typed_quotes::overlap;

use super::places::Placed;
use super::value::{QuotesAlike, contains};

/// Whether two chunks mean the same row, where one of them or both could not place it.
pub(super) fn are_one_row<I>(text: &str, earlier: &Placed<I>, later: &Placed<I>) -> bool {
    match (earlier.is_invalid_without_place(), later.is_invalid_without_place()) {
        (true, true) => is_same_mistake(earlier, later),
        (true, false) => is_misquote_of(text, earlier, later),
        (false, true) => is_misquote_of(text, later, earlier),
        (false, false) => false,
    }
}

/// Both chunks wrote the same item, and the gap of one lies wholly inside the other's chunk.
fn is_same_mistake<I>(earlier: &Placed<I>, later: &Placed<I>) -> bool {
    let identity = |placed: &Placed<I>| placed.item.value.identity(QuotesAlike::ByPlace);
    let both_saw_a_gap =
        contains(&later.read_in, &earlier.gap) || contains(&earlier.read_in, &later.gap);
    both_saw_a_gap && overlap(&earlier.gap, &later.gap) && identity(earlier) == identity(later)
}

/// `placed` has a quote in the gap of `unplaced`, which has nearly the same words. A model writes
/// `Ada Byron` for a chunk that ends in `Ada`, or `Ada Biron` by mistake.
fn is_misquote_of<I>(text: &str, unplaced: &Placed<I>, placed: &Placed<I>) -> bool {
    let parts = unplaced.item.value.invalid_parts();
    let written: Vec<String> = parts.iter().flat_map(|part| part.rejected_strings()).collect();

    placed.item.value.spans().into_iter().any(|quote| {
        overlap(&quote.span, &unplaced.gap)
            && written.iter().any(|words| are_alike(words, &text[quote.span.clone()]))
    })
}

/// Whether a common start and a common end make up two thirds of the longer text.
fn are_alike(first: &str, second: &str) -> bool {
    let is_same = |(ours, theirs): &(char, char)| ours == theirs;
    let start = first.chars().zip(second.chars()).take_while(is_same).count();
    let end = first.chars().rev().zip(second.chars().rev()).take_while(is_same).count();

    let first_len = first.chars().count();
    let second_len = second.chars().count();
    // The start and the end may cover the same characters.
    let common = (start + end).min(first_len).min(second_len);
    3 * common >= 2 * first_len.max(second_len)
}

#[cfg(test)]
mod tests {
    use super::are_alike;

    #[test]
    fn a_slip_is_alike_and_another_name_is_not() {
        assert!(are_alike("Ada Biron", "Ada Byron"));
        assert!(are_alike("华东贸昜公司", "华东贸易公司"));
        assert!(!are_alike("Ada Holt", "Ada Byron"));
        assert!(!are_alike("aa", "aaaaaa"));
    }
}
