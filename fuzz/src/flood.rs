//! A short piece that is repeated many times costs no more than linear time and memory. The
//! limits that fuzz/run.sh sets turn anything worse into a finding.
#![no_main]

use deepseek_typed::{Schema, parse};

#[derive(serde::Deserialize, Schema)]
#[expect(dead_code)]
struct Note {
    text: String,
    tags: Vec<String>,
}

libfuzzer_sys::fuzz_target!(|input: (u8, &str, &str, &str)| {
    let floods = include!("../../tests/fixtures/floods.rs");
    let (known, lead, piece, end) = input;
    let (known_lead, flood, known_end) =
        floods.get(usize::from(known)).copied().unwrap_or_default();
    let piece = format!("{flood}{piece}");
    let reply =
        format!("{known_lead}{lead}{}{end}{known_end}", piece.repeat(200_000 / piece.len().max(1)));
    let errors = [
        parse::<Note>(&reply).err(),
        parse::<Vec<Note>>(&reply).err(),
        parse::<Option<String>>(&reply).err(),
    ];
    assert!(errors.iter().flatten().all(|error| error.to_string().len() < 2000));
});
