//! What a caller can tell the decoder, apart from the type and the reply.

use crate::outcome::Repairs;
use crate::schema::choices::Choices;
use crate::source::Source;

/// What kind of text is being decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    /// A whole reply.
    Reply,
    /// A value that is still arriving. It is coerced as far as it goes, and nothing is a problem.
    Unfinished,
    /// More items of the list that was decoded last, so their quotes come after that list's.
    MoreItems,
    /// What serde wrote of a value, with its hidden fields, maps and stored quotes.
    Serialized,
}

/// The settings for decoding one reply.
#[derive(Clone, Copy)]
pub struct DecodeOptions<'a> {
    /// The text that the model read, against which quotes and `verbatim` values are checked.
    pub source: &'a Source<'a>,
    /// Whether damage that has one reading is repaired, or reported as a problem.
    pub allow_repairs: bool,
    /// The repairs that the caller has already made to get at the text.
    pub applied_repairs: Repairs,
    /// What kind of text it is.
    pub kind: TextKind,
    /// Whether a problem inside a `Checked` makes only that part invalid. The verdict then has both
    /// a value and problems. Otherwise a `Checked<T>` is judged as a plain `T`.
    pub keep_good_parts: bool,
    /// Whether the value has passed its `validate` functions before, so that they are not heeded.
    pub skip_validate: bool,
    /// Whether `"type": "json_object"` may repeat the request's response format. It cannot in the
    /// call of a chat's tool, or in an example that the caller wrote.
    pub may_echo_format: bool,
    /// Whether a list of structs may come as `{"columns": [..], "rows": [[..]]}`.
    pub reads_tables: bool,
    /// The lists for fields with `#[deepseek(choices = "..")]`.
    pub choices: &'a [Choices],
    /// Takes secrets out of what an invalid part shows of the reply.
    pub redact: &'a dyn Fn(&mut String),
}

impl<'a> DecodeOptions<'a> {
    /// The options for a whole reply about `source`, with repairs on and no run-time choices.
    pub fn new(source: &'a Source<'a>) -> Self {
        Self {
            source,
            allow_repairs: true,
            applied_repairs: Repairs::default(),
            kind: TextKind::Reply,
            keep_good_parts: false,
            skip_validate: false,
            may_echo_format: true,
            reads_tables: false,
            choices: &[],
            redact: &|_| {},
        }
    }
}
