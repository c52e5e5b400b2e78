//! Splits a server-sent event stream into the data of its events.
//!
//! Only `data` matters to either API. The crates that parse all of the format each bring three or
//! more others with them, which this little would not earn.

#[derive(Default)]
pub(super) struct Splitter {
    line: Vec<u8>,
    data: Vec<u8>,
    after_return: bool,
}

impl Splitter {
    /// How many bytes of an unfinished event are held.
    pub(super) fn held(&self) -> usize {
        self.line.len() + self.data.len()
    }

    /// Takes from `bytes` up to the end of the next event, and gives its data.
    pub(super) fn next(&mut self, bytes: &mut &[u8]) -> Option<Vec<u8>> {
        while let [first, rest @ ..] = *bytes {
            if std::mem::take(&mut self.after_return) && *first == b'\n' {
                *bytes = rest;
                continue;
            }
            let Some(end) = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else {
                self.line.extend_from_slice(std::mem::take(bytes));
                break;
            };
            self.line.extend_from_slice(&bytes[..end]);
            (self.after_return, *bytes) = (bytes[end] == b'\r', &bytes[end + 1..]);

            let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
            if line.is_empty() && !self.data.is_empty() {
                return Some(std::mem::take(&mut self.data));
            }
            if let Some(data) = line.strip_prefix(b"data:") {
                self.data.extend_from_slice(data);
                self.data.push(b'\n');
            }
            self.line.clear();
        }
        None
    }
}
