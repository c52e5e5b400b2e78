//! A tool as a request describes it, which both APIs call a function.

use std::borrow::Cow;

use deepseek_typed_runtime::{Choices, Tool, WithChoices};

use crate::outcome::{Error, Result};

/// The texts that describe one tool. Those of a derived type are made at compile time.
#[derive(Clone)]
pub(crate) struct Function {
    pub name: Cow<'static, str>,
    pub description: Cow<'static, str>,
    /// The arguments, in standard JSON Schema.
    pub schema: Cow<'static, str>,
    /// The arguments in DeepSeek's strict dialect. `None` if the caller wrote the schema.
    pub parameters: Option<Cow<'static, str>>,
}

impl Function {
    /// Describes a derived tool. If it has fields with run-time `choices`, its schemas are
    /// rendered again with those in them.
    pub(crate) fn new(tool: &Tool, choices: &[Choices]) -> Result<Self> {
        let root = &tool.root;
        let mut function = Self {
            name: root.tool.into(),
            description: root.doc.raw.into(),
            schema: tool.schema.into(),
            parameters: Some(tool.parameters.into()),
        };

        let lists = Choices::used_by(choices, root).map_err(Error::config)?;
        if !lists.is_empty()
            && let Some(chosen) = WithChoices::of(root, choices)
        {
            function.schema = chosen.schema().map_err(Error::config)?.into();
            function.parameters = Some(chosen.parameters().map_err(Error::config)?.into());
        }
        Ok(function)
    }
}
