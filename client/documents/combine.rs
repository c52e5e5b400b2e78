//! Combines what two chunks say about one item.
//!
//! Two values go in. If no part of one contradicts the other, a value comes out that has all that
//! either has. Otherwise they are two items, and nothing comes out.
//!
//! An invalid part gives way to a valid one that agrees with its good values. It never gives way
//! to null, which may only mean that the other chunk did not see it.

use std::ops::Range;

use deepseek_typed_quotes::{Quote, overlap};
use deepseek_typed_runtime::{Exact, QuoteRecord};

use super::value::{Field, InvalidValue, ItemValue, QuotesAlike, contains};

/// How far the two quotes of one field may differ.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tolerance {
    /// They must have the same span.
    SameSpan,
    /// One may also be a part of the other, because a chunk ended inside the words.
    CutShort,
    /// They may also be the same words in two places, if a chunk had a choice of places. This is
    /// for items that another quote of their own shows to be one.
    Misplaced,
}

/// What becomes of the good values of an invalid part that gives way to a valid one.
#[derive(Clone, Copy)]
pub(super) enum Salvage {
    /// They fill the valid part's nulls.
    FillNulls,
    Nothing,
}

/// The circumstances of combining an item of an earlier chunk with one of a later chunk.
#[derive(Clone, Copy)]
pub(super) struct Combiner<'a> {
    pub text: &'a str,
    pub earlier_chunk_end: usize,
    pub later_chunk_start: usize,
    /// The start of a quote that both items have.
    pub anchor: usize,
    pub tolerance: Tolerance,
    pub salvage: Salvage,
}

impl Combiner<'_> {
    /// All that either value says, or `None` if they differ.
    pub(super) fn combine(self, earlier: &ItemValue, later: &ItemValue) -> Option<ItemValue> {
        match (earlier, later) {
            (ItemValue::Null, given) | (given, ItemValue::Null) => Some(given.clone()),
            (ItemValue::Invalid(earlier), ItemValue::Invalid(later)) => {
                let fuller = self.fuller_invalid(earlier, later)?;
                Some(ItemValue::Invalid(Box::new(fuller.clone())))
            }
            (ItemValue::Invalid(invalid), valid) => {
                let filled = self.combine(&invalid.good_values(), valid)?;
                self.invalid_or_valid(invalid, valid, filled)
            }
            (valid, ItemValue::Invalid(invalid)) => {
                let filled = self.combine(valid, &invalid.good_values())?;
                self.invalid_or_valid(invalid, valid, filled)
            }
            (ItemValue::Quote(earlier), ItemValue::Quote(later)) => {
                self.quotes(earlier, later).map(ItemValue::Quote)
            }
            (ItemValue::Object(earlier), ItemValue::Object(later)) => {
                self.objects(earlier, later).map(ItemValue::Object)
            }
            (ItemValue::List(earlier), ItemValue::List(later)) => {
                self.lists(earlier, later).map(ItemValue::List)
            }
            (ItemValue::Entries(earlier), ItemValue::Entries(later)) => {
                self.lists(earlier, later).map(ItemValue::Entries)
            }
            (ItemValue::Number(ours), ItemValue::Number(theirs)) => {
                if Exact::of(ours) == Exact::of(theirs) { Some(earlier.clone()) } else { None }
            }
            _ => {
                if earlier == later {
                    Some(earlier.clone())
                } else {
                    None
                }
            }
        }
    }

    /// The part that has all that the other has. Two invalid parts never make a new one, because
    /// the caller is shown what the model wrote.
    fn fuller_invalid<'v>(
        self,
        earlier: &'v InvalidValue,
        later: &'v InvalidValue,
    ) -> Option<&'v InvalidValue> {
        let both = self.combine(&earlier.read, &later.read)?;
        let identity = both.identity(QuotesAlike::ByPlace);
        [earlier, later]
            .into_iter()
            .find(|part| part.read.identity(QuotesAlike::ByPlace) == identity)
    }

    /// Chooses between two parts that agree. `filled` is `valid` with the good values of `invalid`.
    fn invalid_or_valid(
        self,
        invalid: &InvalidValue,
        valid: &ItemValue,
        filled: ItemValue,
    ) -> Option<ItemValue> {
        if invalid.is_mended_by(valid) {
            return Some(match self.salvage {
                Salvage::FillNulls => filled,
                Salvage::Nothing => valid.clone(),
            });
        }

        // The problem stands. If the valid part has something of its own, both must be kept.
        let both = self.combine(&invalid.read, valid)?;
        if both.without_nulls() != invalid.read.without_nulls() {
            return None;
        }
        Some(ItemValue::Invalid(Box::new(invalid.clone())))
    }

    fn quotes(self, earlier: &Quote, later: &Quote) -> Option<Quote> {
        let earlier_span = earlier.span()?;
        let later_span = later.span()?;
        if earlier_span == later_span {
            return Some(earlier.clone());
        }
        if self.tolerance == Tolerance::SameSpan {
            return None;
        }

        if contains(&earlier_span, &later_span) {
            return Some(earlier.clone());
        }
        if contains(&later_span, &earlier_span) {
            return Some(later.clone());
        }
        if self.are_both_cut_short(&earlier_span, &later_span) {
            let whole = earlier_span.start..later_span.end;
            return Some(QuoteRecord::found(&self.text[whole.clone()], Some(whole), 1).into());
        }

        let had_a_choice = earlier.occurrences() > 1 || later.occurrences() > 1;
        if self.tolerance == Tolerance::Misplaced && had_a_choice && earlier.text() == later.text()
        {
            let later_is_nearer =
                later_span.start.abs_diff(self.anchor) < earlier_span.start.abs_diff(self.anchor);
            return Some(if later_is_nearer { later.clone() } else { earlier.clone() });
        }
        None
    }

    /// Whether the spans are the head and the tail of a passage that neither chunk had whole: the
    /// first runs to the end of its chunk, and the second from the start of its own.
    fn are_both_cut_short(self, head: &Range<usize>, tail: &Range<usize>) -> bool {
        let has_no_words = |range: Range<usize>| {
            self.text.get(range).is_some_and(|rest| !rest.contains(char::is_alphanumeric))
        };
        head.start < tail.start
            && overlap(head, tail)
            && has_no_words(head.end..self.earlier_chunk_end)
            && has_no_words(self.later_chunk_start..tail.start)
    }

    /// A key that is left out, as that of a field with a default may be, counts as null.
    fn objects(self, earlier: &[Field], later: &[Field]) -> Option<Vec<Field>> {
        let mut fields = earlier.to_vec();
        for field in later {
            match fields.iter_mut().find(|known| known.key == field.key) {
                Some(known) => known.value = self.combine(&known.value, &field.value)?,
                None => fields.push(field.clone()),
            }
        }
        Some(fields)
    }

    /// The earlier chunk may lack the end of a list, and the later one its start.
    fn lists(self, earlier: &[ItemValue], later: &[ItemValue]) -> Option<Vec<ItemValue>> {
        // In a list, the same words in another place are another element.
        let tolerance = match self.tolerance {
            Tolerance::Misplaced => Tolerance::CutShort,
            stricter => stricter,
        };
        let in_list = Self { tolerance, ..self };

        if let Some(offset) = position_by_place(earlier, later) {
            return in_list.aligned(earlier, later, offset);
        }
        // With no place to go by, one list must be the start or the end of the other.
        let same_end = earlier.len().saturating_sub(later.len());
        [0, same_end]
            .into_iter()
            .filter(|&offset| !rests_on_invalid_parts(earlier, later, offset))
            .find_map(|offset| in_list.aligned(earlier, later, offset))
    }

    /// Combines two lists, given that `later` starts at the index `offset` of `earlier`.
    fn aligned(
        self,
        earlier: &[ItemValue],
        later: &[ItemValue],
        offset: usize,
    ) -> Option<Vec<ItemValue>> {
        let mut elements = earlier.to_vec();
        for (index, element) in later.iter().enumerate() {
            match elements.get_mut(offset + index) {
                Some(known) => *known = self.combine(known, element)?,
                None => elements.push(element.clone()),
            }
        }
        Some(elements)
    }
}

/// The index in `earlier` at which `later` starts, going by its first element that has a place.
fn position_by_place(earlier: &[ItemValue], later: &[ItemValue]) -> Option<usize> {
    let (index, wanted) = later
        .iter()
        .enumerate()
        .find_map(|(index, element)| Some((index, element.spans().pop()?)))?;
    let position = earlier.iter().position(|element| {
        let spans = element.spans();
        spans.iter().any(|own| own.field == wanted.field && overlap(&own.span, &wanted.span))
    })?;
    position.checked_sub(index)
}

/// Whether lists of unequal length would meet only in invalid elements, which agree with nearly
/// anything. Nothing shows that `[1, invalid]` ends with what `[5]` starts with.
fn rests_on_invalid_parts(earlier: &[ItemValue], later: &[ItemValue], offset: usize) -> bool {
    let is_invalid = |element: &ItemValue| matches!(element, ItemValue::Invalid(_));
    let mut pairs = earlier[offset..].iter().zip(later).peekable();
    earlier.len() != later.len()
        && pairs.peek().is_some()
        && pairs.all(|(ours, theirs)| is_invalid(ours) != is_invalid(theirs))
}

#[cfg(test)]
mod tests {
    use super::ItemValue::{List, Null};
    use super::*;

    /// The earlier chunk ends after `Byron `, and the later one starts at `Ada`.
    const TEXT: &str = "Dr. Ada Byron of Oslo paid Oslo";

    fn combined(tolerance: Tolerance, earlier: &ItemValue, later: &ItemValue) -> Option<ItemValue> {
        Combiner {
            text: TEXT,
            earlier_chunk_end: 14,
            later_chunk_start: 4,
            anchor: 4,
            tolerance,
            salvage: Salvage::FillNulls,
        }
        .combine(earlier, later)
    }

    fn quote(span: Range<usize>) -> ItemValue {
        ItemValue::quoting(TEXT, span)
    }

    fn pair(first: ItemValue, second: ItemValue) -> ItemValue {
        ItemValue::object([("first", first), ("second", second)])
    }

    fn numbers(digits: &[&str]) -> ItemValue {
        List(digits.iter().copied().map(ItemValue::number).collect())
    }

    #[test]
    fn a_null_on_either_side_is_filled() {
        let earlier = pair(quote(0..3), Null);
        let later = pair(Null, ItemValue::number("5"));
        let whole = pair(quote(0..3), ItemValue::number("5"));
        assert_eq!(combined(Tolerance::SameSpan, &earlier, &later), Some(whole));
    }

    #[test]
    fn numbers_are_compared_by_value() {
        let five = ItemValue::number("5");
        assert!(combined(Tolerance::SameSpan, &five, &ItemValue::number("5.0")).is_some());
        assert!(combined(Tolerance::Misplaced, &five, &ItemValue::number("5.01")).is_none());
    }

    #[test]
    fn a_quote_that_was_cut_short_gives_way_to_the_whole_one() {
        assert_eq!(combined(Tolerance::CutShort, &quote(4..13), &quote(4..21)), Some(quote(4..21)));
        assert_eq!(combined(Tolerance::SameSpan, &quote(4..13), &quote(4..21)), None);
    }

    #[test]
    fn a_head_and_a_tail_are_joined_only_if_both_reach_their_cut() {
        assert_eq!(combined(Tolerance::CutShort, &quote(0..13), &quote(4..21)), Some(quote(0..21)));
        assert_eq!(combined(Tolerance::CutShort, &quote(0..7), &quote(4..21)), None);
    }

    #[test]
    fn of_two_places_for_the_same_words_the_one_nearer_the_anchor_is_kept() {
        let near = quote(17..21);
        let far = quote(27..31);
        assert_eq!(combined(Tolerance::Misplaced, &far, &near), Some(near.clone()));
        assert_eq!(combined(Tolerance::CutShort, &far, &near), None);
    }

    #[test]
    fn lists_of_quotes_are_joined_where_they_meet() {
        let earlier = List(vec![quote(0..3), quote(4..7)]);
        let later = List(vec![quote(4..7), quote(17..21)]);
        let whole = List(vec![quote(0..3), quote(4..7), quote(17..21)]);
        assert_eq!(combined(Tolerance::SameSpan, &earlier, &later), Some(whole));
    }

    #[test]
    fn a_plain_list_gives_way_only_to_one_that_it_starts_or_ends() {
        let whole = numbers(&["1", "2"]);
        let merged = |earlier, later| combined(Tolerance::CutShort, earlier, later);
        let start = numbers(&["1"]);
        let end = numbers(&["2"]);
        let shifted = numbers(&["2", "3"]);
        assert_eq!(merged(&start, &whole).as_ref(), Some(&whole));
        assert_eq!(merged(&whole, &end).as_ref(), Some(&whole));
        assert_eq!(merged(&whole, &shifted), None);
    }
}
