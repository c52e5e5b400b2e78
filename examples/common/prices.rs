//! The prices by which the examples say what they have paid. The library holds no price list.

use deepseek_typed::Prices;

/// US dollars for a million tokens of `deepseek-v4-pro` at peak hours, the dearest that DeepSeek
/// listed in November 2026. Put in those of your own model.
pub const PRICES: Prices = Prices { cache_hit: 0.044, cache_miss: 1.32, output: 3.96 };
