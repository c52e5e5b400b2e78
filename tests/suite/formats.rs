//! String formats.

use std::net::{Ipv4Addr, Ipv6Addr};

use deepseek_typed::{Schema, parse};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

/// Whether a reply may give `text` for a `T`.
fn accepts<T: Schema + DeserializeOwned>(text: &str) -> bool {
    parse::<T>(&json!({"value": text}).to_string()).is_ok()
}

/// Gives `accepts` for a `String` with this `format`, after checking that it takes its own example.
macro_rules! acceptor {
    ($format:literal) => {{
        #[derive(Deserialize, Schema)]
        struct Formatted(#[deepseek(format = $format)] String);
        assert!(parse(Formatted::EXAMPLE).is_ok_and(|Formatted(text)| !text.is_empty()));
        accepts::<Formatted> as fn(&str) -> bool
    }};
}

#[test]
fn addresses_agree_with_the_standard_library() {
    let pieces =
        ["::", ":", ":", ".", "0", "1", "25", "255", "256", "ffff", "g", "1.2.3.4", "a:b:c:"];
    let accepts_ipv4 = acceptor!("ipv4");
    let accepts_ipv6 = acceptor!("ipv6");
    let mut rng = fastrand::Rng::with_seed(1);

    let mut valid_addresses = 0;
    for _ in 0..20_000 {
        let text: String = (0..rng.usize(..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let is_ipv4 = text.parse::<Ipv4Addr>().is_ok();
        let is_ipv6 = text.parse::<Ipv6Addr>().is_ok();

        assert_eq!(accepts_ipv4(&text), is_ipv4, "{text}");
        assert_eq!(accepts_ipv6(&text), is_ipv6, "{text}");
        if is_ipv4 || is_ipv6 {
            valid_addresses += 1;
        }
    }
    assert!(valid_addresses > 200, "too few of the texts are valid to test much");
}

#[test]
fn near_misses_are_rejected() {
    let urls = [
        "example.com",
        "https://",
        "https://a b",
        "https://a/{b}",
        "https://a/5%",
        "https:a",
        "localhost:80/x",
    ];
    let cases = [
        (acceptor!("email"), &["a@", "@b.c", "a..b@c.d", "a b@c.d", "a@b@c", "a@-b.c"][..]),
        (acceptor!("hostname"), &["", "a..b", "a_b", "-a"]),
        (acceptor!("uuid"), &["00000000000040008000000000000000"]),
        (acceptor!("uri"), &urls),
        (acceptor!("date"), &["1900-02-29", "2024-13-01", "24-01-01", "2024-01-01T00:00:00"]),
        (acceptor!("time"), &["24:00:00", "13:3", "13:30:00Z", "13:30:00."]),
        (acceptor!("date-time"), &["2024-01-01T10:00:00", "2024-01-01"]),
        (accepts::<char>, &["", "ab"]),
    ];

    let mut wrongly_accepted = Vec::new();
    for (accepts, misses) in cases {
        wrongly_accepted.extend(misses.iter().copied().filter(|miss| accepts(miss)));
    }
    assert_eq!(wrongly_accepted, Vec::<&str>::new());
}
