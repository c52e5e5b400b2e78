//! Token counts and what they cost.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// Prices are given for a million tokens.
const TOKENS_PER_PRICE: f64 = 1e6;

/// The tokens that requests used. Counts that a host does not report are 0.
///
/// ```
/// use deepseek_typed::{Prices, Usage};
///
/// let one = Usage { cache_hit: 0, cache_miss: 500_000, output: 100_000, reasoning: 0 };
/// let prices = Prices { cache_hit: 0.1, cache_miss: 1.0, output: 5.0 };
/// assert_eq!((one + one).cost(prices), 2.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Input tokens that the server found in its cache.
    pub cache_hit: u64,
    /// All other input tokens.
    pub cache_miss: u64,
    /// Output tokens, reasoning included.
    pub output: u64,
    /// The part of `output` that was reasoning.
    pub reasoning: u64,
}

/// What a million tokens cost, in any one currency. The crate holds no price list.
///
/// ```
/// use deepseek_typed::{Prices, Usage};
///
/// let prices = Prices { cache_hit: 0.1, cache_miss: 1.0, output: 4.0 };
/// let usage = Usage { output: 250_000, ..Usage::default() };
/// assert_eq!(usage.cost(prices), 1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prices {
    /// For input that the server found in its cache.
    pub cache_hit: f64,
    /// For other input.
    pub cache_miss: f64,
    /// For output, reasoning included.
    pub output: f64,
}

impl Usage {
    /// The cost of these tokens, in the currency of `prices`.
    #[must_use]
    pub fn cost(&self, prices: Prices) -> f64 {
        let cache_hit = self.cache_hit as f64 * prices.cache_hit;
        let cache_miss = self.cache_miss as f64 * prices.cache_miss;
        let output = self.output as f64 * prices.output;
        (cache_hit + cache_miss + output) / TOKENS_PER_PRICE
    }

    /// All input tokens, whether or not the server had cached them.
    #[cfg(feature = "client")]
    pub(crate) fn input(&self) -> u64 {
        self.cache_hit.saturating_add(self.cache_miss)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            cache_hit: self.cache_hit.saturating_add(other.cache_hit),
            cache_miss: self.cache_miss.saturating_add(other.cache_miss),
            output: self.output.saturating_add(other.output),
            reasoning: self.reasoning.saturating_add(other.reasoning),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}
