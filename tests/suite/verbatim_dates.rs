//! `verbatim` on a date, which is compared by its day, month and year.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Cited, Schema, parse_against};
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, Schema)]
struct Date(#[deepseek(verbatim, format = "date")] String);

fn read(date: &str, text: &str) -> Result<String, deepseek_typed::Error> {
    parse_against(&json!({"value": date}).to_string(), text).map(|Date(date)| date)
}

fn assert_held(expected: bool, cases: &[(&str, &str)]) {
    let is_wrong = |(date, text): &&(&str, &str)| read(date, text).is_ok() != expected;
    let wrong: Vec<_> = cases.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_date_is_found_in_any_common_spelling() {
    let spellings = [
        "2014-05-07",
        "2014/5/7",
        "2014. 5. 7.",
        "20140507",
        "2014-05-07T10:00:00Z",
        "07.05.2014",
        "7. 5. 14",
        "05/07/2014",
        "7/5/14",
        "07-05-2014",
        "14-05-07",
        "May 7, 2014",
        "MAY 7TH 2014",
        "May. 7,2014",
        "7 May 2014",
        "07-MAY-14",
        "07May2014",
        "7 May '14",
        "Wed, 07 May 2014 10:00",
        "the 7th day of May, 2014",
        "May the 7th, 2014",
        "2014-May-07",
        "**May 7**, 2014",
        "May&nbsp;7, 2014",
        "May 7,\n  2014",
        "7. Mai 2014",
        "le 7 mai 2014",
        "7 de mayo de 2014",
        "7 maggio 2014",
        "7 de maio de 2014",
        "7 mei 2014",
        "7 maja 2014 r.",
        "7 мая 2014 г.",
        "7 Mayıs 2014",
        "2014. május 7.",
        "ngày 7 tháng 5 năm 2014",
        "2014年5月7日",
        "２０１４年０５月０７日",
        "2014 年 5 月 7 日",
        "二〇一四年五月七日",
        "平成26年5月7日",
        "民國103年5月7日",
        "2014년 5월 7일",
        "٧ مايو ٢٠١٤",
        "bolt,2014-05-07,12",
        "3 May 7, 2014",
        "Wed May  7 10:22:01 2014",
        "Wed May 7 10:22:01 CEST 2014",
        "Wed May 7 10:22:01 +0200 2014",
        "May 7<sup>th</sup>, 2014",
        "May 7ᵗʰ, 2014",
        "a los 7 días del mes de mayo del año 2014",
        "7.V.2014",
        "7 ma-\nggio 2014",
        "signed on 7\nMay 2014",
        "signed   on   7   May  2014",
        "Total 7 May 2014 500",
        "7 May 14 paid in full",
        "May 7, 14 at noon",
        "Release 07.05.14",
    ];
    assert_held(true, &spellings.map(|text| ("2014-05-07", text)));
}

#[test]
fn two_dates_may_share_a_month_or_a_year() {
    assert_held(
        true,
        &[
            ("2014-07-01", "July 1 - July 31, 2014"),
            ("2014-07-31", "July 1 - July 31, 2014"),
            ("2020-05-01", "1-5 May 2020"),
            ("2020-05-15", "May 10–15, 2020"),
            ("2020-12-28", "from 28 December to 3 January 2021"),
            ("2023-11-30", "ended November 30, 2024 and 2023"),
            ("2021-06-09", "01.05.2020-09.06.2021"),
            ("2024-11-30", "NOVEMBER 30,      MAY 31,\n    2024           2023"),
            ("2021-03-14", "14.03.-20.04.2021"),
            ("2021-04-20", "14.03.-20.04.2021"),
            ("2021-04-14", "vom 14. bis 20.04.2021"),
            ("2020-12-28", "28.12. – 03.01.21"),
            ("2021-03-14", "2021年3月10日至14日"),
            ("2022-01-03", "2021年12月28日～1月3日"),
            ("2024-07-01", "July 1 - July 31,\n2024"),
        ],
    );
}

#[test]
fn the_years_below_a_headers_days_go_to_them_in_order() {
    let headers = [
        "June 30,   December 31,\n2024   2023",
        "June 30, December 31,\r\n2024 2023",
        "As of 30 June      As of 31 December\n2024               2023",
        "June 30,              December 31,\n2024 (unaudited)      2023",
        "| June 30, | December 31, |\n| 2024 | 2023 |",
        "June 30, (1)   December 31,\n2024           2023",
        "June 30,   December 31, [a]\n2024       2023",
        "June 30,\tDecember 31,\n2024 (unaudited)\t2023",
    ];
    for text in headers {
        assert_held(true, &[("2024-06-30", text), ("2023-12-31", text)]);
        assert_held(false, &[("2023-06-30", text), ("2024-12-31", text)]);
    }
    assert_held(true, &[("2023-12-31", "Year ended December 31,\n2024    2023")]);
}

#[test]
fn parts_of_other_dates_and_numbers_make_no_date() {
    assert_held(
        false,
        &[
            ("2014-07-05", "07.05.2014"),
            ("2014-07-05", "2014-05-07"),
            ("2015-05-07", "7 May 2014"),
            ("2014-05-07", "17 May 2014"),
            ("2014-05-01", "May 2014"),
            ("2014-05-20", "May 2014"),
            ("2020-05-07", "7 May 2014"),
            ("2014-05-07", "due 7 May, as agreed in 2014"),
            ("2014-05-07", "7 May 14:30"),
            ("2014-05-07", "7 May 2014.50"),
            ("2015-05-03", "3 May 15, 2016"),
            ("2014-05-07", "Order 2014 May 7, 2015"),
            ("2020-06-09", "1 May 2020 June 9, 2021"),
            ("2021-05-01", "from 1 May 2020 to 9 June 2021"),
            ("2020-05-03", "1-5 May 2020"),
            ("2010-01-10", "10.1.10.12"),
            ("2010-02-01", "version 1.2.10"),
            ("2025-03-14", "14 Mar   25 Mill Lane"),
            ("2020-03-14", "On March 14, 20 people came."),
            ("2020-05-12", "Section 12 may 20 times apply"),
            ("2021-03-12", "Qty 12   March 2021"),
            ("2021-03-12", "Total 12\nMarch 2021"),
            ("2000-10-12", "12 X 2000"),
            ("2020-05-07", "due by May 7.\n\n2019 2020 2021"),
            ("2003-04-23", "paid 03/04/23"),
            ("2023-04-03", "sent 03/20/2023, paid 03/04/2023"),
        ],
    );
}

#[test]
fn a_loose_date_is_respelled_and_an_absent_one_is_named() {
    assert_eq!(read("2014-5-7", "7 May 2014").unwrap(), "2014-05-07");

    let error = read("2014-05-08", "7 May 2014").unwrap_err();
    assert!(error.problems()[0].message.starts_with("expected a date that stands in the text"));
}

#[test]
fn a_cited_date_must_stand_in_its_quote() {
    #[derive(Deserialize, Schema)]
    struct Due(#[deepseek(verbatim, format = "date")] Cited<String>);

    let holds = |quote: &str, date: &str| {
        let reply = json!({"quote": quote, "value": date}).to_string();
        let read = parse_against(&reply, "Sent 1 May 2020, due 9 June 2021.");
        read.is_ok_and(|Due(due)| due.value == date)
    };
    assert!(holds("due 9 June 2021", "2021-06-09"));
    assert!(!holds("due 9 June 2021", "2020-05-01"));
    assert!(!holds("due 9 June", "2021-06-09"));
}

#[test]
fn a_time_of_day_must_stand_in_the_text_too() {
    #[derive(Deserialize, Schema)]
    struct Start(#[deepseek(verbatim, format = "date-time")] String);

    let holds = |value: &str, text: &str| {
        let read = parse_against(&json!({"value": value}).to_string(), text);
        read.is_ok_and(|Start(start)| start == value)
    };
    let texts = [
        "May 7, 2014 at 2:30 p.m.",
        "7 mai 2014, 14h30",
        "2014-05-07T14:30:00+02:00",
        "Wed May 7 14:30:00 2014",
    ];
    for text in texts {
        assert!(holds("2014-05-07T14:30:00+02:00", text), "{text}");
        assert!(!holds("2014-05-07T15:30:00+02:00", text), "{text}");
    }
    assert!(holds("2014-05-07T00:00:00Z", "7 May 2014"));
}

#[test]
fn the_model_is_not_told_to_copy_the_spelling() {
    let request =
        Mock::new().client().extractor::<Date>().request("7 May 2014").unwrap().to_string();
    assert!(request.contains("as stated, not computed") && !request.contains("copied verbatim"));
}
