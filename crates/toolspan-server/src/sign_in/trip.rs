//! One trip of a browser to an authorization server and back. A cookie binds it to the browser that set out.

use std::time::Duration;

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use toolspan::sign_in::SignIn;
use url::form_urlencoded;

use super::link::Purpose;
use super::page::Page;
use super::{MINUTES, Party, SignIns};
use crate::random::random_text;
use crate::store::Key;

const SECONDS: u64 = MINUTES * 60;

#[derive(Serialize, Deserialize)]
pub(super) struct Trip {
    pub purpose: Purpose,
    /// What the core needs for the second step of the sign-in.
    pub pending: String,
    /// What the issuer's ID token must repeat. A trip to an API has none.
    pub nonce: Option<String>,
}

impl SignIns {
    pub(super) async fn send_to(
        &self,
        party: Party<'_>,
        begun: SignIn,
        purpose: Purpose,
        nonce: Option<String>,
    ) -> Result<Response, Page> {
        let SignIn { url, state, pending, .. } = begun;
        let secret = random_text().map_err(Page::Failed)?;
        let trip = Trip { purpose, pending, nonce };
        self.store.put(&key(party, &state, &secret), &trip, Some(Duration::from_secs(SECONDS))).await?;
        // With `Strict`, the browser would not bring it back from another site.
        let secure = if self.is_https() { "; Secure" } else { "" };
        let name = self.cookie_name(&state);
        let cookie = format!("{name}={secret}; Path=/; Max-Age={SECONDS}; HttpOnly; SameSite=Lax{secure}");
        Ok(([(header::SET_COOKIE, cookie)], Redirect::to(&url)).into_response())
    }

    /// The trip that this browser has come back from. It is given only once.
    pub(super) async fn receive_from(
        &self,
        party: Party<'_>,
        query: &str,
        headers: &HeaderMap,
    ) -> Result<Trip, Page> {
        let state = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "state");
        let (_, state) = state.ok_or(Page::UnknownBrowser)?;
        let secret = cookie(headers, &self.cookie_name(&state)).ok_or(Page::UnknownBrowser)?;
        self.store.take(&key(party, &state, secret)).await?.ok_or(Page::UnknownBrowser)
    }

    /// With `__Host-`, no other host of the domain can set it. Each trip has its own, since several may be under way.
    fn cookie_name(&self, state: &str) -> String {
        let prefix = if self.is_https() { "__Host-" } else { "" };
        format!("{prefix}toolspan-{state:.12}")
    }

    fn is_https(&self) -> bool {
        self.issuer.audience().scheme() == "https"
    }
}

fn key(party: Party, state: &str, secret: &str) -> Key {
    Key::new("trip", &[&party.segments().join("/"), state, secret])
}

/// The domain's other cookies need not be ASCII.
fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let pairs =
        headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    pairs
        .filter_map(|pair| str::from_utf8(pair).ok())
        .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}
