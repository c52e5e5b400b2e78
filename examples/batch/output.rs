//! Appends results to the output file, and finds out what an earlier run has finished.

use std::collections::HashSet;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::input::Key;

/// Every line that this program writes starts like this.
const RESULT_START: &[u8] = br#"{"key":"#;

/// An editor may have put this in front of the file.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A line of the output.
#[derive(Deserialize, Serialize)]
struct Row<V> {
    key: Key,
    value: V,
}

/// The output file, open for appending.
pub struct Output {
    pub writer: Writer,
    /// The keys that the file held when it was opened.
    pub finished: HashSet<Key>,
}

pub struct Writer {
    file: File,
}

impl Writer {
    /// Writes a line in one unbuffered call, so that a kill can cut short only the last line.
    pub fn append(&mut self, key: Key, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(&Row { key, value })?;
        line.push(b'\n');
        self.file.write_all(&line)
    }
}

/// Opens or creates the output file, and locks it against other runs.
pub fn open(path: &Path) -> Result<Output, Box<dyn Error>> {
    // A pipe or a terminal has no earlier results, and reading it would wait for ever.
    if path.exists() && !path.is_file() {
        let file = File::options().append(true).open(path)?;
        return Ok(Output { writer: Writer { file }, finished: HashSet::new() });
    }

    let file = File::options().read(true).append(true).create(true).open(path)?;
    file.try_lock().map_err(|error| format!("another run may be writing to it ({error})"))?;
    let finished = resume(&file, path)?;
    Ok(Output { writer: Writer { file }, finished })
}

/// Collects the keys in the file, and leaves it ready for a new line to be appended.
fn resume(mut file: &File, path: &Path) -> Result<HashSet<Key>, Box<dyn Error>> {
    let mut reader = BufReader::new(file);
    let mut finished = HashSet::new();
    let mut bytes_kept = 0;

    for number in 1.. {
        let mut line = Vec::new();
        if reader.read_until(b'\n', &mut line)? == 0 {
            break;
        }

        match classify(&line) {
            StoredLine::Finished(key) => {
                finished.insert(key);
            }
            StoredLine::Blank => {}
            StoredLine::CutShort => {
                // Drop it, and its job is done again. On Windows a file that is open for
                // appending cannot be shortened, hence the second handle.
                File::options().write(true).open(path)?.set_len(bytes_kept)?;
                break;
            }
            StoredLine::Foreign => {
                let message = format!(
                    "line {number} is not a result of this program; choose another output file"
                );
                return Err(message.into());
            }
        }

        bytes_kept += line.len() as u64;
        if !line.ends_with(b"\n") {
            file.write_all(b"\n")?;
            break;
        }
    }
    Ok(finished)
}

enum StoredLine {
    Finished(Key),
    Blank,
    /// The start of a result, left by a run that was killed while it wrote.
    CutShort,
    /// Something that this program did not write, and so must not change.
    Foreign,
}

fn classify(line: &[u8]) -> StoredLine {
    let json = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    if json.trim_ascii().is_empty() {
        return StoredLine::Blank;
    }

    let error = match serde_json::from_slice::<Row<IgnoredAny>>(json) {
        Ok(row) => return StoredLine::Finished(row.key),
        Err(error) => error,
    };

    let starts_like_a_result = json.starts_with(RESULT_START) || RESULT_START.starts_with(json);
    if starts_like_a_result && error.is_eof() && !line.ends_with(b"\n") {
        StoredLine::CutShort
    } else {
        StoredLine::Foreign
    }
}
