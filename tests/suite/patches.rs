//! Patches: a correction of a long reply asks only for its bad paths.

use deepseek_typed::prelude::*;
use deepseek_typed::{Checked, Mode, Session, SessionBuilder};
use serde::Deserialize;
use serde_json::{Value, json};

const ROWS: usize = 60;
const ASKS_FOR_WHOLE: &str = "Give the whole answer again";

#[derive(Debug, Deserialize, JsonOutput)]
struct Invoice {
    customer: Option<String>,
    total: Option<u32>,
    lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Schema)]
struct Line {
    part: String,
    quantity: u32,
}

fn line(index: usize) -> Value {
    json!({"part": format!("part {index}"), "quantity": index})
}

/// An invoice whose rows at `bad` have a quantity that is no whole number.
fn invoice(bad: &[usize]) -> Value {
    let mut lines: Vec<Value> = (0..ROWS).map(line).collect();
    for &index in bad {
        lines[index]["quantity"] = json!(0.5);
    }
    json!({"customer": "Ada", "total": 100, "lines": lines})
}

/// One extraction, driven by hand.
struct Exchange<T> {
    session: Session<T>,
}

impl<T: Schema + serde::de::DeserializeOwned> Exchange<T> {
    /// Starts with `first` as the model's reply, which must be rejected.
    fn after(settings: SessionBuilder<T>, first: &Value) -> Self {
        let mut exchange = Self { session: settings.max_attempts(9).start("text").unwrap() };
        assert!(exchange.reply(first).is_none());
        exchange
    }

    fn reply(&mut self, content: impl ToString) -> Option<T> {
        self.session.request().unwrap();
        self.session.receive_text(&content.to_string()).unwrap().map(|done| done.value)
    }

    fn correction(&mut self) -> String {
        let body: Value = serde_json::from_str(self.session.request().unwrap().body()).unwrap();
        let last = body["messages"].as_array().unwrap().last().unwrap();
        last["content"].as_str().unwrap().to_owned()
    }
}

fn with_bad_rows(bad: &[usize]) -> Exchange<Invoice> {
    Exchange::after(Session::builder(), &invoice(bad))
}

#[test]
fn a_patch_mends_a_field_and_an_item() {
    let mut exchange = with_bad_rows(&[17, 41]);
    let correction = exchange.correction();
    assert!(
        correction.contains(r#"{"lines[17].quantity": …, "lines[41].quantity": …}"#),
        "{correction}"
    );
    assert!(correction.contains(&format!("lines[17] is {}", invoice(&[17])["lines"][17])));
    assert!(!correction.contains(ASKS_FOR_WHOLE));

    let patch = json!({"lines[17].quantity": 2, "lines[41]": {"part": "part 41", "quantity": 4}});
    let mended = exchange.reply(format!("```json\n{patch}\n```")).unwrap();
    assert_eq!(mended.lines.len(), ROWS);
    assert_eq!(mended.lines[17], Line { part: "part 17".to_owned(), quantity: 2 });
    assert_eq!(mended.lines[41], Line { part: "part 41".to_owned(), quantity: 4 });
    assert_eq!(mended.customer.as_deref(), Some("Ada"));
}

#[test]
fn null_removes_an_item_and_other_paths_keep_their_meaning() {
    let patch = json!({"lines[3]": null, "lines[9].quantity": 900});
    let mended = with_bad_rows(&[3, 9]).reply(patch).unwrap();
    assert_eq!(mended.lines.len(), ROWS - 1);
    assert_eq!(mended.lines[8], Line { part: "part 9".to_owned(), quantity: 900 });
}

#[test]
fn a_patch_adds_a_missing_key_and_removes_an_unknown_one() {
    let mut first = invoice(&[]);
    first["lines"][1] = json!({"part": "nut"});
    first["lines"][2]["colour"] = json!("red");

    let patch = json!({"lines[1].quantity": 7, "lines[2].colour": null});
    let mended = Exchange::<Invoice>::after(Session::builder(), &first).reply(patch).unwrap();
    assert_eq!(mended.lines[1].quantity, 7);
}

#[test]
fn the_whole_answer_is_asked_for_where_a_patch_does_not_suit() {
    let short = json!({"lines": [{"part": "bolt", "quantity": 0.5}]});
    let mostly_bad = json!({"lines": vec!["a line of text"; 30]});
    let cases = [
        ("a short reply", Session::builder(), short),
        ("mostly bad", Session::builder(), mostly_bad),
        ("patches off", Session::builder().patches(false), invoice(&[3])),
        ("a tool", Session::builder().mode(Mode::Tool), invoice(&[3])),
        ("a check", Session::builder().check(|_| Err("no")), invoice(&[])),
    ];
    for (name, settings, first) in cases {
        let correction = Exchange::<Invoice>::after(settings, &first).correction();
        assert!(correction.contains(ASKS_FOR_WHOLE), "{name}: {correction}");
    }
}

#[test]
fn after_one_unusable_patch_the_whole_answer_is_asked_for() {
    let unusable = [
        r#"{"lines[3].quantity": 1, "lines[4].quantity": 1}"#,
        r#"{"lines[3].quantity": 1, "customer": "Eve"}"#,
        r#"{"lines[3].quantity": 1, "lines[3].quantity": 2}"#,
        r#"{"lines[3].quantity": 1, "lines[3]": null}"#,
        r#"{"lines[3].quantity": 1.5}"#,
        r#"{"lines[3].quantity": 1"#,
        r#"{"lines": [{"part": "part 3", "quantity": 1}]}"#,
        "{}",
        "I cannot.",
    ];
    for patch in unusable {
        let mut exchange = with_bad_rows(&[3]);
        assert!(exchange.reply(patch).is_none(), "{patch}");

        let correction = exchange.correction();
        assert!(correction.contains(ASKS_FOR_WHOLE), "{patch}: {correction}");
        assert!(correction.contains("lines[3].quantity"), "{patch}: {correction}");
        assert_eq!(exchange.reply(invoice(&[])).unwrap().lines.len(), ROWS);
    }
}

#[test]
fn a_patch_that_mends_some_paths_is_followed_by_one_for_the_rest() {
    let mut exchange = with_bad_rows(&[3, 9]);
    assert!(exchange.reply(json!({"lines[3].quantity": 33})).is_none());
    assert!(exchange.correction().contains(r#"{"lines[9].quantity": …}"#));

    let mended = exchange.reply(json!({"lines[9].quantity": 99})).unwrap();
    assert_eq!([mended.lines[3].quantity, mended.lines[9].quantity], [33, 99]);
}

#[test]
fn no_patch_follows_one_that_moved_the_rows() {
    let mut exchange = with_bad_rows(&[3, 9]);
    assert!(exchange.reply(json!({"lines[3]": null})).is_none());
    assert!(exchange.correction().contains(ASKS_FOR_WHOLE));
    assert!(exchange.reply(json!({"lines[8]": line(8)})).is_none());
}

#[test]
fn a_whole_answer_is_taken_unless_it_drops_good_parts() {
    let mut without_the_bad_row = invoice(&[]);
    without_the_bad_row["lines"].as_array_mut().unwrap().remove(3);
    assert_eq!(with_bad_rows(&[3]).reply(without_the_bad_row).unwrap().lines.len(), ROWS - 1);

    let without_the_other_keys = json!({"lines": invoice(&[])["lines"]});
    assert!(with_bad_rows(&[3]).reply(without_the_other_keys).is_none());

    let only_the_row = json!({"customer": "Ada", "total": 100, "lines": [line(3)]});
    let mut exchange = with_bad_rows(&[3]);
    assert!(exchange.reply(&only_the_row).is_none());
    assert!(exchange.correction().contains("lines: has 0 of the 59 items that were already right"));
    assert!(exchange.reply(&only_the_row).is_none());
}

#[test]
fn the_merged_value_passes_every_check_again() {
    let fits_the_total = |invoice: &Invoice| match invoice.total {
        Some(total) if invoice.lines.iter().any(|line| line.quantity > total) => Err("too many"),
        _ => Ok(()),
    };
    let mut exchange = Exchange::after(Session::builder().check(fits_the_total), &invoice(&[3]));
    assert!(exchange.reply(json!({"lines[3].quantity": 101})).is_none());
    assert!(exchange.correction().contains("too many"));
}

#[test]
fn an_outer_item_may_be_replaced_only_with_its_good_rows_unchanged() {
    let first = json!({"items": [invoice(&[3]), invoice(&[])]});
    let start = || Exchange::<Vec<Invoice>>::after(Session::builder(), &first);
    assert!(start().reply(json!({"items[0]": invoice(&[])})).is_some());

    let mut changed = invoice(&[]);
    changed["lines"][5]["quantity"] = json!(500);
    assert!(start().reply(json!({"items[0]": changed})).is_none());

    let only_the_row = json!({"customer": "Ada", "total": 100, "lines": [line(3)]});
    assert!(start().reply(json!({"items[0]": &only_the_row})).is_none());
    assert!(start().reply(json!({"items": [only_the_row, invoice(&[])]})).is_none());
}

/// A patch with keys that were asked for, keys that were not, and values of every kind.
fn random_patch(rng: &mut fastrand::Rng, bad: &[usize]) -> Vec<(String, Value)> {
    let mut members = Vec::new();
    for _ in 0..rng.usize(0..5) {
        let index =
            if rng.u8(..8) > 0 { bad[rng.usize(..bad.len())] } else { rng.usize(..ROWS + 2) };
        let key = match rng.u8(..12) {
            0..=4 => format!("items[{index}].quantity"),
            5..=9 => format!("items[{index}]"),
            10 => format!("items[{index}].part"),
            _ => "items".to_owned(),
        };
        let values = [
            json!(null),
            json!(7),
            json!(0.5),
            json!("7"),
            line(index),
            line(999),
            json!([line(999)]),
        ];
        members.push((key, values[rng.usize(..values.len())].clone()));
    }
    members
}

#[test]
fn whatever_the_patch_no_good_row_changes_and_only_removed_rows_are_lost() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut changed_answers = 0;
    for _ in 0..800 {
        let bad: Vec<usize> = (0..rng.usize(1..4)).map(|_| rng.usize(..ROWS)).collect();
        let members = random_patch(&mut rng, &bad);
        let written: Vec<_> =
            members.iter().map(|(key, value)| format!("{key:?}: {value}")).collect();
        let patch = format!("{{{}}}", written.join(", "));

        let first = json!({"items": invoice(&bad)["lines"]});
        let mut exchange = Exchange::<Vec<Checked<Line>>>::after(Session::builder(), &first);
        let rows =
            exchange.reply(&patch).unwrap_or_else(|| exchange.session.into_best().unwrap().value);

        let mut remaining = rows.iter().filter_map(Checked::valid);
        for good in (0..ROWS).filter(|index| !bad.contains(index)) {
            let original = Line::deserialize(line(good)).unwrap();
            assert!(
                remaining.any(|row| *row == original),
                "row {good} is lost or changed by {patch}"
            );
        }
        let removals = members.iter().filter(|(key, value)| key.ends_with(']') && value.is_null());
        assert!((ROWS - removals.count()..=ROWS).contains(&rows.len()), "{patch}");

        let was_changed = |index: &usize| rows.get(*index).is_none_or(|row| row.valid().is_some());
        changed_answers += usize::from(bad.iter().any(was_changed));
    }
    assert!(changed_answers > 40, "only {changed_answers} patches had any effect");
}
