//! Scores this crate and the kept answers of instructor with one scorer. `accuracy/run.sh` runs it.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use deepseek_typed::eval::{FieldScore, Report};
use deepseek_typed::{Extractor, Mode, Quote, prelude::*, testing::Mock};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

/// A guest's message about a table at a restaurant.
#[derive(Deserialize, Serialize, JsonOutput)]
#[serde(bound(serialize = "S: AsRef<str>"))]
struct Booking<S> {
    /// The day, as written
    #[serde(serialize_with = "lower")]
    date: Option<S>,
    /// The time of day, as written
    #[serde(serialize_with = "lower")]
    time: Option<S>,
    /// How many people, as written
    #[serde(serialize_with = "lower")]
    people: Option<S>,
    #[serde(serialize_with = "lower")]
    first_name: Option<S>,
    #[serde(serialize_with = "lower")]
    last_name: Option<S>,
}

fn lower<S: Serializer>(text: &Option<impl AsRef<str>>, to: S) -> Result<S::Ok, S::Error> {
    text.as_ref().map(|text| text.as_ref().to_lowercase()).serialize(to)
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

fn rows<T: DeserializeOwned>(path: &Path) -> Outcome<Vec<(String, T)>> {
    let named = |why: &dyn Error| format!("{}: {why}", path.display());
    let file = std::fs::read_to_string(path).map_err(|why| named(&why))?;
    let rows = serde_json::Deserializer::from_str(file.trim_start_matches('\u{feff}')).into_iter();
    rows.map(|row| row.map(|Row { text, label }| (text, label)).map_err(|why| named(&why).into()))
        .collect()
}

struct Run {
    data: PathBuf,
    kept: PathBuf,
    /// How many rows of each set are scored.
    most: usize,
}

impl Run {
    async fn score<T: JsonOutput + Serialize>(
        &self,
        task: &str,
        extractor: Extractor<T>,
    ) -> Outcome<Report> {
        let cases =
            rows(&self.data.join(format!("{task}.jsonl")))?.into_iter().take(self.most).enumerate();
        let cases = cases.map(|(number, case)| (eprint!("\r{task}: {}", number + 1), case).1);
        let report = extractor.temperature(0).max_tokens(256).evaluate(cases, 8).await;
        eprint!("\r{:20}\r", "");
        Ok(report)
    }

    async fn both<T: JsonOutput + Serialize>(&self, task: &str, client: &Client) -> Outcome<()> {
        let answers: HashMap<_, Value> =
            rows(&self.kept.join(format!("instructor-{task}.jsonl")))?.into_iter().collect();
        let peer = Mock::new().respond(move |request| {
            answers[request["messages"][1]["content"].as_str().unwrap()].clone()
        });
        let theirs = self.score::<T>(task, peer.client().extractor().max_attempts(1)).await?;
        let ours = self.score::<T>(task, client.extractor().max_attempts(1)).await?;
        print_row(task, "instructor", &theirs);
        print_row(task, "deepseek-typed", &ours);
        println!("| | against instructor: {} |", ours.compare(&theirs)?);
        Ok(())
    }
}

fn print_row(task: &str, who: &str, report: &Report) {
    let sum = |count: fn(&FieldScore) -> usize| report.fields.iter().map(count).sum::<usize>();
    let absent = report.misses.iter().filter(|_| task == "bookings").flat_map(|miss| {
        let values = miss.answer.as_object().into_iter().flat_map(|answer| answer.values());
        values.filter_map(Value::as_str).filter(|value| !miss.text.to_lowercase().contains(value))
    });
    let counts = [
        report.cases,
        report.cases - report.failed,
        report.right,
        sum(|field| field.right),
        sum(|field| field.wrong),
        sum(|field| field.omitted),
        sum(|field| field.invented),
        absent.count(),
    ];
    println!("| {task} | {who} | {} |", counts.map(|count| count.to_string()).join(" | "));
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let (data, kept) = paths.next().zip(paths.next()).ok_or("usage: accuracy DATA KEPT [ROWS]")?;
    let most = std::env::args().nth(3).map_or(Ok(usize::MAX), |rows| rows.trim().parse())?;
    let client = Client::builder().env().cache(kept.join("replies")).build()?;
    let run = Run { data, kept, most };

    println!(
        "| Task | Client | Cases | Valid | Whole | Right | Wrong | Omitted | Invented | Not in the text |"
    );
    run.both::<Request>("intents", &client).await?;
    run.both::<Booking<String>>("bookings", &client).await?;
    let quoted = run.score::<Booking<Quote>>("bookings", client.extractor()).await?;
    print_row("bookings", "deepseek-typed, `Quote`, 3 attempts", &quoted);

    // DeepSeek's Chat API has no such mode.
    let constrained = client.extractor().mode(Mode::JsonSchema).max_attempts(1);
    if constrained.request("").is_ok() {
        let report = run.score::<Request>("intents", constrained).await?;
        print_row("intents", "deepseek-typed, `Mode::JsonSchema`", &report);
        let first = report.misses.iter().filter(|miss| miss.answer["intent"] == "AddToPlaylist");
        println!("| | {} of {} misses are the example's |", first.count(), report.misses.len());
    }
    Ok(())
}
