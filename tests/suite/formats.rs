//! String formats.

use std::net::{Ipv4Addr, Ipv6Addr};

use deepseek_typed::{Schema, parse};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

fn takes<T: Schema + DeserializeOwned>(text: &str) -> bool {
    parse::<T>(&json!({"value": text}).to_string()).is_ok()
}

/// The test of a `String` with this `format`, which must take its own example.
macro_rules! format_test {
    ($format:literal) => {{
        #[derive(Deserialize, Schema)]
        struct Formatted(#[deepseek(format = $format)] String);
        assert!(parse(Formatted::EXAMPLE).is_ok_and(|Formatted(text)| !text.is_empty()));
        takes::<Formatted> as fn(&str) -> bool
    }};
}

#[test]
fn addresses_agree_with_the_standard_library() {
    let pieces =
        ["::", ":", ":", ".", "0", "1", "25", "255", "256", "ffff", "g", "1.2.3.4", "a:b:c:"];
    let (ipv4, ipv6, mut rng, mut valid) =
        (format_test!("ipv4"), format_test!("ipv6"), fastrand::Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let text: String = (0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let verdicts = (text.parse::<Ipv4Addr>().is_ok(), text.parse::<Ipv6Addr>().is_ok());
        assert_eq!((ipv4(&text), ipv6(&text)), verdicts, "{text}");
        valid += usize::from(verdicts.0 || verdicts.1);
    }
    assert!(valid > 200);
}

#[test]
fn near_misses_are_refused() {
    let urls = [
        "example.com",
        "https://",
        "https://a b",
        "https://a/{b}",
        "https://a/5%",
        "https:a",
        "localhost:80/x",
    ];
    for (takes, misses) in [
        (format_test!("email"), &["a@", "@b.c", "a..b@c.d", "a b@c.d", "a@b@c", "a@-b.c"][..]),
        (format_test!("hostname"), &["", "a..b", "a_b", "-a"]),
        (format_test!("uuid"), &["00000000000040008000000000000000"]),
        (format_test!("uri"), &urls),
        (format_test!("date"), &["1900-02-29", "2024-13-01", "2024-1-01", "2024-01-01T00:00:00"]),
        (format_test!("time"), &["24:00:00", "13:30", "13:30:00Z", "13:30:00."]),
        (format_test!("date-time"), &["2024-01-01T10:00:00", "2024-01-01"]),
        (takes::<char>, &["", "ab"]),
    ] {
        misses.iter().for_each(|miss| assert!(!takes(miss), "{miss}"));
    }
}
