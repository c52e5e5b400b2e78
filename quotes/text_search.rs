//! Answers the decoder's questions about one text, and keeps what it has worked out.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use deepseek_typed_runtime::{
    Exact, Matches, Path, Placed, Problem, QuoteRecord, Search, Unplaced, lock, sort_by_key,
};

use crate::placing::Placer;
use crate::rows::Rows;
use crate::search::Finder;
use crate::warnings::warnings_by_rows;

/// Starts a search of `text`. Descriptors point to this function, and so link the search.
pub fn new_search(text: &str) -> Box<dyn Search> {
    let finder = Finder::new(text);
    Box::new(TextSearch {
        text: Arc::clone(finder.tokenized.rendered.original()),
        finder: Mutex::new(finder),
        numbers: OnceLock::new(),
        rows: OnceLock::new(),
        placer: Mutex::new(None),
    })
}

struct TextSearch {
    text: Arc<str>,
    finder: Mutex<Finder>,
    /// The places of each value that a number in the text can have.
    numbers: OnceLock<BTreeMap<Exact, Matches>>,
    rows: OnceLock<Rows>,
    /// There is none until a value has a quote.
    placer: Mutex<Option<Placer>>,
}

impl TextSearch {
    fn rows(&self) -> &Rows {
        self.rows.get_or_init(|| Rows::new(&self.text))
    }

    fn read_numbers(&self) -> BTreeMap<Exact, Matches> {
        let mut readings = lock(&self.finder).tokenized.number_readings();
        sort_by_key(&mut readings, |reading| reading.span.start);

        let mut places: BTreeMap<Exact, Vec<Range<usize>>> = BTreeMap::new();
        for reading in readings {
            let spans = places.entry(reading.value).or_default();
            if spans.last() != Some(&reading.span) {
                spans.push(reading.span);
            }
        }
        places.into_iter().map(|(value, spans)| (value, spans.into())).collect()
    }
}

impl Search for TextSearch {
    fn find(&self, words: &str) -> Option<Matches> {
        let matches = lock(&self.finder).find_all(words);
        if matches.is_empty() { None } else { Some(matches) }
    }

    fn find_number(&self, digits: &str) -> Option<Matches> {
        let value = Exact::of(digits)?;
        self.numbers.get_or_init(|| self.read_numbers()).get(&value).cloned()
    }

    fn contains(&self, words: &str) -> bool {
        lock(&self.finder).contains(words)
    }

    fn near_miss(&self, words: &str) -> Option<String> {
        lock(&self.finder).near_miss(words).map(|near_miss| near_miss.to_string())
    }

    fn place(&self, value: &Unplaced) -> Placed {
        lock(&self.placer).get_or_insert_default().place(&self.text, self.rows(), self, value)
    }

    fn restart(&self) {
        *lock(&self.placer) = None;
    }

    fn warnings(&self, offset: usize, quotes: &[(Path, QuoteRecord)]) -> Vec<Problem> {
        let quotes = quotes.iter().map(|(path, quote)| (path, quote));
        warnings_by_rows(self.rows(), offset, &Vec::from_iter(quotes))
    }
}
