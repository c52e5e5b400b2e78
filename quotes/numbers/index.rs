//! Holds the places of every value that a number of a text can have.

use deepseek_typed_runtime::lean::sort_by_key;
use deepseek_typed_runtime::{Exact, Matches};

use super::token::NumberReading;

pub(crate) struct NumberIndex {
    readings: Vec<NumberReading>,
    /// In order of value.
    values: Vec<Value>,
}

struct Value {
    /// The index of a reading that has it.
    reading: usize,
    places: Matches,
}

impl NumberIndex {
    pub(crate) fn new(readings: Vec<NumberReading>) -> Self {
        let value_of = |index: &usize| &readings[*index].value;
        let mut order = Vec::from_iter(0..readings.len());
        sort_by_key(&mut order, value_of);

        let mut values = Vec::new();
        for equals in order.chunk_by(|one, other| value_of(one) == value_of(other)) {
            let spans = equals.iter().map(|index| readings[*index].span.clone()).collect();
            values.push(Value { reading: equals[0], places: Matches::in_order(spans) });
        }
        Self { readings, values }
    }

    pub(crate) fn find(&self, value: &Exact) -> Option<Matches> {
        let compare = |known: &Value| self.readings[known.reading].value.cmp(value);
        let index = self.values.binary_search_by(compare).ok()?;
        Some(self.values[index].places.clone())
    }
}
