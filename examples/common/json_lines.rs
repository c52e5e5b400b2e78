//! Reads a JSON Lines file into typed records, for the examples that take one.
//!
//! A bad line is reported with its number, and does not stop the lines after it. A file in which
//! no line is a JSON object is of another format, and gets one error for the whole file.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Lines};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

/// Some editors start a file with this. It also stands wherever two such files were joined.
const BYTE_ORDER_MARK: char = '\u{feff}';

/// One object of the file, or the reason why a line gave none.
pub struct Record<T> {
    /// The line's number, from 1.
    pub line: usize,
    pub content: Result<T, LineError>,
}

pub enum LineError {
    /// The file could not be read any further.
    Io(io::Error),
    NotUtf8,
    NotAnObject,
    /// The line starts as an object, but has a syntax error or the wrong fields.
    BadObject(serde_json::Error),
}

/// The records of a file, which is read a line at a time. Blank lines are skipped.
pub struct Records<T> {
    /// `None` once the file has ended or failed.
    lines: Option<Lines<BufReader<File>>>,
    line_number: usize,
    has_seen_object: bool,
    ready: VecDeque<Record<T>>,
}

/// Opens a file, and reads as far as its first JSON object to be sure that it is JSON Lines.
pub fn open<T: DeserializeOwned>(path: &Path) -> Result<Records<T>, String> {
    let name = path.display();
    let file = File::open(path).map_err(|error| format!("{name}: {error}"))?;
    let mut records = Records {
        lines: Some(BufReader::new(file).lines()),
        line_number: 0,
        has_seen_object: false,
        ready: VecDeque::new(),
    };

    while !records.has_seen_object && records.lines.is_some() {
        records.read_line();
    }
    if records.has_seen_object {
        return Ok(records);
    }

    let Some(Record { line, content: Err(error) }) = records.ready.front() else {
        // The file is empty.
        return Ok(records);
    };
    match error {
        LineError::Io(error) => Err(format!("{name}: {error}")),
        LineError::NotUtf8 => {
            Err(format!("{name} is not UTF-8 text; save it as JSON Lines in UTF-8"))
        }
        LineError::NotAnObject | LineError::BadObject(_) => Err(format!(
            "{name} is not JSON Lines (line {line}: {error}); save it with one JSON object on \
             each line and in UTF-8, not as CSV or UTF-16"
        )),
    }
}

impl<T: DeserializeOwned> Records<T> {
    fn read_line(&mut self) {
        self.line_number += 1;
        match self.lines.as_mut().and_then(Iterator::next) {
            Some(Ok(line)) => self.parse_line(&line),
            Some(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                self.push(Err(LineError::NotUtf8));
            }
            Some(Err(error)) => {
                self.push(Err(LineError::Io(error)));
                self.lines = None;
            }
            None => self.lines = None,
        }
    }

    /// A line holds two objects where a file with no last line break was joined to another.
    fn parse_line(&mut self, line: &str) {
        let mut rest = skip_blanks(line);
        while !rest.is_empty() {
            let object = match leading_object(rest) {
                Ok(object) => object,
                Err(error) => return self.push(Err(error)),
            };
            self.has_seen_object = true;
            self.push(serde_json::from_str(object).map_err(LineError::BadObject));
            rest = skip_blanks(&rest[object.len()..]);
        }
    }

    fn push(&mut self, content: Result<T, LineError>) {
        self.ready.push_back(Record { line: self.line_number, content });
    }
}

impl<T: DeserializeOwned> Iterator for Records<T> {
    type Item = Record<T>;

    fn next(&mut self) -> Option<Record<T>> {
        while self.ready.is_empty() && self.lines.is_some() {
            self.read_line();
        }
        self.ready.pop_front()
    }
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches(|ch: char| ch.is_whitespace() || ch == BYTE_ORDER_MARK)
}

/// The JSON object that `text` starts with.
fn leading_object(text: &str) -> Result<&str, LineError> {
    if !text.starts_with('{') {
        return Err(LineError::NotAnObject);
    }
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let object: &RawValue =
        serde::Deserialize::deserialize(&mut deserializer).map_err(LineError::BadObject)?;
    Ok(object.get())
}

impl fmt::Display for LineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::NotUtf8 => f.write_str("not UTF-8 text; save the file as UTF-8"),
            Self::NotAnObject => f.write_str("not a JSON object"),
            // serde_json sees one line at a time, so its own line number would mislead.
            Self::BadObject(error) => {
                f.write_str(&error.to_string().replace(" at line 1 ", " at "))
            }
        }
    }
}
