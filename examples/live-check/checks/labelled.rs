//! The labelled set on which models and settings are compared. Its texts are invented, and its
//! labels are model-labelled.

use deepseek_typed::prelude::*;
use serde::{Deserialize, Serialize};

/// Parts that were delivered. Parts that are only ordered, missing or sent back are left out.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, Schema)]
pub struct Delivery {
    /// The part's code, as the text writes it
    part: String,
    quantity: u32,
    /// The price of one piece, in cents
    unit_cents: Option<u32>,
    /// The shelf that they were put on
    shelf: Option<String>,
}

pub struct Case {
    pub text: &'static str,
    pub label: Vec<Delivery>,
}

const TABLE: &str = "\
Goods received, 4 March. Prices are in dollars a piece.

| Shelf | Part   | Price | Qty   |
|-------|--------|-------|-------|
| A1    | BK-204 | 0.35  | 120   |
| A1    | BK-240 | 0.40  | 40    |
| A3    | BK-402 |       | 35    |
|       | CL-017 | 12.00 | 12    |
| B2    | CL-071 | 1.20  | 1,200 |
| B2    | CL-170 | 7.05  | 7     |
| Subtotal |     |       | 1,414 |
| C4    | DM-555 | 0.08  | 80    |
|       | DM-556 |       | 8     |
| C5    | DM-565 | 19.99 | 2     |
| D1    | EP-900 | 3.10  | 31    |
| D1    | EP-909 | 3.10  | 13    |
| D2    | EP-990 | 0.64  | 64    |
| Total |        |       | 1,612 |";

const LETTER: &str = "The van came at nine with a dozen FR-310 at 45 cents each, which are on \
    shelf E2, and with three GS-118. The twenty HT-662 that we ordered were not on it.";

const NOTES: &str = "\
in today:
- 6x JV-481 -> F1
- KW-029, 250 pcs @ $0.02
- LX-733: 9 (counted again: 10), shelf F3, $4.50 ea";

const NO_DELIVERY: &str = "Please order 30 MY-845 for next week. Nothing came in today.";

pub fn cases() -> Vec<Case> {
    let table = vec![
        delivery("BK-204", 120, Some(35), Some("A1")),
        delivery("BK-240", 40, Some(40), Some("A1")),
        delivery("BK-402", 35, None, Some("A3")),
        delivery("CL-017", 12, Some(1200), None),
        delivery("CL-071", 1200, Some(120), Some("B2")),
        delivery("CL-170", 7, Some(705), Some("B2")),
        delivery("DM-555", 80, Some(8), Some("C4")),
        delivery("DM-556", 8, None, None),
        delivery("DM-565", 2, Some(1999), Some("C5")),
        delivery("EP-900", 31, Some(310), Some("D1")),
        delivery("EP-909", 13, Some(310), Some("D1")),
        delivery("EP-990", 64, Some(64), Some("D2")),
    ];
    let letter =
        vec![delivery("FR-310", 12, Some(45), Some("E2")), delivery("GS-118", 3, None, None)];
    let notes = vec![
        delivery("JV-481", 6, None, Some("F1")),
        delivery("KW-029", 250, Some(2), None),
        delivery("LX-733", 10, Some(450), Some("F3")),
    ];
    vec![
        Case { text: TABLE, label: table },
        Case { text: LETTER, label: letter },
        Case { text: NOTES, label: notes },
        Case { text: NO_DELIVERY, label: Vec::new() },
    ]
}

fn delivery(part: &str, quantity: u32, unit_cents: Option<u32>, shelf: Option<&str>) -> Delivery {
    Delivery { part: part.to_owned(), quantity, unit_cents, shelf: shelf.map(str::to_owned) }
}
