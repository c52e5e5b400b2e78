//! Which of its matches a quote gets: the one in its own row.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Cited, Event, Quote, Schema, parse_against};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize, Schema)]
struct Dose {
    drug: Quote,
    dose: Quote,
}

#[derive(Serialize, Deserialize, Schema)]
struct HintedDose {
    drug: String,
    dose: Quote,
}

/// `text` with the path of each quote of `T` in braces after its words.
fn placed<T: Schema + Serialize + DeserializeOwned>(reply: Value, text: &str) -> String {
    let value: T = parse_against(&reply.to_string(), text).unwrap();
    let mut labels = Vec::new();
    collect_ends(&json!(value), "", &mut labels);
    labels.sort();

    let mut marked = text.to_owned();
    for (end, path) in labels.iter().rev() {
        marked.insert_str(*end, &format!("{{{}}}", path.trim_start_matches('.')));
    }
    marked
}

fn collect_ends(value: &Value, path: &str, ends: &mut Vec<(usize, String)>) {
    if let Some(end) = value["span"][1].as_u64() {
        ends.push((end as usize, path.to_owned()));
    } else if let Some(items) = value.as_array() {
        for (index, item) in items.iter().enumerate() {
            collect_ends(item, &format!("{path}.{index}"), ends);
        }
    } else if let Some(members) = value.as_object() {
        for (key, member) in members {
            collect_ends(member, &format!("{path}.{key}"), ends);
        }
    }
}

/// Checks that the quotes of `reply` end where `expected` has their paths in braces.
#[track_caller]
fn assert_placed<T: Schema + Serialize + DeserializeOwned>(reply: Value, expected: &str) {
    let text: String = expected.split(['{', '}']).step_by(2).collect();
    assert_eq!(placed::<T>(reply, &text), expected);
}

#[test]
fn a_quote_goes_to_the_sentence_of_the_rarest_quote() {
    let reply = json!({"drug": "lisinopril", "dose": "10 mg"});
    assert_placed::<Dose>(reply, "Stop aspirin 10 mg. Start lisinopril{drug} 10 mg{dose}.");
}

#[test]
fn the_same_sentence_beats_fewer_bytes() {
    let reply = json!({"drug": "lisinopril", "dose": "10 mg"});
    for expected in [
        "Stop aspirin 10 mg. Lisinopril{drug}, as Dr. Byron of St. Mary says, at 10 mg{dose}.",
        "Stop aspirin 10 mg. Lisinopril{drug} is to be taken at\r\n10 mg{dose} a day.",
        "Give aspirin at 10 mg, lisinopril{drug} at a dose of 10 mg{dose}.",
        "aspirin 10 mg\nlisinopril{drug} twice daily 10 mg{dose}",
        "| aspirin | Take. | 10 mg |\n| lisinopril{drug} | Take it. Daily. | 10 mg{dose} |",
    ] {
        assert_placed::<Dose>(reply.clone(), expected);
    }
}

#[test]
fn the_same_paragraph_beats_fewer_bytes() {
    let reply = json!({"drug": "lisinopril", "dose": "10 mg"});
    assert_placed::<Dose>(
        reply,
        "Stop 10 mg.\n\nLisinopril{drug} is new. It is taken with food. Give 10 mg{dose}.",
    );
}

#[test]
fn a_plain_string_is_a_hint() {
    let reply = json!({"drug": "lisinopril", "dose": "10 mg"});
    for expected in [
        "Stop aspirin 10 mg. Start lisinopril 10 mg{dose}.",
        "Give aspirin 10 mg and lisinopril 10 mg{dose}.",
        "Drug: aspirin\nForm: tablet\nDose: 10 mg\nDrug: lisinopril\nForm: tablet\nDose: 10 mg{dose}",
    ] {
        assert_placed::<HintedDose>(reply.clone(), expected);
    }
}

#[test]
fn a_hint_that_the_text_lacks_rejects_nothing() {
    let reply = json!({"drug": "an ACE inhibitor", "dose": "10 mg"});
    assert_placed::<HintedDose>(reply, "Start lisinopril 10 mg{dose}. Stop aspirin 10 mg.");
}

#[test]
fn a_number_is_a_hint_by_its_value() {
    #[derive(Serialize, Deserialize, Schema)]
    struct Payment {
        payer: Quote,
        amount: f64,
    }
    let reply = json!({"payer": "Ada", "amount": 1200.5});
    assert_placed::<Payment>(reply, "Ada paid 900. Ada{payer} paid 1,200.50.");
}

#[test]
fn a_hint_outside_the_rows_does_not_change_their_order() {
    #[derive(Serialize, Deserialize, Schema)]
    struct Line {
        part: Quote,
        price: Quote,
        currency: String,
    }
    let line = json!({"part": "bolt", "price": "5", "currency": "EUR"});
    assert_placed::<Vec<Line>>(
        json!([line, line]),
        "| bolt{0.part} | 5{0.price} |\n| bolt{1.part} | 5{1.price} |\nAll in EUR",
    );
}

#[test]
fn a_short_quote_keeps_out_of_a_longer_one() {
    assert_placed::<Vec<Quote>>(json!(["York", "New York"]), "From New York{1} to York{0}.");
    assert_placed::<Vec<Quote>>(json!(["New York", "York"]), "From York{1} to New York{0}.");
    assert_placed::<Vec<Quote>>(json!(["York", "New York"]), "Only New York{0}{1}.");
}

#[test]
fn two_fields_take_different_places_in_the_order_of_the_text() {
    #[derive(Serialize, Deserialize, Schema)]
    struct Bill {
        net: Quote,
        total: Quote,
        signer: Quote,
    }
    let reply = json!({"net": "5.00", "total": "5.00", "signer": "Ada"});
    assert_placed::<Bill>(reply.clone(), "Net 5.00{net}\n\nTotal 5.00{total}\n\nAda{signer}");
    assert_placed::<Vec<Bill>>(
        json!([reply]),
        "| 1.00 | 5.00 | Ada |\n| 5.00{0.net} | 5.00{0.total} | Ada{0.signer} |",
    );
}

#[test]
fn items_of_one_sentence_share_a_place() {
    let reply = json!([{"drug": "aspirin", "dose": "5 mg"}, {"drug": "aspirin", "dose": "10 mg"}]);
    assert_placed::<Vec<Dose>>(
        reply,
        "Aspirin{0.drug}{1.drug} 5 mg{0.dose}, later 10 mg{1.dose}. No more aspirin.",
    );
}

#[test]
fn a_quote_may_lie_inside_the_quote_of_its_clause() {
    #[derive(Serialize, Deserialize, Schema)]
    struct Duty {
        party: Quote,
        clause: Quote,
    }
    let reply = json!({"party": "Tenant", "clause": "Tenant shall mow the lawn"});
    assert_placed::<Duty>(reply, "The Tenant pays. The Tenant{party} shall mow the lawn{clause}.");
}

#[test]
fn inner_objects_find_their_own_rows() {
    #[derive(Serialize, Deserialize, Schema)]
    struct Change {
        new: HintedDose,
        old: HintedDose,
    }
    let reply = json!({"new": {"drug": "lisinopril", "dose": "10 mg"}, "old": {"drug": "aspirin", "dose": "10 mg"}});
    assert_placed::<Change>(
        reply,
        "Stop aspirin 10 mg{old.dose}. Start lisinopril 10 mg{new.dose}.",
    );
}

#[derive(Serialize, Deserialize, Schema)]
struct Section {
    heading: Quote,
    doses: Vec<Cited<u32>>,
}

#[test]
fn an_inner_list_stays_with_its_item() {
    let reply = json!([{"heading": "Bob", "doses": [{"quote": "5 mg", "value": 5}]}]);
    assert_placed::<Vec<Section>>(
        reply.clone(),
        "Ada takes 5 mg. For 5 mg{0.doses.0.quote} ask Bob{0.heading}. Eve 5 mg.",
    );
    assert_placed::<Vec<Section>>(
        reply,
        "# Ada\n\n- 5 mg\n\n# Bob{0.heading}\n\n- 5 mg{0.doses.0.quote}\n\n# Eve\n\n- 5 mg",
    );
}

#[test]
fn a_total_does_not_take_the_amount_of_a_line() {
    #[derive(Serialize, Deserialize, Schema)]
    struct Order {
        total: Quote,
        lines: Vec<Dose>,
    }
    let reply = json!({"total": "10 mg", "lines": [{"drug": "aspirin", "dose": "10 mg"}]});
    assert_placed::<Order>(
        reply,
        "| aspirin{lines.0.drug} | 10 mg{lines.0.dose} |\nTotal: 10 mg{total}",
    );
}

#[test]
fn thousands_of_equal_items_keep_the_order_of_the_text() {
    let text = "Take aspirin. The dose is 10 mg.\n".repeat(3000);
    let reply = json!(vec![json!({"drug": "aspirin", "dose": "10 mg"}); 3000]);
    let doses: Vec<Dose> = parse_against(&reply.to_string(), &text).unwrap();

    let line_of = |quote: &Quote| quote.span().unwrap().start / (text.len() / 3000);
    for (line, dose) in doses.iter().enumerate() {
        assert_eq!([line_of(&dose.drug), line_of(&dose.dose)], [line, line]);
    }
}

#[test]
fn hooks_and_constraints_see_the_placed_quote() {
    #[derive(Serialize, Deserialize, Schema)]
    #[deepseek(validate = dose_follows_drug)]
    struct Checked {
        drug: Quote,
        #[deepseek(length(max = 5))]
        dose: Quote,
    }
    fn dose_follows_drug(item: &Checked) -> Result<(), String> {
        if item.drug.span().unwrap().end < item.dose.span().unwrap().start {
            return Ok(());
        }
        Err("the dose comes before its drug".to_owned())
    }

    let reply = json!({"drug": "lisinopril", "dose": "10 mg"});
    assert_placed::<Checked>(
        reply.clone(),
        "Stop aspirin 10   mg. Start lisinopril{drug} 10 mg{dose}.",
    );

    let error = parse_against::<Checked>(&reply.to_string(), "Take 10 mg lisinopril. Stop 10 mg.")
        .err()
        .unwrap();
    assert_eq!(error.problems().len(), 1);
    assert_eq!(error.problems()[0].message, "the dose comes before its drug");
}

#[test]
fn try_from_sees_the_placed_quote() {
    #[derive(Deserialize, Schema)]
    #[serde(try_from = "Dose")]
    struct DoseStart(usize);
    impl TryFrom<Dose> for DoseStart {
        type Error = &'static str;

        fn try_from(item: Dose) -> Result<Self, Self::Error> {
            let start = item.dose.span().ok_or("no span")?.start;
            if start < 20 { Err("that is aspirin's") } else { Ok(Self(start)) }
        }
    }

    let reply = r#"[{"drug": "lisinopril", "dose": "10 mg"}]"#;
    let starts: Vec<DoseStart> =
        parse_against(reply, "Stop aspirin 10 mg. Start lisinopril 10 mg.").unwrap();
    assert_eq!(starts[0].0, 37);
}

/// Streams `items`, and returns how often the stream took items back. It checks that the items end
/// up as those of the final list, and of `parse_against`.
async fn discards_in_stream<T>(items: Value, text: &str) -> usize
where
    T: Schema + Serialize + DeserializeOwned + 'static,
{
    let reply = json!({"items": items}).to_string();
    let expected = json!(parse_against::<Vec<T>>(&reply, text).unwrap());
    let mut events = Mock::new().reply(reply).client().extractor::<Vec<T>>().stream_items(text);

    let mut streamed = Vec::new();
    let mut discards = 0;
    let mut finished = Value::Null;
    while let Some(event) = events.recv().await {
        match event.unwrap() {
            Event::Item(item) => streamed.push(item),
            Event::Discarded(_) => {
                streamed.clear();
                discards += 1;
            }
            Event::Done(done) => finished = json!(done.value),
            _ => {}
        }
    }
    assert_eq!(json!(streamed), expected);
    assert_eq!(finished, expected);
    discards
}

#[tokio::test]
async fn a_stream_places_each_item_as_the_whole_list_does() {
    let text = "Aspirin 5 mg. Zinc 10 mg. Aspirin 10 mg. **Zinc** 5 mg. Aspirin 10 mg.";
    let items = [["aspirin", "10 mg"], ["zinc", "5 mg"], ["aspirin", "10 mg"]];
    let items = json!(items.map(|[drug, dose]| json!({"drug": drug, "dose": dose})));

    assert_eq!(discards_in_stream::<Dose>(items.clone(), text).await, 0);
    assert_eq!(discards_in_stream::<HintedDose>(items, text).await, 0);
}

#[tokio::test]
async fn a_stream_takes_back_an_item_that_a_later_one_moves() {
    let items = json!(["York", "New York"]);
    assert_eq!(discards_in_stream::<Quote>(items, "From New York to York.").await, 1);
}
