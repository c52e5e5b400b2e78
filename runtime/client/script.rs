//! A transport that answers from a list, for `testing::Mock`.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::wire::{Delta, Fault, Receiver, Reply};
use crate::{Api, ErrorKind};

#[derive(Clone, Debug, Default)]
pub(crate) struct Script(Arc<Mutex<Lines>>);

#[derive(Debug, Default)]
pub(crate) struct Lines {
    /// A status and a body for each request to come.
    pub responses: VecDeque<(u16, String)>,
    pub requests: Vec<Value>,
}

impl Script {
    pub(crate) fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn exchange(
        &self,
        request: &[u8],
        emit: &mut dyn FnMut(Delta),
    ) -> Result<Reply, Fault> {
        let mut lines = self.lines();
        lines.requests.push(serde_json::from_slice(request).unwrap_or_default());
        let Some((status, body)) = lines.responses.pop_front() else {
            let what = format!("the mock has no reply for request number {}", lines.requests.len());
            return Err(Fault::new(ErrorKind::Config, what, ""));
        };
        let mut receiver = Receiver::new(Api::Chat, status);
        receiver.feed(body.as_bytes(), emit)?;
        receiver.finish(emit)
    }
}
