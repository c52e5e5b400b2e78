//! Joins the lists of overlapping chunks, so that each item appears once and in the text's order.

use std::ops::Range;

use crate::Quote;

/// What one chunk gave.
pub(super) struct Read<I> {
    pub range: Range<usize>,
    pub items: Vec<I>,
    pub quotes: Vec<(String, Quote)>,
}

struct Item<I> {
    value: I,
    /// Each quote, under its path inside the item.
    quotes: Vec<(String, Quote)>,
    /// Where its most telling quote starts; without one, where the item before it stands.
    place: usize,
    /// How far that quote is from the ends of its chunk.
    margin: usize,
    /// The number of the last chunk that gave it.
    chunk: usize,
}

fn span(quote: &Quote) -> Range<usize> {
    quote.span().unwrap_or_default()
}

fn overlap(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}

impl<I> Item<I> {
    fn quoted(&self) -> usize {
        self.quotes.iter().map(|(_, quote)| quote.text().len()).sum()
    }

    /// Whether some field of both has spans that `meet`, and no field has other words elsewhere.
    fn is(&self, other: &Self, meet: fn(&Range<usize>, &Range<usize>) -> bool) -> bool {
        let mut pairs = self.quotes.iter().filter_map(|(field, ours)| {
            Some((ours, &other.quotes.iter().find(|(theirs, _)| theirs == field)?.1))
        });
        let met = |ours, theirs| meet(&span(ours), &span(theirs));
        pairs.clone().any(|(ours, theirs)| met(ours, theirs))
            && pairs.all(|(ours, theirs)| met(ours, theirs) || ours.text() == theirs.text())
    }
}

fn items<I>(Read { range, items, quotes }: Read<I>, chunk: usize) -> Vec<Item<I>> {
    let (mut quotes, mut place) = (quotes.into_iter().peekable(), range.start);
    let item = |(index, value)| {
        let own = format!("items[{index}]");
        let quotes: Vec<_> =
            std::iter::from_fn(|| quotes.next_if(|(path, _)| path.starts_with(&own)))
                .map(|(path, quote)| (path[own.len()..].to_owned(), quote))
                .collect();
        // The rarer its words are in the chunk, the surer it is in the right place.
        let telling = quotes.iter().min_by_key(|(_, quote)| quote.occurrences());
        let span = telling.map_or(place..place, |(_, quote)| span(quote));
        place = span.start;
        let margin = span.start.saturating_sub(range.start).min(range.end.saturating_sub(span.end));
        Item { value, quotes, place, margin, chunk }
    };
    items.into_iter().enumerate().map(item).collect()
}

/// The items, and their quotes under the paths of the joined list.
pub(super) fn merge<I>(mut reads: Vec<Read<I>>) -> (Vec<I>, Vec<(String, Quote)>) {
    reads.sort_by_key(|read| (read.range.start, read.range.end));
    let (mut kept, mut open, mut covered) = (Vec::new(), Vec::<Item<I>>::new(), 0);
    for (chunk, read) in reads.into_iter().enumerate() {
        let range = read.range.clone();
        let reaches = |item: &Item<I>, part: &Range<usize>| {
            item.quotes.iter().any(|(_, quote)| overlap(&span(quote), part))
        };
        kept.extend(open.extract_if(.., |item| !reaches(item, &(range.start..usize::MAX))));
        let (mut shared, later): (Vec<_>, Vec<_>) =
            items(read, chunk).into_iter().partition(|item| reaches(item, &(0..covered)));
        // Equal spans pair first, so that a mention inside another is not taken for that one.
        for meet in [PartialEq::eq, overlap] {
            let pair = |item: Item<I>| {
                let Some(twin) =
                    open.iter_mut().find(|twin| twin.chunk != chunk && twin.is(&item, meet))
                else {
                    return Some(item);
                };
                twin.chunk = chunk;
                // The shorter may have been torn by a cut, and the nearer to one had less context.
                if (item.quoted(), item.margin) > (twin.quoted(), twin.margin) {
                    *twin = item;
                }
                None
            };
            shared = shared.into_iter().filter_map(pair).collect();
        }
        open.extend(shared.into_iter().chain(later));
        covered = covered.max(range.end);
    }
    kept.extend(open);
    kept.sort_by_key(|item| item.place);
    let mut quotes = Vec::new();
    let value = |(index, item): (usize, Item<I>)| {
        quotes.extend(
            item.quotes.into_iter().map(|(field, quote)| (format!("items[{index}]{field}"), quote)),
        );
        item.value
    };
    (kept.into_iter().enumerate().map(value).collect(), quotes)
}
