//! What this process knows of one sign-in: its refresh token, and the access tokens that were got with it.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::machine::Response;
use crate::options::{ClientAuth, Credential};

/// A token is renewed this long before it expires, or when nine tenths of a short life are over.
const EARLY_SECONDS: f64 = 30.0;
const MOST_ACCESS_TOKENS: usize = 64;

pub(super) type SharedSession = Arc<Mutex<Session>>;
pub(super) type SharedAccess = Arc<Mutex<AccessState>>;

/// Tells one token from another, and cannot be used in its place.
pub(super) type Fingerprint = u64;

pub(super) fn fingerprint(token: &str) -> Fingerprint {
    xxhash_rust::xxh64::xxh64(token.as_bytes(), 0)
}

#[derive(Default)]
pub(super) struct Session {
    /// The newest one.
    pub refresh_token: Option<String>,
    /// The reference that the refresh token was read from.
    pub kept_at: Option<String>,
    /// Set for a server's user, whose tokens are kept in its store.
    pub user: Option<Place>,
    /// The same for all the refresh tokens that descend from one sign-in.
    pub lineage: Option<Fingerprint>,
    /// The refresh tokens that belong to this sign-in.
    known: BTreeSet<Fingerprint>,
    /// Those that must never be sent again, even if the reference still leads to one.
    spent: BTreeSet<Fingerprint>,
    /// One that another process has stored, for the case that the reference cannot be read again.
    last_seen: Option<String>,
    pub storing: Saving,
    pub handing_over: Saving,
    /// Some call is fetching a token, or saving one. Those that need a new token wait for it.
    pub is_leased: bool,
    /// A machine that tries to save the refresh token again is waiting for its time.
    pub is_retry_scheduled: bool,
    /// A new refresh token has found no callback to take it.
    pub has_no_taker: bool,
    pub has_warned_of_loss: bool,
    accesses: Vec<(Credential, SharedAccess)>,
}

/// Where a user's tokens are kept, and which version of them the session has.
#[derive(Clone)]
pub(super) struct Place {
    pub key: String,
    pub version: Version,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Version {
    /// Random, for each sign-in.
    pub sign_in: String,
    /// How many refreshes there have been since.
    pub generation: u64,
}

/// How far the newest refresh token is on its way to one of the places that keep it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Saving {
    #[default]
    Done,
    Due,
    /// The user has been warned.
    Failed,
}

impl Session {
    pub fn new(refresh_token: Option<&str>) -> Self {
        let mut session = Self { refresh_token: refresh_token.map(str::to_owned), ..Self::default() };
        session.known.extend(refresh_token.map(fingerprint));
        session
    }

    pub fn user_key(&self) -> Option<String> {
        Some(self.user.as_ref()?.key.clone())
    }

    /// A user has one access token, since all that could make another differ is in their key.
    pub fn user_access(&mut self) -> SharedAccess {
        self.access_for(Credential::default())
    }

    pub fn knows(&self, refresh_token: Fingerprint) -> bool {
        self.known.contains(&refresh_token)
    }

    /// A fetch would spend a refresh token, or take a turn that must be ended.
    pub fn has_something_to_lose(&self) -> bool {
        self.refresh_token.is_some() || self.kept_at.is_some()
    }

    pub fn is_unsaved(&self) -> bool {
        self.storing != Saving::Done || self.handing_over != Saving::Done
    }

    /// The server has replaced the refresh token.
    pub fn rotate(&mut self, token: String) {
        self.replace(token, Saving::Due);
    }

    /// The refresh token no longer works.
    pub fn spend(&mut self) {
        if let Some(token) = self.refresh_token.take() {
            self.ignore(&token);
        }
        (self.storing, self.handing_over) = (Saving::Done, Saving::Done);
    }

    /// Keeps `text` from ever being taken for a newer token.
    pub fn ignore(&mut self, text: &str) {
        self.known.insert(fingerprint(text));
        self.spent.insert(fingerprint(text));
    }

    /// Another process has stored this token, which descends from the same sign-in.
    pub fn recognise(&mut self, token: &str) {
        self.known.insert(fingerprint(token));
        self.last_seen = Some(token.to_owned());
    }

    /// Takes up what the reference leads to now, if that is newer. True if it was.
    pub fn catch_up(&mut self, stored: Option<String>) -> bool {
        let last_seen = self.last_seen.take();
        let Some(token) = stored.or(last_seen) else { return false };
        if self.refresh_token.as_ref() == Some(&token) || self.spent.contains(&fingerprint(&token)) {
            return false;
        }
        // It may be from a new sign-in, and then the one before is not spent.
        self.refresh_token = None;
        self.replace(token, Saving::Done);
        true
    }

    fn replace(&mut self, token: String, saving: Saving) {
        self.spend();
        self.known.insert(fingerprint(&token));
        self.refresh_token = Some(token);
        (self.storing, self.handing_over) = (saving, saving);
    }

    /// Credentials that differ only in their scopes or their client's secret share a refresh token, but no access token.
    pub fn access_for(&mut self, credential: Credential) -> SharedAccess {
        if let Some((_, access)) = self.accesses.iter().find(|(known, _)| *known == credential) {
            return access.clone();
        }
        if self.accesses.len() == MOST_ACCESS_TOKENS {
            self.accesses.remove(0);
        }
        let access = SharedAccess::default();
        self.accesses.push((credential, access.clone()));
        access
    }
}

/// One credential's access token, and how fetching it has gone.
#[derive(Default)]
pub(super) struct AccessState {
    pub newest: Option<AccessToken>,
    /// The way of sending the client's secret that has worked.
    pub client_auth: Option<ClientAuth>,
    /// How many fetches have ended.
    pub fetches: u64,
    /// The response of the last fetch, if it failed.
    pub failure: Option<Response>,
}

impl AccessState {
    pub fn record(&mut self, fetched: Result<AccessToken, Response>) {
        self.fetches += 1;
        match fetched {
            Ok(access) => (self.newest, self.failure) = (Some(access), None),
            Err(failure) => self.failure = Some(failure),
        }
    }
}

pub(super) struct AccessToken {
    pub token: String,
    pub renew_at: f64,
    pub expires_at: f64,
}

impl AccessToken {
    /// `life` is in seconds from `asked_at`.
    pub fn new(token: String, asked_at: f64, life: f64) -> Self {
        let expires_at = asked_at + life;
        Self { token, renew_at: expires_at - EARLY_SECONDS.min(life / 10.0), expires_at }
    }
}

/// The right to fetch or save a session's tokens. It passes on however the call ends.
pub(super) struct Lease<'a>(&'a SharedSession);

impl<'a> Lease<'a> {
    /// None while another call has it.
    pub fn take(session: &'a SharedSession) -> Option<Self> {
        let mut locked = session.lock();
        if locked.is_leased {
            return None;
        }
        locked.is_leased = true;
        Some(Self(session))
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.0.lock().is_leased = false;
    }
}
