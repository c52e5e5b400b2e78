//! The HTML page that shows quotes in their text.

use deepseek_typed::documents::review_page;
use deepseek_typed::{Quote, parse_against};

#[test]
fn the_review_page_marks_overlaps_and_escapes_everything() {
    let text = "a <script>b</script> & c";
    let quotes: Vec<Quote> =
        parse_against(r#"{"items": ["a <script>b", "b</script> &"]}"#, text).unwrap();
    let foreign: Quote = parse_against(r#"{"value": "z"}"#, &format!("{text}{text} z")).unwrap();
    let html =
        review_page(text, [("x[0]", &quotes[0]), ("\"><img>", &quotes[1]), ("x[1]", &foreign)]);
    assert!(!html.contains("<script") && !html.contains("<img") && !html.contains("http:"));
    let main = html.split_once("<main>").unwrap().1;
    let shown: String = main.split('<').map(|part| part.rsplit('>').next().unwrap()).collect();
    assert_eq!(shown.trim(), "a &lt;script&gt;b&lt;/script&gt; &amp; c");
    assert_eq!((main.matches("<mark").count(), main.matches("shared").count()), (3, 1));
    assert!(html.contains("href=\"#q1\"") && main.contains("id=\"q1\"") && !html.contains("#q2"));
    assert_eq!(html.matches("<li class=\"f0\">").count(), 2);
}

#[test]
fn only_a_text_with_a_table_gets_fixed_columns() {
    let page = |text: &str| review_page(text, Vec::<(&str, Quote)>::new());
    assert!(
        page("Prices\nBolt     5\nNut     12").contains(r#"class="aligned" style="--columns: 10""#)
    );
    assert!(!page("Bolts cost 5.  Nuts cost 12.").contains(r#"class="aligned""#));
}
