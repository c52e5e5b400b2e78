//! Guesses token counts from the size of a text. The crate has no tokenizer.

use crate::outcome::Usage;
use crate::protocol::Request;

/// English takes about four bytes to a token, and so does Chinese. Three errs on the high side.
const BYTES_PER_TOKEN: usize = 3;

/// The length of an image's URL says nothing of its tokens, so each image counts as this many.
const TOKENS_PER_IMAGE: u64 = 1024;

pub(crate) fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}

/// The most that `request` should use: none of its input cached, and output up to its limit.
/// `body_bytes` is the size of its JSON.
pub(crate) fn worst_case(request: &Request, body_bytes: usize) -> Usage {
    let mut text_bytes = body_bytes;
    let mut image_tokens = 0;
    for attachment in request.attachments() {
        text_bytes = text_bytes.saturating_sub(attachment.len());
        image_tokens += TOKENS_PER_IMAGE;
    }
    Usage {
        cache_miss: tokens_in(text_bytes) + image_tokens,
        output: request.output_limit().into(),
        ..Usage::default()
    }
}
