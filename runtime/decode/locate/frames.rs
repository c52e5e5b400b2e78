//! Reads what stands around a value: fences, reasoning, and the markup of a call.

use super::tags::{self, Role, Tag};
use super::{ScanState, Scanner, Seen};
use crate::Repair;
use crate::decode::syntax::{self, SyntaxError};
use crate::json::{Member, Node};
use crate::outcome::Repairs;

/// The name of a tool or a language that `text` starts with.
fn leading_name(text: &str) -> &str {
    let is_name =
        |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.');
    &text[..text.find(|letter| !is_name(letter)).unwrap_or(text.len())]
}

fn is_json(language: &str) -> bool {
    language.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("json"))
}

impl<'a> Scanner<'a, '_, '_> {
    /// Passes a fence with its language, or a backtick, and says whether there was one.
    pub(super) fn fence(&mut self) -> bool {
        let rest = self.rest();
        if !rest.starts_with('`') && !rest.starts_with("~~~") {
            return false;
        }
        let after = rest.trim_start_matches(['`', '~']);
        self.at += rest.len() - after.len();
        self.met.repairs.add(Repair::Fence);
        if rest.len() - after.len() >= 3 {
            self.met.in_fence = !self.met.in_fence;
            self.met.just_opened = self.met.in_fence;
            let language = leading_name(after);
            let alone = after[language.len()..].trim_start_matches(' ').starts_with(['\n', '\r']);
            if self.met.in_fence && (alone || is_json(language)) {
                self.at += language.len();
            }
        }
        true
    }

    /// Passes the name in `f{..}` or `f({..})`, and says whether there was one.
    pub(super) fn plain_call(&mut self) -> bool {
        let name = leading_name(self.rest());
        let after = &self.rest()[name.len()..];
        if !name.starts_with(char::is_alphabetic)
            || !(after.starts_with('{') || after.starts_with("({"))
        {
            return false;
        }
        self.met.in_parentheses = after.starts_with('(');
        self.at += name.len() + usize::from(self.met.in_parentheses);
        self.met.repairs.add(if is_json(name) { Repair::Fence } else { Repair::LeakedCall });
        self.met.tool = self.met.tool.or((!is_json(name)).then_some(name));
        true
    }

    pub(super) fn tag(&mut self, tag: &Tag<'a>) -> Result<(), SyntaxError> {
        let block = self.rest();
        self.at += tag.len;
        match tag.role {
            // Hm.</think>, whose opening tag was part of the prompt
            Role::Reasoning if tag.closing => self.met = ScanState::default(),
            // {"a": 1}<think>No, it is 2.</think>
            Role::Reasoning if !self.met.values.is_empty() => {
                return Err(SyntaxError::Stray("reasoning goes on after the answer"));
            }
            // <think>Hm.</think>
            Role::Reasoning => {
                self.at += tags::block_len(block, tag).ok_or(SyntaxError::Cut)? - tag.len
            }
            // </tool_call>
            _ if tag.closing => {}
            // <parameter name="a">, outside a call that can be read
            Role::Parameter => return Err(SyntaxError::Expected("parameters inside a call")),
            // <｜DSML｜invoke name="f">
            Role::Invoke if tag.barred => {
                let (node, repairs) = self.parameters()?;
                self.met.tool = Some(tag.tool().unwrap_or_default());
                self.add_value(node, repairs);
            }
            // <answer>
            Role::Frame if tag.tool().is_none() => self.met.just_opened = true,
            // <tool_call name="f">, <｜tool▁call▁begin｜>f, <｜tool▁sep｜>f
            _ => self.name_tool(tag),
        }
        self.met.repairs.add(match tag.role {
            Role::Reasoning => Repair::Think,
            Role::Frame => Repair::Fence,
            _ => Repair::LeakedCall,
        });
        Ok(())
    }

    fn name_tool(&mut self, tag: &Tag<'a>) {
        let ends_call = tag.word.ends_with("end");
        let after = if ends_call { "" } else { leading_name(self.rest().trim_start()) };
        if !after.is_empty() {
            self.at = self.text.len() - self.rest().trim_start().len() + after.len();
        }
        let after = Some(after).filter(|name| !matches!(*name, "" | "function" | "json"));
        self.met.tool = self.met.tool.or(tag.tool()).or(after);
        if !ends_call {
            self.met.last_in_line = Seen::Nothing;
        }
    }

    /// Reads the arguments of a DSML call, from just after its `invoke` tag to past the closing one.
    fn parameters(&mut self) -> Result<(Node, Repairs), SyntaxError> {
        const MALFORMED: SyntaxError = SyntaxError::Expected("a call with every parameter closed");
        let (mut members, mut repairs, mut body) = (Vec::new(), Repairs::default(), None);
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            if members.is_empty() && body.is_none() && self.rest().starts_with('{') {
                let parsed;
                (parsed, self.at) = syntax::value(self.placed, self.at, self.tree);
                body = Some(parsed?);
                continue;
            }
            let tag = Tag::at(self.rest()).ok_or(MALFORMED)?;
            self.at += tag.len;
            let name = match (tag.role, tag.closing, tag.attribute("name")) {
                (Role::Invoke, true, _) => {
                    return Ok(body.unwrap_or_else(|| (self.tree.add_object(&members), repairs)));
                }
                (Role::Parameter, false, Some(name)) if body.is_none() => name,
                _ => return Err(MALFORMED),
            };
            let closer = tags::tags(self.rest()).find(|(_, tag)| tag.barred);
            let (len, closer) = closer
                .filter(|(_, tag)| tag.closing && tag.role == Role::Parameter)
                .ok_or(MALFORMED)?;
            let raw = &self.rest()[..len];
            self.at += len + closer.len;
            let as_json = tag.attribute("string") == Some("false");
            let value = match as_json.then(|| syntax::whole(raw, self.tree, 1)) {
                Some(Ok((value, mended))) => {
                    repairs.join(mended);
                    value
                }
                Some(Err(flaw))
                    if raw.trim_start().starts_with(['{', '[', '"']) || raw.trim().is_empty() =>
                {
                    return Err(flaw);
                }
                // Plain words under the wrong flag can only be a string.
                _ => Node::String(self.tree.add_text(raw)),
            };
            members.push(Member { key: self.tree.add_text(name), value });
        }
    }
}
