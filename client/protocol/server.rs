//! The two settings that say what kind of server is spoken to.

/// The kind of server that requests are written for.
///
/// A client tells it from the base URL. Set it yourself for a proxy in front of one of these hosts,
/// and for a [`Session`](crate::Session), which has no URL.
///
/// ```
/// use deepseek_typed::{Host, Session};
///
/// let mut to_deepseek = Session::<u8>::builder().start("a dozen")?;
/// let mut to_another = Session::<u8>::builder().host(Host::Compatible).start("a dozen")?;
///
/// assert!(to_deepseek.request()?.body().contains(r#""thinking""#));
/// assert!(!to_another.request()?.body().contains(r#""thinking""#));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Host {
    /// DeepSeek's own service, or a proxy in front of it. It is the default for `api.deepseek.com`.
    /// Strict tools go to `/beta`, whether the base URL ends in nothing, `/v1` or `/beta`.
    DeepSeek,
    /// Any OpenAI-style server. It is the default elsewhere. The URL is used as given, and a key is
    /// optional. The field `thinking`, which only DeepSeek knows, is sent only if you set it.
    ///
    /// A client whose URL is that of one of the hosts below still uses that host's switches.
    Compatible,
    /// Together AI, at `together.xyz` or `together.ai`. It is as `Compatible`, but thinking is turned
    /// off with `reasoning: {"enabled": false}`, and `Thinking::Max` is sent as `high`.
    Together,
    /// Novita, at `novita.ai`. It is as `Compatible`, but thinking is turned off with
    /// `enable_thinking: false`.
    Novita,
    /// Alibaba's DashScope, at `dashscope.aliyuncs.com` and its regions. It is as `Compatible`, but
    /// thinking is turned off with `enable_thinking: false`.
    DashScope,
}

/// Which of the server's APIs to use. The default is Chat Completions.
///
/// ```
/// use deepseek_typed::{Api, Session};
///
/// let mut session = Session::<u8>::builder().api(Api::Responses).start("a dozen")?;
/// assert_eq!(session.request()?.path(), "/responses");
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// Chat Completions, at `/chat/completions`.
    #[default]
    Chat,
    /// Responses, at `/responses`.
    Responses,
}
