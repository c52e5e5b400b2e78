//! One number of a text: its digits with their sign and exponent, and the values that it can have.

use std::ops::Range;

use deepseek_typed_runtime::Exact;

use super::compound::compound;
use super::convention::Convention;
use super::currency::currency_around;
use super::digits::{digit_spans, ends_with_bare_point};
use super::magnitude::{is_range, magnitude};
use super::notation::{digit_groups, readings};
use super::sign::{Sign, read_sign};
use crate::unicode::is_word_char;

/// An exponent has at most this many digits. `12e3456` is an identifier.
const MAX_EXPONENT_DIGITS: usize = 3;

/// One number of a text. The ranges are in bytes.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    /// All that a cut may not part: the sign, any currency after it, the digits and the exponent.
    pub span: Range<usize>,
    /// The digits and their separators.
    pub digits: Range<usize>,
    pub sign: Sign,
    suffix: Suffix,
}

/// What directly follows the digits and changes their value.
#[derive(Clone, Copy, Debug)]
enum Suffix {
    None,
    /// The `e-3` of `1.5e-3`.
    Exponent {
        power: i32,
        len: usize,
    },
    /// The `½` of `1½`.
    Fraction(char),
    /// The other parts of `1億2,000万`, and the sum of all.
    Parts {
        sum: u128,
        len: usize,
    },
}

/// The numbers of `text` that are written in digits, in order. Their spans do not overlap.
pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let all_digits = digit_spans(text);
    for (index, mut digits) in all_digits.iter().cloned().enumerate() {
        let previous_end = tokens.last().map_or(0, |token| token.span.end);
        if digits.start < previous_end {
            // These digits are the exponent of the token before, or one of its parts.
            continue;
        }
        if ends_with_bare_point(&text[..digits.start]) {
            digits.start -= 1;
        }

        let later = &all_digits[index..];
        let suffix = match compound(text, later.iter().cloned()) {
            Some(amount) => {
                Suffix::Parts { sum: amount.value, len: later[amount.parts - 1].end - digits.end }
            }
            None => Suffix::read(text, &digits),
        };
        let signed = read_sign(text, digits.start..digits.end + suffix.len());
        let span = signed.span.start.max(previous_end)..signed.span.end;
        tokens.push(Token { span, digits, sign: signed.sign, suffix });
    }
    tokens
}

/// One value that a number of a text can have.
pub(crate) struct NumberReading {
    pub value: Exact,
    pub span: Range<usize>,
}

/// Every value of every number in `text`, in order.
pub(crate) fn values(text: &str) -> Vec<NumberReading> {
    let tokens = tokens(text);
    let mut convention = Convention::default();
    for token in &tokens {
        convention.observe(&text[token.digits.clone()], token.currency(text));
    }

    let mut readings = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        for value in token.values(text, tokens.get(index + 1), &convention) {
            readings.push(NumberReading { value, span: token.span.clone() });
        }
    }
    readings
}

impl Token {
    fn currency<'a>(&self, text: &'a str) -> Option<&'a str> {
        currency_around(&text[..self.digits.start], &text[self.span.end..])
    }

    /// Each value that this token can have in `text`, where `next` is the token after it.
    fn values(&self, text: &str, next: Option<&Self>, convention: &Convention) -> Vec<Exact> {
        let signs: &[&str] = match self.sign {
            Sign::Positive => &[""],
            Sign::Negative => &["-"],
            Sign::Either => &["", "-"],
        };
        let unsigned = self.unsigned_values(text, next, convention);

        let mut values = Vec::new();
        for sign in signs {
            for digits in &unsigned {
                if let Some(value) = Exact::of(&format!("{sign}{digits}")) {
                    values.push(value);
                }
            }
        }
        values
    }

    fn unsigned_values(
        &self,
        text: &str,
        next: Option<&Self>,
        convention: &Convention,
    ) -> Vec<String> {
        let exponent = match self.suffix {
            Suffix::Parts { sum, .. } => return vec![sum.to_string()],
            Suffix::Exponent { power, .. } => i64::from(power),
            _ => 0,
        };
        let own_magnitude = magnitude(&text[..self.digits.start], &text[self.span.end..]);
        let magnitude = own_magnitude.or_else(|| self.magnitude_of_range(text, next?, convention));

        let mut values = Vec::new();
        for digits in self.unsigned_readings(text, convention) {
            values.push(format!("{digits}e{exponent}"));
            if let Some(power) = magnitude {
                values.push(format!("{digits}e{}", exponent + i64::from(power)));
            }
        }
        values
    }

    /// The million of `$5-7 million`. That of `$500 to $2 million` belongs to the 2 alone.
    fn magnitude_of_range(&self, text: &str, end: &Self, convention: &Convention) -> Option<u32> {
        if !is_range(&text[self.span.end..end.digits.start]) {
            return None;
        }
        let size = |token: &Self| Exact::of(token.unsigned_readings(text, convention).first()?);
        if size(self)? >= size(end)? {
            return None;
        }
        magnitude(&text[..self.digits.start], &text[end.span.end..])
    }

    fn unsigned_readings(&self, text: &str, convention: &Convention) -> Vec<String> {
        let written = &text[self.digits.clone()];
        if let Suffix::Fraction(fraction) = self.suffix {
            let decimals = match fraction {
                '¼' => "25",
                '½' => "5",
                '¾' => "75",
                _ => return Vec::new(),
            };
            return readings(written).iter().map(|whole| format!("{whole}.{decimals}")).collect();
        }
        dotted_date_parts(written)
            .unwrap_or_else(|| convention.readings(written, self.currency(text)))
    }
}

/// The day, month and year of `31.01.2024` or `2024.01.31`.
fn dotted_date_parts(written: &str) -> Option<Vec<String>> {
    let parts = digit_groups(written, &|ch| ch == '.')?;
    let [first, second, third] = parts.as_slice() else {
        return None;
    };
    let lengths = [first.len(), second.len(), third.len()];
    matches!(lengths, [1 | 2, 1 | 2, 4] | [4, 1 | 2, 1 | 2]).then_some(parts)
}

impl Suffix {
    fn read(text: &str, digits: &Range<usize>) -> Self {
        let after = &text[digits.end..];
        if let Some(fraction @ ('¼'..='¾' | '⅐'..='⅞')) = after.chars().next() {
            return Self::Fraction(fraction);
        }
        // The `1e5` of `a1e5` is part of an identifier.
        if text[..digits.start].ends_with(is_word_char) {
            return Self::None;
        }
        Self::read_exponent(after).unwrap_or(Self::None)
    }

    fn read_exponent(after: &str) -> Option<Self> {
        let signed = after.strip_prefix(['e', 'E'])?;
        let unsigned = signed.strip_prefix(['-', '−', '+']).unwrap_or(signed);
        let count = unsigned.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = unsigned.split_at(count);
        if count > MAX_EXPONENT_DIGITS || rest.starts_with(is_word_char) {
            return None;
        }

        let size: i32 = digits.parse().ok()?;
        let power = if signed.starts_with(['-', '−']) { -size } else { size };
        Some(Self::Exponent { power, len: after.len() - rest.len() })
    }

    fn len(self) -> usize {
        match self {
            Self::None => 0,
            Self::Exponent { len, .. } | Self::Parts { len, .. } => len,
            Self::Fraction(fraction) => fraction.len_utf8(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Checks that each text has exactly the values beside it, and names every text that does not.
    fn assert_values(cases: &[(&str, &str)]) {
        let mut failures = Vec::new();
        for (text, expected) in cases {
            let found: BTreeSet<_> =
                values(text).into_iter().map(|reading| reading.value).collect();
            let wanted: BTreeSet<_> = expected.split_whitespace().filter_map(Exact::of).collect();
            if found != wanted {
                failures.push(text);
            }
        }
        assert!(failures.is_empty(), "wrong values in {failures:#?}");
    }

    #[test]
    fn well_formed_digits_are_one_number() {
        assert_values(&[
            ("1,234.50", "1234.5"),
            ("1.234,50", "1234.5"),
            ("1,234", "1234 1.234"),
            ("1'234.5", "1234.5"),
            ("12,34,567", "1234567"),
            ("120，000元", "120000"),
            ("١٢٠٫٥", "120.5"),
            ("take .5", "0.5"),
            ("Fig.5", "5"),
            ("1½", "1.5"),
            ("1.5e-3", "0.0015"),
            ("a1e5", "1 5"),
            ("USD1,250.00", "1250"),
        ]);
    }

    #[test]
    fn other_digits_are_a_list() {
        assert_values(&[
            ("12,3.50", "12 3.5"),
            ("8,10,12", "8 10 12"),
            ("1，2", "1 2"),
            ("5'10", "5 10"),
            ("1,200.5，3,400.5", "1200.5 3400.5"),
            ("4.2.1", ""),
            ("31.01.2024", "31 1 2024"),
        ]);
    }

    #[test]
    fn a_comma_that_touches_a_letter_separates_cells() {
        assert_values(&[
            ("bolt,12,40", "12 40"),
            ("12,40,bolt", "12 40"),
            ("螺栓,12,400", "12 400"),
            ("Q1,250", "1 250"),
            ("id,age\r\n1,36\r\n2,400", "1 36 2 400"),
            ("Sum, net\n1,36", "1.36"),
            ("bolt,-12,40", "-12 40"),
            ("2024-01-15,250", "2024 1 15 250"),
            ("250,2024-01-15", "2024 1 15 250"),
            ("2024-01-15,12,40", "2024 1 15 12 40"),
            ("金额为1,200.50,已付", "1200.5"),
        ]);
    }

    #[test]
    fn a_space_groups_digits_unless_they_belong_to_something_else() {
        assert_values(&[
            ("1 234 567.89", "1234567.89"),
            ("1 234,50", "1234.5"),
            ("10 000km", "10000"),
            ("2\u{a0}100.00", "2100"),
            ("2 100.00", "2 100"),
            ("15 128GB", "15 128"),
            ("Q1 250", "1 250"),
            ("10:30 250", "10 30 250"),
            ("2024-01-15 250", "2024 1 15 250"),
            ("1 234 5 678", "1234 5678"),
        ]);
    }

    #[test]
    fn a_sign_reaches_across_a_currency_and_may_trail() {
        assert_values(&[
            ("-₹500", "-500"),
            ("-R$ 500,00", "-500"),
            ("-USD 500", "-500"),
            ("$-5", "-5"),
            ("2 $-5", "2 -5"),
            ("500.00- due", "-500"),
            ("500-", "500 -500"),
            ("($5)", "5 -5"),
            ("温度-5度", "-5"),
            ("△500百万円", "-500 -5e8"),
            ("▲ 5.2%", "5.2 -5.2"),
            ("2023年利润-500元", "2023 -500"),
        ]);
    }

    #[test]
    fn the_dash_of_a_range_is_no_sign() {
        assert_values(&[
            ("10-20", "10 20"),
            ("B-52", "52"),
            ("5元-10元", "5 10"),
            ("5公斤-10公斤", "5 10"),
            ("5€-10€", "5 10"),
            ("5 €-10 €", "5 10"),
            ("$5.00-$10.00", "5 10"),
            ("5- and 10-year", "5 10"),
            ("2019年-2020年", "2019 2020"),
        ]);
    }

    #[test]
    fn an_amount_in_parts_has_only_its_sum() {
        assert_values(&[
            ("1亿2000万", "1.2e8"),
            ("-1億2,000万円", "-1.2e8"),
            ("１億２，０００万円", "1.2e8"),
            ("1兆2,345億6,789万100円", "1234567890100"),
            ("1億2千5百万", "1.25e8"),
            ("2千500万", "2.5e7"),
            ("1万5千", "15000"),
            ("3万5000", "35000"),
            ("1억 2,000만 원", "1.2e8"),
            ("1万零500元", "10500"),
            ("1万5", "15000"),
            ("2万3千5", "23500"),
            ("1万5円", "10005"),
            ("1億 2,000万円", "1.2e8"),
            ("1兆 2,345億\n6,789万円", "1234567890000"),
            ("3亿 5000万", "3 3e8 5000 5e7"),
            ("收入 3亿\n5000万用户", "3 3e8 5000 5e7"),
            ("1万2000亿元", "1.2e12"),
            ("5000万 3亿元", "5000 5e7 3 3e8"),
            ("2万5000千瓦", "25000"),
            ("0千0千", "0"),
            ("3万5万", "3 3e4 5 5e4"),
            ("3万 5000", "3 3e4 5000"),
        ]);
    }

    #[test]
    fn other_amounts_settle_a_separator() {
        assert_values(&[
            ("$1,250 and $4.90", "1250 4.9"),
            ("1,250 and 4.90", "1250 4.9"),
            ("1.250 € und 4,90 €", "1250 4.9"),
            ("1,250 kg zu 4,90 €", "1.25 4.9"),
            ("1.250 kg at $4.90", "1.25 4.9"),
            ("1.250 € um 14.30", "1250 1.25 14.3"),
            ("1,250 in section 4.1", "1250 1.25 4.1"),
            ("$1,250 and $4.90, see items 1,2", "1250 4.9 1.2"),
            ("1.250 € (about $1,362.50)", "1250 1.25 1362.5"),
            ("1.250 € and 4,90 €, $1,250 and $4.90", "1250 4.9"),
            ("$1.250 and $4.90", "1.25 4.9"),
            ("€1,250 and $4.90", "1250 4.9"),
            ("1,250 or $4.90 or 4,50 €", "1250 1.25 4.9 4.5"),
        ]);
    }

    #[test]
    fn a_magnitude_gives_a_second_value() {
        assert_values(&[
            ("500万", "500 5e6"),
            ("$5-7 million", "5 5e6 7 7e6"),
            ("$5 to $7m", "5 5e6 7 7e6"),
            ("500-800万", "500 5e6 800 8e6"),
            ("$500 to $2 million", "500 2 2e6"),
            ("$1.2T", "1.2 1.2e12"),
            ("1.2T", "1.2"),
            ("5M €", "5 5e6"),
            ("1.2万亿", "1.2 1.2e12"),
            ("-2.5 Million", "-2.5 -2.5e6"),
            ("$5m", "5 5e6"),
            ("5m", "5"),
            ("5 km", "5"),
            ("70千克", "70"),
            ("2024百度", "2024"),
            ("3 millionaires", "3"),
        ]);
    }
}
