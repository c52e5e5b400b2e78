//! The constraints of `#[deepseek(..)]`.

use std::collections::BTreeSet;

use super::enums::Colour;

impl Booking {
    fn ordered(&self) -> Result<(), &'static str> {
        if self.from <= self.to { Ok(()) } else { Err("`to` is before `from`") }
    }
}

impl<T> Several<T> {
    fn few(&self) -> Result<(), String> {
        if self.all.len() + self.more.len() < 6 { Ok(()) } else { Err("too many".to_owned()) }
    }
}

contracts! {
    whole_ranges: Whole => {
        struct Whole {
            #[deepseek(range(min = 5, max = 99))] a: u32,
            #[deepseek(range(min = -9, exclusive_max = -2))] b: i64,
            #[deepseek(range(exclusive_min = 0))] c: Option<u8>,
            #[deepseek(range(min = 10, max = 20))] d: Vec<u16>,
            #[deepseek(range(max = 18_446_744_073_709_551_000))] e: u64,
        }
    }
    float_ranges: Real => {
        struct Real {
            #[deepseek(range(exclusive_min = 0, exclusive_max = 1))] a: f64,
            #[deepseek(range(min = -0.5, max = 0.25))] b: f32,
            #[deepseek(range(exclusive_min = 1e3))] c: f64,
            #[deepseek(range(max = -2))] d: f64,
        }
    }
    string_lengths: Lengths => {
        struct Lengths { #[deepseek(length(min = 1, max = 5))] a: String, #[deepseek(length(min = 9))] b: Option<String> }
    }
    long_string: Long => { struct Long { #[deepseek(length(min = 10))] a: String } }
    list_lengths: Counts => {
        struct Counts { #[deepseek(length(min = 2, max = 3))] a: Vec<u8>, #[deepseek(length(min = 2), example = [1, 2])] b: BTreeSet<u8> }
    }
    patterns: Patterns => {
        struct Patterns {
            #[deepseek(pattern = r"^[A-Z]{3}-\d+$", example = "ABC-1")] a: String,
            #[deepseek(pattern = r"^\w+$", example = "word")] b: Option<String>,
        }
    }
    kept_formats: Kept => {
        struct Kept {
            #[deepseek(format = "email")] a: String,
            #[deepseek(format = "hostname")] b: String,
            #[deepseek(format = "ipv4")] c: Option<String>,
            #[deepseek(format = "ipv6")] d: Vec<String>,
            #[deepseek(format = "uuid")] e: String,
        }
    }
    described_formats: Described => {
        struct Described {
            #[deepseek(format = "date")] a: String,
            #[deepseek(format = "time")] b: String,
            #[deepseek(format = "date-time")] c: String,
            #[deepseek(format = "uri")] d: String,
        }
    }
    examples: Examples => {
        struct Examples {
            #[deepseek(example = -3)] a: i8,
            #[deepseek(example = 2)] b: f64,
            #[deepseek(example = true)] c: Option<bool>,
            #[deepseek(example = "green")] d: Colour,
            #[deepseek(example = [["a\"b"], []])] e: Vec<Vec<String>>,
            #[deepseek(example = 'x')] f: char,
            #[deepseek(verbatim, description = "A quotation")] g: String,
        }
    }
    layered: Adult => {
        struct Adult { #[deepseek(range(min = 18))] age: Age }
        struct Age(#[deepseek(range(min = 1, max = 150))] u8);
    }
    in_a_generic: Rated<u8> => { struct Rated<T> { #[deepseek(range(min = 2, max = 5))] stars: T, #[deepseek(length(max = 9))] by: String } }
    validated_generic: Several<u8> => { #[deepseek(validate = Self::few)] struct Several<T> { all: Vec<T>, more: Vec<Self> } }
    validated: Trip => {
        struct Trip { legs: Vec<Booking> }
        #[deepseek(validate = Self::ordered)]
        struct Booking { from: u8, to: u8 }
    }
}
