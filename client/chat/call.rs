//! What a step of a chat gives to the caller.

/// A call that the model made and that passed validation.
///
/// ```
/// use deepseek_typed::Step;
/// use deepseek_typed::prelude::*;
/// use deepseek_typed::testing::Mock;
///
/// /// Refunds an order.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct Refund {
///     order: u32,
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let mut chat = Mock::new().call("refund", r#"{"order": 7}"#).client().chat::<Refund>();
/// chat.user("Please refund order 7.")?;
///
/// let Step::Calls(calls) = chat.step().await? else { panic!("the model called a tool") };
/// assert_eq!(calls[0].name, "refund");
/// assert_eq!(calls[0].args.order, 7);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call<T> {
    /// What to give to [`Chat::answer`](crate::Chat::answer).
    pub id: String,
    /// The tool's name, as it was declared or added.
    pub name: String,
    /// The tool and its arguments.
    pub args: T,
    /// Whether the call waits for a person: its tool is marked `#[deepseek(needs_approval)]`, and
    /// the call is not [approved](crate::Chat::approve). Look at this before you run a call yourself.
    pub needs_approval: bool,
}

/// What the model did in one [step](crate::Chat::step) of a chat.
///
/// Take steps yourself to run calls in your own way, or to store the chat between them.
///
/// ```
/// use deepseek_typed::Step;
/// use deepseek_typed::prelude::*;
/// use deepseek_typed::testing::Mock;
///
/// /// Refunds an order.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct Refund {
///     order: u32,
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let mock = Mock::new().call("refund", r#"{"order": 7}"#).reply("That needs approval.");
/// let mut chat = mock.client().chat::<Refund>();
/// chat.user("Please refund order 7.")?;
///
/// let answer = loop {
///     match chat.step().await? {
///         Step::Calls(calls) => {
///             for call in calls {
///                 assert_eq!(call.args.order, 7);
///                 chat.answer(&call.id, "Not approved.")?;
///             }
///         }
///         Step::Done(answer) => break answer,
///     }
/// };
/// assert_eq!(answer, "That needs approval.");
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Step<T, A = String> {
    /// It wants these calls run. [Answer](crate::Chat::answer) each before the next step.
    Calls(Vec<Call<T>>),
    /// It has answered.
    Done(A),
}
