//! Searches for a string in a string. The standard methods take about 2 KB at each place of use.

/// As [`str::contains`].
#[inline(never)]
pub fn contains(text: &str, part: &str) -> bool {
    text.contains(part)
}

/// As [`str::replace`].
#[inline(never)]
pub fn replace(text: &str, from: &str, to: &str) -> String {
    text.replace(from, to)
}
