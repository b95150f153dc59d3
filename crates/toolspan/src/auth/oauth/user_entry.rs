//! One user's tokens for one API, in the store that a server's replicas share.
//!
//! Unlike a reference, an entry has the access token too, so that one refresh serves every replica. Only a refresh or a
//! new sign-in replaces it. Nothing deletes it, since a server that is in trouble may call a good token invalid.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::session::{AccessToken, Place, Saving, Session, SharedSession, Version};
use crate::machine::{Host, Reply, Step, StoreAction, StoreStep};

/// A refresh that was begun and not stored may be in the hands of a replica that could not reach the store. It gets
/// this long to bring it, before the old token is sent again.
const GRACE_SECONDS: f64 = 10.0;
const POLL_SECONDS: f64 = 0.25;

/// What is stored. This is a format, so a field is never renamed or removed.
#[derive(Serialize, Deserialize)]
struct Entry {
    version: Version,
    access_token: Option<String>,
    /// In seconds since 1970, like `expires_at`. None is never.
    renew_at: Option<f64>,
    expires_at: Option<f64>,
    refresh_token: Option<String>,
    is_being_refreshed: bool,
}

impl Entry {
    fn of(session: &mut Session, place: &Place) -> Self {
        let state = session.user_access();
        let access = &state.lock().newest;
        let if_finite = |time: f64| time.is_finite().then_some(time);
        Self {
            version: place.version.clone(),
            access_token: access.as_ref().map(|access| access.token.clone()),
            renew_at: access.as_ref().and_then(|access| if_finite(access.renew_at)),
            expires_at: access.as_ref().and_then(|access| if_finite(access.expires_at)),
            refresh_token: session.refresh_token.clone(),
            is_being_refreshed: false,
        }
    }

    fn is_older_than(&self, known: &Version) -> bool {
        self.version.sign_in == known.sign_in && self.version.generation < known.generation
    }

    fn access(&self) -> Option<AccessToken> {
        let expires_at = self.expires_at.unwrap_or(f64::INFINITY);
        // With nothing to renew it by, it serves to its end.
        let renew_at = self.renew_at.filter(|_| self.refresh_token.is_some()).unwrap_or(expires_at);
        Some(AccessToken { token: self.access_token.clone()?, renew_at, expires_at })
    }
}

/// The right, among all replicas, to change one entry.
pub(super) struct Turn {
    host: Host,
    key: String,
}

impl Turn {
    /// The caller is shielded, so that the turn is always ended.
    pub async fn take(host: &Host, key: &str) -> Result<Self, String> {
        ask(host, key, StoreAction::Lock).await?;
        Ok(Self { host: host.clone(), key: key.to_owned() })
    }

    pub async fn end(self) {
        _ = ask(&self.host, &self.key, StoreAction::Unlock).await;
    }
}

/// Once it has the turn, it reads the entry afresh.
pub(super) async fn take_turn(host: &Host, session: &SharedSession, key: &str) -> Result<Turn, String> {
    let mut given_up_on = None;
    loop {
        let turn = Turn::take(host, key).await?;
        let is_being_refreshed = read_afresh(host, session, key).await;
        let version = session.lock().user.as_ref().map(|place| place.version.clone());
        match is_being_refreshed {
            Ok(true) if version != given_up_on => turn.end().await,
            Ok(_) => return Ok(turn),
            Err(reason) => {
                turn.end().await;
                return Err(reason);
            }
        }
        if !wait_for_refresh(host, session, key).await? {
            given_up_on = version;
        }
    }
}

/// False if the refresh is not stored in time. It only reads, since the replica that has the tokens needs the turn.
async fn wait_for_refresh(host: &Host, session: &SharedSession, key: &str) -> Result<bool, String> {
    let grace_ends = host.now() + GRACE_SECONDS;
    while host.now() < grace_ends {
        host.sleep(POLL_SECONDS).await;
        if host.is_cancelled() {
            return Err("the call was cancelled".to_owned());
        }
        if !read_afresh(host, session, key).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Takes up the stored tokens, unless the session has newer ones. True if another's refresh has yet to be stored.
pub(super) async fn read_afresh(host: &Host, session: &SharedSession, key: &str) -> Result<bool, String> {
    let stored = match ask(host, key, StoreAction::Get).await? {
        // The parser's own message could quote a token.
        Some(content) => Some(
            serde_json::from_str::<Entry>(&content)
                .map_err(|_| "the user's tokens were stored by another version of toolspan")?,
        ),
        None => None,
    };
    let mut session = session.lock();
    let known = session.user.as_ref().map(|place| place.version.clone()).unwrap_or_default();
    if stored.as_ref().map_or(session.is_unsaved(), |entry| entry.is_older_than(&known)) {
        // The store has missed a write, or has gone back to a snapshot.
        if !session.is_unsaved() {
            session.storing = Saving::Due;
        }
        return Ok(false);
    }
    session.user_access().lock().newest = stored.as_ref().and_then(Entry::access);
    session.refresh_token = stored.as_ref().and_then(|entry| entry.refresh_token.clone());
    session.storing = Saving::Done;
    let version = stored.as_ref().map(|entry| entry.version.clone()).unwrap_or_default();
    session.user = Some(Place { key: key.to_owned(), version });
    Ok(stored.is_some_and(|entry| entry.is_being_refreshed))
}

/// Stores the session's tokens. The caller has the turn.
pub(super) async fn write(
    host: &Host,
    session: &SharedSession,
    is_being_refreshed: bool,
) -> Result<(), String> {
    let Some(place) = session.lock().user.clone() else { return Ok(()) };
    let entry = Entry { is_being_refreshed, ..Entry::of(&mut session.lock(), &place) };
    ask(host, &place.key, StoreAction::Put { content: json!(entry).to_string() }).await.map(drop)
}

async fn ask(host: &Host, key: &str, action: StoreAction) -> Result<Option<String>, String> {
    let is_read = matches!(action, StoreAction::Get);
    match host.ask(Step::UserStore(StoreStep { key: key.to_owned(), action })).await {
        Reply::Secret(content) => Ok(Some(content)),
        Reply::Missing => Ok(None),
        Reply::Continue if !is_read => Ok(None),
        Reply::Failed(reason) => Err(reason),
        _ => Err("this host has no store for users' tokens".to_owned()),
    }
}
