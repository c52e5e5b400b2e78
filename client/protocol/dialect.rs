//! Which kind of server and which API a request is written for.
//!
//! A [`Request`] goes in, and its JSON body and its route come out. Nothing here knows a URL, so
//! it serves the client and a `Session` alike.

use deepseek_typed_runtime::lean::contains;

use super::content::{FileFields, Part};
use super::input::{Input, check_image};
use super::message::Message;
use super::request::{Purpose, Request};
use super::{Api, Codec, Host, OptionalField};
use crate::outcome::{Error, ErrorKind, Result};

/// The largest body that DeepSeek takes.
const MAX_BODY_BYTES: usize = 48 << 20;

/// The most images that DeepSeek takes in one request.
const MAX_IMAGES: usize = 600;

/// A host and one of its APIs, which together decide how a request is spelled.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub host: Host,
    pub codec: &'static Codec,
}

/// Where on the server a request goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Chat,
    /// DeepSeek takes strict tools only under `/beta`.
    BetaChat,
    Responses,
}

impl Route {
    /// The path below the server's base URL.
    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::BetaChat => "/beta/chat/completions",
            Self::Responses => "/responses",
        }
    }
}

/// A request that is ready to be sent.
pub(crate) struct EncodedRequest {
    pub route: Route,
    /// JSON, in UTF-8.
    pub body: Vec<u8>,
    /// The fields that we added and can do without, should the server refuse one.
    pub optional_fields: Vec<OptionalField>,
}

impl Dialect {
    /// Writes the body of a request, unless the server would refuse or misread it.
    pub(crate) fn encode(self, request: &Request) -> Result<EncodedRequest> {
        self.check(request)?;
        let body = (self.codec.encode)(request, self.host);
        if self.host == Host::DeepSeek && body.bytes.len() > MAX_BODY_BYTES {
            let message = "the request is over 48 MiB, the most that DeepSeek takes; send less";
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(EncodedRequest {
            route: self.route(request),
            body: body.bytes,
            optional_fields: body.optional_fields,
        })
    }

    /// Fails if the server would refuse or misread `request`.
    pub(crate) fn check(self, request: &Request) -> Result<()> {
        request.options.check(self.host)?;
        for input in request.messages().filter_map(Message::input) {
            self.check_input(input, request.model)?;
        }
        self.check_count(request.attachments().count())?;
        check_ending(request.conversation)?;
        if self.is_deepseek_chat() && matches!(request.purpose, Purpose::JsonSchema(_)) {
            return Err(Error::config(
                "DeepSeek's Chat API refuses `Mode::JsonSchema`; build the client with \
                 `.api(Api::Responses)`, or use `Mode::Json` or `Mode::Tool`",
            ));
        }
        Ok(())
    }

    /// Fails if `input` has an image or a file that the server would refuse, or that `model` cannot
    /// see.
    pub(crate) fn check_input(self, input: &Input, model: &str) -> Result<()> {
        if input.is_only_text() {
            return Ok(());
        }
        if contains(&model.to_ascii_lowercase(), "deepseek-v4-pro") {
            return Err(Error::config(format!(
                "`{model}` is shown a placeholder for each image or file; set the model to \
                 `deepseek-flash`"
            )));
        }
        for part in input.parts() {
            match part {
                Part::Text { .. } => {}
                Part::ImageUrl { image_url } => check_image(&image_url.url, self.host)?,
                Part::File(file) => self.check_file(file.fields())?,
            }
        }
        self.check_count(input.attachments().count())
    }

    fn check_file(self, file: &FileFields) -> Result<()> {
        if let Some(url) = file.image_data() {
            return check_image(url, self.host);
        }
        // That API has one part for an image and one for a document, and an id does not say which it
        // names. DeepSeek's validator shows the model a placeholder for the second.
        if self.host == Host::DeepSeek && self.codec.api == Api::Responses {
            return Err(Error::config(
                "a `file` part cannot be sent through DeepSeek's Responses API; build the client \
                 with `.api(Api::Chat)`",
            ));
        }
        Ok(())
    }

    fn check_count(self, attachments: usize) -> Result<()> {
        if self.host == Host::DeepSeek && attachments > MAX_IMAGES {
            let message = "DeepSeek takes at most 600 images in a request; send fewer";
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(())
    }

    /// Whether the server puts a `json_schema` format into the prompt. Others only constrain
    /// decoding with it, and the model would never see the descriptions.
    pub(crate) fn shows_schema(self) -> bool {
        self.host == Host::DeepSeek
    }

    fn route(self, request: &Request) -> Route {
        let has_strict_tools = !request.functions.is_empty() && request.strict();
        match self.codec.api {
            Api::Responses => Route::Responses,
            Api::Chat if has_strict_tools && self.is_deepseek_chat() => Route::BetaChat,
            Api::Chat => Route::Chat,
        }
    }

    fn is_deepseek_chat(self) -> bool {
        self.host == Host::DeepSeek && self.codec.api == Api::Chat
    }
}

/// Fails if an imported conversation stops where a user's message has to come next.
fn check_ending(conversation: &[Message]) -> Result<()> {
    let awaits_user = match conversation.last() {
        Some(Message::Reminder(_)) => true,
        Some(Message::System(_)) => {
            conversation.iter().all(|message| matches!(message, Message::System(_)))
        }
        _ => false,
    };
    if awaits_user {
        return Err(Error::config(
            "the history awaits a user's message; add one with `user` first",
        ));
    }
    Ok(())
}
