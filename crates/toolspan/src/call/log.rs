//! The record of one exchange, with no secret in it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Response;
use crate::Request;
use crate::request::Secrets;

const PREVIEW_BYTES: usize = 200;

/// One request that was sent, and what came of it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct LogEntry {
    /// The HTTP method.
    pub method: String,
    /// Masked.
    pub url: String,
    /// Masked, so it shows where a credential went.
    pub headers: BTreeMap<String, String>,
    /// The length of the request's body.
    pub size: usize,
    /// The start of the request's body, scrubbed.
    pub preview: String,
    /// None if no answer came.
    pub status: Option<u16>,
    /// Why it failed: the host's error, or the challenge and the start of an error's body, scrubbed.
    pub error: Option<String>,
    /// How long it took.
    pub seconds: f64,
    /// Counted from 1.
    pub attempt: u32,
}

pub(super) fn entry(
    masked: Request,
    size: usize,
    response: &Response,
    seconds: f64,
    attempt: u32,
    secrets: &Secrets,
) -> LogEntry {
    let error = match (&response.failure, response.status) {
        (Some((_, message)), _) => Some(preview(message.as_bytes(), secrets)),
        (None, Some(400..)) => {
            let challenge = response
                .header("www-authenticate")
                .map(|challenge| format!("{challenge}; "))
                .unwrap_or_default();
            Some(preview(challenge.as_bytes(), secrets) + &preview(&response.body, secrets))
        }
        _ => None,
    };
    let preview = preview(masked.body.as_deref().unwrap_or_default(), secrets);
    let headers = masked.headers.into_iter().collect();
    LogEntry {
        method: masked.method,
        url: masked.url,
        headers,
        size,
        preview,
        status: response.status,
        error,
        seconds,
        attempt,
    }
}

fn preview(bytes: &[u8], secrets: &Secrets) -> String {
    // Scrubbed before it is cut, so that no secret is left in part.
    let mut text = String::from_utf8_lossy(&bytes[..bytes.len().min(64 * 1024)]).into_owned();
    secrets.scrub(&mut text);
    text[..text.floor_char_boundary(PREVIEW_BYTES)].replace(char::is_control, " ")
}
