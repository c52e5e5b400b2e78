//! Reads the constants in attributes, such as `range(max = MAX)` and `description = TEXT`.
//!
//! A derive sees only the name of a constant. So what it does ahead of time for a literal is done
//! here for a constant, by const code.

use std::num::NonZero;

use super::const_eval::{Buffer, count, each};
use super::rules::{Bound, Number};

/// The type of a constant that can be a bound. It is a trait for the sake of its compile error.
#[diagnostic::on_unimplemented(
    message = "a bound must be an integer or a float, and this is a `{Self}`",
    label = "write a number here, or a constant that is one"
)]
pub trait Numeric {}

/// A constant of any numeric type. Const code cannot call a trait's method, so each type has a
/// `print` of its own.
pub struct Constant<T>(T);

/// Wraps the value of a bound.
pub const fn constant<T: Numeric>(value: T) -> Constant<T> {
    Constant(value)
}

macro_rules! numeric {
    ($($type:ty => |$value:ident| $printed:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Numeric for $type {}

        impl Constant<$type> {
            /// The number in the forms that the checks and the renderers need.
            #[track_caller]
            pub const fn print(self) -> Printed {
                let $value = self.0;
                $printed
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty),*) => {
        numeric! {$(
            $type => |value| Printed::decimal(value as i128, 0);
            NonZero<$type> => |value| Printed::decimal(value.get() as i128, 0);
        )*}
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize);

numeric! {
    u128 => |value| {
        assert!(value <= i128::MAX as u128, "a bound must fit an `i128`; leave this one out");
        Printed::decimal(value as i128, 0)
    };
    f32 => |value| Printed::float(value as f64, Precision::Single);
    f64 => |value| Printed::float(value, Precision::Double);
}

#[cfg(feature = "rust_decimal")]
numeric! {
    rust_decimal::Decimal => |value| Printed::decimal(value.mantissa(), value.scale());
}

/// Room for an `i128` with a sign, a point and an exponent.
const MAX_NUMBER_LEN: usize = 48;
/// A float holds every whole number below this, and every power of ten up to that exponent.
const EXACT_WHOLE: f64 = (1u64 << 53) as f64;
const MAX_EXACT_EXPONENT: u32 = 22;
/// A float below this fits an `i128` with room to spare.
const MAX_WHOLE_FLOAT: f64 = 1e30;
/// A float that has no short form is shown with 15 digits: as a whole number from here on.
const LEAST_SHOWN_DIGITS: f64 = 1e14;

#[derive(Clone, Copy)]
enum Precision {
    Single,
    Double,
}

/// A [`Number`] that owns its text. One that is not finite has no text, and is no limit.
pub struct Printed {
    text: Buffer<[u8; MAX_NUMBER_LEN]>,
    float: f64,
    whole: Option<i128>,
}

impl Printed {
    /// The number `digits`, with its last `places` digits behind the point.
    const fn decimal(digits: i128, places: u32) -> Self {
        let unit = 10i128.pow(places);
        let mut text = Buffer::<[u8; MAX_NUMBER_LEN]>::new();
        let out: &mut Buffer = &mut text;
        if digits < 0 && digits / unit == 0 {
            out.push_ascii(b'-');
        }
        out.push_integer(digits / unit);

        let fraction = (digits % unit).abs();
        if places > 0 {
            out.push_ascii(b'.');
            count!(place in 0, places => out.push_integer(fraction / 10i128.pow(places - 1 - place) % 10));
        }
        let whole = if fraction == 0 { Some(digits / unit) } else { None };
        Self { text, float: digits as f64 / unit as f64, whole }
    }

    /// The shortest decimal that reads back as `value`. So `0.7f32` is 0.7, as its author meant.
    const fn float(value: f64, precision: Precision) -> Self {
        if !value.is_finite() {
            return Self { text: Buffer::new(), float: value, whole: None };
        }
        count!(places in 0, MAX_EXACT_EXPONENT + 1 => {
            let unit = 10i128.pow(places) as f64;
            let digits = (value * unit).round();
            let reads_back = match precision {
                Precision::Single => (digits / unit) as f32 == value as f32,
                Precision::Double => digits / unit == value,
            };
            if reads_back && digits.abs() < EXACT_WHOLE {
                return Self::decimal(digits as i128, places);
            }
        });
        if value.fract() == 0.0 && value.abs() < MAX_WHOLE_FLOAT {
            return Self::decimal(value as i128, 0);
        }
        Self::approximate(value)
    }

    /// Only the text is cut short. Replies are compared with `value` itself.
    const fn approximate(value: f64) -> Self {
        let mut digits = value;
        let mut exponent = 0;
        while digits.abs() >= 10.0 * LEAST_SHOWN_DIGITS {
            digits /= 10.0;
            exponent += 1;
        }
        while digits.abs() < LEAST_SHOWN_DIGITS {
            digits *= 10.0;
            exponent -= 1;
        }
        // Rounding away from zero could pass the greatest float.
        let mut digits = if exponent > 0 { digits as i128 } else { digits.round() as i128 };
        while digits % 10 == 0 {
            digits /= 10;
            exponent += 1;
        }

        let is_plain = -(MAX_EXACT_EXPONENT as i128) <= exponent && exponent <= 0;
        let mut printed = Self::decimal(digits, if is_plain { -exponent as u32 } else { 0 });
        if !is_plain {
            Buffer::push_ascii(&mut printed.text, b'e');
            Buffer::push_integer(&mut printed.text, exponent);
        }
        Self { float: value, whole: None, ..printed }
    }

    /// A number inside a range, for `EXAMPLE` to show.
    pub const fn between(min: Option<Bound>, max: Option<Bound>) -> Self {
        let inside = match (min, max) {
            // Halving first cannot overflow.
            (Some(min), Some(max)) => min.at.float / 2.0 + max.at.float / 2.0,
            // A step of 1 would be lost in rounding beside a large bound.
            (Some(min), None) if min.exclusive => min.at.float + min.at.float.abs().max(1.0),
            (None, Some(max)) if max.exclusive => max.at.float - max.at.float.abs().max(1.0),
            (Some(bound), None) | (None, Some(bound)) => bound.at.float,
            (None, None) => f64::NAN,
        };
        Self::float(inside, Precision::Double)
    }

    /// The number, if it is finite.
    pub const fn number(&'static self) -> Option<Number> {
        if !self.float.is_finite() {
            return None;
        }
        Some(Number { text: Buffer::text(&self.text), float: self.float, whole: self.whole })
    }

    /// The number as one end of a `range`.
    pub const fn bound(&'static self, exclusive: bool) -> Option<Bound> {
        let Some(at) = self.number() else { return None };
        Some(Bound { at, exclusive })
    }

    /// The number as one end of a `length`.
    #[track_caller]
    pub const fn count(self) -> usize {
        match self.whole {
            Some(whole) if whole > usize::MAX as i128 => usize::MAX,
            Some(whole @ 0..) => whole as usize,
            _ => panic!("a `length` is a whole number, 0 or more"),
        }
    }
}

/// A description without the line end that a file has.
pub const fn trimmed(description: &'static str) -> &'static str {
    description.trim_ascii()
}

/// A description that is made of several, each on a line of its own.
pub struct Joined<const LEN: usize>(Buffer<[u8; LEN]>);

/// The room that [`Joined`] needs for `parts`.
pub const fn joined_len(parts: &[&str]) -> usize {
    let mut len = 0;
    each!(part in parts => len += part.len() + 1);
    len
}

impl<const LEN: usize> Joined<LEN> {
    /// Joins `parts`.
    pub const fn new(parts: &[&str]) -> Self {
        let mut text = Buffer::<[u8; LEN]>::new();
        each!(part in parts => {
            Buffer::push(&mut text, part);
            Buffer::push_ascii(&mut text, b'\n');
        });
        Self(text)
    }

    /// The whole description.
    pub const fn text(&'static self) -> &'static str {
        trimmed(Buffer::text(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(printed: &Printed) -> &str {
        Buffer::text(&printed.text)
    }

    #[test]
    fn a_number_is_printed_as_it_was_written() {
        let cases = [
            (constant(i128::MIN).print(), "-170141183460469231731687303715884105728"),
            (constant(0.7f32).print(), "0.7"),
            (constant(-0.05f64).print(), "-0.05"),
            (constant(100.0f64).print(), "100"),
            (constant(0.1f64 + 0.2).print(), "0.3"),
            (constant(std::f64::consts::PI).print(), "3.141592653589793"),
        ];
        for (printed, expected) in &cases {
            assert_eq!(text(printed), *expected);
        }
    }

    #[test]
    fn every_finite_float_is_printed_as_json_that_is_near_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let any = std::iter::repeat_with(|| f64::from_bits(random.u64(..))).take(2_000);
        for value in any.chain([f64::MAX, f64::MIN, f64::EPSILON]).filter(|it| it.is_normal()) {
            let printed = constant(value).print();
            let read: f64 = serde_json::from_str(text(&printed)).unwrap();
            assert!((read / value - 1.0).abs() < 1e-13, "{value}: {}", text(&printed));
        }
    }
}
