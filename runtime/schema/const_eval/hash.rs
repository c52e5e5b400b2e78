//! Hashes that stand for types and names in const code, which cannot compare pointers.
//!
//! Both functions multiply in `u128` and cut the result, because `wrapping_mul` would cost the
//! evaluator a call.

use super::loops::each;

/// The multiplier of the 64-bit FNV-1a hash.
const FNV_PRIME: u128 = 0x0100_0000_01b3;

/// 2^64 divided by the golden ratio, which spreads similar inputs well.
const GOLDEN_RATIO: u128 = 0x9e37_79b9_7f4a_7c15;

/// Continues the hash `seed` with the bytes of `text`.
pub const fn hash(text: &str, seed: u64) -> u64 {
    let mut state = seed;
    each!(byte in text.as_bytes() => {
        state = ((state ^ *byte as u64) as u128 * FNV_PRIME) as u64;
    });
    state
}

/// Combines two hashes into one. Their order matters.
pub const fn mix(first: u64, second: u64) -> u64 {
    let product = (first.rotate_left(23) ^ second) as u128 * GOLDEN_RATIO;
    product as u64 ^ (product >> 64) as u64
}
