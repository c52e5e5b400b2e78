//! The two rules of corrections on generated scripts: nothing is invented, and nothing good is lost.
//!
//! Each reply is made sound or lossy on purpose, from rows that carry their own identity. So the
//! test knows the right outcome without asking the crate what is good.

use deepseek_typed::prelude::*;
use deepseek_typed::{Checked, Extracted, Mode, Session};
use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const SCRIPTS: usize = 250;
const BAD_COUNT: &str = "many";
/// The test's `check` rejects an answer that has an order with this count.
const FORBIDDEN_COUNT: u8 = 99;

#[derive(Deserialize, Serialize, Schema)]
struct Order<C, L> {
    id: u32,
    name: String,
    count: C,
    lines: Vec<L>,
}

#[derive(Deserialize, Serialize, Schema)]
struct Line<C> {
    id: u32,
    name: String,
    count: C,
}

/// An order or a line. A row without a count is bad.
#[derive(Clone)]
struct Row {
    id: u32,
    name: String,
    count: Option<u8>,
    lines: Option<Vec<Row>>,
}

type Rows = Vec<Row>;

fn to_json(rows: &[Row]) -> Value {
    let row_to_json = |row: &Row| {
        let count = row.count.map_or(json!(BAD_COUNT), |count| json!(count));
        let mut object = json!({"id": row.id, "name": row.name, "count": count});
        if let Some(lines) = &row.lines {
            object["lines"] = to_json(lines);
        }
        object
    };
    rows.iter().map(row_to_json).collect()
}

fn to_reply(rows: &[Row]) -> String {
    json!({"items": to_json(rows)}).to_string()
}

/// Calls `edit` with the list of orders, and then with each list of lines.
fn each_list(rows: &mut Rows, edit: &mut dyn FnMut(&mut Rows)) {
    edit(rows);
    for lines in rows.iter_mut().filter_map(|row| row.lines.as_mut()) {
        edit(lines);
    }
}

fn has_bad_row(rows: &[Row]) -> bool {
    rows.iter().any(|row| row.count.is_none() || row.lines.as_deref().is_some_and(has_bad_row))
}

fn valid_rows(rng: &mut Rng) -> Rows {
    let mut next_id = 1000;
    let mut row = |rng: &mut Rng, lines| {
        next_id += 1;
        let name = ["bolt", "nut", "hinge"][rng.usize(..3)].to_owned();
        Row { id: next_id, name, count: Some(rng.u8(1..4)), lines }
    };
    let size = [3, 4, 11, 70][rng.usize(..4)];
    let mut orders = Vec::new();
    for _ in 0..size {
        let lines = (0..rng.usize(..4)).map(|_| row(rng, None)).collect();
        orders.push(row(rng, Some(lines)));
    }
    orders
}

/// Makes the last order bad, and some other rows. The first order stays good.
fn spoil(rng: &mut Rng, rows: &mut Rows) {
    let one_in = [2, 6, 40][rng.usize(..3)];
    each_list(rows, &mut |list| {
        for row in list.iter_mut().filter(|_| rng.usize(..one_in) == 0) {
            row.count = None;
        }
    });
    rows[0].count = Some(1);
    rows.last_mut().unwrap().count = None;
}

/// Mends or withdraws each bad row, or leaves some as they are. Gives the ids of those withdrawn.
fn correct(rng: &mut Rng, rows: &mut Rows, may_leave_bad: bool) -> Vec<u32> {
    // A list that has become shorter may not be reworded.
    let withdraws = rng.bool();
    let reorders = rng.bool();
    let mut withdrawn = Vec::new();
    each_list(rows, &mut |list| {
        list.retain_mut(|row| {
            if !withdraws && rng.bool() {
                row.name = format!("the {}", row.name.to_uppercase());
            }
            if row.count.is_some() || (may_leave_bad && rng.bool()) {
                return true;
            }
            if withdraws && rng.bool() {
                withdrawn.push(row.id);
                return false;
            }
            row.count = Some(7);
            true
        });
        if reorders {
            rng.shuffle(list);
        }
    });
    withdrawn
}

/// A valid answer that lacks a good row of `rows`, or has changed one.
fn lossy(rng: &mut Rng, rows: &[Row]) -> Rows {
    let mut answer = rows.to_vec();
    let good: Vec<usize> = (0..rows.len()).filter(|index| rows[*index].count.is_some()).collect();
    let victim = good[rng.usize(..good.len())];
    let lines = answer[victim].lines.as_mut().unwrap();
    let good_line = lines.iter().position(|line| line.count.is_some());

    match (rng.usize(..7), good_line) {
        (0, _) => answer.clear(),
        (1, _) => answer.retain(|row| row.count.is_none()),
        (2, _) => answer[victim].count = Some(50),
        (3, _) => answer[victim] = rows[(victim + 1) % rows.len()].clone(),
        (4, Some(line)) => drop(lines.remove(line)),
        (5, Some(line)) => lines[line].count = Some(50),
        _ => drop(answer.remove(victim)),
    }
    each_list(&mut answer, &mut |list| {
        for row in list {
            row.count.get_or_insert(7);
        }
    });
    answer
}

/// Mends every bad row of `rows`, and gives the patch that does the same.
fn patch(rows: &mut Rows) -> String {
    let mut patch = json!({});
    for (index, order) in rows.iter_mut().enumerate() {
        if order.count.is_none() {
            order.count = Some(8);
            patch[format!("items[{index}].count")] = json!(8);
        }
        for (line_index, line) in order.lines.iter_mut().flatten().enumerate() {
            if line.count.is_none() {
                line.count = Some(9);
                patch[format!("items[{index}].lines[{line_index}]")] =
                    to_json(std::slice::from_ref(line))[0].clone();
            }
        }
    }
    patch.to_string()
}

/// What the model wrote for a value, with each invalid part put back in its place.
fn as_written(value: Value) -> Value {
    if let Some(json) = value["$invalid"]["json"].as_str() {
        return serde_json::from_str(json).unwrap();
    }
    match value {
        Value::Array(items) => items.into_iter().map(as_written).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, value)| (key, as_written(value))).collect()
        }
        scalar => scalar,
    }
}

/// One extraction, and the replies that it has had.
struct Play<T> {
    session: Session<T>,
    mode: Mode,
    replies: Vec<String>,
}

impl<T: Schema + DeserializeOwned + Serialize> Play<T> {
    fn start(rng: &mut Rng) -> Self {
        let mode = if rng.bool() { Mode::Json } else { Mode::Tool };
        let check = |value: &T| {
            let orders = as_written(json!(value));
            let is_forbidden = |order: &Value| order["count"] == FORBIDDEN_COUNT;
            if orders.as_array().unwrap().iter().any(is_forbidden) {
                Err("too many")
            } else {
                Ok(())
            }
        };
        let settings = Session::builder().mode(mode).patches(rng.bool()).max_attempts(4);
        Self { session: settings.check(check).start("orders").unwrap(), mode, replies: Vec::new() }
    }

    fn asks_for_patch(&mut self) -> bool {
        let body: Value = serde_json::from_str(self.session.request().unwrap().body()).unwrap();
        let last = body["messages"].as_array().unwrap().last().unwrap();
        last["content"].as_str().unwrap().contains("The rest is right")
    }

    fn reply(&mut self, text: String) -> Option<Extracted<T>> {
        let call = json!({"id": "call", "function": {"name": "", "arguments": text}});
        let message = match self.mode {
            Mode::Tool if !text.is_empty() => json!({"tool_calls": [call]}),
            _ => json!({"content": text}),
        };
        self.replies.push(text);
        self.session.request().unwrap();
        self.session.receive(&json!({"choices": [{"message": message}]}).to_string()).unwrap()
    }

    fn expect_rejection(&mut self, text: String) {
        assert!(self.reply(text).is_none(), "accepted: {:#?}", self.replies);
    }

    /// `text` must give `rows`, with a warning for each of the `withdrawn` rows and no other.
    fn expect_value(&mut self, text: String, rows: &[Row], withdrawn: &[u32]) {
        let Some(done) = self.reply(text) else {
            let problems = &self.session.attempts().last().unwrap().problems;
            panic!("rejected for {problems:?}: {:#?}", self.replies);
        };
        assert_eq!(json!(done.value), to_json(rows), "{:#?}", self.replies);

        let warnings: Vec<String> = done.warnings().iter().map(ToString::to_string).collect();
        let shows = |warning: &String, id: &u32| warning.contains(&format!(r#""id":{id},"#));
        let context = format!("{withdrawn:?} {warnings:#?} {:#?}", self.replies);
        assert!(withdrawn.iter().all(|id| warnings.iter().any(|it| shows(it, id))), "{context}");
        assert!(warnings.iter().all(|it| withdrawn.iter().any(|id| shows(it, id))), "{context}");
    }
}

/// The first reply has bad rows. Two more follow, unless the second is right.
fn play_bad_rows<T: Schema + DeserializeOwned + Serialize>(rng: &mut Rng) {
    let mut play = Play::<T>::start(rng);
    let mut rows = valid_rows(rng);
    spoil(rng, &mut rows);
    play.expect_rejection(to_reply(&rows));

    let mut sound_replies = vec![to_json(&rows)];
    let mut withdrawn = Vec::new();
    for replies_left in [1, 0] {
        match rng.usize(..7) {
            0 | 1 => play.expect_rejection(to_reply(&lossy(rng, &rows))),
            2 => play.expect_rejection(String::new()),
            3 => play
                .expect_rejection(to_reply(&lossy(rng, &rows)).replacen(']', " ?]", 1)[1..].into()),
            4 if play.asks_for_patch() => {
                let patch = patch(&mut rows);
                return play.expect_value(patch, &rows, &withdrawn);
            }
            _ => {
                withdrawn.extend(correct(rng, &mut rows, replies_left > 0));
                if !has_bad_row(&rows) {
                    return play.expect_value(to_reply(&rows), &rows, &withdrawn);
                }
                play.expect_rejection(to_reply(&rows));
                sound_replies.push(to_json(&rows));
            }
        }
    }

    if let Some(best) = play.session.into_best() {
        assert!(sound_replies.contains(&as_written(json!(best.value))), "{:#?}", play.replies);
    }
}

/// The first reply has a syntax error after some complete rows.
fn play_syntax_error<T: Schema + DeserializeOwned + Serialize>(rng: &mut Rng) {
    let mut play = Play::<T>::start(rng);
    let mut rows = valid_rows(rng);
    let complete = rng.usize(1..=rows.len());
    let start = to_reply(&rows[..complete]);
    let ending = [r#", {"id": ?}]}"#, " and so on]}", ", {"][rng.usize(..3)];
    play.expect_rejection(start.strip_suffix("]}").unwrap().to_owned() + ending);

    if rng.bool() {
        play.expect_rejection(to_reply(
            &lossy(rng, &rows[..complete]).into_iter().take(complete - 1).collect::<Rows>(),
        ));
    }
    correct(rng, &mut rows, false);
    play.expect_value(to_reply(&rows), &rows, &[]);
}

/// The first reply fails a check, because of its last two orders.
fn play_check<T: Schema + DeserializeOwned + Serialize>(rng: &mut Rng) {
    let mut play = Play::<T>::start(rng);
    let mut rows = valid_rows(rng);
    rows.push(Row { id: 9000, ..rows[0].clone() });
    let kept = rows.len() - 2;
    let set_counts = |rows: &mut Rows, count| {
        for row in &mut rows[kept..] {
            row.count = Some(count);
        }
    };
    set_counts(&mut rows, FORBIDDEN_COUNT);
    play.expect_rejection(to_reply(&rows));

    set_counts(&mut rows, 9);
    match rng.usize(..3) {
        0 => play.expect_rejection(to_reply(&rows[kept..])),
        1 => play.expect_rejection(to_reply(&[])),
        _ => {}
    }
    let mut withdrawn = Vec::new();
    if rng.bool() {
        withdrawn.extend(rows.drain(kept..).map(|row| row.id));
    }
    rng.shuffle(&mut rows);
    play.expect_value(to_reply(&rows), &rows, &withdrawn);
}

fn play_scripts<T: Schema + DeserializeOwned + Serialize>(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    for _ in 0..SCRIPTS {
        match rng.usize(..5) {
            0 => play_syntax_error::<T>(&mut rng),
            1 => play_check::<T>(&mut rng),
            _ => play_bad_rows::<T>(&mut rng),
        }
    }
}

#[test]
fn the_rules_hold_without_checked_parts() {
    play_scripts::<Vec<Order<u8, Line<u8>>>>(1);
}

#[test]
fn the_rules_hold_with_checked_values() {
    play_scripts::<Vec<Order<Checked<u8>, Line<Checked<u8>>>>>(2);
}

#[test]
fn the_rules_hold_with_checked_inner_rows() {
    play_scripts::<Vec<Order<Checked<u8>, Checked<Line<u8>>>>>(3);
}

#[test]
fn the_rules_hold_with_checked_outer_rows() {
    play_scripts::<Vec<Checked<Order<u8, Line<u8>>>>>(4);
}
