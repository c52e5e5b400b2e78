//! Enums in all four of serde's taggings.

contracts! {
    units: Colour => {
        /// A colour.
        #[serde(rename_all = "kebab-case")]
        pub enum Colour {
            /// Like "blood".
            DarkRed,
            Green,
            #[serde(rename = "blå")]
            Blue,
        }
    }
    unit_fields: Palette => { pub struct Palette { main: Colour, accent: Option<Colour>, rest: Vec<Colour> } }
    external: External => {
        pub enum External {
            Nothing,
            /// One number.
            Number(u8),
            Pair(i32, i32),
            Record { name: String, colour: Option<Colour> },
            Void,
        }
    }
    internal: Internal => {
        #[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
        pub enum Internal { Nothing, Keyless {}, Record { first_name: String }, Inner(Palette) }
    }
    adjacent: Adjacent => {
        #[serde(tag = "t", content = "c")]
        pub enum Adjacent { Nothing, Text(String), Maybe(Option<u8>), Pair(u8, u8), Record { a: bool } }
    }
    untagged: Untagged => {
        #[serde(untagged)]
        pub enum Untagged { Nothing, Flag(bool), Whole(i32), Real(f64), Named(Colour), Text(String), List(Vec<u8>), Both { x: u8, y: u8 }, One { x: u8 } }
    }
    untagged_and_closed: Closed => {
        #[serde(untagged, deny_unknown_fields)]
        pub enum Closed { One { x: u8 }, Both { x: u8, y: u8 } }
    }
    partly_untagged: Partly => { pub enum Partly { Known, Count(u8), #[serde(untagged)] Free(String) } }
    unions_in_unions: Mixed => {
        pub struct Mixed { a: Option<External>, b: Option<Either>, c: Vec<Option<Adjacent>> }
        #[serde(untagged)]
        pub enum Either { Left(Internal), Right(Option<Adjacent>) }
    }
    tags_in_tags: Event => {
        #[serde(tag = "source")]
        pub enum Event { User(Internal), Clock { tick: u32 } }
    }
    one_variant: Only => { #[serde(tag = "type")] pub enum Only { It { a: u8 } } }
    other: Open => {
        pub struct Open { level: Level, action: Action }
        pub enum Level { Low, High, #[serde(other)] Unknown }
        #[serde(tag = "do")]
        pub enum Action { Go { speed: u8 }, #[serde(other)] Unknown }
    }
    generic: Outcome<Colour, Palette> => { pub enum Outcome<T, E> { Good(T), Bad { why: E }, Pending } }
}
