//! When a request is sent again, and after how long.

use std::hash::BuildHasher;
use std::time::UNIX_EPOCH;

use super::{Failure, Response};

const FIRST_BACKOFF: f64 = 0.25;
const LONGEST_BACKOFF: f64 = 8.0;
/// A longer wait is the model's to know about, not ours to sleep through.
const LONGEST_WAIT: f64 = 30.0;

/// Whether the server may have acted on a request that did not succeed. A gateway's error says nothing about
/// the server behind it; 429 is a refusal.
pub(super) fn may_have_run(response: &Response) -> bool {
    match (&response.failure, response.status) {
        (Some((failure, _)), _) => matches!(failure, Failure::Timeout | Failure::Broken),
        (None, status) => matches!(status, Some(502..=504)),
    }
}

/// Seconds to wait before attempt `attempt + 1`, or none if there should be no such attempt.
pub(super) fn delay(response: &Response, attempt: u32, is_idempotent: bool, now: f64) -> Option<f64> {
    // A timeout has had all the time that the program allowed.
    let is_transient = match (&response.failure, response.status) {
        (Some((failure, _)), _) => matches!(failure, Failure::Connect | Failure::Broken),
        (None, status) => matches!(status, Some(429 | 502..=504)),
    };
    if !is_transient || (may_have_run(response) && !is_idempotent) {
        return None;
    }
    let backoff = (FIRST_BACKOFF * 2_f64.powi(attempt.min(16) as i32 - 1)).min(LONGEST_BACKOFF);
    let jitter = foldhash::quality::FixedState::default().hash_one(now.to_bits()) as f64 / u64::MAX as f64;
    match retry_after(response, now) {
        Some(asked) => (asked <= LONGEST_WAIT).then_some(asked + jitter * FIRST_BACKOFF / 2.0),
        None => Some(backoff * (1.0 + jitter / 2.0)),
    }
}

/// The seconds that the server asks for. A date is measured against the server's own clock where it gives that.
pub(super) fn retry_after(response: &Response, now: f64) -> Option<f64> {
    let date = |text: &str| {
        Some(httpdate::parse_http_date(text).ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
    };
    let asked = response.header("retry-after")?;
    let seconds = asked
        .parse()
        .ok()
        .or_else(|| Some(date(asked)? - response.header("date").and_then(date).unwrap_or(now)));
    seconds.filter(|seconds: &f64| seconds.is_finite()).map(|seconds| seconds.max(0.0))
}
