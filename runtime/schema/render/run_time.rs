//! The texts that the client puts together when it runs.

use super::context::Context;
use super::plan::Plan;
use super::texts::{self, ONE_LINE, OPENING, TextKind};
use crate::schema::choices::Choices;
use crate::schema::const_eval::{Buffer, MAX_TEXT};
use crate::schema::root::Root;

/// The texts of a type with the values of some `choices` in them. Each is an error if those make it
/// too long.
pub struct WithChoices<'a> {
    root: &'a Root,
    choices: &'a [Choices],
}

impl<'a> WithChoices<'a> {
    /// What a list of choices points to, so that only a program with one links the renderers.
    pub const RENDER: fn(TextKind, &Root, &[Choices]) -> Result<String, String> = render;

    /// `None` without choices, since the compiler's texts will do then.
    pub fn of(root: &'a Root, choices: &'a [Choices]) -> Option<Self> {
        (!choices.is_empty()).then_some(Self { root, choices })
    }

    /// The system message for JSON Output.
    pub fn prompt(&self) -> Result<String, String> {
        self.text(texts::PROMPT)
    }

    /// The system message that asks for a list as a table.
    pub fn table_prompt(&self) -> Result<String, String> {
        self.text(texts::TABLE_PROMPT)
    }

    /// An instance of the schema.
    pub fn example(&self) -> Result<String, String> {
        self.text(texts::EXAMPLE)
    }

    /// Standard JSON Schema.
    pub fn schema(&self) -> Result<String, String> {
        self.text(texts::SCHEMA)
    }

    /// The schema in DeepSeek's strict dialect.
    pub fn parameters(&self) -> Result<String, String> {
        self.text(texts::PARAMETERS)
    }

    fn text(&self, kind: TextKind) -> Result<String, String> {
        (self.choices[0].render)(kind, self.root, self.choices)
    }
}

fn render(kind: TextKind, root: &Root, choices: &[Choices]) -> Result<String, String> {
    let mut out: Box<Buffer> = Box::new(Buffer::<[u8; MAX_TEXT]>::new());
    let plan = Plan::of(root.object);
    texts::write(&mut out, kind, &Context::new(root, &plan, choices));

    if out.is_over_limit() {
        let name = root.name;
        return Err(format!("with its choices, the schema of `{name}` is over 256 KB; give fewer"));
    }
    Ok(out.text().to_owned())
}

impl Root {
    /// The system message for a server that shows the schema itself. `rule` is that of its tool.
    pub fn prompt_without_schema(&self, rule: &str) -> String {
        format!("{OPENING}. {}{ONE_LINE}{rule}", self.doc.raw)
    }
}
