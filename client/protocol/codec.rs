//! The functions that write and read one API.
//!
//! They are reached through pointers, so a program that never chooses an API has only the Chat API's.

use super::body::EncodedBody;
use super::event_stream::Collector;
use super::{Api, Emit, Host, Reply, Request, RequestFailure, chat, responses};

pub(crate) struct Codec {
    pub api: Api,
    pub(super) encode: fn(&Request, Host) -> EncodedBody,
    /// Reads a response that came as one JSON body.
    pub(super) read_whole: fn(&str, Emit) -> Result<Reply, RequestFailure>,
    /// Starts to read a response that is a stream of events.
    pub(super) new_collector: fn() -> Box<dyn Collector>,
}

impl Codec {
    pub(crate) const CHAT: &Self = &Self {
        api: Api::Chat,
        encode: chat::encode,
        read_whole: chat::read_whole,
        new_collector: chat::new_collector,
    };

    const RESPONSES: &Self = &Self {
        api: Api::Responses,
        encode: responses::encode,
        read_whole: responses::read_whole,
        new_collector: responses::new_collector,
    };

    #[inline]
    pub(crate) fn of(api: Api) -> &'static Self {
        match api {
            Api::Chat => Self::CHAT,
            Api::Responses => Self::RESPONSES,
        }
    }
}
