//! Bounds that are constants, `validate` on a field, and the standard types that have rules.

#![allow(dead_code, reason = "most fields are here only for their schemas")]

use std::net::SocketAddr;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, SystemTime};

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, Partial, parse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

fn problem_paths<T: Schema + DeserializeOwned>(reply: &str) -> Vec<String> {
    let Err(error) = parse::<T>(reply) else { return Vec::new() };
    error.problems().iter().map(|problem| problem.path.clone()).collect()
}

#[test]
fn a_constant_bound_acts_as_the_literal_would() {
    const MOST: u8 = 5;
    const SHARE: f32 = 0.7;

    #[derive(Deserialize, Schema)]
    struct Named {
        #[deepseek(range(min = -1 - 1, max = MOST + 1))]
        count: i32,
        #[deepseek(range(exclusive_min = 0, max = SHARE))]
        share: f64,
        #[deepseek(length(min = 1, max = Self::LEN))]
        name: String,
    }
    impl Named {
        const LEN: usize = 3;
    }
    #[derive(Deserialize, Schema)]
    struct Written {
        #[deepseek(range(min = -2, max = 6))]
        count: i32,
        #[deepseek(range(exclusive_min = 0, max = 0.7))]
        share: f64,
        #[deepseek(length(min = 1, max = 3))]
        name: String,
    }

    assert_eq!(Named::SCHEMA, Written::SCHEMA);
    assert_eq!(Named::PROMPT, Written::PROMPT);
    assert!(problem_paths::<Named>(r#"{"count": 6, "share": 0.7, "name": "abc"}"#).is_empty());
    let beyond = problem_paths::<Named>(r#"{"count": 7, "share": 0.71, "name": "abcd"}"#);
    assert_eq!(beyond, ["count", "share", "name"]);
}

#[test]
fn a_bound_may_be_a_const_parameter() {
    #[derive(Deserialize, Schema)]
    struct Short<const MAX: usize>(#[deepseek(length(max = MAX), validate = not_blank)] String);
    #[derive(Deserialize, Schema)]
    struct Pair {
        one: Short<1>,
        two: Short<2>,
    }

    assert_eq!(problem_paths::<Pair>(r#"{"one": "ab", "two": "ab"}"#), ["one"]);
    assert_eq!(problem_paths::<Pair>(r#"{"one": "a", "two": " "}"#), ["two"]);
}

fn not_blank(text: &str) -> Result<(), &'static str> {
    if text.trim().is_empty() { Err("it is blank") } else { Ok(()) }
}

#[test]
fn validate_on_a_field_takes_the_field_or_what_is_inside_it() {
    fn is_given(text: &Option<String>) -> Result<(), &'static str> {
        not_blank(text.as_deref().unwrap_or_default())
    }
    fn sorted<T: Ord>(items: &[T]) -> Result<(), &'static str> {
        if items.is_sorted() { Ok(()) } else { Err("sort them") }
    }
    fn length<'de, D: serde::Deserializer<'de>>(json: D) -> Result<usize, D::Error> {
        Ok(String::deserialize(json)?.len())
    }
    #[derive(Deserialize, Schema)]
    struct Note {
        #[deepseek(validate = not_blank)]
        title: String,
        #[deepseek(validate = not_blank)]
        inside: Option<String>,
        #[deepseek(validate = is_given)]
        whole: Option<String>,
        #[deepseek(validate = sorted)]
        pages: Vec<u8>,
        #[serde(deserialize_with = "length")]
        #[deepseek(as = String, validate = Self::even)]
        size: usize,
    }
    impl Note {
        fn even(size: &usize) -> Result<(), String> {
            if size.is_multiple_of(2) { Ok(()) } else { Err(format!("{size} is odd")) }
        }
    }

    let good = r#"{"title": "a", "inside": null, "whole": "a", "pages": [1, 2], "size": "ab"}"#;
    assert!(problem_paths::<Note>(good).is_empty());
    let bad = r#"{"title": " ", "inside": " ", "whole": " ", "pages": [2, 1], "size": "a"}"#;
    assert_eq!(problem_paths::<Note>(bad), ["title", "inside", "whole", "pages", "size"]);
}

#[tokio::test]
async fn validate_on_a_checked_field_costs_only_that_field() {
    #[derive(Deserialize, JsonOutput)]
    struct Note {
        #[deepseek(validate = not_blank)]
        title: Checked<String>,
        pages: u8,
    }
    let mock = Mock::new().respond(|_| r#"{"title": " ", "pages": 2}"#);

    let note = Note::extract(&mock.client(), "..").await.unwrap();

    assert!(note.title.invalid().is_some());
    assert_eq!(note.pages, 2);
    assert!(mock.requests()[1].to_string().contains("it is blank"));
}

#[test]
fn standard_types_have_the_forms_that_serde_gives_them() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, Schema, Partial)]
    struct Job {
        timeout: Duration,
        started: SystemTime,
        peers: Vec<SocketAddr>,
        lines: Range<u32>,
        share: RangeInclusive<f64>,
    }
    let job = Job {
        timeout: Duration::from_millis(1_500),
        started: SystemTime::UNIX_EPOCH + Duration::from_secs(9),
        peers: vec!["192.0.2.7:80".parse().unwrap(), "[fe80::1%2]:443".parse().unwrap()],
        lines: 3..9,
        share: 0.0..=0.5,
    };

    assert_eq!(parse::<Job>(&serde_json::to_string(&job).unwrap()).unwrap(), job);
    assert!(Job::PROMPT.contains("(exclusive)") && Job::PROMPT.contains("(inclusive)"));
    assert_eq!(problem_paths::<Duration>(r#"{"secs": 1, "nanos": 1000000000}"#), ["nanos"]);
    assert!(parse::<SocketAddr>(r#"{"value": "192.0.2.7"}"#).is_err());
}
