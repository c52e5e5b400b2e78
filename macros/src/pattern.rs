//! Parses a valid regex into the form that the runtime's const code can match.

type Ranges = Vec<(char, char)>;

/// As the runtime's type of this name.
pub enum Expression {
    Letter(bool, Ranges),
    Start,
    End,
    Sequence(Vec<Self>),
    Either(Vec<Self>),
    Repeated(Box<Self>, usize, usize),
}

/// Flags, rare escapes and operations on classes are not followed; such a pattern matches anything.
pub fn parse(pattern: &str) -> Expression {
    Parser(pattern).either().unwrap_or(Expression::Sequence(Vec::new()))
}

/// What is left of the pattern.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn eat(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let letter = self.0.chars().next()?;
        self.0 = &self.0[letter.len_utf8()..];
        Some(letter)
    }

    /// Reads alternatives up to a `)` or the end.
    fn either(&mut self) -> Option<Expression> {
        let mut alternatives = vec![Vec::new()];
        while !self.0.is_empty() && !self.eat(")") {
            match self.eat("|") {
                true => alternatives.push(Vec::new()),
                false => alternatives.last_mut()?.push(self.repeated()?),
            }
        }
        Some(Expression::Either(alternatives.into_iter().map(Expression::Sequence).collect()))
    }

    fn repeated(&mut self) -> Option<Expression> {
        // Longer than any text that is matched.
        const MANY: usize = 128;
        let atom = self.atom()?;
        let (min, max) = match () {
            () if self.eat("?") => (0, 1),
            () if self.eat("*") => (0, MANY),
            () if self.eat("+") => (1, MANY),
            () if self.eat("{") => {
                let counts;
                (counts, self.0) = self.0.split_once('}')?;
                let (min, max) = counts.split_once(',').unwrap_or((counts, counts));
                let min: usize = min.trim().parse().ok()?;
                (min, max.trim().parse().unwrap_or(min + MANY))
            }
            () => return Some(atom),
        };
        self.eat("?");
        Some(Expression::Repeated(Box::new(atom), min, max))
    }

    fn atom(&mut self) -> Option<Expression> {
        let (inside, ranges) = match self.next()? {
            '(' if self.eat("?:") || !self.0.starts_with('?') => return self.either(),
            '(' | '?' | '*' | '+' | '{' => return None,
            '^' => return Some(Expression::Start),
            '$' => return Some(Expression::End),
            '.' => (false, vec![('\n', '\n')]),
            '[' => (!self.eat("^"), self.class()?),
            '\\' => self.escape()?,
            letter => (true, vec![(letter, letter)]),
        };
        Some(Expression::Letter(inside, ranges))
    }

    fn class(&mut self) -> Option<Ranges> {
        let mut ranges = Vec::new();
        while ranges.is_empty() || !self.eat("]") {
            let mut own = self.member()?;
            if !self.0.starts_with("-]") && self.eat("-") {
                own = vec![(own[0].0, self.member()?[0].0)];
            }
            ranges.extend(own);
        }
        Some(ranges)
    }

    fn member(&mut self) -> Option<Ranges> {
        match self.next()? {
            '[' => None,
            '-' if self.0.starts_with('-') => None,
            '\\' => self.escape().and_then(|(inside, ranges)| inside.then_some(ranges)),
            letter => Some(vec![(letter, letter)]),
        }
    }

    fn escape(&mut self) -> Option<(bool, Ranges)> {
        let letter = self.next()?;
        let ranges = match letter.to_ascii_lowercase() {
            'd' => vec![('0', '9')],
            'w' => vec![('0', '9'), ('A', 'Z'), ('a', 'z'), ('_', '_')],
            's' => vec![(' ', ' '), ('\t', '\r')],
            '<' | '>' | 'a'..='z' | '0'..='9' => return None,
            _ => vec![(letter, letter)],
        };
        Some((!letter.is_ascii_uppercase(), ranges))
    }
}
