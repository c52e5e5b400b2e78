//! Writes the answer of a worked example as `Mode::Rows` asks for it.

use deepseek_typed_runtime::{Field, Node, Tree, json_string};

/// The table with these `columns` that stands for `list`, whose items are conformed objects.
pub(super) fn table_json(columns: &[Field], tree: &Tree, list: Node) -> String {
    let header = Vec::from_iter(columns.iter().map(|column| json_string(column.key.raw)));

    let mut rows = Vec::new();
    for item in tree.children(list) {
        // A key that was left out stands for its default, for which the model writes null.
        let cell = |column: &Field| tree.json(tree.get(item, column.key.raw).unwrap_or(Node::Null));
        rows.push(format!("[{}]", Vec::from_iter(columns.iter().map(cell)).join(",")));
    }
    format!(r#"{{"columns":[{}],"rows":[{}]}}"#, header.join(","), rows.join(","))
}
