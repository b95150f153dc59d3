//! When a request is sent again, and after how long.

use std::hash::BuildHasher;

use super::rate_limit;
use crate::machine::{Failure, Response};

const FIRST_BACKOFF: f64 = 0.25;
const LONGEST_BACKOFF: f64 = 8.0;
/// A longer wait is the model's to know about, not ours to sleep through.
const LONGEST_WAIT: f64 = 30.0;

/// Whether the server may have acted on a request that did not succeed. A server can fail after its work
/// is done, and a gateway's error says nothing about the server behind it.
pub(crate) fn may_have_run(response: &Response) -> bool {
    match (&response.failure, response.status) {
        (Some((failure, _)), _) => matches!(failure, Failure::Timeout | Failure::Broken),
        (None, status) => matches!(status, Some(500..)),
    }
}

/// Seconds to wait before attempt `attempt + 1`, or none if there should be no such attempt.
pub(crate) fn delay(response: &Response, attempt: u32, is_idempotent: bool, now: f64) -> Option<f64> {
    // A timeout has had all the time that the program allowed.
    let is_transient = match (&response.failure, response.status) {
        (Some((failure, _)), _) => matches!(failure, Failure::Connect | Failure::Broken),
        (None, status) => matches!(status, Some(502..=504)) || rate_limit::is_limited(response),
    };
    if !is_transient || (may_have_run(response) && !is_idempotent) {
        return None;
    }
    let backoff = (FIRST_BACKOFF * 2_f64.powi(attempt.min(16) as i32 - 1)).min(LONGEST_BACKOFF);
    let jitter = foldhash::quality::FixedState::default().hash_one(now.to_bits()) as f64 / u64::MAX as f64;
    match rate_limit::wait(response, now) {
        Some(asked) => (asked <= LONGEST_WAIT).then_some(asked + jitter * FIRST_BACKOFF / 2.0),
        None => Some(backoff * (1.0 + jitter / 2.0)),
    }
}
