//! Turns the descriptor of a root type into its texts, in const code.
//!
//! Each text is a generic associated const, which the compiler evaluates only where it is
//! mentioned. So a nested type costs nothing, and a root pays only for the texts that it uses.

mod example;
mod json_schema;
mod notes;
mod object;
mod out;
mod outline;
mod plan;
mod walk;

use std::marker::PhantomData;

pub(crate) use example::PLACEHOLDER;
use out::MAX_TEXT;
pub(crate) use out::Out;
use plan::Plan;
use walk::{Style, Walk};

use super::choices::Choices;
use super::shape::{Shape, Text, each};
use super::view::View;
use super::{Root, Schema};

pub(crate) const OPENING: &str = "Reply with one json object";
/// Indentation would be about a fifth of the output's tokens.
pub(crate) const ONE_LINE: &str = "\nWrite it on one line. ";

/// The rule that every prompt has.
const fn rule(plan: &Plan) -> &'static str {
    let with_null = "Use null for what the text does not say; never guess.";
    if plan.nullable { with_null } else { "Go by the text; never guess." }
}

/// What stands before the example, which takes the rest of its line.
pub(crate) const EXAMPLE_LEAD: &str = "\nExample: ";

// An enum cannot be a const parameter.
pub(crate) const SCHEMA: u8 = 0;
pub(crate) const EXAMPLE: u8 = 1;
pub(crate) const PROMPT: u8 = 2;
/// The schema in DeepSeek's strict dialect, without the root's description.
pub(crate) const PARAMETERS: u8 = 3;
pub(crate) const DEFINITION: u8 = 4;

#[derive(Clone, Copy)]
struct Job<'a> {
    root: &'a Root,
    plan: &'a Plan,
    choices: &'a [Choices],
}

const fn render(kind: u8, job @ Job { root, .. }: &Job, out: &mut Out) {
    match kind {
        SCHEMA => Walk::write(out, job, Style::Schema("$defs"), root.doc),
        PARAMETERS => Walk::write(out, job, Style::Schema("$def"), Text::NONE),
        EXAMPLE => example::write(out, root.object, job.choices),
        PROMPT => {
            let colon = if root.doc.raw.is_empty() { ":" } else { ": " };
            each!(piece in &[OPENING, colon, root.doc.raw, "\n"] => out.push(piece));
            Walk::write(out, job, Style::Outline, Text::NONE);
            out.push(EXAMPLE_LEAD);
            render(EXAMPLE, job, out);
            each!(piece in &[ONE_LINE, rule(job.plan)] => out.push(piece));
            // Models pad a lone key with others. But to name an optional key invites a guess.
            if let Shape::Object([lone]) = View::bare(root.object).core
                && !(lone.flattened || lone.defaulted || View::bare(lone.shape).nullable)
            {
                out.between("\n\nFor the user's text, give only \"", lone.key, "\".");
            }
        }
        _ => {
            out.between(r#"{"type":"function","function":{"name":""#, Text::plain(root.tool), "");
            if !root.doc.raw.is_empty() {
                out.between("\",\"description\":\"", root.doc, "");
            }
            out.push("\",\"parameters\":");
            render(PARAMETERS, job, out);
            out.push(",\"strict\":true}}");
        }
    }
}

/// A text with the `choices` in it, unless that is too long.
#[inline(never)] // Its buffer must not be on the stack of a caller without choices.
pub(crate) fn with_choices(kind: u8, root: &Root, choices: &[Choices]) -> Result<String, String> {
    let mut out: Box<Out> = Box::new(Out::<[u8; MAX_TEXT]>::new());
    render(kind, &Job { root, plan: &Plan::of(root.object), choices }, &mut out);
    let too_long =
        || format!("with its choices, the schema of `{}` is over 256 KB; give fewer", root.name);
    (out.len() <= MAX_TEXT).then(|| out.text().to_owned()).ok_or_else(too_long)
}

pub(super) struct Planned<T: ?Sized>(PhantomData<T>);

impl<T: Schema + ?Sized> Planned<T> {
    pub(super) const ROOT: Root = Root::of::<T>();
    const PLAN: &'static Plan = &Plan::of(Self::ROOT.object);
    pub(super) const RULE: &'static str = rule(Self::PLAN);
}

/// Most texts fit here, and are then written once and copied.
const DRAFT: usize = 8 * 1024;

pub(crate) struct Rendered<T: ?Sized, const KIND: u8>(PhantomData<T>);

impl<T: Schema + ?Sized, const KIND: u8> Rendered<T, KIND> {
    const DRAFT: &'static Out = &{
        let mut draft = Out::<[u8; DRAFT]>::new();
        if Self::write(&mut draft) > MAX_TEXT {
            let (what, name) = ("the schema, example or prompt of `", Planned::<T>::ROOT.name);
            Out::fail(&[what, name, "` is over 256 KB; split the type"]);
        }
        draft
    };

    // An array's length cannot depend on a type parameter, so the text takes the least of a few
    // fixed sizes that holds it.
    pub(crate) const TEXT: &'static str = match Self::DRAFT.len() {
        0..=512 => Fitted::<T, KIND, 0, 512>::OUT.text(),
        513..=2048 => Fitted::<T, KIND, 513, 2048>::OUT.text(),
        2049..=DRAFT => Self::DRAFT.text(),
        8193..=32768 => Fitted::<T, KIND, 8193, 32768>::OUT.text(),
        _ => Fitted::<T, KIND, 32769, MAX_TEXT>::OUT.text(),
    };

    const fn write(out: &mut Out) -> usize {
        let job = Job { root: &Planned::<T>::ROOT, plan: Planned::<T>::PLAN, choices: &[] };
        render(KIND, &job, out);
        out.len()
    }
}

struct Fitted<T: ?Sized, const KIND: u8, const LEAST: usize, const SIZE: usize>(PhantomData<T>);

impl<T: Schema + ?Sized, const KIND: u8, const LEAST: usize, const SIZE: usize>
    Fitted<T, KIND, LEAST, SIZE>
{
    /// Every size is evaluated, so those that are not chosen must do no work and keep no bytes.
    const OUT: &'static Out = match Rendered::<T, KIND>::DRAFT.len() {
        len if len >= LEAST && len <= SIZE => &Self::fill(),
        _ => &Out::<[u8; 0]>::new(),
    };

    const fn fill() -> Out<[u8; SIZE]> {
        let (draft, mut fitted) = (Rendered::<T, KIND>::DRAFT, Out::new());
        if draft.len() <= DRAFT {
            Out::push(&mut fitted, draft.text());
        } else {
            Rendered::<T, KIND>::write(&mut fitted);
        }
        fitted
    }
}
