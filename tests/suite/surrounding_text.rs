//! Where the answer ends and the text around it begins.
//!
//! Each rule has replies that it must reject, and similar ones that it must still read. In a reply,
//! `§` stands for a part.

use serde_json::{Value, json};

use crate::fault_cases::{parsed, with_part};

/// Takes the name of a type and a reply for each case.
#[track_caller]
pub fn assert_rejected(cases: &[(&str, &str)]) {
    let mut accepted = Vec::new();
    for (root, reply) in cases {
        if let Ok(value) = parsed(root, &with_part(reply)) {
            accepted.push(format!("{root} from {reply:?} gave {value}"));
        }
    }
    assert!(accepted.is_empty(), "{accepted:#?}");
}

/// Takes the name of a type, a reply and the expected value for each case.
#[track_caller]
pub fn assert_read(cases: &[(&str, &str, Value)]) {
    let mut wrong = Vec::new();
    for (root, reply, expected) in cases {
        let outcome = parsed(root, &with_part(reply));
        if outcome.as_ref().ok() != Some(expected) {
            wrong.push(format!("{root} from {reply:?} gave {outcome:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn part() -> Value {
    json!({"name": "bolt", "count": 4})
}

#[test]
fn brackets_that_may_belong_to_prose_are_no_answer() {
    assert_rejected(&[
        ("Vec<String>", "Oslo and Porto.\n[1]"),
        ("Vec<String>", "Oslo and Porto. Sources:\n[1, 2]"),
        ("Vec<String>", "[1]\nThe cities are Oslo and Porto."),
        ("Vec<String>", "城市是奥斯陆和波尔图［1］"),
        ("Vec<String>", "I cannot answer. The type is `string[]`"),
        ("Vec<String>", "Look it up with row[\"city\"]"),
        ("Vec<u32>", "There are 4 and 5. Source: [1]"),
        ("Vec<u32>", "There are 4 and 5 [1, 2]"),
        ("Vec<Vec<u32>>", "There are none, see [[1]]"),
        ("Vec<Part>", "Four bolts, delivered: [ ]"),
        ("Vec<Part>", "Four bolts\n- [ ]"),
        ("Vec<Part>", "<think>Hm.</think>Four bolts, delivered []"),
        ("Filter", "I could not read it ｛｝"),
    ]);
}

#[test]
fn bare_brackets_that_are_set_off_are_the_answer() {
    assert_read(&[
        ("Vec<String>", "[1]", json!(["1"])),
        ("Vec<String>", "Here:\n```json\n[1]\n```", json!(["1"])),
        ("Vec<String>", "[]\n\nThe text names no city.", json!([])),
        ("Vec<String>", "There are none: `[]`", json!([])),
        ("Vec<String>", "The cities are [\"Oslo\"]", json!(["Oslo"])),
        ("Vec<u32>", "The numbers are: [4, 5]", json!([4, 5])),
        ("Vec<u32>", "There is one:\n[4]", json!([4])),
        ("Vec<u32>", "A draft is [1].</think>[4]", json!([4])),
        ("Filter", "No filter applies.\n{}", json!({"city": null, "limit": null})),
    ]);
}

#[test]
fn a_part_of_a_longer_value_is_no_answer() {
    assert_rejected(&[
        ("Vec<String>", "[\"Oslo\"]\n\"Porto\", \"Rome\""),
        ("Vec<String>", "[\"Oslo\"]\n\"Porto\" and \"Rome\""),
        ("Vec<String>", "```json\n{\"items\": [\"Oslo\"]}\n```\n- 'Porto'"),
        ("Vec<String>", "\"Oslo\", \"Porto\",\n[\"Rome\"]"),
        ("Vec<String>", "[\"Oslo\"]，"),
        ("Vec<u32>", "[1, 2]\n3, 4"),
        ("Vec<u32>", "[1, 2]\n3 4"),
        ("Vec<Level>", "[\"low\"]\nhigh, low"),
        ("Tags", "{\"tags\": [\"a\"]}\n\"b\", \"c\""),
        ("Vec<Part>", "§]"),
        ("Vec<Part>", "§\n  ]\n}"),
        ("Tree", "{\"name\": \"leaf\"}]}"),
        ("String", "\"Rome\"\n]"),
        ("u32", "4,"),
    ]);
}

#[test]
fn the_word_after_a_fence_is_no_language_if_it_could_be_data() {
    assert_rejected(&[
        ("u32", "```1\n2\n```"),
        ("u32", "```json1\n2\n```"),
        ("bool", "```true\nfalse\n```"),
        ("Level", "```low\nhigh\n```"),
        ("Vec<Level>", "```low\n\"high\"\n```"),
    ]);
    assert_read(&[
        ("u32", "```42\n```", json!(42)),
        ("u32", "```json5\n42\n```", json!(42)),
        ("Level", "```text\nhigh\n```", json!("high")),
    ]);
}

#[test]
fn a_quoted_end_of_reasoning_does_not_hide_the_answer() {
    let before_another_part = [
        "§\nThe mail said \"</think>\"\n",
        "§\nThe mail said </think> ",
        "§\nThe mail ends with </think>\n",
        "§\nThe mail says \"stop</think>\n",
        "§\nThe mail:\n> </think>\n",
        "§\nThe mail:\n```\n</think>\n",
        "§\nThe mail said count: 9 `</think>`\n",
        "<think>Hm.</think>§\nThe mail:\n</think>\n",
    ];
    let replies =
        before_another_part.map(|text| format!("{text}{{\"name\": \"nut\", \"count\": 9}}"));
    assert_rejected(&replies.each_ref().map(|reply| ("Part", reply.as_str())));
    assert_rejected(&[("u32", "I ignored `</think>` 9")]);
}

#[test]
fn a_real_end_of_reasoning_hides_its_drafts() {
    assert_read(&[
        ("Part", "Maybe {\"name\": \"nut\", \"count\": 9}\nNo.\n</think>\n§", part()),
        ("Part", "Maybe {\"name\": \"nut\", \"count\": 9}, or not. </think> §", part()),
        ("Part", "```json\n{\"name\": \"nut\", \"count\": 9}\n```</think>§", part()),
        ("Part", "Hm.</think>§</think>§", part()),
        ("Part", "§\nI ignored a `</think>` in the mail.", part()),
    ]);
}

#[test]
fn the_stop_token_of_any_model_may_follow_the_value() {
    assert_read(&[
        ("Part", "§<|eot_id|>", part()),
        ("Part", "§ </s>", part()),
        ("Part", "```json\n§\n```<|im_end|>\n<|endoftext|>", part()),
        ("Level", "high<end_of_turn>", json!("high")),
    ]);
    assert_rejected(&[
        ("Part", "§<|im_end|>\n<|im_start|>assistant\n{\"name\": \"nut\", \"count\": 9}"),
        ("Part", "{\"name\": \"bolt\", \"count\": 4<|im_end|>"),
    ]);
}

#[test]
fn a_lead_in_may_end_in_a_key_unless_the_json_could_be_its_value() {
    assert_read(&[
        ("Part", "Here is the part with its **count**: §", part()),
        ("Part", "The name and the count:\n<answer>§</answer>", part()),
        ("Tags", "Here are the tags:\n{\"tags\": [\"a\"]}", json!({"tags": ["a"]})),
        ("Vec<Part>", "Sorted by name:\n[§]", json!([part()])),
    ]);
    assert_rejected(&[
        ("Tree", "The root has these children:\n{\"name\": \"leaf\"}"),
        ("Vec<Tree>", "The root has these children:\n[{\"name\": \"leaf\"}]"),
        ("Part", "count:\n```\n5\n```\n§"),
        ("Part", "count: [5]\n§"),
        ("Part", "§\nAnd the count:\n§"),
    ]);
}
