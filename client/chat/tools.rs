//! The tools of one chat: those of its toolset and those added at run time, less the hidden ones.

use std::fmt;
use std::sync::Arc;

use deepseek_typed_runtime::{Choices, DecodeOptions, Tool, excerpt};
use serde::Serialize;
use serde_json::Value;

use super::call::Call;
use super::tool_name::{can_be_given, sent_name};
use crate::outcome::{ErrorKind, Result, Verdict};
use crate::protocol::{Function, ToolCall};
use crate::session::{KnownTool, Toolset, decode_call, find_tool, unknown_tool};

/// How much of a bad name an error shows.
const SHOWN_NAME_LENGTH: usize = 80;

/// Says by its name whether a tool is offered.
type Filter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

#[derive(Clone)]
pub(super) struct ChatTools {
    derived: Vec<&'static Tool>,
    added: Vec<AddedTool>,
    /// Whether the toolset has a variant for the calls of added tools.
    takes_added_tools: bool,
    filters: Vec<Filter>,
}

#[derive(Clone)]
struct AddedTool {
    /// The name that the caller gave. The model knows the tool by the name in `function`.
    given_name: String,
    function: Function,
}

/// Why a tool cannot be added.
pub(super) struct BadTool {
    name: String,
    reason: &'static str,
}

impl fmt::Display for BadTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the tool `{}` {}", excerpt(&self.name, SHOWN_NAME_LENGTH), self.reason)
    }
}

impl ChatTools {
    pub(super) fn of<T: Toolset>() -> Self {
        Self {
            derived: T::__SET.tools(),
            added: Vec::new(),
            takes_added_tools: T::__SET.takes_other_tools(),
            filters: Vec::new(),
        }
    }

    /// Adds a tool that has no Rust type.
    pub(super) fn add(
        &mut self,
        name: String,
        description: String,
        json_schema: impl Serialize,
    ) -> Result<(), BadTool> {
        let schema = schema_text(json_schema);
        if let Err(reason) = self.check_new_tool(&name, &schema) {
            return Err(BadTool { name, reason });
        }
        let function = Function {
            name: sent_name(&name).into_owned().into(),
            description: description.into(),
            schema: schema.into(),
            parameters: None,
        };
        self.added.push(AddedTool { given_name: name, function });
        Ok(())
    }

    fn check_new_tool(&self, name: &str, schema: &str) -> Result<(), &'static str> {
        if !self.takes_added_tools {
            return Err("needs a variant `#[deepseek(other)]`");
        }
        if !can_be_given(name) {
            return Err("needs a name of 1 to 128 of A-Za-z0-9_-./:");
        }
        if self.all_names().contains(&&*sent_name(name)) {
            return Err("has the name of another");
        }
        let schema: Value = serde_json::from_str(schema).unwrap_or_default();
        if schema["type"] != "object" {
            return Err("needs a JSON Schema with `\"type\": \"object\"`");
        }
        Ok(())
    }

    pub(super) fn add_filter(&mut self, filter: Filter) {
        self.filters.push(filter);
    }

    /// The caller's name for the tool that the model knows as `sent_name`.
    fn given_name<'a>(&'a self, sent_name: &'a str) -> &'a str {
        let added = self.added.iter().find(|added| added.function.name == sent_name);
        added.map_or(sent_name, |added| &added.given_name)
    }

    fn is_offered(&self, sent_name: &str) -> bool {
        self.filters.iter().all(|allows| allows(self.given_name(sent_name)))
    }

    /// Every tool, hidden or not, under the name that the model knows.
    fn all(&self) -> Vec<KnownTool<'_>> {
        let derived = self.derived.iter().map(|tool| KnownTool::derived(tool));
        let added =
            self.added.iter().map(|added| KnownTool { name: &added.function.name, root: None });
        derived.chain(added).collect()
    }

    pub(super) fn all_names(&self) -> Vec<&str> {
        self.all().iter().map(|tool| tool.name).collect()
    }

    pub(super) fn offered_names(&self) -> Vec<&str> {
        let mut names = self.all_names();
        names.retain(|name| self.is_offered(name));
        names
    }

    /// The offered tools, as a request describes them.
    pub(super) fn functions(&self, choices: &[Choices]) -> Result<Vec<Function>> {
        let mut functions = Vec::new();
        for tool in &self.derived {
            if self.is_offered(tool.root.tool) {
                functions.push(Function::new(tool, choices)?);
            }
        }
        for added in &self.added {
            if self.is_offered(&added.function.name) {
                functions.push(added.function.clone());
            }
        }
        Ok(functions)
    }

    /// The offered tool that the model means by `called`.
    ///
    /// Hidden tools are searched too, so that a call of one is never taken for a call of an offered
    /// tool with a similar name.
    pub(super) fn find(&self, called: &str, allow_repairs: bool) -> Option<KnownTool<'_>> {
        let tools = self.all();
        // A model that has read `files.read` in a description may call the tool by that name.
        let is_given_name = self.added.iter().any(|added| added.given_name == called);
        let called = if is_given_name { sent_name(called) } else { called.into() };
        find_tool(&tools, &called, allow_repairs).filter(|tool| self.is_offered(tool.name))
    }

    /// Validates one call of the model's.
    pub(super) fn decode_call<T: Toolset>(
        &self,
        call: &ToolCall,
        options: &DecodeOptions,
    ) -> Verdict<Call<T>> {
        let Some(tool) = self.find(&call.name, options.allow_repairs) else {
            return unknown_tool(&call.name, &self.offered_names());
        };
        // The caller sees the tool under its own name.
        let called = self.given_name(&call.name);
        let tool = KnownTool { name: self.given_name(tool.name), ..tool };

        let verdict = decode_call(tool, called, &call.arguments, options, T::__call);
        let name = tool.name.to_owned();
        let needs_approval = T::__SET.needs_approval(&name);
        let id = call.id.clone();
        fatal_only_if_misconfigured(verdict).map(|args| Call { id, name, args, needs_approval })
    }
}

/// Whatever is wrong with one call or answer, even its size, the model is told and the chat goes
/// on. Only a mistake in the program ends it.
pub(super) fn fatal_only_if_misconfigured<V>(mut verdict: Verdict<V>) -> Verdict<V> {
    verdict.fatal.take_if(|fatal| fatal.kind != ErrorKind::Config);
    verdict
}

/// The JSON text of a schema that was given as a value, or as a string that holds the text.
fn schema_text(json_schema: impl Serialize) -> String {
    let json = serde_json::to_string(&json_schema).unwrap_or_default();
    serde_json::from_str::<String>(&json).unwrap_or(json)
}
