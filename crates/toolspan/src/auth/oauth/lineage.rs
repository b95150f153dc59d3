//! Tells a refresh token that another process has rotated from one of a new sign-in.
//!
//! After a new sign-in, perhaps as another user, the old access token must go at once. After a rotation it still
//! serves, and dropping it would have the processes refresh each other's tokens at every call. So each rotation is noted
//! in a file, a line for each sign-in: the fingerprints of its first token and of its newest. A note that is lost costs
//! one refresh.

use super::session::{Fingerprint, fingerprint};
use crate::claim::{self, Mode};
use crate::machine::Host;
use crate::secret_store::config_url;

const FILE: &str = "rotations";
const MOST_LINES: usize = 1024;

/// The fingerprint of the first token that `token` is known to descend from.
pub(super) async fn of(host: &Host, token: &str) -> Fingerprint {
    let content = match config_url(host, FILE).await {
        Ok(url) => host.read_file(&url).await.ok().flatten(),
        Err(_) => None,
    };
    let own = fingerprint(token);
    parse(content).iter().find(|line| line.newest == own).map_or(own, |line| line.first)
}

pub(super) async fn record(host: &Host, first: Fingerprint, token: &str) {
    let Ok(url) = config_url(host, FILE).await else { return };
    let change = |content| async move {
        let mut lines = parse(content);
        lines.retain(|line| line.first != first);
        lines.insert(0, Line { first, newest: fingerprint(token) });
        let mut text = String::new();
        for Line { first, newest } in lines.iter().take(MOST_LINES) {
            text.push_str(&format!("{first:016x} {newest:016x}\n"));
        }
        Ok((text.into_bytes(), ()))
    };
    claim::update(host, &url, Mode::Private, change).await.ok();
}

struct Line {
    first: Fingerprint,
    newest: Fingerprint,
}

fn parse(content: Option<Vec<u8>>) -> Vec<Line> {
    let number = |hex| Fingerprint::from_str_radix(hex, 16).ok();
    let content = content.unwrap_or_default();
    let text = String::from_utf8_lossy(&content);
    let pairs = text.lines().filter_map(|line| line.split_once(' '));
    pairs
        .filter_map(|(first, newest)| Some(Line { first: number(first)?, newest: number(newest)? }))
        .collect()
}
