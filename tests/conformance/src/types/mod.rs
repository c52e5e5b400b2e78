//! Varied types, each held to the [contract](crate::contract).

/// Defines types, and after each `=>` a test of the named instance.
macro_rules! contracts {
    ($($test:ident: $type:ty => { $($item:item)* })*) => {$(
        $(
            #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize, deepseek_typed::DeepSeekTool)]
            $item
        )*

        #[test]
        fn $test() {
            crate::contract::holds::<$type>();
        }
    )*};
}

mod constraints;
pub mod enums;
pub mod recursion;
mod serde_attributes;
mod standard;
