//! Scores extractions on two labelled sets. `accuracy/run.sh` runs it, in one of two ways:
//!
//! - `peer` scores this crate and the kept answers of instructor with one scorer.
//! - `quotes` scores the bookings with plain strings, with `Quote`s, and with `Checked` quotes.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use deepseek_typed::eval::{FieldScore, Report, Scoring};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, Extractor, Mode, Quote};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const USAGE: &str = "usage: accuracy peer|quotes DATA KEPT [ROWS]";
const CONCURRENCY: usize = 8;

/// A guest's message about a table at a restaurant.
#[derive(Deserialize, Serialize, JsonOutput)]
struct Booking<Field> {
    /// The day, as written
    date: Field,
    /// The time of day, as written
    time: Field,
    /// How many people, as written
    people: Field,
    first_name: Field,
    last_name: Field,
}

/// What the user asks a voice assistant to do.
#[derive(Deserialize, Serialize, JsonOutput)]
struct Request {
    intent: Intent,
}

#[derive(Deserialize, Serialize, Schema)]
enum Intent {
    AddToPlaylist,
    BookRestaurant,
    GetWeather,
    PlayMusic,
    RateBook,
    SearchCreativeWork,
    SearchScreeningEvent,
}

#[derive(Deserialize)]
struct Row<T> {
    text: String,
    label: T,
}

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Each text of a JSON Lines file, with its label.
fn read_rows<T: DeserializeOwned>(path: &Path) -> Outcome<Vec<(String, T)>> {
    let with_path = |error: &dyn Error| format!("{}: {error}", path.display());
    let file = std::fs::read_to_string(path).map_err(|error| with_path(&error))?;

    let mut rows = Vec::new();
    for row in serde_json::Deserializer::from_str(file.trim_start_matches('\u{feff}')).into_iter() {
        let Row { text, label } = row.map_err(|error| with_path(&error))?;
        rows.push((text, label));
    }
    Ok(rows)
}

struct Benchmark {
    client: Client,
    /// The folder of the labelled sets.
    data: PathBuf,
    /// The folder of the replies and of instructor's answers.
    kept: PathBuf,
    /// How many rows of each set are scored.
    max_rows: usize,
}

impl Benchmark {
    async fn score<T: JsonOutput + Serialize>(
        &self,
        task: &str,
        extractor: Extractor<T>,
    ) -> Outcome<Report> {
        let rows = read_rows(&self.data.join(format!("{task}.jsonl")))?;
        let cases = rows.into_iter().take(self.max_rows).enumerate().map(|(index, case)| {
            eprint!("\r{task}: {}", index + 1);
            case
        });

        let extractor = extractor.temperature(0).max_tokens(256);
        let report =
            extractor.evaluate_with(cases, CONCURRENCY, &Scoring::new().ignore_case()).await;
        eprint!("\r{:20}\r", "");
        Ok(report)
    }

    async fn compare_with_instructor<T: JsonOutput + Serialize>(&self, task: &str) -> Outcome<()> {
        let kept_answers = read_rows(&self.kept.join(format!("instructor-{task}.jsonl")))?;
        let answers: HashMap<String, Value> = kept_answers.into_iter().collect();
        let peer = Mock::new().respond(move |request| {
            answers[request["messages"][1]["content"].as_str().unwrap()].clone()
        });

        let theirs = self.score::<T>(task, peer.client().extractor().max_attempts(1)).await?;
        let ours = self.score::<T>(task, self.client.extractor().max_attempts(1)).await?;
        print_row(task, "instructor", &theirs);
        print_row(task, "deepseek-typed", &ours);
        println!("| | against instructor: {} |", ours.compare(&theirs)?);
        Ok(())
    }

    async fn peer(&self) -> Outcome<()> {
        self.compare_with_instructor::<Request>("intents").await?;
        self.compare_with_instructor::<Booking<Option<String>>>("bookings").await?;

        // DeepSeek's Chat API has no such mode.
        let constrained = self.client.extractor().mode(Mode::JsonSchema).max_attempts(1);
        if constrained.request("").is_ok() {
            let report = self.score::<Request>("intents", constrained).await?;
            print_row("intents", "deepseek-typed, `Mode::JsonSchema`", &report);

            let echoes =
                report.misses.iter().filter(|miss| miss.answer["intent"] == "AddToPlaylist");
            println!(
                "| | {} of {} misses are the example's |",
                echoes.count(),
                report.misses.len()
            );
        }
        Ok(())
    }

    async fn quotes(&self) -> Outcome<()> {
        self.score_bookings::<Option<String>>("`Option<String>`").await?;
        self.score_bookings::<Checked<Option<Quote>>>("`Checked<Option<Quote>>`").await?;
        self.score_bookings::<Option<Quote>>("`Option<Quote>`").await
    }

    async fn score_bookings<Field>(&self, name: &str) -> Outcome<()>
    where
        Booking<Field>: JsonOutput + Serialize,
    {
        let report = self.score::<Booking<Field>>("bookings", self.client.extractor()).await?;
        print_row("bookings", name, &report);
        Ok(())
    }
}

/// How many strings of the answers are not in their texts. A right answer has none.
fn count_absent_values(report: &Report) -> usize {
    let mut absent = 0;
    for miss in &report.misses {
        let text = miss.text.to_lowercase();
        let fields = miss.answer.as_object().into_iter().flat_map(|answer| answer.values());
        let strings = fields.filter_map(|value| value.as_str().or(value["text"].as_str()));
        absent += strings.filter(|string| !text.contains(&string.to_lowercase())).count();
    }
    absent
}

fn print_row(task: &str, who: &str, report: &Report) {
    let sum = |count: fn(&FieldScore) -> usize| report.fields.iter().map(count).sum::<usize>();
    let counts = [
        report.cases,
        report.cases - report.failed,
        report.right,
        sum(|field| field.right),
        sum(|field| field.wrong),
        sum(|field| field.omitted),
        sum(|field| field.invented),
        if task == "bookings" { count_absent_values(report) } else { 0 },
    ];
    println!("| {task} | {who} | {} |", counts.map(|count| count.to_string()).join(" | "));
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [comparison, data, kept, rest @ ..] = &arguments[..] else {
        return Err(USAGE.into());
    };
    let max_rows = match rest.first() {
        Some(rows) => rows.trim().parse()?,
        None => usize::MAX,
    };
    let kept = PathBuf::from(kept);
    let client = Client::builder().env().cache(kept.join("replies")).build()?;
    let benchmark = Benchmark { client, data: data.into(), kept, max_rows };

    println!(
        "| Task | Client | Cases | Valid | Whole | Right | Wrong | Omitted | Invented | Not in the text |"
    );
    match comparison.as_str() {
        "peer" => benchmark.peer().await,
        "quotes" => benchmark.quotes().await,
        _ => Err(USAGE.into()),
    }
}
