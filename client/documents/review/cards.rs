//! Divides a value into the items that a reviewer checks one at a time.
//!
//! A value and its warnings go in, and a [`Card`] comes out for each item. Every element of a list
//! of objects or quotes is an item. What is left, such as an invoice's total, makes the first card.

use std::collections::HashMap;

use deepseek_typed_quotes::Quote;
use deepseek_typed_runtime::{InvalidPart, Path, Problem, Segment};

use crate::documents::value::ItemValue;

/// One item, with all that the page says about it.
pub(super) struct Card<'a> {
    /// Such as `lines[2]`. It is the root for the values that belong to no item.
    pub path: Path,
    pub rows: Vec<Row<'a>>,
    pub warnings: Vec<&'a Problem>,
}

/// One value of an item. It has a plain value, a quote, both if it is `Cited`, or neither if it is
/// null, empty or invalid.
pub(super) struct Row<'a> {
    /// Its path inside the item. It is the root if the item is only this value.
    pub name: Path,
    pub value: Option<&'a str>,
    pub quote: Option<&'a Quote>,
    pub invalid: Option<&'a InvalidPart>,
}

impl Row<'_> {
    fn empty(name: Path) -> Self {
        Self { name, value: None, quote: None, invalid: None }
    }
}

impl Card<'_> {
    fn new(path: Path) -> Self {
        Self { path, rows: Vec::new(), warnings: Vec::new() }
    }

    pub(super) fn invalid_part_count(&self) -> usize {
        self.rows.iter().filter(|row| row.invalid.is_some()).count()
    }

    /// Whether it has a warning or an invalid part.
    pub(super) fn needs_attention(&self) -> bool {
        !self.warnings.is_empty() || self.invalid_part_count() > 0
    }
}

/// The cards of `value`, whose own path is `root_path`: `items` for a list, as in its warnings.
pub(super) fn cards<'a>(
    value: &'a ItemValue,
    root_path: &Path,
    warnings: &'a [Problem],
) -> Vec<Card<'a>> {
    let mut rest = Card::new(Path::default());
    let mut items = Vec::new();
    match value {
        ItemValue::List(elements) => push_items(elements, root_path, &mut items),
        _ => split(value, root_path, &mut rest, &mut items),
    }

    let by_path: HashMap<Path, usize> =
        items.iter().enumerate().map(|(index, item)| (item.path.clone(), index)).collect();
    for warning in warnings {
        match warning.location.outwards().find_map(|path| by_path.get(&path)) {
            Some(&index) => items[index].warnings.push(warning),
            None => rest.warnings.push(warning),
        }
    }

    if !rest.rows.is_empty() || !rest.warnings.is_empty() {
        items.insert(0, rest);
    }
    items
}

/// Adds the lists of items in `value` to `items`, and everything else to `rest`.
fn split<'a>(value: &'a ItemValue, path: &Path, rest: &mut Card<'a>, items: &mut Vec<Card<'a>>) {
    let is_item =
        |element: &ItemValue| *element != ItemValue::Null && plain_text(element).is_none();
    match value {
        ItemValue::List(elements) if elements.iter().any(is_item) => {
            push_items(elements, path, items)
        }
        ItemValue::Object(fields) if !fields.is_empty() && plain_cited(value).is_none() => {
            for field in fields {
                split(&field.value, &path.child(Segment::Key(&field.key)), rest, items);
            }
        }
        _ => push_rows(value, path.clone(), &mut rest.rows),
    }
}

fn push_items<'a>(elements: &'a [ItemValue], list_path: &Path, items: &mut Vec<Card<'a>>) {
    for (index, element) in elements.iter().enumerate() {
        let mut card = Card::new(list_path.child(Segment::Index(index)));
        push_rows(element, Path::default(), &mut card.rows);
        items.push(card);
    }
}

/// Adds a row for each value inside `value`, at any depth.
fn push_rows<'a>(value: &'a ItemValue, name: Path, rows: &mut Vec<Row<'a>>) {
    if let Some(plain) = plain_text(value) {
        return rows.push(Row { value: Some(plain), ..Row::empty(name) });
    }
    if let Some((plain, quote)) = plain_cited(value) {
        return rows.push(Row { value: Some(plain), quote: Some(quote), ..Row::empty(name) });
    }

    match value {
        ItemValue::Quote(quote) => rows.push(Row { quote: Some(quote), ..Row::empty(name) }),
        ItemValue::Invalid(invalid) => {
            rows.push(Row { invalid: Some(&invalid.part), ..Row::empty(name) })
        }
        ItemValue::List(elements) if !elements.is_empty() => {
            for (index, element) in elements.iter().enumerate() {
                push_rows(element, name.child(Segment::Index(index)), rows);
            }
        }
        ItemValue::Object(fields) if !fields.is_empty() => {
            for field in fields {
                push_rows(&field.value, name.child(Segment::Key(&field.key)), rows);
            }
        }
        _ => rows.push(Row::empty(name)),
    }
}

/// A string, the digits of a number, `true` or `false`.
fn plain_text(value: &ItemValue) -> Option<&str> {
    match value {
        ItemValue::String(text) | ItemValue::Bytes(text) | ItemValue::Number(text) => Some(text),
        ItemValue::Bool(true) => Some("true"),
        ItemValue::Bool(false) => Some("false"),
        _ => None,
    }
}

/// The value and the quote of a `Cited` whose value is plain, so that one row can show both.
fn plain_cited(value: &ItemValue) -> Option<(&str, &Quote)> {
    if let ItemValue::Object(fields) = value
        && let [first, second] = fields.as_slice()
        && first.key == "quote"
        && second.key == "value"
        && let ItemValue::Quote(quote) = &first.value
    {
        return Some((plain_text(&second.value)?, quote));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use deepseek_typed_runtime::Segment::{Index, Key};

    const QUOTE: &str = r#"{"span": [0, 2], "text": "£5", "occurrences": 1}"#;

    /// Each card as `path: name=value“quote” !warning`.
    fn described(json: &str, wrapper: Option<&str>, warnings: &[Problem]) -> Vec<String> {
        let value = crate::documents::review::serialized::read(serde_json::from_str(json).unwrap())
            .unwrap();
        let describe = |card: &Card| {
            let mut line = format!("{}:", card.path);
            for Row { name, value, quote, .. } in &card.rows {
                line += &format!(" {name}={}", value.unwrap_or_default());
                line += &quote.map_or(String::new(), |quote| format!("“{quote}”"));
            }
            for warning in &card.warnings {
                line += &format!(" !{}", warning.message);
            }
            line
        };
        cards(&value, &Path::new(wrapper.map(Key)), warnings).iter().map(describe).collect()
    }

    #[test]
    fn each_element_of_a_list_is_a_card_with_all_its_values_in_order() {
        let json = format!(
            r#"[{{"z": 0.10, "a": {{"b": [true, null]}}, "sum": {{"quote": {QUOTE}, "value": 5}}}}, "x"]"#
        );
        assert_eq!(
            described(&json, Some("items"), &[]),
            ["items[0]: z=0.10 a.b[0]=true a.b[1]= sum=5“£5”", "items[1]: =x"]
        );
    }

    #[test]
    fn the_values_outside_any_item_come_first() {
        let json =
            format!(r#"{{"lines": [{{"n": 1}}], "tags": ["a"], "due": [], "sum": {QUOTE}}}"#);
        assert_eq!(described(&json, None, &[]), [": tags[0]=a due= sum=“£5”", "lines[0]: n=1"]);
    }

    #[test]
    fn a_warning_goes_to_its_item_or_else_to_the_first_card() {
        let warnings = [
            Problem::at(Path::new([Key("lines"), Index(1), Key("n"), Index(0)]), "inner"),
            Problem::at(Path::new([Key("gone"), Index(7)]), "lost"),
        ];
        assert_eq!(
            described(r#"{"lines": [{"n": 1}, {"n": [2]}]}"#, None, &warnings),
            [": !lost", "lines[0]: n=1", "lines[1]: n[0]=2 !inner"]
        );
    }
}
