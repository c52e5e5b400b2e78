//! The two JSON Lines files.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(untagged, expecting = "`key` must be a string or a whole number")]
pub enum Key {
    Text(String),
    Number(i64),
}

#[derive(Deserialize)]
pub struct Job {
    #[serde(alias = "id")]
    pub key: Key,
    pub text: String,
}

#[derive(Deserialize, Serialize)]
struct Finished<K, V> {
    key: K,
    value: V,
}

/// Each line that is not blank, with its number.
pub fn jobs(path: &Path) -> Result<impl Iterator<Item = (usize, Result<Job, String>)>, String> {
    let file = File::open(path).map_err(|why| format!("{}: {why}", path.display()))?;
    if !path.is_file() {
        return Err(format!("{}: not a regular file", path.display()));
    }
    let mut first_lines = HashMap::new();
    Ok((1..).zip(BufReader::new(file).lines()).filter_map(move |(number, line)| {
        let job = match line.as_deref().map(|line| line.trim_start_matches('\u{feff}').trim()) {
            Ok("") => return None,
            Ok(line) => serde_json::from_str::<Job>(line).map_err(|why| {
                let why = why.to_string().replace(" at line 1 ", " at ");
                format!("not of the form {{\"key\": .., \"text\": \"..\"}}: {why}")
            }),
            Err(why) => Err(format!("{why}; save the file as UTF-8")),
        };
        let unique = |job: Job| match *first_lines.entry(job.key.clone()).or_insert(number) {
            first if first == number => Ok(job),
            first => Err(format!("has the same key as line {first}")),
        };
        Some((number, job.and_then(unique)))
    }))
}

pub struct Output(File);

impl Output {
    /// Opens the file for appending, and gives the keys that are in it.
    pub fn open(path: &Path) -> Result<(Self, HashSet<Key>), String> {
        let mut keys = HashSet::new();
        let file = resume(path, &mut keys).map_err(|why| format!("{}: {why}", path.display()))?;
        Ok((Self(file), keys))
    }

    /// Writes one line at once and unbuffered, so that a kill can tear only the last.
    pub fn append(&mut self, key: &Key, value: &impl Serialize) -> std::io::Result<()> {
        self.0.write_all((serde_json::to_string(&Finished { key, value })? + "\n").as_bytes())
    }
}

fn resume(path: &Path, keys: &mut HashSet<Key>) -> Result<File, Box<dyn std::error::Error>> {
    const START: &[u8] = b"{\"key\":";
    // A pipe or a terminal has no earlier results, and reading it would wait for ever.
    if path.metadata().is_ok_and(|output| !output.is_file()) {
        return Ok(File::options().append(true).open(path)?);
    }
    let file = File::options().read(true).append(true).create(true).open(path)?;
    file.try_lock().map_err(|why| format!("another run may be writing to it ({why})"))?;
    let (mut reader, mut line, mut whole) = (BufReader::new(&file), Vec::new(), 0);
    for number in 1.. {
        line.clear();
        if reader.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let (ended, json) =
            (line.ends_with(b"\n"), line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line));
        match serde_json::from_slice::<Finished<Key, serde::de::IgnoredAny>>(json) {
            Ok(finished) => _ = keys.insert(finished.key),
            Err(_) if json.trim_ascii().is_empty() => {}
            // A line of ours that a kill cut short: its key is simply done again.
            Err(why) if !ended && why.is_eof() && json.iter().zip(START).all(|(a, b)| a == b) => {
                File::options().write(true).open(path)?.set_len(whole)?;
                break;
            }
            Err(_) => {
                return Err(format!(
                    "line {number} is not a result of this program; choose another output file"
                )
                .into());
            }
        }
        whole += line.len() as u64;
        if !ended {
            (&file).write_all(b"\n")?;
            break;
        }
    }
    Ok(file)
}
