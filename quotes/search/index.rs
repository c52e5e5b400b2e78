//! Finds every position at which a text has some bytes, overlapping ones too.
//!
//! The first few searches scan the text. Later ones use a suffix array, so that thousands of quotes
//! do not cost thousands of scans, however long a prefix they share.

use std::borrow::Cow;
use std::ops::Range;

/// So many searches scan the text. Sorting its suffixes costs about as much as these do.
const SCANS_BEFORE_SORTING: usize = 24;

/// The first sort compares this many bytes of each suffix, as one integer.
const FIRST_DEPTH: usize = 8;

/// The state of the searches in one text. Every call must pass that same text.
#[derive(Default)]
pub(super) struct Index {
    scans: usize,
    suffixes: Option<SuffixArray>,
}

impl Index {
    /// The positions of `pattern` in `text`, in no particular order. `pattern` is not empty.
    pub(super) fn positions(&mut self, text: &[u8], pattern: &[u8]) -> Cow<'_, [u32]> {
        if pattern.len() > text.len() {
            return Cow::Borrowed(&[]);
        }
        if self.scans < SCANS_BEFORE_SORTING {
            self.scans += 1;
            return Cow::Owned(scan(text, pattern));
        }

        let suffixes = self.suffixes.get_or_insert_with(|| SuffixArray::new(text));
        while suffixes.depth < pattern.len() && !suffixes.ties.is_empty() {
            suffixes.double_depth();
        }
        Cow::Borrowed(suffixes.starting_with(text, pattern))
    }
}

/// Brings the positions that [`Index::positions`] gave into the order of the text.
pub(super) fn sort_positions(positions: &mut [u32]) {
    if positions.is_sorted() {
        return;
    }
    let mut keyed: Vec<Keyed> =
        positions.iter().map(|&start| Keyed { key: start.into(), start }).collect();
    sort_keyed(&mut keyed);
    for (position, suffix) in positions.iter_mut().zip(keyed) {
        *position = suffix.start;
    }
}

/// Sorting is most of the work here, so this is the crate's one copy of the standard sort.
fn sort_keyed(suffixes: &mut [Keyed]) {
    suffixes.sort_unstable_by_key(|suffix| suffix.key);
}

/// The search of Knuth, Morris and Pratt, which reads each byte of the text once.
fn scan(text: &[u8], pattern: &[u8]) -> Vec<u32> {
    // `borders[i]` is the length of the longest proper prefix of `pattern[..=i]` that also ends it.
    let mut borders = vec![0; pattern.len()];
    for index in 1..pattern.len() {
        borders[index] = extend_match(pattern, &borders, borders[index - 1], pattern[index]);
    }

    let mut positions = Vec::new();
    let mut matched = 0;
    for (index, byte) in text.iter().enumerate() {
        matched = extend_match(pattern, &borders, matched, *byte);
        if matched == pattern.len() {
            positions.push((index + 1 - matched) as u32);
            matched = borders[matched - 1];
        }
    }
    positions
}

/// How many bytes of `pattern` match after `byte`, if `matched` did before it.
fn extend_match(pattern: &[u8], borders: &[usize], mut matched: usize, byte: u8) -> usize {
    while matched > 0 && pattern[matched] != byte {
        matched = borders[matched - 1];
    }
    if pattern[matched] == byte { matched + 1 } else { 0 }
}

/// The suffixes of a text, sorted by prefix doubling, and only as deeply as a search has needed.
struct SuffixArray {
    /// The start of each suffix, in the order of their first `depth` bytes.
    order: Vec<u32>,
    depth: usize,
    /// For each start, the index in `order` of the first suffix that it ties with, or its own.
    ranks: Vec<u32>,
    /// The stretches of `order` whose suffixes are equal so far.
    ties: Vec<Range<u32>>,
}

/// A suffix, and what it is sorted by in this round.
#[derive(Clone, Copy)]
struct Keyed {
    key: u64,
    start: u32,
}

impl SuffixArray {
    fn new(text: &[u8]) -> Self {
        let mut array = Self {
            order: vec![0; text.len()],
            depth: FIRST_DEPTH,
            ranks: vec![0; text.len()],
            ties: Vec::new(),
        };
        let keyed = (0..text.len())
            .map(|start| Keyed { key: first_bytes(&text[start..]), start: start as u32 });
        array.sort_stretch(0, &mut keyed.collect::<Vec<_>>());
        array
    }

    /// Sorts each tie by the ranks of the suffixes `depth` bytes further on. A rank that this round
    /// has already refined only sorts more deeply, which does no harm.
    fn double_depth(&mut self) {
        let mut keyed = Vec::new();
        for tie in std::mem::take(&mut self.ties) {
            keyed.clear();
            for &start in &self.order[tie.start as usize..tie.end as usize] {
                let rank = self.ranks.get(start as usize + self.depth);
                keyed.push(Keyed { key: rank.map_or(0, |rank| u64::from(*rank) + 1), start });
            }
            self.sort_stretch(tie.start, &mut keyed);
        }
        self.depth *= 2;
    }

    /// Writes `suffixes` into `order` from the index `first` on, and notes their ranks and ties.
    fn sort_stretch(&mut self, first: u32, suffixes: &mut [Keyed]) {
        sort_keyed(suffixes);
        let mut index = first;
        for equals in suffixes.chunk_by(|one, other| one.key == other.key) {
            let rank = index;
            for suffix in equals {
                self.order[index as usize] = suffix.start;
                self.ranks[suffix.start as usize] = rank;
                index += 1;
            }
            if equals.len() > 1 {
                self.ties.push(rank..index);
            }
        }
    }

    fn starting_with(&self, text: &[u8], pattern: &[u8]) -> &[u32] {
        let prefix = |start: &u32| {
            let suffix = &text[*start as usize..];
            &suffix[..suffix.len().min(pattern.len())]
        };
        let from_first = &self.order[self.order.partition_point(|start| prefix(start) < pattern)..];
        &from_first[..from_first.partition_point(|start| prefix(start) == pattern)]
    }
}

/// The first bytes of `suffix` as an integer that sorts as they do. Each is raised by one, which
/// UTF-8 has room for, so that the text's end sorts before a zero byte.
fn first_bytes(suffix: &[u8]) -> u64 {
    let mut bytes = [0; FIRST_DEPTH];
    for (slot, byte) in bytes.iter_mut().zip(suffix) {
        *slot = byte.saturating_add(1);
    }
    u64::from_be_bytes(bytes)
}

#[cfg(test)]
mod tests {
    use super::Index;

    #[test]
    fn scans_and_the_suffix_array_find_every_position() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let pieces: [&[u8]; 4] = [b"a", b"ab", b"\0", b"aaaaaaaaaaaaaaaaaaaa"];
            let text: Vec<u8> = (0..60).flat_map(|_| pieces[rng.usize(..4)]).copied().collect();
            let mut index = Index::default();

            for _ in 0..80 {
                let start = rng.usize(..text.len());
                let pattern = &text[start..text.len().min(start + rng.usize(1..70))];
                let expected: Vec<u32> = (0..text.len() as u32)
                    .filter(|at| text[*at as usize..].starts_with(pattern))
                    .collect();

                let mut found = index.positions(&text, pattern).into_owned();
                found.sort_unstable();
                assert_eq!(found, expected);
            }
            assert!(index.suffixes.is_some());
        }
    }
}
