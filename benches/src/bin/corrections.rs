//! Asks a real model to correct one row of six, by a patch and by a whole answer, and counts how the
//! corrections end. `accuracy/run.sh corrections` runs it.
//!
//! A model cannot be made to slip on demand. So a `Session` is fed a made-up first reply, and only
//! its correction goes to the model.

use std::env;
use std::error::Error;

use deepseek_typed::prelude::*;
use deepseek_typed::{Host, Session};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::json;

const ROWS: usize = 6;
const MAX_TOKENS: u32 = 400;
const CUSTOMERS: [&str; 9] =
    ["Alder", "Birchwood", "Corvid", "Dunmore", "Elmfield", "Foxglove", "Garnet", "Harrow", "Ibis"];
const PARTS: [&str; 6] =
    ["hex bolts", "wing nuts", "spring washers", "brass hinges", "wall anchors", "cable ties"];

#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Order {
    customer: String,
    part: String,
    quantity: u32,
    price_in_cents: u32,
}

#[derive(Debug, Default)]
struct Endings {
    right: u32,
    error: u32,
    /// Accepted with a wrong value in the row that was bad, or without that row.
    wrong_in_bad_row: u32,
    /// Accepted, although a good row is missing or changed.
    lost_good_row: u32,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let seed = arguments.next().ok_or("usage: corrections SEED CASES")?.parse()?;
    let cases: usize = arguments.next().ok_or("usage: corrections SEED CASES")?.parse()?;

    let mut rng = Rng::with_seed(seed);
    let mut by_patch = Endings::default();
    let mut by_whole_answer = Endings::default();
    for _ in 0..cases {
        let case = Case::new(&mut rng);
        case.correct(Mending::Patch, &mut by_patch).await?;
        case.correct(Mending::WholeAnswer, &mut by_whole_answer).await?;
    }
    println!("patch\t{by_patch:?}");
    println!("whole answer\t{by_whole_answer:?}");
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Mending {
    Patch,
    WholeAnswer,
}

struct Case {
    orders: Vec<Order>,
    bad_row: usize,
    first_reply: String,
}

impl Case {
    fn new(rng: &mut Rng) -> Self {
        let mut customers = CUSTOMERS;
        rng.shuffle(&mut customers);
        let order = |customer: &&str| Order {
            customer: format!("{customer} Ltd"),
            part: PARTS[rng.usize(..PARTS.len())].to_owned(),
            quantity: rng.u32(2..100),
            price_in_cents: rng.u32(100..1000),
        };
        let orders: Vec<Order> = customers[..ROWS].iter().map(order).collect();

        let mut first_reply = json!({"items": orders});
        let field = ["quantity", "price_in_cents"][rng.usize(..2)];
        let bad_values = [json!("several"), json!(2.5), json!(-1)];
        let bad_row = rng.usize(..ROWS);
        first_reply["items"][bad_row][field] = bad_values[rng.usize(..3)].clone();
        Self { orders, bad_row, first_reply: first_reply.to_string() }
    }

    fn has_good_rows(&self, answer: &[Order]) -> bool {
        let mut rows = self.orders.iter().enumerate();
        rows.all(|(row, order)| row == self.bad_row || answer.contains(order))
    }

    fn text(&self) -> String {
        let sentence = |Order { customer, part, quantity, price_in_cents }: &Order| {
            format!("{customer} ordered {quantity} {part} at {price_in_cents} cents each.\n")
        };
        self.orders.iter().map(sentence).collect()
    }

    /// Sends one correction, and counts its ending.
    async fn correct(&self, mending: Mending, endings: &mut Endings) -> Result<(), Box<dyn Error>> {
        let key = env::var("DEEPSEEK_API_KEY").unwrap_or_default();
        let host = if key.is_empty() { Host::Compatible } else { Host::DeepSeek };
        let url = env::var("DEEPSEEK_BASE_URL").unwrap_or("https://api.deepseek.com".to_owned());

        let mut settings = Session::<Vec<Order>>::builder().host(host).temperature(0.0);
        if let Ok(model) = env::var("DEEPSEEK_MODEL") {
            settings = settings.model(model);
        }
        let settings = settings.patches(mending == Mending::Patch).max_tokens(MAX_TOKENS);
        let mut session = settings.max_attempts(2).start(self.text())?;
        session.request()?;
        session.receive_text(&self.first_reply)?;

        let request = session.request()?;
        let post = reqwest::Client::new().post(url + request.path()).bearer_auth(key);
        let post = post.header("content-type", "application/json").body(request.body().to_owned());
        let response = post.send().await?.error_for_status()?.text().await?;

        let (ending, attempts) = match session.receive(&response) {
            Ok(Some(done)) if done.value == self.orders => (&mut endings.right, done.attempts),
            Ok(Some(done)) if self.has_good_rows(&done.value) => {
                (&mut endings.wrong_in_bad_row, done.attempts)
            }
            Ok(Some(done)) => (&mut endings.lost_good_row, done.attempts),
            Ok(None) => return Err("the server refused a field of the request".into()),
            Err(error) => (&mut endings.error, error.attempts().to_vec()),
        };
        *ending += 1;
        if let [first, second] = &attempts[..] {
            eprintln!("{}\n  {}\n  {endings:?}", first.problems[0], second.raw.replace('\n', ""));
        }
        Ok(())
    }
}
