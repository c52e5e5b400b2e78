//! Settles the schemars rules of one field against its own attributes and its place.
//!
//! What could not hold beside them is dropped here, with a warning. What depends on the field's
//! type is left to the runtime's const code.

use crate::attr::Rules;
use crate::model::container::SchemarsRules;
use crate::pattern_sample;
use crate::schemars::SchemarsReader;

/// Where a field is.
#[derive(Clone, Copy)]
pub struct Site {
    /// It is the whole content of a newtype.
    pub in_newtype: bool,
    /// It is like `children: Vec<Self>` in a struct, which ends only because a list may be empty.
    pub always_holds_owner: bool,
}

/// The rules that remain of `rules`, on a field whose `#[deepseek(..)]` gives `ours`.
pub fn resolve(
    mut rules: Rules,
    ours: &Rules,
    site: Site,
    reader: &mut SchemarsReader,
) -> Option<SchemarsRules> {
    if site.always_holds_owner
        && rules.forbids_empty()
        && let Some(length) = &mut rules.length
    {
        let remedy = "the type would always contain itself, so remove the least length";
        reader.warn_at(length.span, "length", remedy);
        length.value.min = None;
    }

    if let Some(pattern) = &rules.pattern
        && let Some(example) = &ours.example
        && !example.value.matches(&pattern.value)
    {
        reader.warn_at(pattern.span, "regex", "give an `example` that matches it");
        rules.pattern = None;
    }

    let pattern_sample = make_pattern_sample(&mut rules, ours, reader);
    if rules.is_empty() {
        return None;
    }
    Some(SchemarsRules { rules, pattern_sample, in_newtype: site.in_newtype })
}

/// `EXAMPLE` must obey every rule. So a pattern with no example needs a sample, or is dropped.
fn make_pattern_sample(
    rules: &mut Rules,
    ours: &Rules,
    reader: &mut SchemarsReader,
) -> Option<String> {
    let pattern = rules.pattern.as_ref()?;
    if ours.example.is_some() {
        return None;
    }

    let length = rules.item_length.as_ref().or(ours.length.as_ref()).or(rules.length.as_ref());
    let sample = pattern_sample::find(&pattern.value, length.map(|length| &length.value));
    if sample.is_none() {
        let remedy = "no example can be made up for it, so add `#[deepseek(example = \"..\")]`";
        reader.warn_at(pattern.span, "regex", remedy);
        rules.pattern = None;
    }
    sample
}
