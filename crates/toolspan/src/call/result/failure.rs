//! What went wrong with an exchange, in words.

use super::body::legible;
use super::fit::Fitter;
use super::{Body, clip};
use crate::call::{Arrival, Call, Failure, Response, rate_limit, retry};
use crate::request::Secrets;
use crate::{Language, address, prose};

/// More of an error's body is a stack trace, not an explanation.
pub(super) const ERROR_CHARS: usize = 2000;
/// Of a body that is only mentioned, such as a failed page's.
pub(in crate::call) const ASIDE_CHARS: usize = 200;
/// A warning goes first, where no cut can take it.
pub(super) const MAY_HAVE_RUN: &str =
    "The outcome is unknown: the request may have run. Check before you repeat it. ";

impl Call {
    pub(super) fn failure_text(&self, arrival: &Arrival) -> String {
        let response = &arrival.response;
        let mut text = String::new();
        let may_have_run =
            arrival.may_have_run_before || retry::may_have_run(response) || response.is_success();
        if may_have_run && self.tool.effect().writes {
            text += MAY_HAVE_RUN;
        }
        if let Some((_, to)) = &arrival.became_get {
            text += &format!(
                "It was redirected to {}, and went on as a GET. ",
                self.link_without_pins(&address::display(to))
            );
        }
        text.extend(self.lack_of_credential(arrival));
        self.prepared.secrets.scrubbed(text) + &self.describe(response, ERROR_CHARS)
    }

    /// Why a request that was refused had no credential, if it had none.
    fn lack_of_credential(&self, Arrival { response, url, is_home, .. }: &Arrival) -> Option<String> {
        let (prepared, security) = (&self.prepared, &self.signature().inputs.security);
        if !matches!(response.status, Some(401 | 403)) {
            return None;
        } else if !is_home {
            return Some(format!(
                "It was redirected to {}, where no credential is sent. ",
                address::origin(url)
            ));
        } else if !prepared.attachments.is_empty() || prepared.oauth.is_some() {
            return None;
        }
        let why = match (prepared.has_credential, security.waived) {
            (true, true) => {
                "the spec says `security: []` of this operation. A credential with a `type` is sent all the same"
            }
            (true, false) => "the one in `auth` is for none of this operation's security schemes",
            (false, _) if response.status == Some(401) => "none was given in `auth`",
            (false, _) => return None,
        };
        Some(format!("No credential was sent, because {why}. "))
    }

    pub(in crate::call) fn describe(&self, response: &Response, room: usize) -> String {
        let (api, secrets) = (&self.tool.api, &self.prepared.secrets);
        let room = room.min(api.max_result_chars() / 2);
        describe_failure(response, secrets, room, self.host.now(), api.options.language)
    }
}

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
            let wait = rate_limit::wait(response, now)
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
                response.header("content-type").is_some_and(|media_type| media_type.contains("html"))
                    || text.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"));
            clip(if is_page { prose::of_page(&text, room) } else { text.trim().to_owned() }, room)
        }
        Body::Binary => clip(secrets.scrubbed(legible(&response.body, response).unwrap_or_default()), room),
        Body::Empty => String::new(),
    }
}
