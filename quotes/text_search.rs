//! Answers the decoder's questions about one text, and keeps what it has worked out.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use deepseek_typed_runtime::{Exact, Finished, Matches, Placed, Problem, Search, Unplaced, lock};

use crate::dates::DateIndex;
use crate::numbers::NumberIndex;
use crate::placing::Placer;
use crate::rows::Rows;
use crate::search::{Finder, InterruptedFinder};
use crate::warnings::warnings;

/// Starts a search of `text`. Descriptors point to this function, and so link the search.
pub fn new_search(text: &str) -> Box<dyn Search> {
    let finder = Finder::new(text);
    Box::new(TextSearch {
        text: Arc::clone(finder.tokenized.rendered.original()),
        finder: Mutex::new(finder),
        interrupted: OnceLock::new(),
        numbers: OnceLock::new(),
        dates: OnceLock::new(),
        rows: OnceLock::new(),
        placer: Mutex::new(None),
    })
}

struct TextSearch {
    text: Arc<str>,
    finder: Mutex<Finder>,
    /// There is none until some words are not found in one piece.
    interrupted: OnceLock<Mutex<InterruptedFinder>>,
    numbers: OnceLock<NumberIndex>,
    dates: OnceLock<DateIndex>,
    rows: OnceLock<Rows>,
    /// There is none until a value has a quote.
    placer: Mutex<Option<Placer>>,
}

impl TextSearch {
    fn rows(&self) -> &Rows {
        self.rows.get_or_init(|| Rows::new(&self.text))
    }

    fn interrupted(&self) -> &Mutex<InterruptedFinder> {
        self.interrupted.get_or_init(|| Mutex::new(InterruptedFinder::new(&self.text)))
    }

    fn read_dates(&self) -> DateIndex {
        let interrupted = lock(self.interrupted());
        DateIndex::new(&lock(&self.finder).tokenized.rendered, interrupted.copies())
    }

    fn read_numbers(&self) -> NumberIndex {
        NumberIndex::new(lock(&self.finder).tokenized.number_readings())
    }
}

impl Search for TextSearch {
    fn find(&self, words: &str) -> Option<Matches> {
        let mut matches = lock(&self.finder).find_all(words);
        if matches.is_empty() {
            matches = lock(self.interrupted()).find_all(words);
        }
        if matches.is_empty() { None } else { Some(matches) }
    }

    fn words_at(&self, span: &Range<usize>, matches: &Matches) -> String {
        if let Some(interrupted) = self.interrupted.get()
            && let Some(words) = lock(interrupted).words_at(span, matches)
        {
            return words.to_owned();
        }
        self.text[span.clone()].to_owned()
    }

    fn find_number(&self, digits: &str) -> Option<Matches> {
        let value = Exact::of(digits)?;
        self.numbers.get_or_init(|| self.read_numbers()).find(&value)
    }

    fn find_date(&self, value: &str) -> Option<Matches> {
        self.dates.get_or_init(|| self.read_dates()).find(value)
    }

    fn contains(&self, words: &str) -> bool {
        let is_in_one_piece = lock(&self.finder).contains(words);
        // Spaces count in a column, so that the cells `12` and `34` do not hold `1234`.
        is_in_one_piece || !lock(self.interrupted()).find_all(words).is_empty()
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

    fn warnings(&self, value: &Finished, offset: usize) -> Vec<Problem> {
        warnings(value, offset, self.rows(), self)
    }
}
