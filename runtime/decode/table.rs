//! Turns a table, which names each column once, into the list of objects that it stands for.
//!
//! ```text
//! {"columns": ["part", "quantity"], "rows": [["bolt", 4], ["nut"]]}
//!
//! [{"part": "bolt", "quantity": 4}, ["nut"]]
//! ```
//!
//! Cells are read by the model's header, never by the type's order. A row that does not fit the
//! header stays as it is, so it becomes a problem in its own place like any item that is no object.
//! A row that is an object stays too, which lets a patch put either form into a table.

use super::problem_log::Rejected;
use super::state::DecodeState;
use crate::json::{self, ByteRange, Member, Node, Tree};
use crate::outcome::{Repair, excerpt};
use crate::schema::names;

pub(super) const COLUMNS_KEY: &str = "columns";
const ROWS_KEY: &str = "rows";

/// How much of a wrong column a message shows.
const MAX_COLUMN_SHOWN: usize = 64;

const WRONG_FORM: &str =
    r#"expected an object with just "columns", a list of names, and "rows", a list of lists"#;

/// The parts of an object that is meant as a table. Nothing about them has been checked.
pub(super) struct Table {
    object: Node,
    header: Option<Member>,
    rows: Option<Member>,
}

impl Table {
    /// `node` as a table, if one was asked for and `node` is no lone item.
    #[inline]
    pub(super) fn of(state: &DecodeState, node: Node) -> Option<Self> {
        if state.options.reads_tables { Self::in_object(state, node) } else { None }
    }

    fn in_object(state: &DecodeState, object: Node) -> Option<Self> {
        let find = |key: &str| {
            let mut members = state.tree.members_of(object).iter().copied();
            members.find(|member| names::alike(state.tree.text(member.key), key))
        };
        let header = find(COLUMNS_KEY);
        let mut rows = find(ROWS_KEY);
        // Paths call the rows by the name of the root's wrapper, so a correction may do so too.
        if header.is_some() && rows.is_none() {
            rows = find(state.root.wrapper?);
        }

        let is_table = match (header, rows) {
            (Some(_), Some(_)) => true,
            (Some(_), None) => !state.root.has_own_key(COLUMNS_KEY),
            (None, Some(_)) => !state.root.has_own_key(ROWS_KEY),
            (None, None) => false,
        };
        if is_table { Some(Self { object, header, rows }) } else { None }
    }

    /// The list that the table stands for, unless its form or its header is wrong.
    pub(super) fn read(&self, state: &mut DecodeState) -> Result<Node, Rejected> {
        let rows = self.check_form(state)?;
        let header = self.header.map(|header| header.value);
        let Some(columns) = self.columns(&state.tree) else {
            return Err(state.problems.reject(WRONG_FORM));
        };
        check_columns(state, &columns)?;

        let needs_header = state.tree.children(rows).any(|row| !matches!(row, Node::Object(_)));
        if needs_header && columns.is_empty() {
            return Err(state.problems.reject(WRONG_FORM));
        }

        let mut items: Vec<Node> = state.tree.children(rows).collect();
        for item in &mut items {
            *item = object_or_self(&mut state.tree, &columns, *item);
        }
        let list = state.tree.add_array(&items);
        if let Some(header) = header {
            state.headers.push((list, header));
        }
        Ok(list)
    }

    /// As much of the list as can be made out in a table that was rejected. `open` holds the values
    /// that a syntax error lies in, and gets those that take their place.
    pub(super) fn salvage(&self, tree: &mut Tree, open: &mut Vec<Node>) -> Node {
        let columns = self.columns(tree).unwrap_or_default();
        let rows = self.rows.map_or(Node::Null, |rows| rows.value);

        let mut items: Vec<Node> = tree.children(rows).collect();
        for item in &mut items {
            if !open.contains(item) {
                *item = object_or_self(tree, &columns, *item);
            } else if let Node::Array(cells) = *item {
                // The cells so far may hold good rows of an inner list.
                *item = object_of(tree, &columns, cells);
                open.push(*item);
            }
        }
        let list = tree.add_array(&items);
        if open.contains(&rows) {
            open.push(list);
        }
        list
    }

    /// The list of rows, if the object has that and at most a header.
    fn check_form(&self, state: &mut DecodeState) -> Result<Node, Rejected> {
        let members = Vec::from_iter(self.header.into_iter().chain(self.rows));
        let has_other_keys = state.tree.members_of(self.object).len() > members.len();
        let rows = self.rows.map(|rows| state.embedded_json_or_self(rows.value));
        let Some(rows @ Node::Array(_)) = rows.filter(|_| !has_other_keys) else {
            return Err(state.problems.reject(WRONG_FORM));
        };

        for member in members {
            let key = state.tree.text(member.key);
            if key != COLUMNS_KEY && key != ROWS_KEY && Some(key) != state.root.wrapper {
                state.repairs.record(Repair::Case);
            }
        }
        Ok(rows)
    }

    /// The names in the header, of which a table without one has none. `None` unless it is a list
    /// of strings.
    fn columns(&self, tree: &Tree) -> Option<Vec<ByteRange>> {
        let Some(header) = self.header else {
            return Some(Vec::new());
        };
        let name = |cell: &Node| match *cell {
            Node::String(name) => Some(name),
            _ => None,
        };
        tree.items(header.value.items()?).iter().map(name).collect()
    }
}

/// Fails unless each column names a field, and no two name the same. A field that has no column is
/// missing from each row, as it may be from an object.
fn check_columns(state: &mut DecodeState, columns: &[ByteRange]) -> Result<(), Rejected> {
    let fields = state.root.columns().unwrap_or_default();
    let mut is_named = vec![false; fields.len()];
    for column in columns {
        let name = state.tree.text(*column);
        let shown = json::quote(&excerpt(name, MAX_COLUMN_SHOWN));

        let Some(index) = names::find(&fields, name) else {
            let known = names::listed(&fields);
            let message = format!("unknown column {shown}; the columns are {known}");
            return Err(state.problems.reject(&message));
        };
        if is_named[index] {
            let message = format!("the column {shown} is given twice; give it once");
            return Err(state.problems.reject(&message));
        }
        is_named[index] = true;
    }
    Ok(())
}

/// The object that `row` stands for, if it is a list with one value for each column.
fn object_or_self(tree: &mut Tree, columns: &[ByteRange], row: Node) -> Node {
    match row {
        Node::Array(cells) if cells.len() == columns.len() => {
            if repeats_header(tree, columns, row) { row } else { object_of(tree, columns, cells) }
        }
        _ => row,
    }
}

fn object_of(tree: &mut Tree, columns: &[ByteRange], cells: ByteRange) -> Node {
    let pairs = columns.iter().zip(tree.items(cells));
    let members: Vec<Member> = pairs.map(|(&key, &value)| Member { key, value }).collect();
    tree.add_object(&members)
}

/// Whether `row` has the names of the `columns` again, in any order or letter case, which would
/// pass for a row of strings. One cell may well equal its column's name, as in a list of words.
fn repeats_header(tree: &Tree, columns: &[ByteRange], row: Node) -> bool {
    let is_in_row = |column: &ByteRange| {
        let mut cells = tree.children(row).filter_map(|cell| tree.string(cell));
        cells.any(|cell| names::alike(cell, tree.text(*column)))
    };
    columns.len() > 1 && columns.iter().all(is_in_row)
}

/// What is wrong with the current value, if it is a row of a table that could not become an object.
pub(super) fn problem_with_row(state: &DecodeState, row: Node) -> Option<String> {
    // The path of a row is the wrapper and an index.
    let is_row = state.problems.path().len() == 2;
    let header = state.header().filter(|_| is_row)?;
    let columns = header.items()?.len();
    let shown = state.tree.json(header);

    match row {
        Node::Object(_) => None,
        Node::Array(cells) if cells.len() == columns => {
            Some("this repeats the header, and is no row".to_owned())
        }
        Node::Array(cells) => {
            Some(format!("expected {columns} cells, one for each of {shown}, got {}", cells.len()))
        }
        _ => Some(format!("expected a list with one cell for each of {shown}")),
    }
}
