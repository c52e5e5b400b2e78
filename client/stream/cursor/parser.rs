//! Follows the structure of JSON that is still arriving, one token at a time.
//!
//! After each token the parser settles two things. One is the *cut*: how much of the text is valid
//! JSON once its open string and containers are closed. The other is whether the value has
//! *changed*, for the user never gets the same snapshot twice. A closing bracket, for example,
//! moves the cut but changes nothing.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use deepseek_typed_runtime::{MAX_DEPTH, Root};

use super::echo::EchoWatch;
use super::lexer::{Bracket, Lexer, Token, TokenKind};
use super::prefix::{Prefix, Progress, ValueSoFar};
use super::slot::Slot;

pub(super) struct Parser {
    root: &'static Root,
    lexer: Lexer,
    expecting: Expecting,
    /// The containers that are open, the outermost first.
    open: Vec<Container>,
    /// The place of the value that is being read, or that comes next.
    slot: Slot,
    /// Where the JSON starts in the text.
    start: usize,
    cut: Cut,
    /// Whether the value has changed since [`Self::advance`] last reported it.
    changed: bool,
    /// The items of the root's list that have ended since then.
    ended_items: Vec<Range<usize>>,
    echo: EchoWatch,
    /// Where to look for the answer, once this JSON has turned out to be an echo.
    end_of_echo: Option<usize>,
    /// Whether the user has had the empty object, which is what the start of an echo looks like.
    has_shown_empty: bool,
}

/// Which token may come next.
#[derive(Clone, Copy, PartialEq)]
enum Expecting {
    /// At the start, or after a colon.
    Value,
    /// In a list, after the opening bracket or a comma.
    ItemOrClose,
    /// In an object, after the opening bracket or a comma.
    KeyOrClose,
    Colon,
    CommaOrClose,
    /// The value has ended, or the text has stopped being JSON. The rest is not read.
    Nothing,
}

/// The offset at which the text that can be shown ends.
#[derive(Clone, Copy, PartialEq)]
enum Cut {
    /// After a whole value or an opening bracket.
    BetweenTokens(usize),
    /// In the middle of free text, which a quotation mark has to close.
    InString(usize),
}

/// An object or a list that has not closed yet.
struct Container {
    kind: ContainerKind,
    /// The offset of its opening bracket.
    start: usize,
    /// The place that the container itself is in.
    slot: Slot,
    /// What could be shown before it opened, if it may be an enum with data.
    before_variant: Option<Arc<Prefix>>,
}

#[derive(Clone, Copy, PartialEq)]
enum ContainerKind {
    Object,
    List,
    /// The outermost object, where the root is no struct and so comes as `{"items": ..}` or
    /// `{"value": ..}`.
    Wrapper {
        /// Whether the member being read is the one that holds the root.
        in_root_member: bool,
    },
    /// The list that is the root, with or without its wrapper. Its items are reported.
    RootList,
}

impl ContainerKind {
    fn bracket(self) -> Bracket {
        match self {
            Self::Object | Self::Wrapper { .. } => Bracket::Curly,
            Self::List | Self::RootList => Bracket::Square,
        }
    }
}

impl Parser {
    /// `start` is the offset of the bracket that opens the JSON.
    pub(super) fn new(root: &'static Root, start: usize, has_shown_empty: bool) -> Self {
        Self {
            root,
            lexer: Lexer::starting_at(start),
            expecting: Expecting::Value,
            open: Vec::new(),
            slot: Slot::of(root.shape),
            start,
            cut: Cut::BetweenTokens(start),
            changed: false,
            ended_items: Vec::new(),
            echo: EchoWatch::default(),
            end_of_echo: None,
            has_shown_empty,
        }
    }

    /// The offset after an echo of the response format, if that is all that this JSON was.
    pub(super) fn end_of_echo(&self) -> Option<usize> {
        self.end_of_echo
    }

    /// Reads what is new in `text`, and reports what that has added.
    pub(super) fn advance(&mut self, text: &str) -> Progress {
        while self.expecting != Expecting::Nothing
            && let Some(token) = self.lexer.next_token(text)
        {
            self.expecting = self.take_token(token, text);
        }

        let mut progress = Progress { items: mem::take(&mut self.ended_items), value: None };
        if self.changed {
            self.changed = false;
            progress.value = Some(self.value_so_far());
        }
        progress
    }

    /// The grammar. This and each method that it calls give what is expected after the token.
    fn take_token(&mut self, token: Token, text: &str) -> Expecting {
        use Expecting::{Colon, CommaOrClose, ItemOrClose, KeyOrClose, Nothing, Value};

        if let Some(expecting) = self.take_part_of_echo(&token, text) {
            return expecting;
        }
        match (self.expecting, token.kind) {
            (ItemOrClose | KeyOrClose | CommaOrClose, TokenKind::Close(bracket)) => {
                self.close_container(bracket, token.range.end)
            }
            (Value | ItemOrClose, _) => self.take_value(token),
            (KeyOrClose, TokenKind::UnfinishedString) => KeyOrClose,
            (KeyOrClose, TokenKind::String) => {
                let between_marks = token.range.start + 1..token.range.end - 1;
                self.take_key(&text[between_marks])
            }
            (Colon, TokenKind::Colon) => Value,
            (CommaOrClose, TokenKind::Comma) => self.begin_child(),
            _ => Nothing,
        }
    }

    /// Gives `None` for a token that is no part of an echo of the response format. For one that is,
    /// the cut stays where it was.
    fn take_part_of_echo(&mut self, token: &Token, text: &str) -> Option<Expecting> {
        let [outermost] = &self.open[..] else {
            return None;
        };
        if outermost.kind.bracket() != Bracket::Curly {
            return None;
        }
        let written = &text[token.range.clone()];

        match (self.expecting, token.kind) {
            (Expecting::KeyOrClose, TokenKind::String) => {
                self.echo.take_key(&written[1..written.len() - 1]);
                None
            }
            (Expecting::Value, TokenKind::UnfinishedString) => {
                self.echo.may_become_echo(written).then_some(Expecting::Value)
            }
            (Expecting::Value, TokenKind::Open(_))
                if self.echo.is_at_content()
                    && (!self.slot.is_known() || self.slot.is_free_text()) =>
            {
                self.end_of_echo = Some(token.range.start);
                Some(Expecting::Nothing)
            }
            (Expecting::Value, _) => {
                self.echo.take_value(written).then_some(Expecting::CommaOrClose)
            }
            (_, TokenKind::Close(Bracket::Curly)) if self.echo.is_all_echo() => {
                self.end_of_echo = Some(token.range.end);
                Some(Expecting::Nothing)
            }
            _ => None,
        }
    }

    fn take_key(&mut self, key: &str) -> Expecting {
        let Some(object) = self.open.last_mut() else {
            return Expecting::Nothing;
        };

        if let ContainerKind::Wrapper { in_root_member } = &mut object.kind {
            *in_root_member = self.root.wrapper == Some(key);
            if *in_root_member {
                self.slot = Slot::of(self.root.shape);
                return Expecting::Colon;
            }
        }

        // A model may leave the wrapper out, so any other key in it is looked up in the root.
        self.slot = object.slot.member(key);
        Expecting::Colon
    }

    fn take_value(&mut self, token: Token) -> Expecting {
        let range = token.range;
        match token.kind {
            TokenKind::Open(bracket) => self.open_container(bracket, range),
            TokenKind::UnfinishedString => {
                if self.slot.is_free_text() {
                    self.cut = Cut::InString(range.end);
                    self.note_change();
                }
                self.expecting
            }
            TokenKind::String => {
                let closing_mark = range.end - 1;
                let was_all_shown = self.cut == Cut::InString(closing_mark);
                if !was_all_shown {
                    self.note_change();
                }
                self.end_value(range)
            }
            TokenKind::Null if self.slot.drops_null() => self.end_value(range),
            TokenKind::Null | TokenKind::NumberOrBool => {
                self.note_change();
                self.end_value(range)
            }
            TokenKind::Close(_) | TokenKind::Comma | TokenKind::Colon | TokenKind::Invalid => {
                Expecting::Nothing
            }
        }
    }

    /// `range` is the place of the opening bracket.
    fn open_container(&mut self, bracket: Bracket, range: Range<usize>) -> Expecting {
        if self.open.len() == MAX_DEPTH {
            return Expecting::Nothing;
        }

        let kind = self.kind_of_new_container(bracket);
        let is_wrapper = matches!(kind, ContainerKind::Wrapper { .. });

        let mut before_variant = None;
        if self.slot.may_be_variant() && !is_wrapper {
            before_variant = Some(Arc::new(self.prefix()));
        }

        // A snapshot has no wrapper, and shows an entry of a map only once it has a value.
        let is_shown_already = self.open.is_empty() && self.has_shown_empty;
        if !is_wrapper && !is_shown_already && !self.slot.may_be_entry() {
            self.note_change();
        }
        self.cut = Cut::BetweenTokens(range.end);

        let slot = mem::take(&mut self.slot);
        self.open.push(Container { kind, start: range.start, slot, before_variant });
        self.begin_child()
    }

    fn kind_of_new_container(&self, bracket: Bracket) -> ContainerKind {
        let Some(parent) = self.open.last() else {
            return match bracket {
                Bracket::Square => ContainerKind::RootList,
                Bracket::Curly if self.root.wrapper.is_none() => ContainerKind::Object,
                Bracket::Curly => ContainerKind::Wrapper { in_root_member: false },
            };
        };

        let is_root = parent.kind == ContainerKind::Wrapper { in_root_member: true };
        match bracket {
            Bracket::Square if is_root => ContainerKind::RootList,
            Bracket::Square => ContainerKind::List,
            Bracket::Curly => ContainerKind::Object,
        }
    }

    /// Gets ready for the next item or member of the innermost container.
    fn begin_child(&mut self) -> Expecting {
        let Some(container) = self.open.last() else {
            return Expecting::Nothing;
        };

        match container.kind.bracket() {
            Bracket::Curly => Expecting::KeyOrClose,
            Bracket::Square => {
                self.slot = container.slot.item();
                Expecting::ItemOrClose
            }
        }
    }

    /// `end` is the offset after the closing bracket.
    fn close_container(&mut self, bracket: Bracket, end: usize) -> Expecting {
        match self.open.pop_if(|container| container.kind.bracket() == bracket) {
            Some(container) => self.end_value(container.start..end),
            None => Expecting::Nothing,
        }
    }

    /// Moves on past the whole value at `range`.
    fn end_value(&mut self, range: Range<usize>) -> Expecting {
        self.cut = Cut::BetweenTokens(range.end);

        let Some(parent) = self.open.last() else {
            return Expecting::Nothing;
        };
        if parent.kind == ContainerKind::RootList {
            self.ended_items.push(range);
        }
        Expecting::CommaOrClose
    }

    /// Records that the value in the current slot has grown, if the type has a place for it.
    fn note_change(&mut self) {
        if self.slot.is_known() {
            self.changed = true;
        }
    }

    fn value_so_far(&self) -> ValueSoFar {
        let before_open_variant =
            self.open.iter().find_map(|container| container.before_variant.clone());
        ValueSoFar { all: self.prefix(), before_open_variant }
    }

    /// The text up to the cut, and what closes it.
    fn prefix(&self) -> Prefix {
        let mut closers = String::new();
        let end = match self.cut {
            Cut::BetweenTokens(end) => end,
            Cut::InString(end) => {
                closers.push('"');
                end
            }
        };
        for container in self.open.iter().rev() {
            closers.push(container.kind.bracket().closer());
        }
        Prefix { range: self.start..end, closers }
    }
}
