//! The trait of the function that runs a chat's calls.

use std::fmt::Display;

use serde::Serialize;

/// Runs one call: any function or closure from `T` to a `Send` future of a `Result`. It may borrow.
///
/// `Ok` goes to the model as the call's result: a string as it is, `()` as `The call succeeded.`, and
/// anything else as JSON. **An `Err` goes to the model too**, and the chat goes on; so keep secrets
/// out of it. It is written as `Error: {error:#}`, which for anyhow includes the causes. To stop at
/// an error, drive the chat with [`Chat::step`](crate::Chat::step).
///
/// ```
/// use deepseek_typed::prelude::*;
/// use deepseek_typed::testing::Mock;
///
/// /// Looks up an order.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct FindOrder {
///     id: u32,
/// }
///
/// async fn handler(call: FindOrder) -> Result<String, String> {
///     Err(format!("there is no order {}", call.id))
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let mock = Mock::new().call("find_order", r#"{"id": 7}"#).reply("I cannot find it.");
/// mock.client().chat::<FindOrder>().send("Where is order 7?", handler).await?;
///
/// assert_eq!(mock.requests()[1]["messages"][2]["content"], "Error: there is no order 7");
/// # Ok(()) }
/// ```
#[diagnostic::on_unimplemented(
    message = "this is not a handler for `{T}`",
    note = "a handler takes the call and returns a `Send` future of `Result<impl Serialize, impl Display>`, as `|call| async move {{ Ok::<_, String>(..) }}` does"
)]
pub trait Handler<T>: FnMut(T) -> <Self as Handler<T>>::Future + Send {
    /// What a call gives.
    type Value: Serialize;
    /// How a call fails.
    type Error: Display;
    /// The running call.
    type Future: Future<Output = Result<Self::Value, Self::Error>> + Send;
}

// With `do_not_recommend`, the compiler would not show why a future is not `Send`.
impl<T, H, F, V, E> Handler<T> for H
where
    H: FnMut(T) -> F + Send,
    F: Future<Output = Result<V, E>> + Send,
    V: Serialize,
    E: Display,
{
    type Value = V;
    type Error = E;
    type Future = F;
}
