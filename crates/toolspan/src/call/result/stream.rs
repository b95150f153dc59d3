//! Answers that need not end, such as a watch. What arrived in the time or room that one had is its answer.

use serde::de::IgnoredAny;
use url::Url;

use crate::machine::{Failure, Response};
use crate::media;

pub(super) const UNENDED: &str = "[The stream had not ended when reading stopped.]";

const STREAM_TYPES: [&str; 4] = ["event-stream", "ndjson", "jsonl", "json-seq"];
const STREAM_PARAMETER: &str = "stream=";
const STREAM_SWITCHES: [&str; 3] = ["watch", "follow", "stream"];

/// If `response` is a stream that we stopped reading, makes its whole lines the answer, and says so.
pub(super) fn settle(response: &mut Response, url: &Url) -> bool {
    let was_stopped = matches!(response.failure, Some((Failure::Timeout | Failure::Refused, _)));
    if !was_stopped || !response.is_success() || response.spooled.is_some() || !is_stream(response, url) {
        return false;
    }
    response.failure = None;
    // The last line may have been cut anywhere, even inside a secret.
    response.body.truncate(memchr::memrchr(b'\n', &response.body).map_or(0, |at| at + 1));
    true
}

/// What marks the type of an answer from `url` as a stream's, as far as that can be told before it comes.
pub(in crate::call) fn marks(url: &Url) -> Vec<&'static str> {
    // The empty mark is in every type.
    if is_switched_on(url) { vec![""] } else { [&STREAM_TYPES[..], &[STREAM_PARAMETER]].concat() }
}

fn is_switched_on(url: &Url) -> bool {
    url.query_pairs().any(|(name, value)| {
        STREAM_SWITCHES.contains(&name.as_ref()) && matches!(value.as_ref(), "true" | "1")
    })
}

/// Kubernetes and Docker label their events as plain JSON.
fn is_stream(response: &Response, url: &Url) -> bool {
    let label = response.header("content-type").unwrap_or_default();
    let essence = media::essence(label);
    if STREAM_TYPES.iter().any(|end| essence.ends_with(end)) || label.contains(STREAM_PARAMETER) {
        return true;
    } else if response.header("content-length").is_some() || !media::is_text(&essence) {
        return false;
    }
    let first_line = memchr::memchr(b'\n', &response.body).map(|at| &response.body[..at]);
    let starts_with_event = first_line.is_some_and(|line| serde_json::from_slice::<IgnoredAny>(line).is_ok());
    is_switched_on(url) || (media::is_json(&essence) && starts_with_event)
}
