//! Reads the dates of a text as people write them, so that `verbatim` can compare them by value.
//!
//! `atoms` splits the text into numbers and words. `numeric` reads `03/04/23` and `2024年5月7日`,
//! `worded` reads `September 5, 2016` with the names in `months`, and `clock` reads times of day.
//! `index` puts these together, and answers where the text has a date.

mod atoms;
mod clock;
mod date;
mod index;
mod months;
mod numeric;
mod worded;

pub(super) use index::DateIndex;
