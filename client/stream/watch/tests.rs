//! Scenarios of signals, and the events that a reader of a `Vec<u8>` gets for them.

use std::sync::Arc;

use deepseek_typed_runtime::{Node, Root, Tree};

use crate::client::Signal;
use crate::session::KeptItems;
use crate::stream::{
    DecodedItem, Event, Fingerprint, ItemReader, SnapshotTarget, ValueLocation, Watch,
};

/// Takes only plain digits, so a number in quotation marks is an invalid item.
struct NumberReader;

impl ItemReader<u8> for NumberReader {
    fn restart(&mut self) {}

    fn read(&mut self, json: &str) -> Option<DecodedItem<u8>> {
        let mut tree = Tree::default();
        let node = Node::Number(tree.add_text(json));
        self.build(&tree, node)
    }

    fn build(&self, tree: &Tree, node: Node) -> Option<DecodedItem<u8>> {
        let value = tree.scalar(node)?.parse().ok()?;
        Some(DecodedItem { value, fingerprint: Fingerprint::of(tree, node) })
    }
}

fn list_watch(location: ValueLocation) -> Watch<u8> {
    let root = &const { Root::of::<Vec<u8>>() };
    let target = SnapshotTarget { root, location, choices: Arc::default() };
    Watch::new(Some(target)).with_items(NumberReader)
}

fn text(piece: &str) -> Signal {
    Signal::Text(piece.to_owned())
}

fn arguments(call: usize, tool: &str, piece: &str) -> Signal {
    Signal::Arguments { call, name: tool.to_owned(), text: piece.to_owned() }
}

fn accepted(items: &[u8]) -> Signal {
    let mut tree = Tree::default();
    let nodes = items.iter().map(|item| Node::Number(tree.add_text(&item.to_string()))).collect();
    Signal::Items(KeptItems { tree, nodes })
}

fn discarded() -> Signal {
    Signal::Discarded("a reason".to_owned())
}

/// A word or two for each event that `signals` make. Snapshots are read only at the end.
fn story(mut watch: Watch<u8>, signals: impl IntoIterator<Item = Signal>) -> Vec<String> {
    let mut events: Vec<Event<(), u8>> = watch.events_for(Signal::Begin);
    for signal in signals {
        events.extend(watch.events_for(signal));
    }

    let describe = |event| match event {
        Event::Text(_) => "text".to_owned(),
        Event::Item(item) => format!("item {item}"),
        Event::Snapshot(so_far) => so_far.json().to_string(),
        Event::Discarded(_) => "discarded".to_owned(),
        other => panic!("unexpected event: {other:?}"),
    };
    events.into_iter().map(describe).collect()
}

#[test]
fn a_piece_makes_its_text_then_its_items_then_one_snapshot() {
    let events = story(list_watch(ValueLocation::Content), [text("[1, 2, 3")]);
    assert_eq!(events, ["text", "item 1", "item 2", "[1,2]"]);
}

#[test]
fn without_a_target_text_is_only_passed_on() {
    assert_eq!(story(Watch::new(None), [text("[1]")]), ["text"]);
}

#[test]
fn a_request_that_fails_before_anything_arrives_discards_nothing() {
    let events = story(
        list_watch(ValueLocation::Content),
        [text("Hm"), discarded(), Signal::Begin, discarded()],
    );
    assert_eq!(events, ["text", "discarded"]);
}

#[test]
fn a_new_reply_starts_a_new_value_and_old_snapshots_keep_theirs() {
    let events = story(
        list_watch(ValueLocation::Content),
        [text("[1,"), discarded(), Signal::Begin, text("[2,")],
    );
    assert_eq!(events, ["text", "item 1", "[1]", "discarded", "text", "item 2", "[2]"]);
}

#[test]
fn only_the_first_call_of_the_wanted_tool_is_followed() {
    let signals = [
        text("[7]"),
        arguments(0, "other", "[8]"),
        arguments(1, "Save", "[1"),
        arguments(2, "save", "9, "),
        arguments(1, "Save", "]"),
    ];
    let watch = list_watch(ValueLocation::Call("save".to_owned()));
    assert_eq!(story(watch, signals), ["text", "[]", "item 1", "[1]"]);
}

#[test]
fn a_value_that_may_be_in_either_place_is_followed_in_each() {
    let watch = || list_watch(ValueLocation::ContentOrCall("save".to_owned()));
    assert_eq!(story(watch(), [text("[1]")]), ["text", "item 1", "[1]"]);
    assert_eq!(story(watch(), [arguments(0, "save", "[1]")]), ["item 1", "[1]"]);
}

#[test]
fn items_after_an_invalid_one_wait_for_the_accepted_list() {
    let signals = [text(r#"[1, "2", "#), text("3]"), accepted(&[1, 2, 3])];
    let events = story(list_watch(ValueLocation::Content), signals);
    assert_eq!(events, ["text", "item 1", "[1,2]", "text", "[1,2,3]", "item 2", "item 3"]);
}

#[test]
fn items_that_the_accepted_list_lacks_are_taken_back() {
    let events = story(list_watch(ValueLocation::Content), [text("[9]"), accepted(&[1])]);
    assert_eq!(events, ["text", "item 9", "[9]", "discarded", "item 1"]);
}

#[test]
fn corrected_items_are_taken_back_too_if_the_reply_is_then_rejected() {
    let events =
        story(list_watch(ValueLocation::Content), [text("[9]"), accepted(&[1]), discarded()]);
    assert_eq!(events[3..], ["discarded", "item 1", "discarded"]);
}
