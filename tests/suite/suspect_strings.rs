//! Strings that are valid JSON, and still not what the model meant or what the field needs.

use serde_json::json;

use crate::surrounding_text::{assert_read, assert_rejected};

#[test]
fn latex_that_json_reads_as_an_escape_is_rejected() {
    assert_rejected(&[
        ("Note", r#"{"text": "\tan x"}"#),
        ("Note", r#"{"text": "\textrm{kg}"}"#),
        ("Note", r#"{"text": "\triangleq"}"#),
        ("Note", r#"{"text": "$x \to 0$"}"#),
        ("Note", r#"{"text": "\\alpha \ne 0"}"#),
        ("Note", r#"{"text": "A^{\transpose}"}"#),
    ]);
}

#[test]
fn line_breaks_and_tabs_before_ordinary_words_are_kept() {
    let texts = ["It costs $5\ne.g. today", "h)\ni) last", "name\ttotal\nnote\ttop", "^_^\nthanks"];
    let replies = texts.map(|text| json!({"text": text}).to_string());
    let case = |reply: &str| serde_json::from_str(reply).unwrap();
    assert_read(&replies.each_ref().map(|reply| ("Note", reply.as_str(), case(reply))));
}

#[test]
fn a_url_needs_a_well_formed_host_and_port() {
    let urls = [
        "https://shop.example:65536/",
        "https://shop.example:80:80/",
        "https://shop..example/",
        "https://shop,example/",
        "https://.../",
        "https://ada@/",
        "https://a@b@shop.example/",
        "https://[::g]/",
        "https://[::1/",
        "https://999.0.2.1/",
        "HTTPS:shop.example",
        "ftp://shop.example:2l/",
    ];
    let replies = urls.map(|url| json!({"url": url}).to_string());
    assert_rejected(&replies.each_ref().map(|reply| ("Link", reply.as_str())));
}

#[test]
fn unusual_but_valid_urls_are_kept() {
    let urls = [
        "https://ada:pw@shop.example.:8080/a:b@c?d[]=1#e",
        "http://[2001:db8::1]:80",
        "http://192.0.2.1?x",
        "https://my_shop.例子/",
        "file:///etc/hosts",
        "mailto:ada@shop.example",
    ];
    let replies = urls.map(|url| json!({"url": url}).to_string());
    let case = |reply: &str| serde_json::from_str(reply).unwrap();
    assert_read(&replies.each_ref().map(|reply| ("Link", reply.as_str(), case(reply))));
}
