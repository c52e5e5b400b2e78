//! Extraction as a stream of events.

use serde::de::DeserializeOwned;

use super::extractor::{Extractor, Job};
use crate::decode::{DecodeOptions, TextKind, decode};
use crate::json::Node;
use crate::protocol::Input;
use crate::schema::Schema;
use crate::session::{ExtractionInput, Mode};
use crate::stream::{Events, SnapshotTarget, Watch};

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
        let in_call = self.settings.chosen_mode() == Mode::Tool;
        Watch::new(Some(SnapshotTarget {
            root,
            call: in_call.then(|| root.tool.to_owned()),
            in_content: !in_call,
            choices: self.settings.options().choices.clone(),
        }))
    }

    fn events<I>(&self, input: ExtractionInput, watch: Watch<I>) -> Events<'static, T, I> {
        Events::new(watch, |events| {
            let input = ExtractionInput { keep_items: events.wants_items, ..input };
            self.clone().run(Job { input, limiter: None, events: Some(events) })
        })
    }
}

impl<I: Schema + DeserializeOwned + 'static> Extractor<Vec<I>> {
    /// As [`stream`](Self::stream), with an [`Event::Item`](crate::Event::Item) as soon as each
    /// item closes. The items since the last `Discarded` are those of the final list, in order.
    pub fn stream_items(&self, text: impl Into<Input>) -> Events<'static, Vec<I>, I> {
        let input = ExtractionInput::whole(text.into());
        let source = input.source();
        let settings = self.settings.clone();
        let read = move |json: Option<&str>| {
            let Some(json) = json else {
                source.restart();
                return None;
            };
            let list = format!("{{\"items\":[{json}]}}");
            let options =
                DecodeOptions { kind: TextKind::MoreItems, ..settings.options().decoding(&source) };
            let decoded = decode(settings.root(), &[&list], &options);
            let Node::Array(items) = decoded.verdict.value? else { return None };
            let item = *decoded.tree.items(items).first()?;
            Some((I::deserialize(decoded.tree.at(item)).ok()?, decoded.tree.json(item)))
        };
        self.events(input, self.watch().with_items(Box::new(read)))
    }
}
