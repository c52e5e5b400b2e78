//! Quotes that another column or a page's margin interrupts.

use deepseek_typed::documents::{Pages, review_page};
use deepseek_typed::{Cited, Quote, Schema, parse_against};
use serde::Deserialize;
use serde_json::json;

const TABLE: &str = "\
Item                          Qty     Price
Steel shelf bracket, zinc       2     42.00
plated, pack of 10
Oak board                       1     18.50
Pine board                      3      7.25
";

const NUMBERED: &str = "\
1   Hex bolt       40   1.20
    zinc plated
2   Nylon washer   10   0.10
";

const ADDRESSES: &str = "\
Bill to:                 Ship to:
Ada Byron                Depot North
12 Mill Lane             4 Quay Road
Leeds                    Hull
";

fn find(written: &str, text: &str) -> Option<Quote> {
    parse_against(&json!({"value": written}).to_string(), text).ok()
}

/// Checks each pair of a quote and a text with both kinds of line end, and names all that fail.
fn assert_found(expected: bool, cases: &[(&str, &str)]) {
    let is_wrong = |(written, text): &&(&str, &str)| {
        let texts = [(*text).to_owned(), text.replace('\n', "\r\n")];
        texts.iter().any(|text| find(written, text).is_some() != expected)
    };
    let wrong: Vec<_> = cases.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_quote_follows_its_column() {
    assert_found(
        true,
        &[
            ("Steel shelf bracket, zinc plated, pack of 10", TABLE),
            ("Depot North 4 Quay Road Hull", ADDRESSES),
            ("Ship to: Depot North", ADDRESSES),
            ("Hex bolt zinc plated", NUMBERED),
            (
                "Seller: Ada 12 Mill Lane",
                "Seller:   Ada             Buyer:   Bob\n          12 Mill Lane             Hull",
            ),
            (
                "Review for Acme Ltd",
                "1   Audit         4   1.20\n    Review for\n2   Acme Ltd      1   0.10",
            ),
            ("Steel bracket zinc plated", "Steel bracket  2  42.00\n  zinc plated"),
            (
                "Steel bracket zinc plated",
                "Steel bracket\n                 2    42.00\nzinc plated",
            ),
            (
                "Steel bracket zinc plated",
                "1    Steel bracket    2 pcs    EUR 42,00\n     zinc plated",
            ),
            (
                "Bracket zinc plated, in packs of ten",
                "Bracket    2    42.00\nzinc plated, in packs of ten",
            ),
            ("Hosting, basic 01.05.14-31.05.14", "Hosting, basic     1    3,89\n01.05.14-31.05.14"),
            (
                "12 Mill Lane Leeds UK",
                "Ada Byron        Date\n12 Mill Lane     1.2.24\nLeeds            Due\nUK               1.3.24",
            ),
            ("Ada Byron Leeds", "Ada Byron          tel 0113 555\nLeeds                  acme.com"),
            ("Ada Byron 12 Mill Lane", "Ada Byron      due in May\n12 Mill Lane   by card"),
            ("galvanised bracket", "galva-     2    42.00\nnised bracket"),
            (
                "Ada Byron 12 Mill Lane",
                "Invoice no    1234        Ada Byron\nCustomer      77       12 Mill Lane",
            ),
            (
                "Ada Byron 12 Mill Lane",
                "Ada Byron        Invoice no    1234\n12 Mill Lane     Customer      77",
            ),
            ("Ada Byron Leeds", "Ada Byron        Invoice\n\n                 Due in May\nLeeds"),
            ("12 Mill Lane Leeds", "Address:   12 Mill Lane      Paid by card\n           Leeds"),
            ("Steel bracket zinc plated", "| Steel bracket | 2 | 42.00 |\n| zinc plated | | |"),
            ("Steel bracket zinc plated", "│ 1 │ Steel bracket │ 2 │\n│   │ zinc plated   │   │"),
            ("Depot North 4 Quay Road", "Ada Byron\tDepot North\n12 Mill Lane\t4 Quay Road"),
            (
                "上海市浦东新区",
                "北京市朝阳区建国路一号    上海市\n五层                      浦东新区",
            ),
        ],
    );
}

#[test]
fn a_quote_may_not_change_column_skip_words_or_join_rows() {
    assert_found(
        false,
        &[
            ("Ada Byron 4 Quay Road", ADDRESSES),
            ("Depot North Leeds", ADDRESSES),
            ("Ada Byron Leeds", ADDRESSES),
            ("Leeds Ship to", ADDRESSES),
            ("12 Mill Lane Ada Byron", ADDRESSES),
            ("zinc pack of 10", TABLE),
            ("Steel shelf bracket plated", TABLE),
            ("zinc plated, pack of 10 Oak board", TABLE),
            ("Oak board Pine board", TABLE),
            ("zinc plated Nylon washer", NUMBERED),
            ("18.50 7.25", TABLE),
            ("Bolt Nut", "Bolt     4.90\nNut      1.20"),
            ("is due. Fees are", "      Rent is due.\n(3)   Fees are due."),
            ("Ada Bob", "Buyer:     Ada\nSeller:    Bob"),
            ("Ada Bob", "| Ada | admin | Oslo |\n| Bob | user | Rome |"),
            ("shall pay", "The buyer shall      not\npay."),
            ("shall pay", "The buyer shall\n                    not\npay."),
            ("SHALL PAY", "THE BUYER SHALL      NOT\nPAY WITHIN THIRTY DAYS OF DELIVERY"),
            ("is due. refundable", "Payment is due.  It is not\nrefundable."),
            ("within days", "Pay within  30\ndays."),
            ("shall pay", "The  buyer  shall  not\npay  for  broken goods"),
        ],
    );
}

#[test]
fn a_row_does_not_go_on_in_the_name_of_the_next_section() {
    let under_cash = |rest: &str| format!("Stock        5    6\nCash at bank    70   80\n{rest}");
    let cases = [
        ("Cash at bank Fixed assets:", under_cash("Fixed assets:\nLand            1    2")),
        ("Cash at bank Fixed", under_cash("Fixed and other\nassets:\nLand            1    2")),
        ("Cash at bank DEBTS", under_cash("DEBTS\nCurrent:\n  Loans         1    2")),
        ("Cash at bank Debts", under_cash("\nDebts\nLoans           1    2")),
        ("Cash at bank Note 4", under_cash("\n\nNote 4")),
        ("Cash at bank Land and", under_cash("Land and\nbuildings       1    2")),
        ("Cash at bank TOTAL OF", under_cash("TOTAL OF\nASSETS          1    2")),
        ("Cash Debts", "  Cash      70   80\nDebts\nLoans        1    2".to_owned()),
        ("Total assets Debts", "Total assets   70   80\nDebts\nLoans           1    2".to_owned()),
        ("Cash Debts:", "| Cash | 7 | 8 |\n| Debts: | | |\n| Loans | 1 | 2 |".to_owned()),
        ("Cash at bank Debts:", "Cash at      70\nbank\nDebts:\nLoans         1".to_owned()),
    ];
    assert_found(false, &cases.each_ref().map(|(quote, text)| (*quote, text.as_str())));
}

#[test]
fn a_description_may_go_on_with_a_capital() {
    let under_drill = |rest: &str| format!("Drill      1   129.00\n{rest}\nBits       2     8.00");
    let cases = [
        ("Drill Model X200", under_drill("Model X200")),
        ("Drill BLUE", under_drill("BLUE")),
        ("Drill Includes: Two batteries", under_drill("Includes:\nTwo batteries")),
        ("Drill With a case", under_drill("\nWith a case\n")),
    ];
    assert_found(true, &cases.each_ref().map(|(quote, text)| (*quote, text.as_str())));
}

/// Two blocks whose lines are at different heights, and figures at half the height of their rows.
const STAGGERED_INVOICE: &str = "\
Bill to
                                  Ship to
Hôtel du Port
                                  Hôtel du Port - Annexe
quai Duguay
                                  7 rue Vauban
35400 Saint-Malo

              Workshop on security for
05/02/24                                     6.0      $900.00
              the district staff

              Review of backups, with
05/09/24      a written report               4.5      $675.00
";

#[test]
fn columns_may_take_turns_line_by_line() {
    let quotes = [
        "Hôtel du Port quai Duguay 35400 Saint-Malo",
        "Hôtel du Port - Annexe 7 rue Vauban",
        "Workshop on security for the district staff",
        "Review of backups, with a written report",
    ];
    assert_found(true, &quotes.map(|quote| (quote, STAGGERED_INVOICE)));
    assert_found(false, &[("security for the district staff Review", STAGGERED_INVOICE)]);
}

#[test]
fn a_cell_goes_on_below_the_header_that_the_next_page_repeats() {
    let text = "Invoice 7\n\nItem          Qty   Price\nMove to the     1  300.00\n\nPage 1 of 2\n\
                \u{c}Item      Qty   Price\nnew server\nDomain      1   12.00";
    assert_found(true, &[("Move to the new server", text)]);
}

#[test]
fn a_margin_that_the_text_has_once_is_known_by_the_space_before_it() {
    let with_break = |margin: &str| format!("The buyer shall pay within{margin}thirty days.");
    let margins = [
        "\n\n\n\nAcme Supply Agreement\n\u{c}",
        "\n\n\n\n                    Thank you for your business\n\u{c}",
        "\n\n\n\nAcme Ltd, 12 Mill Lane\nVAT GB 123 4567 89\n\u{c}CONFIDENTIAL\n\n\n\n",
    ]
    .map(with_break);
    let words = [
        "\n\nAcme Supply Agreement\n\u{c}",
        "\n\n\n\nAcme Supply Agreement\n\n",
        "\n\n\n\nThe seller shall not wait\n\u{c}",
        "\n\n\n\nno more than\n\u{c}",
        "\n\n\n\n                    $500 Plus\n\u{c}",
    ]
    .map(with_break);

    assert_found(true, &margins.each_ref().map(|text| ("within thirty days", text.as_str())));
    assert_found(false, &words.each_ref().map(|text| ("within thirty days", text.as_str())));
    assert_found(false, &[("Fees apply", "Fees\n\n\n\nNo Charges\n\u{c}apply.")]);
}

#[test]
fn a_quote_goes_on_past_the_margins_of_a_page() {
    let with_break = |margin: &str| format!("The buyer shall pay within{margin}thirty days.");
    let texts = [
        with_break("\n\nSupply Agreement    Page 3 of 5\n\u{c}"),
        with_break("\n\nSeite 3 von 5\n\n"),
        with_break("\n\n- 1 -\n\u{c}"),
        with_break("\n\niv\n\u{c}"),
        with_break("\n\n\n\n      17\n\u{c}Table of Contents\n\n\n"),
        format!("Fees\nAcme Ltd\nLeeds | 7\n\u{c}{}", with_break("\nAcme Ltd\nLeeds | 8\n\u{c}")),
        format!("Lease\n\nIt begins.\n\u{c}Lease\n\n{}", with_break("\n\u{c}Lease\n\n")),
        format!("It begins.\n\nConfidential\n\n{}", with_break("\n\nConfidential\n\n")),
        Pages::new([
            "It begins.\n\n1\n",
            "It is due. The buyer shall pay within\n\n2\n",
            "thirty days.",
        ])
        .text()
        .to_owned(),
    ];
    let cases = texts.each_ref().map(|text| ("shall pay within thirty days", text.as_str()));
    assert_found(true, &cases);
}

#[test]
fn the_first_or_last_line_of_a_page_is_no_margin_by_itself() {
    assert_found(
        false,
        &[
            ("shall pay", "The buyer shall\n\nnot\n\u{c}pay."),
            ("shall pay", "The buyer shall\n\u{c}NOT\n\npay."),
            ("shall pay", "Sellers may\nnot\n\u{c}sell. The buyer shall\nnot\n\u{c}pay."),
            ("shall pay", "The buyer shall\n\nUnder no circumstances\n\nPage 1 of 2\n\u{c}pay."),
            ("shall pay", "The buyer shall\nif told so on page 3\n\u{c}pay."),
            ("within days", "Pay within\n30\n\u{c}days."),
            ("within days", "Pay within\n\n30\n\ndays."),
            ("Fees End", "Fees\nBolts cost 5 each\n\u{c}End\nBolts cost 6 each\n\u{c}Done"),
        ],
    );
}

#[test]
fn the_text_has_only_the_quoted_words_and_the_span_has_all_between() {
    let quote = find("ada byron 12 Mill Lane Leeds", ADDRESSES).unwrap();

    assert_eq!(quote.text(), "Ada Byron\n12 Mill Lane\nLeeds");
    let start = ADDRESSES.find("Ada").unwrap();
    assert_eq!(quote.span(), Some(start..ADDRESSES.find("Leeds").unwrap() + "Leeds".len()));
    assert_eq!(find(quote.text(), ADDRESSES), Some(quote));
}

#[test]
fn a_verbatim_string_may_be_interrupted_too() {
    #[derive(Deserialize, Schema)]
    struct Words(#[deepseek(verbatim)] String);

    let read = |words: &str, text| {
        parse_against(&json!({"value": words}).to_string(), text).ok().map(|Words(words)| words)
    };
    assert_eq!(read("Ada Byron 12 Mill Lane", ADDRESSES).unwrap(), "Ada Byron 12 Mill Lane");
    assert_eq!(read("A1234", "A12     Depot\n34      Hull"), None);
}

#[test]
fn a_cited_number_must_be_in_the_words_and_not_only_in_the_span() {
    #[derive(Deserialize, Schema)]
    struct Size(#[deepseek(verbatim)] Cited<f64>);

    let read = |value: f64| {
        let reply = json!({"quote": "zinc plated, pack of 10", "value": value});
        parse_against(&reply.to_string(), TABLE).ok().map(|Size(size)| size.value)
    };
    assert_eq!([read(10.0), read(42.0)], [Some(10.0), None]);
}

const SAME_ADDRESS: &str = "\
Ada Byron        Ada Byron
12 Mill Lane     12 Mill Lane
Leeds            Leeds
";

#[derive(Deserialize, Schema)]
struct Addresses {
    bill_to: Quote,
    ship_to: Quote,
}

fn same_addresses() -> Addresses {
    let address = "Ada Byron 12 Mill Lane Leeds";
    parse_against(&json!({"bill_to": address, "ship_to": address}).to_string(), SAME_ADDRESS)
        .unwrap()
}

#[test]
fn one_address_in_two_columns_has_two_places() {
    let Addresses { bill_to, ship_to } = same_addresses();
    assert_eq!([bill_to, ship_to].map(|quote| quote.span().unwrap().start), [0, 17]);
}

#[test]
fn the_review_page_highlights_only_the_quoted_column() {
    let html = review_page(SAME_ADDRESS, [("ship_to", same_addresses().ship_to)]);

    let marked = html.split_once("<main>").unwrap().1.replace("</mark>", "]");
    let marked = marked.replace(r#"<mark class="f0" title="ship_to">"#, "[");
    assert!(
        marked.contains("[Ada Byron]\n12 Mill Lane     [12 Mill Lane]\nLeeds            [Leeds]")
    );
    assert_eq!(marked.matches(r#"id="q0""#).count(), 1);
}

#[test]
fn no_layout_panics_or_gives_words_that_were_not_quoted() {
    let parts = [
        "ab",
        "Cd",
        "12",
        "é北",
        " ",
        "  ",
        "     ",
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\u{c}",
        "\t",
        "|",
        "│",
        "Page 1 of 2",
        "\u{301}",
        "\u{a0}",
        ":",
    ];
    let letters = |words: &str| words.replace(|ch: char| !ch.is_alphanumeric(), "");
    let mut rng = fastrand::Rng::with_seed(7);
    let mut interrupted = 0;
    for _ in 0..1500 {
        let text: String = (0..40).map(|_| parts[rng.usize(..parts.len())]).collect();
        let written = format!("{} {}", parts[rng.usize(..4)], parts[rng.usize(..4)]);
        let Some(quote) = find(&written, &text) else {
            continue;
        };
        assert_eq!(letters(quote.text()), letters(&written), "{text:?}");
        assert!(review_page(&text, [("quote", &quote)]).contains("<mark"), "{text:?}");
        interrupted += usize::from(text[quote.span().unwrap()] != *quote.text());
    }
    assert!(interrupted > 0);
}

#[test]
fn an_amount_that_recurs_on_a_line_of_its_own_is_no_footer() {
    let text =
        "The tenant shall pay\n\n$500\n\nper month.\n\nThe guest shall pay\n\n$500\n\nper week.";
    let reply = r#"{"value": "shall pay per month"}"#;
    assert!(deepseek_typed::parse_against::<deepseek_typed::Quote>(reply, text).is_err());
}
