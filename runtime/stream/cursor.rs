//! Follows JSON that is still arriving, for snapshots and the items of a list.
//!
//! Nothing here yields the final value; that comes from the whole reply, as without a stream. So
//! the cursor follows only strict JSON, and simply stops at anything else.

use std::ops::Range;
use std::sync::Arc;

use crate::decode::MAX_DEPTH;
use crate::decode::locate::chat::reasoning_change;
use crate::schema::Root;
use crate::schema::names;
use crate::schema::shape::Shape;
use crate::schema::view::View;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Ahead of the value.
    #[default]
    Before,
    Between,
    Scalar,
    /// In a key or a string, and perhaps in an escape that starts there.
    Text(Option<usize>),
    Stopped,
}

/// An object or a list that is not closed yet, and each shape that it may have.
struct Open {
    closer: u8,
    shapes: Vec<&'static Shape>,
    before_variant: Option<Arc<Prefix>>,
}

/// The JSON that has arrived: a range of the reply, and what it takes to close it.
#[derive(Clone)]
pub(super) struct Prefix {
    pub range: Range<usize>,
    pub closers: String,
    /// What there was before the outermost enum with data that is still open.
    pub before_variant: Option<Arc<Prefix>>,
}

/// Reads each byte once.
#[derive(Default)]
pub(super) struct Cursor {
    root: Option<&'static Shape>,
    wrapper: Option<&'static str>,
    at: usize,
    state: State,
    /// How many blocks of reasoning are open.
    reasoning: usize,
    open: Vec<Open>,
    wants_key: bool,
    /// Each shape that the next value may have, and whether a null there would be left out.
    next: Vec<&'static Shape>,
    drops_null: bool,
    /// Whether the last key has `choices`, so that its strings are names.
    listed: bool,
    /// Where the value, the current token and the current item of the root's list start.
    start: usize,
    token: usize,
    item: usize,
    /// The text up to here is valid once it is closed, and whether that takes a quote.
    shown: (usize, bool),
    /// Whether that has come to mean more since it was last asked for.
    moved: bool,
    items: Vec<Range<usize>>,
}

impl Cursor {
    pub(super) fn new(&Root { wrapper, shape, .. }: &Root) -> Self {
        Self { wrapper, root: Some(shape), next: vec![shape], ..Self::default() }
    }

    /// Reads what was added to `text`. Gives each item of the root's list that closed in it, and
    /// the value so far if that has changed.
    pub(super) fn advance(&mut self, text: &str) -> (Vec<Range<usize>>, Option<Prefix>) {
        while self.at < text.len() && self.state != State::Stopped {
            self.step(text);
            self.at += 1;
        }
        (std::mem::take(&mut self.items), std::mem::take(&mut self.moved).then(|| self.prefix()))
    }

    fn prefix(&self) -> Prefix {
        let closers = self.open.iter().rev().map(|open| char::from(open.closer));
        let closers = self.shown.1.then_some('"').into_iter().chain(closers).collect();
        let before_variant = self.open.iter().find_map(|open| open.before_variant.clone());
        Prefix { range: self.start..self.shown.0, closers, before_variant }
    }

    fn step(&mut self, text: &str) {
        let (byte, after) = (text.as_bytes()[self.at], self.at + 1);
        match (self.state, byte) {
            // <think>, </think>
            (State::Before, b'>') => {
                self.reasoning =
                    self.reasoning.saturating_add_signed(reasoning_change(&text[..after]));
            }
            // {"items": [1]}, [1]
            (State::Before, b'{' | b'[') if self.reasoning == 0 => {
                self.start = self.at;
                self.punctuation(byte);
            }
            // \n, \u00e9, \ud83e\udd80
            (State::Text(Some(start)), _) => {
                let len = match text.as_bytes()[start + 1..after] {
                    [b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => 12,
                    [b'u', ..] => 6,
                    _ => 2,
                };
                if after - start == len {
                    self.state = State::Text(None);
                    self.show_text();
                }
            }
            (State::Text(None), b'\\') => self.state = State::Text(Some(self.at)),
            // "key"
            (State::Text(None), b'"') if self.wants_key => {
                self.enter(&text[self.token + 1..self.at])
            }
            // "value", all of which has been shown if it is free text
            (State::Text(None), b'"') => self.end_value(after, !self.shown.1),
            (State::Text(None), _) => self.show_text(),
            // 12, true
            (State::Scalar, b',' | b'}' | b']' | b' ' | b'\n' | b'\r' | b'\t') => {
                self.end_value(self.at, !(self.drops_null && &text[self.token..self.at] == "null"));
                self.punctuation(byte);
            }
            (State::Between, _) => self.punctuation(byte),
            _ => {}
        }
    }

    fn punctuation(&mut self, byte: u8) {
        (self.state, self.token) = (State::Between, self.at);
        if self.in_root_list() {
            self.item = self.at;
        }
        let closer = self.open.last().map(|open| open.closer);
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' => {}
            b',' if closer == Some(b']') => self.enter(""),
            b',' => self.wants_key = true,
            b':' => self.wants_key = false,
            b'"' => {
                self.state = State::Text(None);
                self.show_text();
            }
            b'}' | b']' if closer == Some(byte) => {
                self.open.pop();
                self.end_value(self.at + 1, false);
            }
            _ if self.wants_key => self.state = State::Stopped,
            b'{' | b'[' if self.open.len() < MAX_DEPTH => {
                let wrapper = byte == b'{' && self.open.is_empty() && self.wrapper.is_some();
                let is_variant =
                    self.next.iter().any(|shape| matches!(shape.present(), Shape::Union { .. }));
                let before_variant = (is_variant && !wrapper).then(|| Arc::new(self.prefix()));
                // An entry of a map shows once its value does.
                let is_entry = self.next.iter().any(|shape| shape.is_entry());
                self.show(self.at + 1, false, !wrapper && !is_entry);
                let closer = if byte == b'{' { b'}' } else { b']' };
                let shapes = std::mem::take(&mut self.next);
                self.open.push(Open { closer, shapes, before_variant });
                self.wants_key = byte == b'{';
                self.enter("");
            }
            b'0'..=b'9' | b'-' | b't' | b'f' | b'n' => self.state = State::Scalar,
            _ => self.state = State::Stopped,
        }
    }

    /// Works out the shapes of the value under `key`, or of the next item.
    fn enter(&mut self, key: &str) {
        (self.state, self.drops_null) = (State::Between, false);
        self.next.clear();
        let Some(Open { closer, shapes, .. }) = self.open.last() else { return };
        if self.open.len() == 1 && self.wrapper == Some(key) {
            return self.next.extend(self.root);
        }
        let mut todo = shapes.clone();
        while let Some(shape) = todo.pop() {
            match (shape.present(), closer) {
                (Shape::List { item, .. }, b']') => self.next.push(item),
                (Shape::Union { variants, .. }, _) => {
                    todo.extend(variants.iter().map(|it| it.shape))
                }
                (entry, _) if entry.is_entry() && key != "value" => {}
                (Shape::Object(fields), b'}') => {
                    for field in *fields {
                        if field.flattened {
                            todo.push(field.shape);
                        } else if field.names().any(|name| names::alike(name, key)) {
                            self.drops_null = field.defaulted && !field.shape.takes_null();
                            self.listed = View::bare(field.shape).rules.choices.is_some();
                            self.next.push(field.shape);
                        }
                    }
                }
                _ => {}
            }
        }
        self.next.sort_by_key(|shape| std::ptr::from_ref(*shape));
        self.next.dedup_by_key(|shape| std::ptr::from_ref(*shape));
    }

    fn in_root_list(&self) -> bool {
        let ([list] | [_, list]) = &self.open[..] else { return false };
        let is_root = |root: &Shape| list.shapes.iter().any(|shape| std::ptr::eq(*shape, root));
        list.closer == b']' && self.root.is_some_and(is_root)
    }

    /// An open string is shown only where the type has free text.
    fn show_text(&mut self) {
        let free = self.next.iter().all(|shape| matches!(shape.present(), Shape::String(None)));
        if free && !self.listed && !self.next.is_empty() && !self.wants_key {
            self.show(self.at + 1, true, true);
        }
    }

    /// A value that the type has no place for is no news.
    fn show(&mut self, end: usize, in_string: bool, news: bool) {
        self.shown = (end, in_string);
        self.moved |= news && !self.next.is_empty();
    }

    fn end_value(&mut self, end: usize, news: bool) {
        if self.in_root_list() {
            self.items.push(self.item..end);
        }
        self.show(end, false, news);
        self.wants_key = false;
        self.state = if self.open.is_empty() { State::Stopped } else { State::Between };
    }
}
