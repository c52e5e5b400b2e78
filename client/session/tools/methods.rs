//! What the code that `#[tools]` writes needs in order to call a method and read its result.
//!
//! A method may return a value, a `Result` or a future of either, perhaps behind an alias. A macro
//! sees only names, so the compiler tells these apart, by the order in which it looks for a method:
//! an inherent one first, then one of a trait that takes `self`, then one that takes `&self`.

use std::fmt::Display;
use std::future::{Ready, ready};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::result::{Returned, result_text};

/// The result of a call, or its error, as the model is to read it.
pub type ToolResult = Result<String, String>;

/// A toolset whose calls are `&self` methods of `Target`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of `&self` methods of `{Target}`",
    note = "`#[tools]` makes such a set; if one of its methods takes `&mut self`, pass `&mut`, which an `Arc` cannot give"
)]
pub trait SharedMethods<Target: ?Sized> {
    /// Calls the method.
    fn __run(self, target: &Target) -> impl Future<Output = ToolResult>;

    /// An empty value that is `Send` if the futures of the async methods are.
    ///
    /// The compiler names the outermost future that is not `Send`. A handler that holds this value
    /// meets a method's own future first, so the error names that method and not `run`.
    fn __futures(target: PhantomData<&Target>) -> impl Sized;
}

/// Lets the tools of a value run on each of these pointers to it.
macro_rules! through_pointers {
    ($($pointer:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: ?Sized, T: SharedMethods<S>> SharedMethods<$pointer<S>> for T {
            fn __run(self, target: &$pointer<S>) -> impl Future<Output = ToolResult> {
                <T as SharedMethods<S>>::__run(self, target)
            }

            fn __futures(_: PhantomData<&$pointer<S>>) -> impl Sized {
                <T as SharedMethods<S>>::__futures(PhantomData::<&S>)
            }
        }
    )*};
}

through_pointers!(Arc, Box, Rc);

/// A toolset whose calls are methods of `Target`, of which at least one takes `&mut self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of `&mut self` methods of `{Target}`",
    note = "`#[tools]` makes such a set; if all of its methods take `&self`, pass `&`"
)]
pub trait ExclusiveMethods<Target: ?Sized> {
    /// Calls the method.
    fn __run(self, target: &mut Target) -> impl Future<Output = ToolResult>;

    /// As [`SharedMethods::__futures`].
    fn __futures(target: PhantomData<&mut Target>) -> impl Sized;
}

/// The type that `function` returns. The function is not called.
pub fn type_of<T>(_function: impl FnOnce() -> T) -> PhantomData<T> {
    PhantomData
}

/// An argument of any type, for a call that [`type_of`] looks at.
pub fn unreachable<T>() -> T {
    unreachable!("only the type of this call is used")
}

// A value that is no future becomes text at once. Held across an `await`, one that is not `Send`,
// such as a `Box<dyn Error>`, would make the whole call's future not `Send`.

impl<V, E> Returned<Result<V, E>> {
    /// The text of a `Result`, as a future that is ready.
    pub fn __into_future(self) -> Ready<ToolResult>
    where
        V: Serialize,
        E: Display,
    {
        ready(self.__text())
    }
}

/// For a method that returns a future.
pub trait ReturnedFuture {
    /// The future's type.
    type Future;

    /// The future itself.
    fn __into_future(self) -> Self::Future;
}

impl<F: IntoFuture> ReturnedFuture for Returned<F> {
    type Future = F::IntoFuture;

    fn __into_future(self) -> Self::Future {
        self.0.into_future()
    }
}

/// For a method that returns any other value.
pub trait ReturnedValue<T> {
    /// The text of the value, as a future that is ready.
    fn __into_future(&self) -> Ready<ToolResult>
    where
        T: Serialize;
}

impl<T> ReturnedValue<T> for Returned<T> {
    fn __into_future(&self) -> Ready<ToolResult>
    where
        T: Serialize,
    {
        ready(result_text(&self.0))
    }
}
