//! Parses a valid regex into a tree that the runtime's const code can match.
//!
//! A `pattern` may be on a newtype while the `example` is on a field of that type. No derive sees
//! both, so the example is matched in const code, where no regex crate runs.
//!
//! The test suite includes this file by its path, to compare it with regex-lite. So it imports
//! nothing from this crate.

/// Stands for "no upper limit". Const code matches only texts that are shorter than this.
const UNBOUNDED: usize = 128;

/// The first and the last character of a range, both included.
type CharRange = (char, char);

/// A parsed regex. It mirrors the runtime's type of the same name, variant for variant.
pub enum Expression {
    /// One character: with `true` one that is in the ranges, with `false` one that is not.
    Letter(bool, Vec<CharRange>),
    /// `^`
    Start,
    /// `$`
    End,
    /// Each part, one after the other.
    Sequence(Vec<Self>),
    /// Any one of the parts.
    Either(Vec<Self>),
    /// An expression, and the least and the most times that it occurs.
    Repeated(Box<Self>, usize, usize),
}

/// Parses a pattern that regex-lite has accepted.
///
/// Flags, named groups, rare escapes and operations on classes are not supported. A pattern that
/// has any gives an expression that matches every text, so a good example is never rejected.
pub fn parse(pattern: &str) -> Expression {
    let mut parser = Parser { rest: pattern };
    parser.alternatives().unwrap_or(Expression::Sequence(Vec::new()))
}

/// A set of characters, such as `[^a-z]`, `\d` or `x`.
struct Class {
    negated: bool,
    ranges: Vec<CharRange>,
}

impl Class {
    fn single(ch: char) -> Self {
        Self { negated: false, ranges: vec![(ch, ch)] }
    }
}

/// How often an expression occurs.
struct Repetition {
    min: usize,
    max: usize,
}

/// A recursive descent parser. A method gives `None` at syntax that is not supported.
struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    /// Moves past `prefix` if it comes next, and says whether it did.
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else { return false };
        self.rest = rest;
        true
    }

    fn next_char(&mut self) -> Option<char> {
        let ch = self.rest.chars().next()?;
        self.rest = &self.rest[ch.len_utf8()..];
        Some(ch)
    }

    /// Reads `a|b|c`, up to a `)` or the end.
    fn alternatives(&mut self) -> Option<Expression> {
        let mut alternatives = Vec::new();
        let mut sequence = Vec::new();
        while !self.rest.is_empty() && !self.eat(")") {
            if self.eat("|") {
                alternatives.push(Expression::Sequence(sequence));
                sequence = Vec::new();
            } else {
                sequence.push(self.repeated_atom()?);
            }
        }
        alternatives.push(Expression::Sequence(sequence));
        Some(Expression::Either(alternatives))
    }

    /// Reads an atom, and the `?`, `*`, `+` or `{..}` that may follow it.
    fn repeated_atom(&mut self) -> Option<Expression> {
        let atom = self.atom()?;
        if !self.rest.starts_with(['?', '*', '+', '{']) {
            return Some(atom);
        }

        let Repetition { min, max } = match self.next_char()? {
            '?' => Repetition { min: 0, max: 1 },
            '*' => Repetition { min: 0, max: UNBOUNDED },
            '+' => Repetition { min: 1, max: UNBOUNDED },
            _ => self.counts()?,
        };
        // A lazy repetition, such as `a+?`, matches the same texts as a greedy one.
        self.eat("?");
        Some(Expression::Repeated(Box::new(atom), min, max))
    }

    /// Reads `{2}`, `{2,}` or `{2,5}`, from after the `{`.
    fn counts(&mut self) -> Option<Repetition> {
        let (counts, rest) = self.rest.split_once('}')?;
        self.rest = rest;

        let (min, max) = counts.split_once(',').unwrap_or((counts, counts));
        let min: usize = min.trim().parse().ok()?;
        let max = max.trim().parse().unwrap_or(min + UNBOUNDED);
        Some(Repetition { min, max })
    }

    /// Reads a group, an anchor, or what matches one character.
    fn atom(&mut self) -> Option<Expression> {
        let class = match self.next_char()? {
            '(' => return self.group(),
            '^' => return Some(Expression::Start),
            '$' => return Some(Expression::End),
            // A repetition of a repetition, as in `a**`.
            '?' | '*' | '+' | '{' => return None,
            '.' => Class { negated: true, ..Class::single('\n') },
            '[' => self.bracketed_class()?,
            '\\' => self.escape()?,
            ch => Class::single(ch),
        };
        Some(Expression::Letter(!class.negated, class.ranges))
    }

    /// Reads `(..)` or `(?:..)`, from after the `(`.
    fn group(&mut self) -> Option<Expression> {
        if self.eat("?") && !self.eat(":") {
            return None;
        }
        self.alternatives()
    }

    /// Reads `[..]`, from after the `[`.
    fn bracketed_class(&mut self) -> Option<Class> {
        let negated = self.eat("^");
        let mut ranges = Vec::new();

        // A `]` that comes first is a member, and so is a `-` that comes last.
        while ranges.is_empty() || !self.eat("]") {
            let member = self.class_member()?;
            if !self.rest.starts_with("-]") && self.eat("-") {
                let (first, _) = member[0];
                let (last, _) = self.class_member()?[0];
                ranges.push((first, last));
            } else {
                ranges.extend(member);
            }
        }
        Some(Class { negated, ranges })
    }

    /// Reads one character or escape inside `[..]`. It gives at least one range.
    fn class_member(&mut self) -> Option<Vec<CharRange>> {
        let class = match self.next_char()? {
            // A nested class, and the difference of two classes.
            '[' => return None,
            '-' if self.rest.starts_with('-') => return None,
            '\\' => self.escape()?,
            ch => Class::single(ch),
        };
        if class.negated {
            return None;
        }
        Some(class.ranges)
    }

    /// Reads an escape, from after the backslash. `\D`, `\W` and `\S` are the negated classes.
    fn escape(&mut self) -> Option<Class> {
        let ch = self.next_char()?;
        let ranges = match ch.to_ascii_lowercase() {
            'd' => vec![('0', '9')],
            'w' => vec![('0', '9'), ('A', 'Z'), ('a', 'z'), ('_', '_')],
            's' => vec![(' ', ' '), ('\t', '\r')],
            // Word boundaries, control characters and code points, such as `\b`, `\n` and `\x41`.
            '<' | '>' | 'a'..='z' | '0'..='9' => return None,
            _ => return Some(Class::single(ch)),
        };
        Some(Class { negated: ch.is_ascii_uppercase(), ranges })
    }
}
