//! Splits the bytes of a server-sent event stream into the data of its events.
//!
//! Only the `data` field matters to either API. The crates that parse all of the format each bring
//! three or more dependencies, which is too much for so little.

use std::mem;

/// Holds the part of an event that has come so far.
#[derive(Default)]
pub(super) struct EventSplitter {
    /// The line that has not ended yet.
    line: Vec<u8>,
    /// The event's `data` lines so far, each with a line feed after it.
    data: Vec<u8>,
    /// Whether the last line ended in `\r`, so that a `\n` after it is part of the same line end.
    after_carriage_return: bool,
}

impl EventSplitter {
    /// How many bytes of an unfinished event are held.
    pub(super) fn held_bytes(&self) -> usize {
        self.line.len() + self.data.len()
    }

    /// Advances `bytes` past the end of the next event, and returns its data. If they run out first,
    /// the rest of the event is expected in the next call.
    pub(super) fn next_event(&mut self, bytes: &mut &[u8]) -> Option<Vec<u8>> {
        while self.read_line(bytes) {
            let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
            let ends_event = line.is_empty() && !self.data.is_empty();
            if let Some(data) = line.strip_prefix(b"data:") {
                self.data.extend_from_slice(data);
                self.data.push(b'\n');
            }
            self.line.clear();

            if ends_event {
                return Some(mem::take(&mut self.data));
            }
        }
        None
    }

    /// Moves bytes into `self.line` up to the next line end. Returns whether there was one.
    fn read_line(&mut self, bytes: &mut &[u8]) -> bool {
        if self.after_carriage_return && !bytes.is_empty() {
            self.after_carriage_return = false;
            *bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
        }

        let Some(end) = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else {
            self.line.extend_from_slice(bytes);
            *bytes = &[];
            return false;
        };
        self.line.extend_from_slice(&bytes[..end]);
        self.after_carriage_return = bytes[end] == b'\r';
        *bytes = &bytes[end + 1..];
        true
    }
}

#[cfg(test)]
mod tests {
    use super::EventSplitter;

    fn events(stream: &str, piece_size: usize) -> Vec<String> {
        let mut splitter = EventSplitter::default();
        let mut events = Vec::new();
        for mut piece in stream.as_bytes().chunks(piece_size) {
            while let Some(data) = splitter.next_event(&mut piece) {
                events.push(String::from_utf8(data).unwrap());
            }
        }
        events
    }

    #[test]
    fn every_line_end_works_wherever_the_bytes_are_split() {
        for line_end in ["\n", "\r", "\r\n"] {
            let stream = "data:a\ndata:b\n\ndata:c\n\n".replace('\n', line_end);
            for size in 1..=stream.len() {
                assert_eq!(events(&stream, size), ["a\nb\n", "c\n"], "{line_end:?} by {size}");
            }
        }
    }

    #[test]
    fn comments_and_other_fields_are_skipped() {
        let stream = ": keep-alive\n\nevent: delta\nid: 1\ndata:a\n\n";
        assert_eq!(events(stream, stream.len()), ["a\n"]);
    }
}
