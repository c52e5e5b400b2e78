//! Serde's attributes.

use super::enums::{Adjacent, Closed, Colour, External, Internal};

fn seven() -> u8 {
    7
}

mod as_text {
    pub fn serialize<S: serde::Serializer>(number: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        <String as serde::Deserialize>::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

impl From<u8> for Celsius {
    fn from(degrees: u8) -> Self {
        Self { degrees }
    }
}

impl From<Celsius> for u8 {
    fn from(celsius: Celsius) -> Self {
        celsius.degrees
    }
}

impl TryFrom<Ends> for Interval {
    type Error = &'static str;

    fn try_from(Ends { start, end }: Ends) -> Result<Self, Self::Error> {
        if start <= end { Ok(Self { start, end }) } else { Err("it ends before it starts") }
    }
}

contracts! {
    renames: Renamed => {
        #[serde(rename_all = "SCREAMING-KEBAB-CASE")]
        struct Renamed { first_name: String, #[serde(rename = "n")] count: u8, #[serde(alias = "old")] new_one: bool }
    }
    defaults: Defaults => {
        struct Defaults { #[serde(default)] a: u8, #[serde(default = "seven")] b: u8, #[serde(default)] c: Vec<String>, #[serde(default)] d: Option<Colour> }
    }
    default_container: AllDefault => { #[derive(Default)] #[serde(default)] struct AllDefault { a: u8, b: String } }
    skips: Skips<std::time::Duration> => {
        struct Skips<T: Default> { a: u8, #[serde(skip)] b: T, #[serde(skip)] c: std::collections::HashMap<u8, u8>, d: Skipping }
        enum Skipping { Kept, #[serde(skip)] #[allow(dead_code)] Hidden(std::time::Duration) }
    }
    flattened_structs: Flat => {
        struct Flat { f: u8, #[serde(flatten)] middle: Middle, z: f64 }
        /// The middle part.
        struct Middle { m: Option<String>, #[serde(flatten)] rest: Defaults, }
    }
    flattened_internal: WithInternal => { struct WithInternal { id: u8, #[serde(flatten)] what: Internal } }
    flattened_adjacent: WithAdjacent => { struct WithAdjacent { id: u8, #[serde(flatten)] what: Adjacent } }
    flattened_external: WithExternal => { struct WithExternal { #[serde(flatten)] what: External, id: u8 } }
    flattened_units: WithUnits => { struct WithUnits { id: u8, #[serde(flatten)] colour: Colour } }
    flattened_untagged: WithUntagged => {
        struct WithUntagged { id: u8, #[serde(flatten)] contact: Contact }
        #[serde(untagged)]
        enum Contact { Mail { mail: String }, Phone { country: u8, number: u32 } }
    }
    flattened_twice: Product => { struct Product { #[serde(flatten)] a: Adjacent, #[serde(flatten)] b: Contact, inner: Option<WithInternal>, closed: Closed } }
    transparent: Clear => { #[serde(transparent)] struct Clear { inner: Vec<Colour>, #[serde(skip)] cache: u8 } }
    from: Celsius => { #[derive(Clone)] #[serde(from = "u8", into = "u8")] #[deepseek(range(max = 60))] struct Celsius { degrees: u8 } }
    try_from: Interval => {
        #[serde(try_from = "Ends")]
        struct Interval { start: u8, end: u8 }
        struct Ends { start: u8, end: u8 }
    }
    deny_unknown: Strict => { #[serde(deny_unknown_fields)] struct Strict { a: u8, b: Option<u8> } }
    with: Custom => { struct Custom { #[serde(with = "as_text")] #[deepseek(as = String, pattern = "^[0-9]+$", example = "42")] number: u32 } }
}
