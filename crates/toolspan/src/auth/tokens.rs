//! OAuth 2 tokens, kept per credential and shared by the calls that use it.

use std::num::NonZero;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use crate::limits;
use crate::machine::Response;
use crate::options::{ClientAuth, Credential};

pub(crate) type SharedToken = Arc<Mutex<TokenState>>;

#[derive(Default)]
pub(crate) struct TokenState {
    pub access: Option<Access>,
    /// The newest refresh token that the server has given.
    pub refresh: Option<String>,
    /// The vault does not have that token yet.
    pub must_store: bool,
    /// The program has not taken that token yet.
    pub must_hand_over: bool,
    /// The way of sending the client's secret that has worked.
    pub client_auth: Option<ClientAuth>,
    /// Some call is fetching a token, or saving a rotated one. Those that need a new token wait for it.
    pub is_fetching: bool,
    /// How many fetches have ended.
    pub fetches: u64,
    /// The response of the last fetch, if it failed.
    pub failure: Option<Response>,
}

pub(crate) struct Access {
    pub token: String,
    pub renew_at: f64,
    pub expires_at: f64,
}

/// Keyed by the whole credential, secrets included, so that no two users can meet in it.
pub(crate) struct TokenCache(Mutex<LruCache<Credential, SharedToken>>);

impl Default for TokenCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::sparse(const { NonZero::new(limits::CACHED_TOKENS).unwrap() })))
    }
}

impl TokenCache {
    pub fn get(&self, credential: &Credential) -> SharedToken {
        self.0.lock().get_or_insert_ref(credential, SharedToken::default).clone()
    }

    /// A program that stores a rotated refresh token comes back with it, and should find the same access token.
    pub fn alias(&self, credential: Credential, token: &SharedToken) {
        self.0.lock().put(credential, token.clone());
    }
}

/// The right to fetch or save a token. It passes on however the call ends, a cancellation included.
pub(super) struct Lease<'a>(pub &'a SharedToken);

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.0.lock().is_fetching = false;
    }
}
