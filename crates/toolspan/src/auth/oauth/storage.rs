//! A refresh token that is behind a reference, which other processes may share.

use super::lineage;
use super::session::{Fingerprint, SharedSession, fingerprint};
use crate::machine::Host;
use crate::secret_store::{self, Reference, config_url, file_url};
use crate::{Result, claim};

/// The right, among all processes, to spend or store a refresh token. It is empty where nobody shares that.
pub(super) struct Turn(Option<claim::Turn>);

impl Turn {
    pub async fn end(self) {
        if let Some(turn) = self.0 {
            turn.end().await;
        }
    }
}

pub(super) fn is_writable(reference: &str) -> bool {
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
    // Where no claim can be made at all, going on without one is the best that is left.
    let mut turn = None;
    for url in turn_urls(host, &reference).await {
        if let Ok(taken) = claim::Turn::take(host, &url, longest_wait).await {
            turn = Some(taken?);
            break;
        }
    }
    let stored = secret_store::find(host, &reference).await.ok();
    if session.lock().catch_up(stored) {
        let token = session.lock().refresh_token.clone();
        let lineage = lineage_of(host, Some(&reference), token.as_deref()).await;
        session.lock().lineage = lineage;
    }
    Some(Turn(turn))
}

/// Where to claim the turn, best first. A file's own folder is all that two users or two containers have in common.
async fn turn_urls(host: &Host, reference: &str) -> Vec<String> {
    let mut urls = Vec::new();
    if let Some(Reference::File(path)) = Reference::parse(reference)
        && let Ok(url) = file_url(host, path).await
    {
        urls.push(format!("{}.refresh", claim::behind_links(host, &url).await.unwrap_or(url)));
    }
    // Hosts escape a URL differently.
    let name =
        urls.first().map_or_else(|| reference.to_owned(), |url| crate::machine::file::display_path(url));
    urls.extend(config_url(host, &format!("refresh-{:016x}", fingerprint(&name))).await);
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
    let lineage = session.lock().lineage;
    if let Some(lineage) = lineage {
        lineage::record(host, lineage, token).await;
    }
    Ok(())
}
