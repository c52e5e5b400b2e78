//! Reads the dates of a text as people write them, so that `verbatim` can compare them by value.
//!
//! `atoms` splits the text into numbers and words. `numeric` reads `03/04/23` and `2024年5月7日`,
//! and `clock` reads times of day. `worded` reads `September 5, 2016`: it takes the day and the month
//! from `day`, which knows the names in `months`, and leaves a header's two lines to `stacked`.
//! `index` puts these together, and answers where the text has a date.

mod atoms;
mod clock;
mod date;
mod day;
mod index;
mod months;
mod numeric;
mod stacked;
mod worded;

pub(super) use index::DateIndex;
