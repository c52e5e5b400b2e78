//! The texts that the derives make, and the code that they put into a user's crate.
#![forbid(unsafe_code)]
#![warn(clippy::pedantic, unused_qualifications)]
#![allow(dead_code, reason = "the types are here for their schemas")]

use deepseek_typed::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

/// A bug report.
#[derive(Deserialize, JsonOutput)]
struct Report {
    /// One-line summary
    #[deepseek(length(max = 80))]
    title: String,
    severity: Option<Severity>,
    #[deepseek(range(exclusive_min = 0), example = 2.5)]
    seconds: f64,
    /// Who is affected
    users: Vec<User>,
}

#[derive(Deserialize, Schema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    /// Nothing works
    Blocker,
    Minor,
}

#[derive(Deserialize, Schema)]
struct User {
    #[deepseek(format = "email")]
    mail: String,
}

#[test]
fn the_prompt_is_an_outline_an_example_and_one_rule() {
    const PROMPT: &str = Report::PROMPT;
    let expected = r#"Reply with one json object: A bug report.
{
"title": string (One-line summary; at most 80 characters),
"severity": "blocker"|"minor"|null (blocker: Nothing works),
"seconds": number (above 0; e.g. 2.5),
"users": (Who is affected) [{
"mail": string (an email address)
}]
}
Example: {"title":"<string>","severity":null,"seconds":2.5,"users":[{"mail":"name@example.com"}]}
Write it on one line. Use null for what the text does not say; never guess."#;
    assert_eq!(PROMPT, expected);
}

#[test]
fn a_prompt_ends_with_its_key_only_if_that_is_alone_and_required() {
    #[derive(Deserialize, JsonOutput)]
    #[allow(dead_code)]
    struct Lone<T> {
        #[serde(rename = "a \"b\"")]
        key: T,
        #[deepseek(skip)]
        id: Option<u32>,
    }
    assert!(<Lone<u8>>::PROMPT.ends_with(r#"For the user's text, give only "a \"b\""."#));
    assert!(<Vec<Lone<u8>>>::PROMPT.ends_with(r#"give only "items"."#));
    assert!(<Lone<Option<u8>>>::PROMPT.ends_with("never guess."));
    assert!(<Option<Lone<u8>>>::PROMPT.ends_with("never guess."));
}

#[test]
fn the_schema_has_keywords_where_the_server_keeps_them_and_else_words() {
    let schema: Value = serde_json::from_str(Report::SCHEMA).unwrap();
    let user = json!({"type": "object", "properties": {"mail": {"type": "string", "format": "email"}}, "required": ["mail"], "additionalProperties": false});
    let properties = json!({
        "title": {"type": "string", "description": "One-line summary; at most 80 characters"},
        "severity": {"anyOf": [{"type": "string", "enum": ["blocker", "minor"]}, {"type": "null"}], "description": "blocker: Nothing works"},
        "seconds": {"type": "number", "exclusiveMinimum": 0, "description": "e.g. 2.5"},
        "users": {"type": "array", "items": user, "description": "Who is affected"},
    });
    assert_eq!(schema["properties"], properties);
    assert_eq!(schema["required"], json!(["title", "severity", "seconds", "users"]));
    assert_eq!(schema["description"], "A bug report.");
}

#[test]
fn a_reference_hands_its_description_to_the_object_around_it() {
    #[derive(Deserialize, DeepSeekTool)]
    struct Link {
        /// What comes after
        next: Option<Box<Self>>,
    }
    let definition: Value = serde_json::from_str(Link::DEFINITION).unwrap();
    let parameters = &definition["function"]["parameters"];
    assert_eq!(parameters["properties"]["next"], json!({"$ref": "#/$def/OptLink"}));
    assert_eq!(parameters["description"], "next: What comes after");
    assert_eq!(parameters["$def"]["OptLink"]["anyOf"][1], json!({"type": "null"}));
    assert!(Link::SCHEMA.contains("#/$defs/OptLink"));
    assert!(Link::PROMPT.contains("\nOptLink = {"));
    assert_eq!(Link::EXAMPLE, r#"{"next":null}"#);
}

#[test]
fn every_form_of_doc_comment_is_a_description() {
    #[derive(Deserialize, Schema)]
    struct Documented {
        /**
         * Two
         * lines.
         */
        block: u8,
        #[doc = concat!("Made ", "\"up\"")]
        computed: u8,
    }
    let schema: Value = serde_json::from_str(Documented::SCHEMA).unwrap();
    assert_eq!(schema["properties"]["block"]["description"], "Two lines.");
    assert_eq!(schema["properties"]["computed"]["description"], "Made \"up\"");
}

#[test]
fn a_foreign_type_takes_the_shape_that_it_is_declared_as() {
    #[derive(Deserialize, Schema)]
    struct Tokens {
        total: u64,
    }
    #[derive(Deserialize, Schema)]
    struct Bill {
        #[serde(deserialize_with = "from_total")]
        #[deepseek(as = Tokens)]
        usage: deepseek_typed::Usage,
    }
    fn from_total<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<deepseek_typed::Usage, D::Error> {
        Ok(deepseek_typed::Usage {
            output: Tokens::deserialize(deserializer)?.total,
            ..Default::default()
        })
    }
    assert_eq!(
        deepseek_typed::parse::<Bill>(r#"{"usage": {"total": "5"}}"#).unwrap().usage.output,
        5
    );
}

mod shadowed {
    #![no_implicit_prelude]
    #![allow(non_camel_case_types)]
    use ::deepseek_typed as renamed;

    struct Result;
    struct Option;
    struct Some;
    struct None;
    struct Ok;
    struct Shape;

    #[derive(::serde::Deserialize, renamed::Schema)]
    #[deepseek(crate = renamed)]
    pub struct String {
        pub inner: bool,
    }

    macro_rules! tool {
        ($name:ident, $doc:expr, $field:ident: $type:ty, $min:expr) => {
            #[doc = $doc]
            #[derive(::serde::Deserialize, renamed::DeepSeekTool)]
            #[deepseek(crate = "renamed", validate = Self::fine)]
            pub struct $name {
                #[deepseek(range(min = $min))]
                pub $field: $type,
                #[deepseek(pattern = "a", example = "a")]
                pub text: ::std::string::String,
                pub shadow: String,
            }

            impl $name {
                fn fine(&self) -> ::core::result::Result<(), &'static str> {
                    if self.shadow.inner {
                        ::core::result::Result::Ok(())
                    } else {
                        ::core::result::Result::Err("no")
                    }
                }
            }
        };
    }
    tool!(Made, "From a macro", level: i8, -2);

    #[derive(renamed::Toolset)]
    #[deepseek(crate = renamed)]
    pub enum Tools {
        Made(Made),
    }
}

#[test]
fn generated_code_is_hygienic() {
    assert!(shadowed::Made::DEFINITION.contains(r#""minimum":-2"#));
    assert!(shadowed::Made::DEFINITION.contains("From a macro"));
    assert!(
        deepseek_typed::parse::<shadowed::Made>(
            r#"{"level": -2, "text": "a", "shadow": {"inner": true}}"#
        )
        .is_ok()
    );
}

include!("../fixtures/large_types.rs");

#[test]
fn large_types_render() {
    let schema: Value = serde_json::from_str(Wide::SCHEMA).unwrap();
    assert_eq!(schema["required"].as_array().unwrap().len(), 301);
    assert_eq!(schema["properties"]["choice"]["enum"].as_array().unwrap().len(), 500);
    assert!(deepseek_typed::parse::<Wide>(Wide::EXAMPLE).is_ok());
    assert!(Wide::PROMPT.len() > 8192);

    let schema: Value = serde_json::from_str(Tagged::SCHEMA).unwrap();
    assert_eq!(schema["properties"]["value"]["anyOf"].as_array().unwrap().len(), 500);
}

#[test]
fn deep_types_render() {
    #[derive(Deserialize, Schema)]
    struct In<T> {
        inner: Option<Vec<T>>,
    }
    #[derive(Deserialize, Schema)]
    struct Just<T> {
        inner: T,
    }
    type Five<T> = In<In<In<In<In<T>>>>>;
    type Four<T> = Just<Just<Just<Just<T>>>>;
    type Twenty<T> = Four<Four<Four<Four<Four<T>>>>>;
    assert_eq!(<Five<Five<u8>>>::SCHEMA.matches("\"inner\":").count(), 10);
    assert_eq!(<Twenty<u8>>::PROMPT.matches("\"inner\":").count(), 40);
}

#[test]
fn types_that_one_macro_writes_alike_keep_their_own_schemas() {
    trait Has {
        type Outer;
    }
    macro_rules! twins {
        ($($owner:ty => $field:ident),*) => {$(const _: () = {
            #[derive(Deserialize, Schema)]
            struct Inner {
                $field: Vec<Outer>,
            }
            #[derive(Deserialize, Schema)]
            struct Outer {
                inner: Inner,
            }
            impl Has for $owner {
                type Outer = Outer;
            }
        };)*};
    }
    twins!(u8 => first, u16 => second);
    #[derive(Deserialize, Schema)]
    struct Both {
        a: <u8 as Has>::Outer,
        b: <u16 as Has>::Outer,
    }
    assert!(Both::SCHEMA.contains("\"first\""));
    assert!(Both::SCHEMA.contains("\"second\""));
    assert!(Both::EXAMPLE.contains("\"first\""));
    assert!(Both::EXAMPLE.contains("\"second\""));
}

#[test]
fn hidden_items_do_not_clash_with_a_users_own() {
    trait Entity {
        const ID: u8 = 1;
        const SHAPE: u8 = 2;
        const TOOL: u8 = 3;
        fn call() -> u8 {
            4
        }
    }
    #[derive(Deserialize, DeepSeekTool)]
    struct Ping;
    impl Entity for Ping {}
    assert_eq!([Ping::ID, Ping::SHAPE, Ping::TOOL, Ping::call()], [1, 2, 3, 4]);
}

#[test]
fn types_that_all_hold_each_other_have_a_short_example() {
    macro_rules! tangle {
        ($($name:ident)*) => {$(
            #[derive(Deserialize, Schema)]
            struct $name { a: Vec<A>, b: Vec<B>, c: Vec<C>, d: Vec<D>, e: Vec<E>, f: Vec<F>, g: Vec<G>, h: Option<Box<H>> }
        )*};
    }
    tangle!(A B C D E F G H);
    assert!(A::EXAMPLE.len() < 1000, "{}", A::EXAMPLE);
    assert!(deepseek_typed::parse_exact::<A>(A::EXAMPLE).is_ok());
}

#[test]
fn a_prompt_says_each_thing_once_and_only_what_helps() {
    /// Where a [`Person`](crate::Person) lives; see [the atlas][`Atlas`] and [`Map`].
    ///
    /// # Examples
    ///
    /// ```
    /// # let hidden = 1;
    /// ```
    ///
    /// [`Map`]: https://example.com/map
    #[derive(Deserialize, Schema)]
    struct Address {
        /// In [0, 9], as in `rows[I]` or [A-Z][0-9]
        zone: u8,
    }
    #[derive(Deserialize, Schema)]
    struct Parcel {
        /// The sender's
        from: Address,
        to: Option<Address>,
        via: Vec<Address>,
        #[serde(default)]
        #[deepseek(range(max = 9))]
        pieces: u8,
    }
    let outline = r#"{
"from": Address (The sender's),
"to": Address|null,
"via": [Address],
"pieces": integer|null (null for default: 0; at most 9)
}
Address = (Where a `Person` lives; see the atlas and `Map` (https://example.com/map).) {
"zone": integer (In [0, 9], as in `rows[I]` or [A-Z][0-9])
}"#;
    assert!(Parcel::PROMPT.contains(outline), "{}", Parcel::PROMPT);
    assert!(Parcel::PROMPT.contains("Use null"));
    assert!(!Address::PROMPT.contains("null"));
}
