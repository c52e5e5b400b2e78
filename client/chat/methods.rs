//! Makes a chat's handler from the value whose methods `#[tools]` has turned into tools.
//!
//! A handler is a closure that returns a future, and a chat may run several of those at once. Such
//! a future cannot borrow mutably from its closure, so `|call| call.run(&mut cart)` does not
//! compile. Here the calls take turns at the one `&mut`, behind a lock.

use std::marker::PhantomData;
use std::sync::Arc;

use tokio::sync::Mutex;

#[cfg(feature = "blocking")]
use crate::client::block_on;
use crate::session::{ExclusiveMethods, SharedMethods, ToolResult};

/// A [`Handler`](crate::Handler) that runs each call as a method of `target`, for a toolset that
/// [`tools`](macro@crate::tools) made.
///
/// Pass `&mut` if any of the methods takes `&mut self`. The calls of one reply then run one after
/// the other, in the model's order. Otherwise pass `&` or an `Arc`, and they may run at the same
/// time.
///
/// ```
/// use deepseek_typed::{run_on, testing::Mock, tools};
///
/// struct Cart(Vec<String>);
///
/// #[tools(CartTools)]
/// impl Cart {
///     /// Puts one item in the cart.
///     fn add(&mut self, item: String) {
///         self.0.push(item);
///     }
/// }
///
/// # tokio::runtime::Runtime::new().unwrap().block_on(async {
/// let mock = Mock::new().call("add", r#"{"item": "tea"}"#).reply("Done.");
/// let mut cart = Cart(Vec::new());
///
/// let mut chat = mock.client().chat::<CartTools>();
/// chat.send("Some tea, please.", run_on(&mut cart)).await.unwrap();
/// assert_eq!(cart.0, ["tea"]);
/// # });
/// ```
pub fn run_on<T, R: MethodTarget<T>>(
    target: R,
) -> impl MethodHandler<T, Future = impl Future<Output = ToolResult>> {
    let shared = target.share();
    let futures = R::futures();
    move |call| {
        let _captured = &futures;
        let shared = shared.clone();
        // The compiler reports what it finds at the least depth. This block puts the call's own
        // future deeper than those in `futures`.
        async move { R::run(shared, call).await }
    }
}

/// [`run_on`] for the blocking methods of a chat. It waits for a method that is async.
///
/// It needs the feature `blocking`.
///
/// ```
/// use deepseek_typed::{run_on_blocking, testing::Mock, tools};
///
/// struct Counter(u32);
///
/// #[tools(CounterTools)]
/// impl Counter {
///     /// Adds to the count, and gives the new one.
///     fn add(&mut self, amount: u32) -> u32 {
///         self.0 += amount;
///         self.0
///     }
/// }
///
/// let mock = Mock::new().call("add", r#"{"amount": 2}"#).reply("It is 7 now.");
/// let mut counter = Counter(5);
///
/// let mut chat = mock.client().chat::<CounterTools>();
/// chat.send_blocking("Add two.", run_on_blocking(&mut counter)).unwrap();
/// assert_eq!(counter.0, 7);
/// ```
#[cfg(feature = "blocking")]
pub fn run_on_blocking<T, R: MethodTarget<T>>(target: R) -> impl FnMut(T) -> ToolResult {
    let mut handler = run_on(target);
    move |call| {
        let finished = block_on(async { Ok(handler(call).await) });
        finished.map_err(|error| error.to_string())?
    }
}

/// A closure from a call to a future.
///
/// Unlike `Handler` it does not ask for `Send`, which generic code cannot promise of the future of
/// a method. The compiler finds that out where the handler is used.
pub trait MethodHandler<T>: FnMut(T) -> <Self as MethodHandler<T>>::Future {
    /// The running call.
    type Future;
}

impl<T, F, H: FnMut(T) -> F> MethodHandler<T> for H {
    type Future = F;
}

/// A reference or an `Arc` to the value whose methods are the tools `T`.
#[diagnostic::on_unimplemented(
    message = "the tools `{T}` cannot run on `{Self}`",
    note = "pass a reference to the value whose impl block has `#[tools]`: `&mut` if one of its methods takes `&mut self`, and otherwise `&` or an `Arc`"
)]
pub trait MethodTarget<T> {
    /// A form of the reference that each running call can have a copy of.
    type Shared: Clone;

    /// Converts the reference to that form.
    fn share(self) -> Self::Shared;

    /// See [`SharedMethods::__futures`].
    fn futures() -> impl Sized;

    /// Runs one call.
    fn run(shared: Self::Shared, call: T) -> impl Future<Output = ToolResult>;
}

impl<S: ?Sized, T: SharedMethods<S>> MethodTarget<T> for &S {
    type Shared = Self;

    fn share(self) -> Self {
        self
    }

    fn futures() -> impl Sized {
        T::__futures(PhantomData::<Self>)
    }

    fn run(target: Self, call: T) -> impl Future<Output = ToolResult> {
        call.__run(target)
    }
}

impl<S: ?Sized, T: SharedMethods<S>> MethodTarget<T> for Arc<S> {
    type Shared = Self;

    fn share(self) -> Self {
        self
    }

    // The borrow of an `Arc` that each call owns has no lifetime that could be named here.
    fn futures() -> impl Sized {}

    async fn run(target: Self, call: T) -> ToolResult {
        <T as SharedMethods<S>>::__run(call, &target).await
    }
}

impl<S: ?Sized, T: ExclusiveMethods<S>> MethodTarget<T> for &mut S {
    type Shared = Arc<Mutex<Self>>;

    fn share(self) -> Self::Shared {
        Arc::new(Mutex::new(self))
    }

    fn futures() -> impl Sized {
        T::__futures(PhantomData::<Self>)
    }

    async fn run(shared: Self::Shared, call: T) -> ToolResult {
        // Tokio's lock is fair, so the calls run in the order in which they were started.
        let mut target = shared.lock().await;
        call.__run(&mut target).await
    }
}
