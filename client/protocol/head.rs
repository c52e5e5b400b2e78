//! What a transport reports of a response before its body.

use std::time::Duration;

/// What matters of a response's status line and headers.
#[derive(Clone, Default)]
#[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a client reads the headers"))]
pub(crate) struct ResponseHead {
    pub status: u16,
    /// The id that the server gave the request.
    pub trace_id: Option<String>,
    pub retry_after: Option<Duration>,
    /// Where a redirect leads.
    pub location: Option<String>,
}

impl ResponseHead {
    pub(super) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub(super) fn redirect_target(&self) -> Option<&str> {
        let is_redirect = (300..400).contains(&self.status);
        if is_redirect { self.location.as_deref() } else { None }
    }
}
