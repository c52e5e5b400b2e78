//! A chunk that starts inside a table is sent after the lines that give its rows their meaning.

use deepseek_typed::documents::Chunks;
use deepseek_typed::testing::Mock;

/// `count` rows in which `N` is a number that differs from row to row.
fn rows(row: &str, count: usize) -> String {
    (0..count).map(|index| row.replace('N', &(index + 11).to_string())).collect()
}

/// The lines of the context of the last chunk of `text`, and every chunk.
async fn last_context_and_chunks(text: &str, size: usize) -> (Vec<String>, Vec<String>) {
    let mock = Mock::new().respond(|_| r#"{"items": []}"#);
    let extractor = mock.client().extractor::<Vec<String>>();
    extractor.extract_long(text, Chunks::new(size).concurrency(1)).await.into_result().unwrap();

    let mut context = Vec::new();
    let mut chunks = Vec::new();
    for request in mock.requests() {
        let messages = &request["messages"].as_array().unwrap()[1..];
        let texts = Vec::from_iter(messages.iter().map(|it| it["content"].as_str().unwrap()));
        let (chunk, before) = texts.split_last().unwrap();
        let lines = before.iter().flat_map(|message| message.lines().skip(2));
        context = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
        chunks.push((*chunk).to_owned());
    }
    (context, chunks)
}

#[tokio::test]
async fn the_caption_the_unit_the_header_and_the_section_reach_every_chunk() {
    let spaced = rows("Shoes        N     1,2N\n", 30);
    let csv = rows("north,N,N\n", 40);
    let barred = rows("| bolt | N |\n", 30);
    let words = rows("Ada Byron | Oslo | clerk\n", 20);
    let cases: [(&str, String, &[&str]); 13] = [
        ("spaces", format!("Item      Now   Then\n{spaced}"), &["Item      Now   Then"]),
        (
            "a caption and a unit",
            format!("Revenues\n(In millions)\n\nItem      Now   Then\n{spaced}"),
            &["Revenues", "(In millions)", "Item      Now   Then"],
        ),
        (
            "two header rows",
            format!("          May 31,   May 31,\n(In millions)   2024   2023\n{spaced}"),
            &["          May 31,   May 31,", "(In millions)   2024   2023"],
        ),
        (
            "the nearest section",
            format!("Item      Now   Then\nEurope:\n{spaced}Asia:\n{spaced}"),
            &["Item      Now   Then", "Asia:"],
        ),
        ("years as names", format!("region,2024,2025\n{csv}"), &["region,2024,2025"]),
        (
            "a second header row in Markdown",
            format!("| part | count |\n|-|-|\n| name | pieces |\n| **Steel** | |\n{barred}"),
            &["| part | count |", "|-|-|", "| name | pieces |", "| **Steel** | |"],
        ),
        (
            "a next page",
            format!("Item      Now   Then\nAsia:\n{spaced}\nAcme Ltd.   Page 1\n\u{c}{spaced}"),
            &["Item      Now   Then", "Asia:"],
        ),
        (
            "a next page that repeats only the header",
            format!("Unit 7\nItem   Now   Then\n{spaced}\n4\n\u{c}Item   Now   Then\n{spaced}"),
            &["Unit 7", "Item   Now   Then"],
        ),
        (
            "a next page that OCR made a table of its own",
            format!("| part | count |\n|-|-|\n{barred}\n| nut | 5 |\n|-|-|\n{barred}"),
            &["| part | count |", "|-|-|"],
        ),
        (
            "a next page in HTML",
            "<table><tr><td>part</td><td>count</td></tr>".to_owned()
                + &format!(
                    "{0}</table>\n\n<table>{0}",
                    rows("<tr><td>nut</td><td>N</td></tr>", 20)
                ),
            &["<table><tr><td>part</td><td>count</td></tr>"],
        ),
        (
            "a next page of words alone",
            format!("name | city | role\n{words}\nPage 2\n\n{words}"),
            &["name | city | role"],
        ),
        (
            "another table",
            format!("Stock\npart,low,high\n{csv}\nSales\nregion,2024,2025\n{csv}"),
            &["Sales", "region,2024,2025"],
        ),
        (
            "a box above the table",
            format!("Insured     Policy\nAcme     SC00928\n\nItem      Now   Then\n{spaced}"),
            &["Insured     Policy", "Acme     SC00928", "Item      Now   Then"],
        ),
    ];

    let mut failures = Vec::new();
    for (name, text, expected) in cases {
        let (context, _) = last_context_and_chunks(&text, 200).await;
        if context != expected {
            failures.push(format!("{name}: {context:?}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[tokio::test]
async fn a_record_of_several_lines_is_never_cut() {
    let records = [
        "Payee: Ada N\nInvoice: INV-N\nAmount: N\n",
        "Payee: Ada N\n\nAmount: N\n\n",
        "05/N/24   Ada   $N.00\n    Paid late. See the letter.\n",
        "10N   Acme Ltd   05/01/24\nLeeds   due   open   paid $N.00\n",
        "CLAIM     LOSS\n10N     05/01/24\n\nFIGURES Reserve $N; paid $0.\n\n",
        "N,\"12 High Street\nLeeds\",5\n",
        "| N | Acme Trading | 5 |\n|   | of Leeds |   |\n",
        "Ada Byron\nN High Street\nLeeds LS1 N\n\n",
        "2024-05-01 10:00:N WARN Lost the link\n\tin open (net.rs:N)\n\tin main (app.rs:9)\n",
        "[Ada]\nage = N\ntown = Oslo\n",
        "<order id=\"N\">\n  <part>bolt</part>\n  <count>N</count>\n</order>\n",
        "{\n  \"part\": \"bolt\",\n  \"size\": {\n    \"mm\": N\n  }\n},\n",
        "N. Acme Ltd. Sells bolts.\n    Owes N pounds.\n",
        "Ada:\n  age: N\n  town: Oslo\n",
        "{\n  \"part\": \"bolt\",\n  \"sizes\": [\n    N,\n    2,\n    3\n  ]\n},\n",
        "}, {\n  \"part\": \"bolt\",\n  \"count\": N\n",
        "- title: The long way to the north and back again\n  pages: N\n  town: Oslo\n",
        "- Ada\n  - aged N\n  - lives in Oslo\n",
        "Payee   Ada\nAge     N\nTown    Oslo\n",
        "Payee Ada\nAge N\nTown Oslo\n",
        "## Ada N\n\n- Age: N\n- Town: Oslo\n\n",
    ];

    let mut failures = Vec::new();
    for record in records {
        let lines = record.trim_end().lines().count();
        for size in [150, 173, 211] {
            let (_, chunks) = last_context_and_chunks(&rows(record, 30), size).await;
            let is_whole = |chunk: &String| {
                let per_record = record.lines().count();
                chunk.trim().lines().count() % per_record == lines % per_record
            };
            if !chunks.iter().all(is_whole) {
                failures.push(format!("{record:?} at {size}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[tokio::test]
async fn a_record_is_not_cut_where_its_page_ends() {
    let records = rows("Payee: Ada N\nAmount: N\n", 6);
    let text = format!("{records}Payee: Eve\n\nPage 1\n\nAmount: 7\n{records}");
    for size in (60..240).step_by(7) {
        let (_, chunks) = last_context_and_chunks(&text, size).await;
        let with_eve = chunks.iter().find(|chunk| chunk.contains("Eve")).unwrap();
        assert!(with_eve.contains("Amount: 7"), "size {size}");
    }
}

#[tokio::test]
async fn a_label_that_wraps_in_capitals_is_no_section() {
    let spaced = rows("Shoes        N     1,2N\n", 30);
    let wrapped = "EARNINGS BEFORE INTEREST\nAND TAXES    5     6\n";
    let text = format!("Item      Now   Then\nEurope:\n{spaced}{wrapped}{spaced}");
    let (context, _) = last_context_and_chunks(&text, 300).await;
    assert_eq!(context, ["Item      Now   Then", "Europe:"]);
}

#[tokio::test]
async fn a_title_of_several_lines_in_capitals_is_a_caption() {
    let spaced = rows("Shoes        N     1,2N\n", 30);
    let text = format!("ACME LTD\nSTOCK LIST\nIN PAIRS\n\nItem      Now   Then\n{spaced}");
    let (context, _) = last_context_and_chunks(&text, 300).await;
    assert_eq!(context, ["ACME LTD", "STOCK LIST", "IN PAIRS", "Item      Now   Then"]);
}

#[tokio::test]
async fn a_header_may_have_values_and_a_row_of_units() {
    let (spaced, csv) = (rows("Shoes        N     1,2N\n", 30), rows("north,N,N\n", 40));
    let like_years = rows("north,19N,20N\n", 40);
    let cases = [
        ("Customer   30 days   60 days\n", &spaced),
        ("region,0-17,65+\n", &csv),
        ("region,2024,2025\n", &like_years),
        ("           2024     2023\n          £'000    £'000\n", &spaced),
        ("Item       2024     2023\n           $000     $000\n", &spaced),
        ("Bilanz\nin TEUR\n\nPosten     2024     2023\n", &spaced),
    ];
    for (head, body) in cases {
        let (context, _) = last_context_and_chunks(&format!("{head}{body}"), 300).await;
        assert_eq!(context, Vec::from_iter(head.lines().filter(|line| !line.is_empty())));
    }
}

#[tokio::test]
async fn an_odd_row_after_a_break_is_no_header() {
    let csv = rows("Leeds,N,N\n", 40);
    let odd_rows =
        ["Oslo,n/a,N/A", "Oslo,CLOSED,CLOSED", "Oslo,open,shut", "Oslo,1998,2011", "Oslo,1-2,3-4"];
    for odd_row in odd_rows {
        for gap in ["\n", "\u{c}", "\nPage 1 of 2\n\u{c}"] {
            let text = format!("region,2024,2025\n{csv}{gap}{odd_row}\n{csv}");
            let (context, _) = last_context_and_chunks(&text, 300).await;
            assert_eq!(context, ["region,2024,2025"], "{odd_row} after {gap:?}");
        }
    }
}

#[tokio::test]
async fn a_header_after_a_blank_line_starts_another_table() {
    let csv = rows("Leeds,N,N\n", 40);
    for header in ["Site,Men,Women", "site,men,women", "site,2010,2020", "site,2022,2023"] {
        let text = format!("region,2024,2025\n{csv}\n{header}\n{csv}");
        let (context, _) = last_context_and_chunks(&text, 300).await;
        assert_eq!(context, [header]);
    }
}

#[tokio::test]
async fn the_indented_rest_of_a_row_stays_with_it_across_the_end_of_a_page() {
    let records = rows("Ada   05/01/24   N.50\n    ref N\n", 6);
    for gap in ["\n\n", "\nPage 1\n\u{c}Payee   Date   Amount\n"] {
        let text = format!("{records}Eve   05/01/24   7.50\n{gap}    ref 777\n{records}");
        for size in (90..260).step_by(7) {
            let (_, chunks) = last_context_and_chunks(&text, size).await;
            let with_eve = chunks.iter().find(|chunk| chunk.contains("Eve")).unwrap();
            assert!(with_eve.contains("ref 777"), "size {size}, {gap:?}");
        }
    }
}

#[tokio::test]
async fn a_log_entry_keeps_its_trace_among_entries_that_have_none() {
    let entries = rows("2024-05-01 10:00:N INFO Sent a reply\n", 5);
    let failure = "2024-05-01 10:01:00 ERROR Lost the link\n  caused by a timeout\n  in main\n";
    let text = format!("{entries}{failure}{entries}");
    for size in (90..300).step_by(7) {
        let (context, chunks) = last_context_and_chunks(&text, size).await;
        assert!(chunks.iter().any(|chunk| chunk.contains(failure.trim_end())), "size {size}");
        assert_eq!(context, [""; 0], "size {size}");
    }
}

#[tokio::test]
async fn indented_entries_under_a_name_are_rows_of_a_section() {
    let entries = rows("  Ada N\n", 20);
    let text = format!("Oslo\n{entries}Rome\n{entries}Leeds\n{entries}");
    let (context, _) = last_context_and_chunks(&text, 100).await;
    assert_eq!(context, ["Leeds"]);
}

#[tokio::test]
async fn a_record_that_lacks_a_field_does_not_take_in_the_next_heading() {
    let records = rows("Payee: Ada N\nAmount: N\n", 12);
    let text = format!("# Oslo\n{records}Payee: Eve\n\n# Rome\nAmount: 700\n\n{records}");
    let (context, _) = last_context_and_chunks(&text, 100).await;
    assert_eq!(context.first().map(String::as_str), Some("# Rome"));
}
