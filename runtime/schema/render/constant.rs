//! Makes the compiler render a text, and gives it as a `&'static str`.
//!
//! Each text is a generic associated const, which the compiler evaluates only where it is mentioned.
//! So a nested type costs nothing, and a root pays only for the texts that it uses.
//!
//! The difficulty is storage: the length of an array cannot depend on a type parameter. So a text is
//! first written into a draft of a fixed size, which also measures it. It then moves to the
//! smallest of a few fixed sizes that holds it.

use std::marker::PhantomData;

use super::context::Context;
use super::plan::Plan;
use super::texts::{self, TextKind};
use crate::schema::const_eval::{Buffer, MAX_TEXT};
use crate::schema::root::Root;

// The sizes that a text is stored in. The last one is `MAX_TEXT`.
const TINY: usize = 512;
const SMALL: usize = 2 * 1024;
/// Most texts fit the draft, and so are rendered only once.
const DRAFT: usize = 8 * 1024;
const LARGE: usize = 32 * 1024;

/// A type that texts can be rendered for. Every `Schema` is one.
///
/// `Schema`'s constants are defined by this module, so this module asks for less than `Schema`.
pub trait HasRoot {
    const ROOT: Root;
}

/// What all the texts of `T` share, and the compiler therefore works out once.
pub(crate) struct Planned<T: ?Sized>(PhantomData<T>);

impl<T: HasRoot + ?Sized> Planned<T> {
    const PLAN: &'static Plan = &Plan::of(T::ROOT.object);

    /// The sentence that tells the model not to guess.
    pub(crate) const RULE: &'static str = texts::rule_against_guessing(Self::PLAN);
}

/// The texts of `T` that are not among the constants of `Schema`.
pub struct Texts<T: ?Sized>(PhantomData<T>);

impl<T: HasRoot + ?Sized> Texts<T> {
    /// A whole entry of a request's `tools`.
    pub const DEFINITION: &'static str = Rendered::<T, { texts::DEFINITION }>::TEXT;

    /// Standard JSON Schema in which a field with an `Option` or a default is not `required`.
    pub const LENIENT_SCHEMA: &'static str = Rendered::<T, { texts::LENIENT_SCHEMA }>::TEXT;

    /// The system message that asks for a list as a table. It is empty for any other type.
    pub const TABLE_PROMPT: &'static str = Rendered::<T, { texts::TABLE_PROMPT }>::TEXT;
}

/// One text of `T`.
pub(crate) struct Rendered<T: ?Sized, const KIND: TextKind>(PhantomData<T>);

impl<T: HasRoot + ?Sized, const KIND: TextKind> Rendered<T, KIND> {
    /// The text, which the compiler renders.
    pub(crate) const TEXT: &'static str = match Self::SIZE {
        TINY => Stored::<T, KIND, TINY>::BUFFER.text(),
        SMALL => Stored::<T, KIND, SMALL>::BUFFER.text(),
        DRAFT => Self::DRAFT.text(),
        LARGE => Stored::<T, KIND, LARGE>::BUFFER.text(),
        _ => Stored::<T, KIND, MAX_TEXT>::BUFFER.text(),
    };

    /// The text if it fits, and its length in any case.
    const DRAFT: &'static Buffer = &{
        let mut draft = Buffer::<[u8; DRAFT]>::new();
        Self::write(&mut draft);
        draft
    };

    /// The size that the text is stored in.
    const SIZE: usize = smallest_size_for(Self::DRAFT.len());

    const fn write(out: &mut Buffer) {
        let root = &T::ROOT;
        texts::write(out, KIND, &Context::new(root, Planned::<T>::PLAN, &[]));
        if out.is_over_limit() {
            Buffer::fail(&[
                "the schema, example or prompt of `",
                root.name,
                "` is over 256 KB; split the type",
            ]);
        }
    }
}

const fn smallest_size_for(len: usize) -> usize {
    if len <= TINY {
        TINY
    } else if len <= SMALL {
        SMALL
    } else if len <= DRAFT {
        DRAFT
    } else if len <= LARGE {
        LARGE
    } else {
        MAX_TEXT
    }
}

/// One text of `T`, in a buffer of `SIZE` bytes.
struct Stored<T: ?Sized, const KIND: TextKind, const SIZE: usize>(PhantomData<T>);

impl<T: HasRoot + ?Sized, const KIND: TextKind, const SIZE: usize> Stored<T, KIND, SIZE> {
    /// The compiler evaluates this for every size that `TEXT` mentions. So the sizes that are not
    /// chosen must do no work and keep no bytes.
    const BUFFER: &'static Buffer =
        if Rendered::<T, KIND>::SIZE == SIZE { &Self::fill() } else { &Buffer::<[u8; 0]>::new() };

    const fn fill() -> Buffer<[u8; SIZE]> {
        let mut buffer = Buffer::new();
        if SIZE <= DRAFT {
            Buffer::push(&mut buffer, Rendered::<T, KIND>::DRAFT.text());
        } else {
            Rendered::<T, KIND>::write(&mut buffer);
        }
        buffer
    }
}
