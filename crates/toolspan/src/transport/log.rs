//! The record of one exchange, with no secret in it.

use std::sync::Arc;

use super::{Attachment, Draft};
use crate::excerpt::useful_part;
use crate::machine::{Failure, Host, LogEntry, Request, Response};
use crate::redact::{Secrets, Sensitive};

const PREVIEW_BYTES: usize = 200;
/// Masks are shorter than what they hide, so a preview may draw on more of a body than it shows.
const SOURCE_BYTES: usize = 4_096;

pub(super) fn entry(
    host: &Host,
    draft: &Draft,
    attachments: &[Attachment],
    secrets: &Secrets,
    response: &Response,
    started: f64,
    attempt: u32,
) -> LogEntry {
    let (sensitive, mut secrets) = (host.extension::<Arc<Sensitive>>(), secrets.clone());
    if let Some(sensitive) = &sensitive {
        secrets.extend(&sensitive.values);
    }
    let Request { method, mut url, headers, body, .. } = draft.mask(attachments, &secrets);
    let body = body.as_deref().unwrap_or_default();
    let mut shown = String::from_utf8_lossy(&body[..body.len().min(SOURCE_BYTES)]).into_owned();
    if let Some(sensitive) = &sensitive {
        (url, shown) = (sensitive.masked_url(&url), sensitive.masked(&shown));
    }
    LogEntry {
        method,
        url,
        headers: headers.into_iter().collect(),
        size: match &draft.files {
            Some(body) => usize::try_from(body.length).unwrap_or(usize::MAX),
            None => draft.body.as_ref().map_or(0, |body| body.len()),
        },
        preview: preview(shown.as_bytes()),
        status: response.status,
        error: complaint(response, &secrets).map(|text| preview(secrets.scrubbed(text).as_bytes())),
        seconds: (host.now() - started).max(0.0),
        attempt,
    }
}

fn complaint(response: &Response, secrets: &Secrets) -> Option<String> {
    match (&response.failure, response.status) {
        (Some((Failure::Timeout, _)), _) => Some("timed out".to_owned()),
        (Some((_, message)), _) => Some(message.clone()),
        (None, Some(400..)) => {
            let challenge = response.header("www-authenticate").map(|challenge| format!("{challenge}; "));
            Some(challenge.unwrap_or_default() + &useful_part(response, secrets, PREVIEW_BYTES))
        }
        _ => None,
    }
}

/// One line from the start of `scrubbed`. Cutting comes after scrubbing, so that no secret is left in part.
fn preview(scrubbed: &[u8]) -> String {
    String::from_utf8_lossy(&scrubbed[..scrubbed.len().min(PREVIEW_BYTES)]).replace(char::is_control, " ")
}
