//! Recognises a reply that was cut off because the model repeated itself without end.
//!
//! A higher limit on output would only buy more of such a loop. But an input may have hundreds of
//! equal rows too, and then the reply does need more room.

use std::borrow::Cow;

use deepseek_typed_runtime::lean::{Map, contains, sort_by_key};

use crate::protocol::{Assistant, Message};

/// A shorter run may be a few equal rows that the cut fell into.
const MIN_RUN_BYTES: usize = 1024;
const MIN_REPEATS: usize = 4;

/// How many of the repeated words are looked for in the input.
const MAX_WORDS: usize = 32;

/// A stretch of text that a reply ends in several times over.
pub(super) struct Repetition<'a> {
    /// The last thing that the model wrote.
    text: Cow<'a, str>,
    /// Where in `text` the run starts.
    start: usize,
    /// The bytes of one round.
    period: usize,
}

impl<'a> Repetition<'a> {
    /// The longest run that `message` ends in.
    pub(super) fn ending(message: &'a Assistant) -> Option<Self> {
        let text = last_text(message);
        // The cut may have split a character.
        let whole = text.trim_end_matches(char::REPLACEMENT_CHARACTER);
        let Run { len, period } = longest_run_at_end(whole.as_bytes())?;
        let start = whole.len() - len;
        Some(Self { text, start, period })
    }

    /// Where the first round ends.
    pub(super) fn end_of_first_round(&self) -> usize {
        self.text.ceil_char_boundary(self.start + self.period)
    }

    /// Whether what the model read repeats the same thing at least half as often.
    ///
    /// The input seldom spells a row as JSON does, so this goes by the words of the row's values.
    pub(super) fn is_in(&self, conversation: &[Message]) -> bool {
        let inputs = conversation.iter().filter_map(Message::input);
        let input = Vec::from_iter(inputs.map(|input| input.text.to_lowercase())).join("\n");
        let enough = (self.text.len() - self.start) / self.period / 2;

        let round = self.rounds(1).to_lowercase();
        if input.matches(&round).count() >= enough && contains(&input, &round.repeat(enough)) {
            return true;
        }

        // Words that the input lacks say nothing: `null`, or the name of a variant.
        let mut words = Vec::new();
        let mut are_all_frequent = true;
        for word in self.value_words().into_iter().take(MAX_WORDS) {
            let count = count_word(&input, &word);
            if count > 0 {
                are_all_frequent &= count >= enough;
                words.push(word);
            }
        }
        if !words.is_empty() && are_all_frequent {
            return true;
        }

        // A value may come from a caption, as a currency does, and the others from equal lines.
        let may_be_row = |line: &str| {
            let has_word = |word: &String| count_word(line, word) > 0;
            line.contains(char::is_alphanumeric) && (words.is_empty() || words.iter().any(has_word))
        };
        let mut line_counts: Map<&str, usize> = Map::default();
        for line in input.lines() {
            *line_counts.get_or_insert_with(line.trim(), || 0) += 1;
        }
        line_counts.entries().iter().any(|(line, count)| *count >= enough && may_be_row(line))
    }

    /// The start of the run, `count` rounds long.
    fn rounds(&self, count: usize) -> &str {
        let start = self.text.ceil_char_boundary(self.start);
        &self.text[start..self.text.floor_char_boundary(start + count * self.period)]
    }

    /// The words of one round that are not in a key, in lower case. A round may start in the middle
    /// of a word, so they are those of the second of three.
    fn value_words(&self) -> Vec<String> {
        let rounds = self.rounds(3);
        let mut words = Vec::new();
        let mut at = 0;
        for piece in rounds.split('"') {
            let after_piece = rounds.get(at + piece.len() + 1..).unwrap_or_default();
            let is_key = after_piece.trim_start().starts_with(':');

            for part in piece.split_inclusive(|ch: char| !ch.is_alphanumeric()) {
                let word = part.trim_end_matches(|ch: char| !ch.is_alphanumeric());
                if !is_key && !word.is_empty() && at / self.period == 1 {
                    words.push(word.to_lowercase());
                }
                at += part.len();
            }
            at += 1;
        }
        sort_by_key(&mut words, String::clone);
        words.dedup();
        words
    }
}

/// Cuts the last text of `message` off at the byte `end`. A loop would cost tokens in every later
/// request, and invite the model to go on with it.
pub(super) fn cut_last_text(message: &mut Assistant, mut end: usize) {
    // The items hold the same text. The encoder makes new ones.
    message.items.clear();

    if message.calls.is_empty() {
        match &mut message.reasoning {
            Some(reasoning) if message.content.is_empty() => reasoning.truncate(end),
            _ => message.content.truncate(end),
        }
        return;
    }
    let mut kept = 0;
    for call in &mut message.calls {
        kept += 1;
        if call.arguments.len() >= end {
            call.arguments.truncate(end);
            break;
        }
        end -= call.arguments.len();
    }
    message.calls.truncate(kept);
}

/// The arguments of all calls, or else the content, or else the reasoning.
fn last_text(message: &Assistant) -> Cow<'_, str> {
    if !message.calls.is_empty() {
        return message.calls.iter().map(|call| call.arguments.as_str()).collect();
    }
    match &message.reasoning {
        Some(reasoning) if message.content.is_empty() => reasoning.into(),
        _ => message.content.as_str().into(),
    }
}

struct Run {
    len: usize,
    period: usize,
}

/// This is the failure function of Knuth, Morris and Pratt, on the text from its end.
fn longest_run_at_end(text: &[u8]) -> Option<Run> {
    let from_end = |index: usize| text[text.len() - 1 - index];
    let mut borders = vec![0; text.len()];
    let mut longest = None;
    for index in 1..text.len() {
        let mut border = borders[index - 1];
        while border > 0 && from_end(index) != from_end(border) {
            border = borders[border - 1];
        }
        if from_end(index) == from_end(border) {
            border += 1;
        }
        borders[index] = border;

        let len = index + 1;
        let period = len - border;
        if len >= MIN_RUN_BYTES && len >= MIN_REPEATS * period {
            longest = Some(Run { len, period });
        }
    }
    longest
}

/// How often `word` stands in `text`, but not inside a longer number or ASCII word. Chinese sets no
/// word apart.
fn count_word(text: &str, word: &str) -> usize {
    let continues = |edge: Option<char>, neighbour: Option<char>| {
        matches!(edge.zip(neighbour), Some(('0'..='9', '0'..='9') | ('a'..='z', 'a'..='z')))
    };
    let stands_alone = |&(at, _): &(usize, &str)| {
        !continues(word.chars().next(), text[..at].chars().next_back())
            && !continues(word.chars().next_back(), text[at + word.len()..].chars().next())
    };
    text.match_indices(word).filter(stands_alone).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::protocol::Input;

    const ROW: &str = r#"{"part":"bolt","unit_price":4,"currency":"EUR","note":null},"#;

    fn is_loop(content: &str, input: &str) -> bool {
        let message = Assistant { content: content.to_owned(), ..Assistant::default() };
        let conversation = [Message::User(Input::new(input))];
        Repetition::ending(&message).is_some_and(|run| !run.is_in(&conversation))
    }

    fn lines(line: impl Fn(usize) -> String) -> String {
        (0..300).map(|index| line(index) + "\n").collect()
    }

    #[test]
    fn a_loop_is_found_wherever_it_is_cut() {
        for row in [ROW, r#"["螺栓",4],"#, "0"] {
            let reply = format!(r#"{{"items":[{}"#, row.repeat(2000));
            for cut in 0..row.len() {
                let end = reply.floor_char_boundary(reply.len() - cut);
                assert!(is_loop(&reply[..end], "4 bolt, 螺栓"), "{row} less {cut}");
            }
        }
    }

    #[test]
    fn only_a_repetition_that_the_input_lacks_is_a_loop() {
        let rows = ROW.repeat(300);
        let cases = [
            ("other rows", &rows, lines(|n| format!("bolt,{n},EUR")), true),
            ("rules between rows", &rows, lines(|n| format!("bolt {n}\n------\n<tr>")), true),
            ("equal rows", &rows, lines(|_| "Bolt,4,EUR".to_owned()), false),
            ("numbered rows", &rows, lines(|n| format!("{n}. bolt at 4")), false),
            ("one line", &rows, "unit price: ".to_owned() + &"bolt 4; ".repeat(300), false),
            ("a caption", &rows, "In EUR\n".to_owned() + &lines(|_| "bolt 4".to_owned()), false),
            ("no shared word", &"true,".repeat(300), lines(|_| "yes".to_owned()), false),
            ("Chinese", &r#"["螺栓",4],"#.repeat(300), "购买螺栓4个，".repeat(300), false),
            ("a copied rule", &"-".repeat(2000), "-".repeat(3000), false),
            ("a few equal rows", &ROW.repeat(10), String::new(), false),
            ("distinct rows", &lines(|n| format!(r#"["bolt",{n}],"#)), String::new(), false),
            ("a cycle", &lines(|n| format!(r#"["bolt",{}],"#, n % 25)), String::new(), true),
        ];
        let wrong = cases.iter().filter(|(_, reply, input, is)| is_loop(reply, input) != *is);
        assert_eq!(Vec::from_iter(wrong.map(|case| case.0)), [""; 0]);
    }
}
