//! Extraction as a stream of events.

use deepseek_typed_runtime::{DecodeOptions, Node, Schema, Source, TextKind, Tree, decode};
use serde::de::DeserializeOwned;

use super::extractor::{Extractor, Job};
use crate::protocol::Input;
use crate::session::{ExtractionInput, Mode, SessionBuilder};
use crate::stream::{
    DecodedItem, Events, Fingerprint, ItemReader, SnapshotTarget, ValueLocation, Watch,
};

impl<T: Schema + DeserializeOwned + 'static> Extractor<T> {
    /// Extracts as [`extract`](Self::extract) does, and reports the reply while it arrives.
    ///
    /// ```
    /// use deepseek_typed::{Event, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let client = Mock::new().reply(r#"{"value": "Oslo"}"#).client();
    /// let mut events = client.extractor::<String>().stream("Which city? We met in Oslo.");
    /// let mut seen = Vec::new();
    /// while let Some(event) = events.recv().await {
    ///     match event? {
    ///         Event::Snapshot(so_far) => seen.push(so_far.json().to_string()),
    ///         Event::Done(done) => seen.push(done.value),
    ///         _ => {}
    ///     }
    /// }
    /// assert_eq!(seen, ["\"Oslo\"", "Oslo"]);
    /// # Ok(()) }
    /// ```
    pub fn stream(&self, text: impl Into<Input>) -> Events<'static, T> {
        self.events(ExtractionInput::whole(text.into()), self.watch())
    }

    /// A watch that makes snapshots of the value, wherever this mode puts it.
    fn watch<I>(&self) -> Watch<I> {
        let root = self.settings.root();
        let location = match self.settings.chosen_mode() {
            Mode::Tool => ValueLocation::Call(root.tool.to_owned()),
            Mode::Json | Mode::JsonSchema => ValueLocation::Content,
            // The cursor follows objects, so the items of a table come once it is accepted.
            Mode::Rows => return Watch::new(None),
        };
        let choices = self.settings.options().choices.clone();
        Watch::new(Some(SnapshotTarget { root, location, choices }))
    }

    fn events<I>(&self, input: ExtractionInput, watch: Watch<I>) -> Events<'static, T, I> {
        Events::new(watch, |events| {
            self.clone().run(Job { events: Some(events), ..Job::new(input) })
        })
    }
}

impl<I: Schema + DeserializeOwned + 'static> Extractor<Vec<I>> {
    /// As [`stream`](Self::stream), with an [`Event::Item`](crate::Event::Item) as soon as each
    /// item closes. The items since the last `Discarded` are those of the final list, in order.
    ///
    /// In [`Mode::Rows`] all items come at the end, and there are no snapshots.
    pub fn stream_items(&self, text: impl Into<Input>) -> Events<'static, Vec<I>, I> {
        let input = ExtractionInput { keep_items: true, ..ExtractionInput::whole(text.into()) };
        let reader = ItemDecoder { settings: self.settings.clone(), source: input.source() };
        self.events(input, self.watch().with_items(reader))
    }
}

/// Decodes each item of a streamed list with the options and the input of its extraction.
struct ItemDecoder<I> {
    settings: SessionBuilder<Vec<I>>,
    /// The input. It remembers which spans the quotes of earlier items have taken.
    source: Source<'static>,
}

impl<I: Schema + DeserializeOwned + 'static> ItemReader<I> for ItemDecoder<I> {
    fn restart(&mut self) {
        self.source.restart();
    }

    fn read(&mut self, json: &str) -> Option<DecodedItem<I>> {
        // The decoder reads whole answers, so the item is given to it as a list of one.
        let list = format!("{{\"items\":[{json}]}}");
        let options = self.settings.options().decoding(&self.source);
        let options = DecodeOptions { kind: TextKind::MoreItems, ..options };
        let decoded = decode(self.settings.root(), &[&list], &options);

        let Node::Array(items) = decoded.verdict.value? else {
            return None;
        };
        let item = *decoded.tree.items(items).first()?;
        self.build(&decoded.tree, item)
    }

    fn build(&self, tree: &Tree, node: Node) -> Option<DecodedItem<I>> {
        let value = I::deserialize(tree.at(node)).ok()?;
        Some(DecodedItem { value, fingerprint: Fingerprint::of(tree, node) })
    }
}
