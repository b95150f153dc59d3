//! Gets and renews OAuth 2 access tokens (RFC 6749).
//!
//! A refresh token may work only once, so the answer to a refresh must never be lost:
//!
//! ```text
//! lease ─▶ turn ─▶ read afresh ─▶ refresh ─▶ store ─▶ hand over ─▶ end the turn
//! ```
//!
//! The lease keeps out this process's other calls, and the turn keeps out other processes. All of it is shielded from
//! cancellation. What could not be stored or handed over is tried again until that works.

mod cache;
mod endpoint;
mod keeper;
#[cfg(feature = "vault")]
mod lineage;
mod session;
#[cfg(feature = "vault")]
mod storage;
#[cfg(not(feature = "vault"))]
#[path = "no_storage.rs"]
mod storage;
mod token_request;

use std::sync::{Arc, OnceLock};

pub use cache::TokenCache;
use keeper::Keeper;
use session::{AccessToken, Lease, Session, SharedSession};
use token_request::Issued;
use url::Url;

use crate::machine::{Failure, Host, Response, Step};
use crate::model::{Scheme, Security};
use crate::options::{Credential, Grant, Language};
use crate::redact::Secrets;
use crate::transport::Transport;

const SHORTEST_POLL_SECONDS: f64 = 0.01;
const LONGEST_POLL_SECONDS: f64 = 0.1;
/// Enough to outlast the turn of a process that has died, however short the timeout of a request.
const SHORTEST_WAIT_SECONDS: f64 = 15.0;

/// An OAuth 2 credential that has what its grant needs.
pub(crate) struct OAuth {
    pub credential: Credential,
    /// It came with a call, and so perhaps from an end user.
    pub is_per_call: bool,
    /// The reference that its refresh token was read from.
    pub kept_at: Option<String>,
    grant: Grant,
    place: OnceLock<Place>,
}

impl OAuth {
    /// The error says what the credential lacks.
    pub fn new(credential: Credential, language: Language) -> Result<Self, String> {
        let Credential { client_id, client_secret, refresh_token, username, password, .. } = &credential;
        let grant = credential.grant.unwrap_or(match (refresh_token, password) {
            (Some(_), _) => Grant::RefreshToken,
            (_, Some(_)) => Grant::Password,
            _ => Grant::ClientCredentials,
        });
        let needed: &[(&str, &Option<String>)] = match grant {
            Grant::ClientCredentials => &[("client_id", client_id), ("client_secret", client_secret)],
            Grant::Password => &[("username", username), ("password", password)],
            Grant::RefreshToken => &[("refresh_token", refresh_token)],
        };
        if let Some((name, _)) = needed.iter().find(|(_, field)| field.as_deref().is_none_or(str::is_empty)) {
            return Err(format!("needs `{}` for its grant", language.spell(name)));
        }
        Ok(Self { credential, is_per_call: false, kept_at: None, grant, place: OnceLock::new() })
    }
}

/// Where a credential's tokens are.
struct Place {
    session: SharedSession,
    /// Which of the session's access tokens is this credential's.
    slot: usize,
}

/// Finds the access token for one request.
pub(crate) struct Authorizer<'a> {
    pub host: &'a Host,
    pub transport: &'a Transport,
    pub tokens: &'a TokenCache,
    /// All that the spec declares.
    pub schemes: &'a [Arc<Scheme>],
    pub oauth: &'a OAuth,
    pub security: &'a Security,
    pub server: &'a Url,
    pub is_server_public_only: bool,
}

impl Authorizer<'_> {
    /// An access token other than `refused`, which is added to `secrets`. The error is the token endpoint's response.
    pub async fn token(&self, refused: Option<&str>, secrets: &mut Secrets) -> Result<String, Response> {
        let place = match self.oauth.place.get() {
            Some(place) => place,
            None => {
                let found = self.find_place().await;
                self.oauth.place.get_or_init(|| found)
            }
        };
        if place.session.lock().is_unsaved() {
            self.keeper(place).save_for_a_call(self.host).await;
        }
        let started = self.host.now();
        let fetches_before = place.session.lock().slots[place.slot].fetches;
        loop {
            if let Some(outcome) = self.look(place, fetches_before, refused, secrets) {
                return outcome;
            }
            let waited = self.host.now() - started;
            if self.host.is_cancelled() {
                return Err(Response::failed(Failure::Refused, "the call was cancelled"));
            } else if let Some(_lease) = Lease::take(&place.session) {
                self.renew(place, secrets).await;
            } else if waited > self.longest_wait() {
                return Err(Response::failed(
                    Failure::Connect,
                    "another call has been fetching it for too long",
                ));
            } else {
                let pause = (waited / 10.0).clamp(SHORTEST_POLL_SECONDS, LONGEST_POLL_SECONDS);
                self.host.ask(Step::Sleep(pause)).await;
            }
        }
    }

    /// None if a token has to be fetched first.
    fn look(
        &self,
        place: &Place,
        fetches_before: u64,
        refused: Option<&str>,
        secrets: &mut Secrets,
    ) -> Option<Result<String, Response>> {
        let now = self.host.now();
        let Session { refresh_token, is_leased, slots, .. } = &mut *place.session.lock();
        let slot = &mut slots[place.slot];
        if let Some(token) = refresh_token {
            secrets.add(token);
        }
        let has_waited_for_a_fetch = slot.fetches != fetches_before;
        if !has_waited_for_a_fetch {
            slot.access.take_if(|access| Some(access.token.as_str()) == refused);
        }
        let serves = |access: &&AccessToken| match (has_waited_for_a_fetch, &slot.failure) {
            // What was fetched while this call waited is its answer, however short-lived.
            (true, None) => true,
            // A token that is only due for renewal serves if that has just failed, or is under way.
            (true, Some(_)) => now < access.expires_at,
            (false, _) if *is_leased => now < access.expires_at,
            (false, _) => now < access.renew_at,
        };
        if let Some(access) = slot.access.as_ref().filter(serves) {
            secrets.add(&access.token);
            return Some(Ok(access.token.clone()));
        }
        slot.failure.clone().filter(|_| has_waited_for_a_fetch).map(Err)
    }

    /// The caller holds the lease.
    async fn renew(&self, place: &Place, secrets: &mut Secrets) {
        let (host, keeper) = (self.host, self.keeper(place));
        let must_finish = place.session.lock().has_something_to_lose();
        let _shield = must_finish.then(|| host.shield());
        let Some(turn) = keeper.take_turn(host, self.longest_wait()).await else {
            if !host.is_cancelled() {
                let failure =
                    Response::failed(Failure::Connect, "another process has been fetching it for too long");
                place.session.lock().slots[place.slot].record(Err(failure));
            }
            return;
        };
        if !host.is_cancelled() {
            self.fetch(place, secrets).await;
        }
        keeper.save(host).await;
        turn.end().await;
    }

    async fn fetch(&self, place: &Place, secrets: &mut Secrets) {
        let refresh_token = place.session.lock().refresh_token.clone();
        let mut issued = self.request_token(place, refresh_token.as_deref(), secrets).await;
        let has_other_grant = self.oauth.grant != Grant::RefreshToken;
        let is_refused =
            issued.access.as_ref().is_err_and(|refusal| matches!(refusal.status, Some(400 | 401)));
        if refresh_token.is_some() && has_other_grant && is_refused {
            place.session.lock().spend();
            issued = self.request_token(place, None, secrets).await;
        }
        let Issued { access, refresh_token: new } = issued;
        let rotated = new.filter(|new| Some(new) != refresh_token.as_ref());
        if let Some(token) = &rotated {
            secrets.add(token);
            if self.oauth.is_per_call && self.oauth.credential.refresh_token.is_some() {
                self.tokens
                    .alias(Credential { refresh_token: Some(token.clone()), ..self.key() }, &place.session);
            }
        }
        let mut session = place.session.lock();
        session.slots[place.slot].record(access);
        if let Some(token) = rotated {
            session.rotate(token);
        }
    }

    async fn find_place(&self) -> Place {
        let key = self.key();
        let session = match self.tokens.find_own(&key, self.oauth.grant) {
            Some(session) => session,
            None if self.oauth.is_per_call => self.tokens.of_user(&key),
            None => {
                let kept_at = self.oauth.kept_at.clone().or_else(|| self.tokens.reference_of(&key));
                let lineage =
                    storage::lineage_of(self.host, kept_at.as_deref(), key.refresh_token.as_deref()).await;
                self.tokens.add_own(&key, self.oauth.grant, kept_at, lineage)
            }
        };
        let mut locked = session.lock();
        if self.oauth.kept_at.is_some() {
            locked.kept_at.clone_from(&self.oauth.kept_at);
        }
        let slot = locked.slot_for(Credential { refresh_token: None, ..key });
        drop(locked);
        Place { session, slot }
    }

    /// The providers of a catalog share a cache, and one credential may meet another token URL in each.
    fn key(&self) -> Credential {
        Credential { token_url: self.token_url().ok().map(String::from), ..self.oauth.credential.clone() }
    }

    fn keeper(&self, place: &Place) -> Keeper {
        Keeper {
            session: place.session.clone(),
            language: self.transport.language,
            is_irreplaceable: self.oauth.grant == Grant::RefreshToken,
        }
    }

    fn longest_wait(&self) -> f64 {
        let attempts = f64::from(self.transport.retries) + 1.0;
        (self.transport.timeout * attempts).max(SHORTEST_WAIT_SECONDS)
    }
}
