//! The tools that a chat offers: those of its type and those added at run time, less the hidden.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::Chat;
use crate::Toolset;
use crate::outcome::excerpt;
use crate::protocol::Function;
use crate::schema::Root;
use crate::session::toolset::{MAX_TOOLS, Set};

pub(super) type Filter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

impl<T: Toolset> Chat<T> {
    /// Adds a tool that is known only now, as from an MCP server. Its calls come as the
    /// [`RawCall`](crate::RawCall) in the variant marked `#[deepseek(other)]`.
    ///
    /// `json_schema` is a value or JSON text. While such a tool is offered, no tool is sent strict,
    /// as the service takes all or none. A bad or repeated name makes each step a
    /// [`Config`](crate::ErrorKind::Config) error.
    pub fn tool(
        mut self,
        name: impl Into<String>,
        description: impl Into<String>,
        json_schema: impl Serialize,
    ) -> Self {
        let (name, description) = (name.into(), description.into().into());
        let json = serde_json::to_string(&json_schema).unwrap_or_default();
        let schema: String = serde_json::from_str(&json).unwrap_or(json);
        let is_object = serde_json::from_str(&schema).is_ok_and(|it: Value| it["type"] == "object");
        let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
        let rules = [
            (T::__SET.count(Some(&Set::Other)) > 0, "needs a variant `#[deepseek(other)]`"),
            (is_plain && (1..=64).contains(&name.len()), "needs a name of 1 to 64 of A-Za-z0-9_-"),
            (self.all_tools().all(|(taken, _)| taken != name), "has the name of another"),
            (is_object, "needs a JSON Schema with `\"type\": \"object\"`"),
        ];
        if let Some((_, why)) = rules.iter().find(|(holds, _)| !holds) {
            self.options.mistake.get_or_insert(format!("the tool `{}` {why}", excerpt(&name, 80)));
        }
        let (name, schema) = (name.into(), schema.into());
        self.added.push(Function { name, description, schema, parameters: None });
        self
    }

    /// Offers only the tools whose name passes `allowed`, and any earlier such test. A call of
    /// another, by the model or in a stored history, is answered as one of an unknown tool.
    pub fn only(mut self, allowed: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.filters.push(Arc::new(allowed));
        self
    }

    pub(super) fn allows(&self, name: &str) -> bool {
        self.filters.iter().all(|allowed| allowed(name))
    }

    /// The name of each tool, hidden or not, with its type unless it was added at run time.
    pub(super) fn all_tools(&self) -> impl Iterator<Item = (&str, Option<&'static Root>)> {
        let own = T::__SET.tools().into_iter().map(|tool| (tool.root.tool, Some(&tool.root)));
        own.chain(self.added.iter().map(|tool| (&*tool.name, None)))
    }

    pub(super) fn offered(&self) -> Vec<&str> {
        self.all_tools().map(|(name, _)| name).filter(|name| self.allows(name)).collect()
    }

    pub(super) fn demands_call(&self) -> bool {
        self.require_call && !self.offered().is_empty()
    }

    pub(super) fn functions(&self, answer: Option<Function>) -> Result<Vec<Function>, String> {
        let own = T::__SET.tools().into_iter().filter(|tool| self.allows(tool.root.tool));
        let added = self.added.iter().filter(|tool| self.allows(&tool.name)).cloned().chain(answer);
        let all = own.map(|tool| Function::new(tool, &self.options.choices)).chain(added.map(Ok));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        let excess = format!("a request takes at most {MAX_TOOLS} tools; hide some with `only`");
        (all.len() <= MAX_TOOLS).then_some(all).ok_or(excess)
    }
}
