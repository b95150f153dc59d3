//! A refresh token that is behind a reference, which other processes may share.

use super::lineage;
use super::session::{Fingerprint, SharedSession, fingerprint};
use crate::machine::Host;
use crate::machine::file::display_path;
use crate::secret_store::{self, Reference, config_url, file_url};
use crate::{Error, ErrorKind, Result, claim};

/// Bounds the work for a resolver that never gives the same token twice.
const MOST_TURNS: usize = 64;
const SIGN_IN_WAITS_SECONDS: f64 = 120.0;

/// The right, among all processes, to spend or store a refresh token. It is empty where nobody shares that.
pub(super) struct Turn(Option<claim::Turn>);

impl Turn {
    pub async fn end(self) {
        if let Some(turn) = self.0 {
            turn.end().await;
        }
    }
}

pub(crate) fn is_writable(reference: &str) -> bool {
    matches!(Reference::parse(reference), Some(Reference::Vault(_) | Reference::File(_)))
}

/// A resolver's store may be shared too, with the program's callback writing to it.
fn is_shared(reference: &str) -> bool {
    !matches!(Reference::parse(reference), None | Some(Reference::Env(_)))
}

/// None where the token is not shared.
pub(super) async fn lineage_of(
    host: &Host,
    kept_at: Option<&str>,
    token: Option<&str>,
) -> Option<Fingerprint> {
    let token = token.filter(|_| kept_at.is_some_and(is_shared))?;
    Some(lineage::of(host, token).await)
}

/// Once it has the turn, it reads the token afresh. None if another process keeps the turn for too long.
pub(super) async fn take_turn(host: &Host, session: &SharedSession, longest_wait: f64) -> Option<Turn> {
    let kept_at = session.lock().kept_at.clone();
    let Some(reference) = kept_at.filter(|reference| is_shared(reference)) else { return Some(Turn(None)) };
    // A resolver may give each user a token of their own, and they must not queue behind each other. So its turns are
    // at one token, and one that turns out to be replaced calls for another turn.
    let is_per_token = matches!(Reference::parse(&reference), Some(Reference::Resolver));
    let mut turns = 0;
    loop {
        let token = session.lock().refresh_token.clone().filter(|_| is_per_token);
        let turn = claim_turn(host, &reference, token.as_deref(), longest_wait).await?;
        let is_replaced = read_afresh(host, session, &reference).await;
        turns += 1;
        if !(is_per_token && is_replaced) || turns == MOST_TURNS {
            return Some(turn);
        }
        turn.end().await;
    }
}

async fn claim_turn(host: &Host, reference: &str, token: Option<&str>, longest_wait: f64) -> Option<Turn> {
    for url in turn_urls(host, reference, token).await {
        if let Ok(taken) = claim::Turn::take(host, &url, longest_wait).await {
            return Some(Turn(Some(taken?)));
        }
    }
    // Where no claim can be made at all, going on without one is the best that is left.
    Some(Turn(None))
}

/// True if the reference leads to a newer token, which is the session's from now on.
async fn read_afresh(host: &Host, session: &SharedSession, reference: &str) -> bool {
    let stored = secret_store::find(host, reference).await.ok();
    if !session.lock().catch_up(stored) {
        return false;
    }
    let token = session.lock().refresh_token.clone();
    let lineage = lineage_of(host, Some(reference), token.as_deref()).await;
    session.lock().lineage = lineage;
    true
}

/// Where to claim the turn, best first. A file's own folder is all that two users or two containers have in common.
async fn turn_urls(host: &Host, reference: &str, token: Option<&str>) -> Vec<String> {
    let mut urls = Vec::new();
    if let Some(Reference::File(path)) = Reference::parse(reference)
        && let Ok(url) = file_url(host, path).await
    {
        urls.push(format!("{}.refresh", claim::behind_links(host, &url).await.unwrap_or(url)));
    }
    // Hosts escape a URL differently.
    let path = urls.first().map(|url| display_path(url));
    let name = token.or(path.as_deref()).unwrap_or(reference);
    urls.extend(config_url(host, &format!("refresh-{:016x}", fingerprint(name))).await);
    urls
}

/// Stores the session's new token where its reference leads, if that can be written. The caller has the turn.
pub(super) async fn write(host: &Host, session: &SharedSession, token: &str) -> Result<()> {
    let Some(reference) = session.lock().kept_at.clone() else { return Ok(()) };
    if let Err(error) = secret_store::replace(host, &reference, token).await {
        // Half of a token must not be taken for another process's newer one.
        if let Ok(left) = secret_store::find(host, &reference).await {
            session.lock().ignore(&left);
        }
        return Err(error);
    }
    Ok(())
}

/// Stores the token of a new sign-in. The turn keeps a refresh that is under way from putting the old one's back.
pub(crate) async fn replace_token(host: &Host, reference: &str, token: &str) -> Result<()> {
    let turn = claim_turn(host, reference, None, SIGN_IN_WAITS_SECONDS).await.ok_or_else(|| {
        Error::new(
            ErrorKind::SignInFailed,
            format!("Cannot store {reference}: another process is still refreshing it"),
        )
    })?;
    let stored = secret_store::replace(host, reference, token).await;
    turn.end().await;
    stored
}

/// Lets other processes know that `token` is of the same sign-in as the one before it.
pub(super) async fn note_rotation(host: &Host, session: &SharedSession, token: &str) {
    let lineage = session.lock().lineage;
    if let Some(lineage) = lineage {
        lineage::record(host, lineage, token).await;
    }
}
