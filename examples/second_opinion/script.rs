//! Invented texts and replies, so that the example has something to show without a key.

use deepseek_typed::Client;
use deepseek_typed::testing::Mock;

pub const TEXTS: [&str; 3] = [
    "Acme Ltd orders 12 hinges and 40 bolts.",
    "Please send Birch & Co a gross of screws and two drills.",
    "For Corvid GmbH: 5 clamps. Forget the 3 saws we asked about.",
];

pub const FIRST_REPLIES: [&str; 3] = [
    r#"{"customer": "Acme Ltd", "summary": "Hinges and bolts.",
        "lines": [{"part": "hinge", "quantity": 12}, {"part": "bolt", "quantity": 40}]}"#,
    r#"{"customer": "Birch & Co", "summary": "Screws and drills.",
        "lines": [{"part": "screw", "quantity": 144}, {"part": "drill", "quantity": 2}]}"#,
    r#"{"customer": "Corvid GmbH", "summary": "Clamps only.",
        "lines": [{"part": "clamp", "quantity": 5}]}"#,
];

/// The first differs only in ways that do not count. The second has a wrong quantity, and the third
/// a line too many.
pub const SECOND_REPLIES: [&str; 3] = [
    r#"{"customer": "ACME LTD", "summary": "Acme wants hardware.",
        "lines": [{"part": "bolt", "quantity": 40}, {"part": "hinge", "quantity": 12}]}"#,
    r#"{"customer": "Birch & Co", "summary": "Birch wants tools.",
        "lines": [{"part": "drill", "quantity": 2}, {"part": "screw", "quantity": 100}]}"#,
    r#"{"customer": "Corvid GmbH", "summary": "Corvid wants clamps and saws.",
        "lines": [{"part": "clamp", "quantity": 5}, {"part": "saw", "quantity": 3}]}"#,
];

/// A client that answers each of `TEXTS` with the reply at the same position.
pub fn client(replies: [&'static str; 3]) -> Client {
    let mock = Mock::new().respond(move |request| {
        let text = &request["messages"][1]["content"];
        let position = TEXTS.iter().position(|known| text == known);
        position.map_or("", |position| replies[position])
    });
    mock.client()
}
