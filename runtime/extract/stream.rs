//! Extraction as a stream of events.

use serde::de::DeserializeOwned;

use super::Extractor;
use super::run::{Job, reach};
use crate::decode::{DecodeOptions, decode};
use crate::json::Node;
use crate::quote::Source;
use crate::schema::Schema;
use crate::stream::{SnapshotTarget, Watch};
use crate::{Events, Input, Mode};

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
        self.events(text.into(), self.watch())
    }

    fn watch<I>(&self) -> Watch<I> {
        let (root, choices) = (self.setup.root, self.setup.options.choices.clone());
        let call = (self.setup.mode == Mode::Tool).then(|| root.tool.to_owned());
        Watch::new(Some(SnapshotTarget { root, in_content: call.is_none(), call, choices }))
    }

    fn events<I>(&self, input: Input, watch: Watch<I>) -> Events<'static, T, I> {
        let job = |feed| Job { feed: Some(feed), ..Job::default() };
        Events::new(watch, |feed| self.clone().run(input, job(feed)))
    }
}

impl<I: Schema + DeserializeOwned + 'static> Extractor<Vec<I>> {
    /// As [`stream`](Self::stream), with an [`Event::Item`](crate::Event::Item) as soon as each
    /// item closes. The items since the last `Discarded` are those of the final list, in order.
    pub fn stream_items(&self, text: impl Into<Input>) -> Events<'static, Vec<I>, I> {
        let input = text.into();
        let source = Source::new(input.text.clone(), reach(&input, 0));
        let setup = self.setup.clone();
        let read = move |json: Option<&str>| {
            let Some(json) = json else {
                source.restart();
                return None;
            };
            let (list, context) = (format!("{{\"items\":[{json}]}}"), setup.context(&source));
            let decoded = decode(
                setup.root,
                &[&list],
                &DecodeOptions { kind: crate::decode::TextKind::MoreItems, ..context },
            );
            let Node::Array(items) = decoded.verdict.value? else { return None };
            let item = *decoded.tree.items(items).first()?;
            Some((I::deserialize(decoded.tree.at(item)).ok()?, decoded.tree.json(item)))
        };
        self.events(input, self.watch().with_items(Box::new(read)))
    }
}
