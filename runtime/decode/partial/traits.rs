//! The [`Partial`] trait, and the helpers that its impls are written with.

use serde::de::DeserializeOwned;

use crate::json::Subtree;

/// A type that a stream's snapshot can give in part.
///
/// Implement it with [the derive](derive.Partial.html), on the type that is streamed and on each
/// derived type inside it. Strings, numbers and collections have it already: a value is `None` until
/// it arrives, and a list holds the items that have begun.
///
/// ```
/// use deepseek_typed::Partial;
///
/// let title: <String as Partial>::SoFar = Default::default();
/// assert_eq!(title, None);
///
/// let tags: <Vec<String> as Partial>::SoFar = Default::default();
/// assert_eq!(tags, Vec::<String>::new());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no partial form",
    note = "add `#[derive(deepseek_typed::Partial)]` to it, as to each derived type inside a partial one"
)]
pub trait Partial {
    /// The value once it has begun to arrive. The items of a partial list have this type.
    type Begun;

    /// The value at any time, even before it has begun. The fields of a partial struct have this
    /// type, and so does the whole.
    type SoFar: Default + From<Self::Begun>;

    /// Reads what has arrived, or gives `None` if that is not yet enough for a value.
    #[doc(hidden)]
    fn __begun(value: Subtree<'_>) -> Option<Self::Begun>;
}

/// Reads a field, whose key may not have arrived.
pub fn so_far<T: Partial + ?Sized>(value: Option<Subtree<'_>>) -> T::SoFar {
    match value.and_then(T::__begun) {
        Some(begun) => begun.into(),
        None => T::SoFar::default(),
    }
}

/// Reads a value that has no parts, and so is either there or not.
pub fn whole<T: DeserializeOwned>(value: Subtree<'_>) -> Option<T> {
    T::deserialize(value).ok()
}

/// Implements `Partial` for types that have no parts. An unsized type such as `str` arrives as its
/// owned form.
macro_rules! without_parts {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::decode::partial::Partial for $type {
            type Begun = <Self as ToOwned>::Owned;
            type SoFar = Option<Self::Begun>;

            #[inline]
            fn __begun(value: $crate::json::Subtree<'_>) -> Option<Self::Begun> {
                $crate::decode::partial::whole(value)
            }
        }
    )*};
}
pub(super) use without_parts;
