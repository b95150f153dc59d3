//! How long a server asks us to wait.

use std::time::{SystemTime, UNIX_EPOCH};

use super::Response;
use super::pages::fold;

/// A larger number is a time since 1970, and not a number of seconds to wait.
const EPOCH_SECONDS: f64 = 1e9;
const EPOCH_MILLISECONDS: f64 = 1e12;

/// GitHub answers 403 when a limit is spent.
pub(super) fn is_limited(response: &Response) -> bool {
    let is_spent = || limits(response).any(|(_, remaining)| remaining == Some("0"));
    response.status == Some(429) || (response.status == Some(403) && is_spent())
}

/// In seconds. A time of day is measured against the server's own clock where it gives that.
pub(super) fn wait(response: &Response, now: f64) -> Option<f64> {
    let now = response.header("date").and_then(date).unwrap_or(now);
    let asked = response.header("retry-after").and_then(|text| seconds_until(text, now));
    // A limit that has room left is not the one that was hit.
    let spent = limits(response).filter(|(_, remaining)| remaining.is_none_or(|left| left == "0"));
    let reset = || spent.filter_map(|(reset, _)| seconds_until(reset, now)).reduce(f64::max);
    asked.or_else(|| is_limited(response).then(reset).flatten())
}

/// For each limit that the headers report, when it resets and how much of it remains.
fn limits(response: &Response) -> impl Iterator<Item = (&str, Option<&str>)> {
    response.headers.iter().filter_map(|(name, value)| {
        let name = fold(name);
        if name == "ratelimit" {
            // The IETF's drafts have `"default";r=0;t=30` and `remaining=0, reset=30`.
            let pairs = || value.split([';', ',']).filter_map(|pair| pair.trim().split_once('='));
            let field =
                |names: [&str; 2]| pairs().find(|(key, _)| names.contains(key)).map(|(_, field)| field);
            return Some((field(["t", "reset"])?, field(["r", "remaining"])));
        } else if !name.contains("ratelimit") || !name.contains("reset") {
            return None;
        }
        let twin = name.replace("resetafter", "reset").replace("reset", "remaining");
        let remaining = response.headers.iter().find(|(other, _)| fold(other) == twin);
        Some((value.trim(), remaining.map(|(_, left)| left.trim())))
    })
}

fn seconds_until(text: &str, now: f64) -> Option<f64> {
    let seconds = match text.parse::<f64>() {
        Ok(time @ EPOCH_MILLISECONDS..) => time / 1000.0 - now,
        Ok(time @ EPOCH_SECONDS..) => time - now,
        Ok(seconds) => seconds,
        Err(_) => match date(text) {
            Some(time) => time - now,
            None => humantime::parse_duration(text).ok()?.as_secs_f64(),
        },
    };
    seconds.is_finite().then(|| seconds.max(0.0))
}

fn date(text: &str) -> Option<f64> {
    let time: SystemTime =
        httpdate::parse_http_date(text).ok().or_else(|| humantime::parse_rfc3339(text).ok())?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
}
