//! The description of one tool, for a framework that sends the requests itself.

/// The name, the description and the schema of one tool, from [`Toolset::definitions`].
///
/// [`Toolset::definitions`]: crate::Toolset::definitions
///
/// ```
/// use deepseek_typed::prelude::*;
///
/// /// Current weather in a city.
/// #[derive(serde::Deserialize, DeepSeekTool)]
/// struct GetWeather {
///     city: String,
///     days_ahead: Option<u8>,
/// }
///
/// let tool = GetWeather::definitions()[0];
/// assert_eq!(tool.name(), "get_weather");
/// assert_eq!(tool.description(), "Current weather in a city.");
/// assert!(tool.schema().contains(r#""required":["city"]"#));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ToolDefinition {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) schema: &'static str,
    pub(crate) needs_approval: bool,
}

impl ToolDefinition {
    /// The name that the tool is called by.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The tool's doc comment. It is empty if the tool has none.
    #[must_use]
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// The arguments, as the text of a standard JSON Schema. An `Option` or a field with a default
    /// is not required.
    #[must_use]
    pub fn schema(&self) -> &'static str {
        self.schema
    }

    /// Whether the tool is marked `#[deepseek(needs_approval)]`. Only a chat waits by itself, so ask
    /// a person before you run a call of such a tool.
    ///
    /// ```
    /// use deepseek_typed::prelude::*;
    ///
    /// /// Deletes every order.
    /// #[derive(serde::Deserialize, DeepSeekTool)]
    /// #[deepseek(needs_approval)]
    /// struct DeleteOrders {}
    ///
    /// assert!(DeleteOrders::definitions()[0].needs_approval());
    /// ```
    #[must_use]
    pub fn needs_approval(&self) -> bool {
        self.needs_approval
    }
}
