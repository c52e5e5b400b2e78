//! Walks the groups of a value from the outside in, and gives each quote its span.

use std::cmp::Reverse;
use std::ops::Range;

use deepseek_typed_runtime::lean::sort_by_key;
use deepseek_typed_runtime::{MatchesId, Placed, Search, Unplaced};

use super::anchor::{Evidence, Sequence, find_pivot};
use super::claims::Claims;
use super::nearest::{Level, Pivot, Surroundings};
use super::outline::{Child, FieldId, FieldIds, Group, Outliner, Term};
use crate::rows::Rows;

/// The most quotes that help to find one row, besides the anchor.
const MAX_EVIDENCE: usize = 12;
/// A child with more quotes than this is not expected to fit in its parent's row or paragraph.
const MAX_CONFINED_QUOTES: usize = 32;

const WHOLE_TEXT: Range<usize> = 0..usize::MAX;

/// What the quotes that were placed so far have left behind. A new value needs a new placer.
#[derive(Default)]
pub(crate) struct Placer {
    fields: FieldIds,
    claims: Claims,
    /// If the value is a list, it goes on from one call to the next.
    root_items: Sequence,
}

impl Placer {
    /// Places the quotes of `value`. If that is a list, its items follow those of earlier calls.
    pub(crate) fn place(
        &mut self,
        text: &str,
        rows: &Rows,
        search: &dyn Search,
        value: &Unplaced,
    ) -> Placed {
        let mut outliner = Outliner { value, search, fields: &mut self.fields, order: 0 };
        let Some(root) = outliner.group(value.root, FieldId::default()) else {
            return Placed::default();
        };

        let mut walk = Walk { text, rows, claims: &mut self.claims, placed: Placed::default() };
        walk.announce(&root);
        if value.root.items().is_some() {
            for item in root.children.iter().flat_map(Child::groups) {
                walk.place_group(item, Level::Nested, &WHOLE_TEXT, &mut self.root_items);
            }
        } else {
            walk.place_group(&root, Level::Root, &WHOLE_TEXT, &mut Sequence::default());
        }
        walk.placed
    }
}

struct Walk<'a> {
    text: &'a str,
    rows: &'a Rows,
    claims: &'a mut Claims,
    placed: Placed,
}

/// One group, while it is being placed.
struct Site<'a> {
    group: &'a Group,
    level: Level,
    /// The bytes that it is confined to.
    scope: &'a Range<usize>,
    pivot: Pivot,
}

/// A quote that has its place.
struct Choice<'a> {
    quote: &'a Term,
    span: Range<usize>,
    /// The start of its row, if another term of the group showed it the way there.
    row: Option<usize>,
}

impl Walk<'_> {
    fn announce(&mut self, group: &Group) {
        for quote in &group.quotes {
            self.claims.announce(quote);
        }
        for inner in group.children.iter().flat_map(Child::groups) {
            self.announce(inner);
        }
    }

    fn place_group(
        &mut self,
        group: &Group,
        level: Level,
        scope: &Range<usize>,
        sequence: &mut Sequence,
    ) {
        let Some(evidence) = evidence(group, level) else {
            for child in &group.children {
                self.place_child(child, scope, 0);
            }
            return;
        };
        let previous_item_end = sequence.cursor;
        let pivot = find_pivot(self.rows, self.claims, &evidence, scope, sequence);
        let mut site = Site { group, level, scope, pivot };

        let mut waiting = rarest_first(&group.quotes);
        let mut choices = Vec::new();

        // What is in the pivot's row is placed first. The rest waits for the children, so that an
        // invoice's total does not take the equal amount of one of its lines.
        let is_guess = level == Level::Root && !site.pivot.is_certain;
        if !is_guess {
            waiting.retain(|quote| !self.try_in_row(quote, &site, &site.pivot, &mut choices));
        }
        for child in &group.children {
            let inner_scope = if is_guess { scope.clone() } else { self.scope_of(child, &site) };
            let start = self.start_of(child, &site, previous_item_end);
            self.place_child(child, &inner_scope, start);
        }
        if is_guess && !group.children.is_empty() {
            site.pivot =
                find_pivot(self.rows, self.claims, &evidence, scope, &mut Sequence::default());
        }
        for quote in waiting {
            self.place_outside_row(quote, &site, &mut choices);
        }

        sequence.cursor = site.pivot.span.end;
        self.record(choices);
    }

    fn place_child(&mut self, child: &Child, scope: &Range<usize>, start: usize) {
        let mut sequence = Sequence::starting_at(start);
        for group in child.groups() {
            self.place_group(group, Level::Nested, scope, &mut sequence);
        }
    }

    fn surroundings<'s>(&'s self, site: &'s Site) -> Surroundings<'s> {
        Surroundings {
            text: self.text,
            rows: self.rows,
            claims: self.claims,
            scope: site.scope,
            level: site.level,
        }
    }

    /// Places `quote` in the row of `pivot` if it can, and says whether it did.
    fn try_in_row<'g>(
        &mut self,
        quote: &'g Term,
        site: &Site,
        pivot: &Pivot,
        choices: &mut Vec<Choice<'g>>,
    ) -> bool {
        let nearest = self.surroundings(site).nearest(quote, pivot);
        if nearest.distance.in_other_row || nearest.distance.is_contested {
            return false;
        }
        let row = Some(self.rows.row_around(&pivot.span).start);
        self.claims.take(quote.field, &nearest.span);
        choices.push(Choice { quote, span: nearest.span, row });
        true
    }

    /// Places `quote` beside another term that the text has only once, or else nearest to the pivot.
    fn place_outside_row<'g>(
        &mut self,
        quote: &'g Term,
        site: &Site,
        choices: &mut Vec<Choice<'g>>,
    ) {
        if quote.matches.len() > 1 {
            let mut landmarks = site.group.terms();
            landmarks.retain(|term| term.matches.len() == 1);
            sort_by_key(&mut landmarks, |term| term.order.abs_diff(quote.order));
            for term in landmarks.into_iter().take(MAX_EVIDENCE) {
                let pivot =
                    Pivot { span: term.matches[0].clone(), order: term.order, is_certain: true };
                if self.try_in_row(quote, site, &pivot, choices) {
                    return;
                }
            }
        }
        let nearest = self.surroundings(site).nearest(quote, &site.pivot);
        self.claims.take(quote.field, &nearest.span);
        choices.push(Choice { quote, span: nearest.span, row: None });
    }

    /// The smallest of the parent's clause, row and paragraph that has room for all the quotes of
    /// `child`, or else all that the parent may use.
    fn scope_of(&self, child: &Child, site: &Site) -> Range<usize> {
        let quotes = child.first_quotes(MAX_CONFINED_QUOTES + 1);
        let has_room = |bytes: &Range<usize>| {
            quotes.iter().all(|quote| {
                let copies = quotes.iter().filter(|other| other.matches.id() == quote.matches.id());
                quote.count_in(bytes) >= copies.count()
            })
        };
        if quotes.len() > MAX_CONFINED_QUOTES {
            return site.scope.clone();
        }
        let units = [
            self.rows.clause_around(&site.pivot.span),
            self.rows.row_around(&site.pivot.span),
            self.rows.paragraph_around(&site.pivot.span),
        ];
        units.into_iter().find(has_room).unwrap_or_else(|| site.scope.clone())
    }

    /// The byte from which `child` is expected: the row of the term just before it, such as the
    /// number of the invoice whose lines it lists.
    fn start_of(&self, child: &Child, site: &Site, previous_item_end: usize) -> usize {
        let pivot = &site.pivot;
        let first_order = child.first_quotes(1).first().map_or(0, |quote| quote.order);
        if site.level == Level::Root {
            return 0;
        }
        if pivot.order <= first_order {
            return self.rows.row_around(&pivot.span).start;
        }

        // The pivot comes after the child, as a total does. The item began after the previous one.
        let earliest = if previous_item_end <= pivot.span.start { previous_item_end } else { 0 };
        let mut start = earliest;
        for term in site.group.terms().into_iter().filter(|term| term.order < first_order) {
            if let Some(heading) = term.matches[..term.matches.first_from(pivot.span.start)].last()
            {
                start = start.max(heading.start);
            }
        }
        start
    }

    /// Stores the spans. Equal quotes that nothing else tells apart get theirs in the order of
    /// their fields, as a price and an amount that are both `5.00` do.
    fn record(&mut self, mut choices: Vec<Choice>) {
        let kind = |choice: &Choice| -> (MatchesId, Option<usize>) {
            (choice.quote.matches.id(), choice.row)
        };
        sort_by_key(&mut choices, |choice| (kind(choice), choice.quote.order));
        for equals in choices.chunk_by(|one, other| kind(one) == kind(other)) {
            let mut spans: Vec<_> = equals.iter().map(|choice| choice.span.clone()).collect();
            sort_by_key(&mut spans, |span| span.start);
            for (choice, span) in equals.iter().zip(spans) {
                self.placed.insert(choice.quote.node, span);
            }
        }
    }
}

/// The quote with the fewest matches comes first, and among those the longest.
fn rarest_first(quotes: &[Term]) -> Vec<&Term> {
    let mut sorted = Vec::from_iter(quotes);
    sort_by_key(&mut sorted, |quote| (quote.matches.len(), Reverse(quote.matches[0].len())));
    sorted
}

/// The terms that find the row of `group`. An item counts the quotes inside its children too,
/// because its own may be the same in every row. The root has none unless it has terms of its own.
fn evidence(group: &Group, level: Level) -> Option<Evidence<'_>> {
    let mut quotes = rarest_first(&group.quotes);
    if level == Level::Nested || (quotes.is_empty() && !group.hints.is_empty()) {
        for child in &group.children {
            quotes.extend(child.first_quotes(MAX_EVIDENCE.saturating_sub(quotes.len())));
        }
    }

    let (anchor, others) = quotes.split_first()?;
    let mut others = others[..others.len().min(MAX_EVIDENCE)].to_vec();
    let quote_count = others.len();
    others.extend(&group.hints);
    Some(Evidence { anchor, others, quote_count })
}
