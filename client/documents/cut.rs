//! Cuts a text into overlapping chunks, and a chunk into halves.
//!
//! A chunk ends at the best [`Boundary`] within reach. The next one starts `overlap` bytes before
//! that, and then further back, at the start of the sentence or row that is there. So a passage
//! that is no longer than the overlap is whole in some chunk, even if a full stop was misjudged,
//! and the model seldom sees a row without its beginning.

use std::ops::Range;

use super::boundaries::{Boundaries, Boundary};

/// The longest character. A smaller chunk might hold nothing.
pub(super) const MIN_CHUNK_BYTES: usize = 4;

/// A chunk of this many bytes is not halved again.
const MAX_UNSPLIT_BYTES: usize = 32;

/// Halves share an eighth of their chunk, but where they can, at least enough for a long name.
const MIN_HALF_OVERLAP_BYTES: usize = 128;

/// The size of a chunk and its overlap with the next, in bytes.
#[derive(Clone, Copy)]
pub(super) struct ChunkSizes {
    /// At least [`MIN_CHUNK_BYTES`].
    pub size: usize,
    /// At most half of `size`.
    pub overlap: usize,
}

/// Decides where the chunks of one text start and end.
pub(super) struct Cutter<'a> {
    pub text: &'a str,
    pub boundaries: Boundaries<'a>,
    pub sizes: ChunkSizes,
}

impl Cutter<'_> {
    /// Chunks that cover all of the text but its blank stretches, in order.
    pub(super) fn chunks(&self) -> Vec<Range<usize>> {
        let mut chunks = Vec::new();
        let mut start = 0;
        let mut end = 0;
        while self.text.len() - start > self.sizes.size {
            end = self.end_of_chunk(start, end);
            chunks.push(start..end);

            let earliest = self.earliest_start_after(end).max(start + 1);
            start = self.start_after(end, earliest, self.sizes);
        }
        chunks.push(start..self.text.len());
        self.without_blanks(chunks)
    }

    /// Two overlapping halves of `chunk`, less one that is blank. `None` if the chunk is too short
    /// or is a single table row, whose halves would each seem to hold no item.
    pub(super) fn halves(&self, chunk: &Range<usize>) -> Option<Vec<Range<usize>>> {
        let len = chunk.len();
        if len <= MAX_UNSPLIT_BYTES {
            return None;
        }

        // With the full overlap, the halves of a short chunk would be no shorter than it is.
        let max_overlap = MIN_HALF_OVERLAP_BYTES.clamp(len / 8, len / 3);
        let sizes = ChunkSizes { size: len / 2, overlap: self.sizes.overlap.min(max_overlap) };
        let first_end = self.end_of_first_half(chunk, sizes.overlap)?;
        let second_start = self.start_after(first_end, chunk.start + len / 4, sizes);
        Some(self.without_blanks(vec![chunk.start..first_end, second_start..chunk.end]))
    }

    /// Where the chunk from `start` ends. The chunk before it ended at `previous_end`.
    fn end_of_chunk(&self, start: usize, previous_end: usize) -> usize {
        let ChunkSizes { size, overlap } = self.sizes;
        let limit = start + size;
        // A chunk is at least half full, and reaches a quarter of its size past its overlap.
        let earliest = (start + (size / 2).max(overlap + size / 4)).max(previous_end + 1);

        // Each further chunk repeats an overlap, so a table does not end early for a paragraph.
        let last_part = earliest.max(limit - size / 8)..=limit;
        if overlap > 0
            && self.boundaries.best_rating(last_part.clone()) >= Boundary::Row
            && let Some(end) = self.boundaries.last_of_best(last_part)
        {
            return end;
        }

        // Rather a short chunk than a cut through a sentence, a row or an item of a list that fits
        // in the next.
        let best = self.boundaries.best_rating(earliest..=limit);
        for least in [Boundary::Sentence, Boundary::Comma] {
            if best < least
                && let Some(end) = self.boundaries.last(previous_end + 1..=earliest, least)
                && self.next_within_a_chunk(end, least).is_some()
            {
                return end;
            }
        }

        let end = self.boundaries.last_of_best(earliest..=limit);
        end.unwrap_or_else(|| self.text.floor_char_boundary(limit))
    }

    /// The first boundary after `start` that is `least` or better, if one chunk can reach it.
    fn next_within_a_chunk(&self, start: usize, least: Boundary) -> Option<usize> {
        let limit = self.text.len().min(start + self.sizes.size);
        self.boundaries.first(start + 1..=limit, least)
    }

    /// The first place where the chunk after `end` may start, and still have room for new text.
    fn earliest_start_after(&self, end: usize) -> usize {
        let size = self.sizes.size;
        let mut must_reach = end + (size / 4).max(MIN_CHUNK_BYTES);
        if self.boundaries.is_certain(end)
            && let Some(sentence_end) = self.next_within_a_chunk(end, Boundary::Sentence)
        {
            must_reach = must_reach.max(sentence_end);
        }
        must_reach.saturating_sub(size)
    }

    /// Where the chunk starts that follows a cut at `end`. It does not start before `earliest`.
    fn start_after(&self, end: usize, earliest: usize, sizes: ChunkSizes) -> usize {
        let boundaries = &self.boundaries;
        if sizes.overlap == 0 || earliest >= end {
            return end;
        }

        // Any passage that crosses the cut, and is no longer than the overlap, starts here or later.
        let overlap_start = end.saturating_sub(sizes.overlap).max(earliest);
        let latest = boundaries.first(overlap_start..=end, Boundary::Token).unwrap_or(end);
        let back_by = |reach: usize| overlap_start.saturating_sub(reach).max(earliest)..=latest;
        let near = back_by(sizes.size / 4);
        let far = back_by(sizes.size / 2);

        // Any row is a good start, so a paragraph is not worth repeating many of them for.
        let very_near = back_by(sizes.size / 16);
        if boundaries.best_rating(very_near.clone()) >= Boundary::Row {
            return boundaries.last_of_best(very_near).unwrap_or(latest);
        }
        if boundaries.best_rating(near.clone()) >= Boundary::Sentence {
            return boundaries.last_of_best(near).unwrap_or(latest);
        }
        let best_far = boundaries.best_rating(far.clone()).min(Boundary::Sentence);
        if best_far >= Boundary::Abbreviation {
            return boundaries.last(far, best_far).unwrap_or(latest);
        }

        // The sentence or row is too long to repeat. Its tail alone could pass for another item,
        // so it is left out if the cut has surely not parted it.
        if boundaries.is_certain(end) {
            return boundaries.first(latest..=end, Boundary::Sentence).unwrap_or(end);
        }
        boundaries.last_of_best(near).unwrap_or(latest)
    }

    /// The good boundary nearest to where both halves would be equally long.
    fn end_of_first_half(&self, chunk: &Range<usize>, overlap: usize) -> Option<usize> {
        let len = chunk.len();
        let middle = chunk.start + (len + overlap) / 2;
        let within = |reach: usize| {
            let first = middle.saturating_sub(reach).max(chunk.start + 1);
            first..=(middle + reach).min(chunk.end - 1)
        };
        let nearest = |reach: usize, least: Boundary| {
            let good = within(reach).filter(|offset| self.boundaries.at(*offset) >= least);
            good.min_by_key(|offset| offset.abs_diff(middle))
        };

        let best_near = self.boundaries.best_rating(within(len / 8));
        nearest(len / 8, Boundary::Row)
            .or_else(|| nearest(len / 4, Boundary::Sentence))
            .or_else(|| nearest(len, Boundary::Row))
            .or_else(|| nearest(len / 8, best_near.max(Boundary::Character)))
    }

    fn without_blanks(&self, mut chunks: Vec<Range<usize>>) -> Vec<Range<usize>> {
        chunks.retain(|chunk| !self.text[chunk.clone()].trim().is_empty());
        chunks
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::documents::rows::Outline;

    fn cutter(text: &str, sizes: ChunkSizes) -> Cutter<'_> {
        let boundaries = Boundaries::new(&Outline::new(text), sizes.size);
        Cutter { text, boundaries, sizes }
    }

    fn pieces(text: &str, sizes: ChunkSizes) -> Vec<&str> {
        cutter(text, sizes).chunks().into_iter().map(|chunk| &text[chunk]).collect()
    }

    #[test]
    fn the_overlap_goes_back_to_the_start_of_a_sentence() {
        let text = "Ada paid 5. Bob paid 6. Cyd paid 7. Dan paid 8.";
        assert_eq!(
            pieces(text, ChunkSizes { size: 40, overlap: 5 }),
            ["Ada paid 5. Bob paid 6. Cyd paid 7. ", "Cyd paid 7. Dan paid 8."]
        );
    }

    #[test]
    fn a_row_that_is_too_long_to_repeat_is_not_shared_in_part() {
        let text = "Ada paid the sum of 5\nBob paid the sum of 6\n";
        assert_eq!(
            pieces(text, ChunkSizes { size: 32, overlap: 8 }),
            ["Ada paid the sum of 5\n", "Bob paid the sum of 6\n"]
        );
    }

    #[test]
    fn a_chunk_ends_early_to_keep_a_long_row_whole() {
        let text = "Ada 5\nBob paid the large sum of 6\nCyd 7";
        assert_eq!(
            pieces(text, ChunkSizes { size: 30, overlap: 0 }),
            ["Ada 5\n", "Bob paid the large sum of 6\n", "Cyd 7"]
        );
    }

    #[test]
    fn a_single_table_row_is_not_halved() {
        let row = "| Acme Ltd. Trading of Leeds | 5 | paid in full |\n";
        let text = format!("| a | b | c |\n|-|-|-|\n{row}");
        let cutter = cutter(&text, ChunkSizes { size: 100, overlap: 10 });
        assert_eq!(cutter.halves(&(text.len() - row.len()..text.len())), None);
    }

    #[test]
    fn any_text_is_covered_by_chunks_and_halves_that_keep_to_the_size() {
        let parts = [
            "a", "Word", " ", " ", ". ", "\n", "\r\n", "\n\n", "|", "|-|-|\n", "x,y\n", "1,5", "é",
            "🦀", "熊", "。", "# ", "<table>", "</tr>", "\u{feff}", "\u{c}", "Dr. ",
        ];
        for seed in 0..1_500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let text: String = (0..rng.usize(..120)).filter_map(|_| rng.choice(parts)).collect();
            let size = rng.usize(MIN_CHUNK_BYTES..90);
            let cutter = cutter(&text, ChunkSizes { size, overlap: rng.usize(..=size / 2) });

            let chunks = cutter.chunks();
            assert_cover(&text, 0..text.len(), &chunks, size, seed);
            for chunk in chunks {
                if let Some(halves) = cutter.halves(&chunk) {
                    assert_cover(&text, chunk.clone(), &halves, chunk.len() - 1, seed);
                }
            }
        }
    }

    fn assert_cover(
        text: &str,
        whole: Range<usize>,
        parts: &[Range<usize>],
        size: usize,
        seed: u64,
    ) {
        let mut covered = whole.start;
        for part in parts {
            assert!(text[part.clone()].len() <= size, "seed {seed}: {part:?} is too long");
            assert!(part.end > covered, "seed {seed}: {part:?} adds nothing");
            let gap = &text[covered.min(part.start)..part.start];
            assert!(gap.trim().is_empty(), "seed {seed}: {gap:?} is left out");
            covered = part.end;
        }
        assert!(text[covered..whole.end].trim().is_empty(), "seed {seed}: the end is left out");
    }
}
