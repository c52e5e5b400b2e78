//! The caller's limit on spending.

use crate::outcome::{Error, ErrorKind, Prices, Result, Usage};

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// In the currency of `prices`.
    pub limit: f64,
    pub prices: Prices,
}

impl Budget {
    /// Fails for numbers with which the limit would mean nothing.
    pub(crate) fn check(&self) -> Result<()> {
        if self.limit.is_nan() || self.limit < 0.0 {
            return Err(Error::config(format!("`budget` is {}; it must be 0 or more", self.limit)));
        }
        let prices = [self.prices.cache_hit, self.prices.cache_miss, self.prices.output];
        if !prices.iter().all(|price| price.is_finite() && *price >= 0.0) {
            return Err(Error::config("each price for `budget` must be a number, 0 or more"));
        }
        Ok(())
    }

    pub(super) fn is_used_up_by(&self, spent: Usage) -> bool {
        spent.cost(self.prices) >= self.limit
    }

    pub(super) fn used_up(&self, spent: Usage) -> Error {
        let spent = spent.cost(self.prices);
        let message = format!(
            "the client has spent {spent:.4} of its `budget` of {}; build one with a higher budget",
            self.limit
        );
        Error::new(ErrorKind::Budget, message)
    }
}
