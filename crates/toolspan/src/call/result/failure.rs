//! What went wrong with an exchange, in words.

use super::body::legible;
use super::fit::Fitter;
use super::{Body, clip};
use crate::call::{Failure, Response, retry};
use crate::request::Secrets;
use crate::{Language, prose};

pub(super) fn status_line(status: u16) -> String {
    let reason = http::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    format!("HTTP {status} {}", reason.unwrap_or_default()).trim_end().to_owned()
}

/// The status or the failure, then about `room` characters of the body.
pub(crate) fn describe_failure(
    response: &Response,
    secrets: &Secrets,
    room: usize,
    now: f64,
    language: Language,
) -> String {
    let status = response.status.map(status_line);
    let text = match (&response.failure, status) {
        (Some((failure, detail)), status) => {
            let option = language.spell("verify_ssl");
            let what = match failure {
                Failure::Connect => format!("Could not connect: {detail}."),
                Failure::Tls => format!(
                    "The server's TLS certificate was refused: {detail}. To trust it, give `{option}` its CA file."
                ),
                Failure::Private => format!(
                    "Stopped: something public led to a name that resolves to a private address ({detail}). To allow that, add its origin to `{}`.",
                    language.spell("allowed_origins")
                ),
                Failure::Refused => format!("Stopped: {detail}."),
                Failure::Timeout => {
                    "The request timed out: the answer was not complete within the `timeout`.".to_owned()
                }
                Failure::Broken => format!("The exchange failed: {detail}."),
            };
            status.map_or(what.clone(), |status| format!("{status}. {what}"))
        }
        (None, status) => {
            let wait = retry::retry_after(response, now)
                .map(|seconds| format!(" (retry after {} seconds)", seconds.ceil()));
            let challenge = response
                .header("www-authenticate")
                .map(|challenge| format!(" ({})", prose::shorten(&secrets.scrubbed(challenge), 200)));
            let body = useful_part(response, secrets, room);
            let gap = if body.is_empty() { "." } else { ": " };
            format!("{}{}{gap}{body}", status.unwrap_or_default(), wait.or(challenge).unwrap_or_default())
        }
    };
    secrets.scrubbed(text)
}

/// Scrubbed before it is cut, so that no secret is left in part.
pub(in crate::call) fn useful_part(response: &Response, secrets: &Secrets, room: usize) -> String {
    match Body::read(response) {
        Body::Json(tree) => Fitter::default().fit(&secrets.scrub_tree(&tree), room).to_json(),
        Body::Text(text) => {
            let text = secrets.scrubbed(text);
            let is_page =
                response.header("content-type").is_some_and(|media_type| media_type.contains("html"));
            clip(if is_page { prose::of_page(&text, room) } else { text.trim().to_owned() }, room)
        }
        Body::Binary => clip(secrets.scrubbed(legible(&response.body, response).unwrap_or_default()), room),
        Body::Empty => String::new(),
    }
}
