//! How long a server asks us to wait.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::machine::Response;
use crate::spelling::fold;

/// A larger number is a time since 1970, and not a number of seconds to wait.
const EPOCH_SECONDS: f64 = 1e9;
const EPOCH_MILLISECONDS: f64 = 1e12;

/// One of the limits that an answer's headers report.
struct Limit<'a> {
    reset: &'a str,
    is_in_milliseconds: bool,
    remaining: Option<f64>,
}

impl Limit<'_> {
    fn is_spent(&self) -> bool {
        self.remaining.is_some_and(|left| left <= 0.0)
    }

    fn seconds_left(&self, now: f64) -> Option<f64> {
        match self.reset.parse::<f64>() {
            Ok(span @ 0.0..EPOCH_MILLISECONDS) if self.is_in_milliseconds => Some(span / 1000.0),
            _ => seconds_until(self.reset, now),
        }
    }
}

/// GitHub answers 403 when a limit is spent.
pub(crate) fn is_limited(response: &Response) -> bool {
    response.status == Some(429)
        || (response.status == Some(403) && limits(response).iter().any(Limit::is_spent))
}

/// In seconds. A time of day is measured against the server's own clock where it gives that.
pub(crate) fn wait(response: &Response, now: f64) -> Option<f64> {
    let now = response.header("date").and_then(date).unwrap_or(now);
    let asked = |name, is_in_milliseconds| {
        Limit { reset: response.header(name)?, is_in_milliseconds, remaining: None }.seconds_left(now)
    };
    let reset = || {
        // A limit that has room left is not the one that was hit.
        let hit = limits(response).into_iter().filter(|limit| limit.is_spent() || limit.remaining.is_none());
        hit.filter_map(|limit| limit.seconds_left(now)).reduce(f64::max)
    };
    asked("retry-after", false)
        .or_else(|| asked("retry-after-ms", true))
        .or_else(|| is_limited(response).then(reset).flatten())
}

fn limits(response: &Response) -> Vec<Limit<'_>> {
    let mut limits = Vec::new();
    for (name, value) in &response.headers {
        let name = fold(name);
        if name == "ratelimit" {
            // The IETF's drafts have `"day";r=9;t=800, "minute";r=0;t=30`, and before that `remaining=0, reset=30`.
            limits.extend(value.split(',').filter_map(|policy| in_fields(policy, ';', ["t", "r"])));
            limits.extend(in_fields(value, ',', ["reset", "remaining"]));
        } else if name.contains("ratelimit") && name.contains("reset") {
            let is_in_milliseconds = name.ends_with("resetms");
            let twin =
                name.replace("resetafter", "reset").replace("resetms", "reset").replace("reset", "remaining");
            let counts = response.headers.iter().find(|(other, _)| fold(other) == twin);
            let mut counts = counts.into_iter().flat_map(|(_, counts)| counts.split(','));
            // Brave lists its limits in one header, but a date has a comma of its own.
            let is_date = date(value).is_some();
            for reset in value.split(|c| c == ',' && !is_date) {
                let remaining = counts.next().and_then(|count| count.trim().parse().ok());
                limits.push(Limit { reset: reset.trim(), is_in_milliseconds, remaining });
            }
        }
    }
    limits
}

fn in_fields<'a>(text: &'a str, separator: char, [reset, remaining]: [&str; 2]) -> Option<Limit<'a>> {
    let field =
        |name: &str| text.split(separator).find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='));
    let remaining = field(remaining).and_then(|count| count.parse().ok());
    Some(Limit { reset: field(reset)?, is_in_milliseconds: false, remaining })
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
    // Jira leaves out the seconds.
    let in_full = |text: &str| humantime::parse_rfc3339(&text.replace('Z', ":00Z")).ok();
    let time: SystemTime = httpdate::parse_http_date(text)
        .ok()
        .or(humantime::parse_rfc3339(text).ok())
        .or_else(|| in_full(text))?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
}
