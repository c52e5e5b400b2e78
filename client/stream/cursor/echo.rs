//! Follows an echo of the response format in the outermost object, so that no snapshot shows it.

use deepseek_typed_runtime::format_echo::{CONTENT_KEY, KEY, VALUE};

/// What the outermost object has held so far.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct EchoWatch {
    /// The key of the member that is being read, if an echo can have it.
    key: Option<EchoKey>,
    has_echo: bool,
    has_other_members: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum EchoKey {
    Type,
    Content,
}

impl EchoWatch {
    pub(super) fn take_key(&mut self, key: &str) {
        self.key = match key {
            KEY => Some(EchoKey::Type),
            CONTENT_KEY if self.is_all_echo() => Some(EchoKey::Content),
            _ => None,
        };
    }

    /// Whether the start of a string, with its opening quote, may yet become the echo's value.
    pub(super) fn may_become_echo(&self, start: &str) -> bool {
        self.key == Some(EchoKey::Type) && VALUE.starts_with(&start[1..])
    }

    /// Takes a member's whole value, or the bracket that opens it. Says whether that is the echo.
    pub(super) fn take_value(&mut self, token: &str) -> bool {
        let is_echo = self.key == Some(EchoKey::Type) && token.trim_matches('"') == VALUE;
        self.has_echo |= is_echo;
        self.has_other_members |= !is_echo;
        is_echo
    }

    pub(super) fn is_all_echo(&self) -> bool {
        self.has_echo && !self.has_other_members
    }

    /// Whether the value that comes next is the `content` of an echo.
    pub(super) fn is_at_content(&self) -> bool {
        self.key == Some(EchoKey::Content)
    }
}
