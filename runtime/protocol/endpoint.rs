//! Which server is spoken to, and at which URL.

use std::net::IpAddr;

use reqwest::Url;

use super::request::{Purpose, Request};
use super::{Input, chat, responses};
use crate::Error;

/// The kind of server behind the base URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Host {
    /// DeepSeek's own service, or a proxy in front of it; the default for `api.deepseek.com`.
    /// Strict tools go to `/beta`, whether the base URL ends in nothing, `/v1` or `/beta`.
    DeepSeek,
    /// Any OpenAI-style server; the default elsewhere. The URL is used as given, a key is optional,
    /// and `thinking`, which only DeepSeek knows, is sent only if you set it.
    Compatible,
}

/// Which of the server's APIs to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// `/chat/completions`
    #[default]
    Chat,
    /// `/responses`
    Responses,
}

/// A request as bytes.
#[derive(Clone)]
pub(crate) struct Outgoing<'a> {
    pub url: &'a Url,
    pub body: Vec<u8>,
    /// The media type of a body that is not JSON. The reply's content is then its whole body.
    pub upload: Option<&'a str>,
    /// The fields that we added and can do without.
    pub optional: Vec<&'static str>,
}

pub(crate) struct Endpoint {
    pub host: Host,
    pub api: Api,
    pub url: Url,
    strict_url: Url,
}

impl Endpoint {
    /// The URL stays out of errors, as it may hold a secret.
    pub(crate) fn new(base: &str, host: Option<Host>, api: Api) -> Result<Self, String> {
        let base = Url::parse(base.trim()).map_err(|why| format!("is not a URL ({why})"))?;
        if !matches!(base.scheme(), "http" | "https") {
            return Err("does not start with http:// or https://".to_owned());
        }
        let official =
            base.host_str().is_some_and(|name| name.trim_end_matches('.') == "api.deepseek.com");
        let host = host.unwrap_or(if official { Host::DeepSeek } else { Host::Compatible });

        let given = without(base.path(), &["/chat/completions", "/responses"]);
        let root = if host == Host::DeepSeek { without(given, &["/v1", "/beta"]) } else { given };
        let at = |path: String| {
            let mut url = base.clone();
            url.set_path(&path);
            url
        };
        // DeepSeek's paths are lower case, whatever was typed.
        let version = given[root.len()..].to_ascii_lowercase();
        let url = at(match api {
            Api::Chat => format!("{root}{version}/chat/completions"),
            Api::Responses => format!("{root}/responses"),
        });
        let beta = (host, api) == (Host::DeepSeek, Api::Chat);
        let strict_url =
            if beta { at(format!("{root}/beta/chat/completions")) } else { url.clone() };
        Ok(Self { host, api, url, strict_url })
    }

    /// The URL and the body of a request, or why the server would refuse or misread it.
    pub(crate) fn encode(&self, request: &Request) -> Result<Outgoing<'_>, Error> {
        request.options.check(self.host)?;
        request.inputs().try_for_each(|input| self.check_input(input, request.model))?;
        let (body, optional) = match (self.api, request.purpose) {
            (Api::Chat, Purpose::JsonSchema(_)) if self.host == Host::DeepSeek => {
                return Err(Error::config(
                    "DeepSeek's Chat API refuses `Mode::JsonSchema`; build the client with `.api(Api::Responses)`, or use `Mode::Json` or `Mode::Tool`",
                ));
            }
            (Api::Chat, _) => chat::encode(request, self.host),
            (Api::Responses, _) => responses::encode(request, self.host),
        };
        let strict = !request.functions.is_empty() && request.strict();
        let url = if strict { &self.strict_url } else { &self.url };
        Ok(Outgoing { url, body, upload: None, optional })
    }

    pub(crate) fn is_loopback(&self) -> bool {
        let name = self.url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
        let is_own = |ip: IpAddr| ip.to_canonical().is_loopback() || ip.is_unspecified();
        name.rsplit('.').next() == Some("localhost") || name.parse().is_ok_and(is_own)
    }

    pub(crate) fn check_input(&self, input: &Input, model: &str) -> Result<(), Error> {
        if !input.images.is_empty() && model.to_ascii_lowercase().contains("deepseek-v4-pro") {
            let message = format!(
                "`{model}` is shown a placeholder for each image; set the model to `deepseek-flash`"
            );
            return Err(Error::config(message));
        }
        input.images.iter().try_for_each(|image| image.check(self.host))
    }

    /// Whether the server puts a `json_schema` format into the prompt. Others only constrain
    /// decoding with it, and the model would never see the descriptions.
    pub(crate) fn shows_schema(&self) -> bool {
        self.host == Host::DeepSeek
    }
}

/// `path` without slashes at its end, and without one of `endings`.
fn without<'a>(path: &'a str, endings: &[&str]) -> &'a str {
    let path = path.trim_end_matches('/');
    let ending = endings.iter().find(|ending| path.to_ascii_lowercase().ends_with(**ending));
    &path[..path.len() - ending.map_or(0, |ending| ending.len())]
}
