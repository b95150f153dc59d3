//! What is particular to renewing the tokens of a server's user, who is asked to sign in when none works.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;

use super::answer::Answer;
use super::endpoint::declared_metadata_url;
use super::session::{AccessToken, Place, Saving, Session, SharedSession, Version};
use super::user_entry::{self, Turn};
use super::{Authorizer, SIGN_IN_NEEDED, Tokens};
use crate::machine::{Failure, Host, Response};
use crate::options::Credential;
use crate::redact::Secrets;

/// Refusals that a new sign-in would not cure.
const NOT_THE_USERS_FAULT: [&str; 5] = [
    "invalid_client",
    "incorrect_client_credentials",
    "server_error",
    "temporarily_unavailable",
    "slow_down",
];

/// Whose tokens they are, and where they may be sent.
#[derive(Clone)]
pub(crate) struct Holder {
    pub user: String,
    pub api_origin: String,
}

impl Authorizer<'_> {
    /// What a user's tokens are stored under. It has all that decides where they go and what they allow, so after an
    /// edit to any of that they are not found.
    pub fn store_key(&self, Holder { user, api_origin }: &Holder) -> String {
        let Credential { client_id, issuer, scopes, params, authorization_params, .. } =
            &self.oauth.credential;
        let token_urls =
            [false, true].map(|is_refresh| Some(String::from(self.token_url(is_refresh).ok()??.url)));
        let metadata_url =
            token_urls[0].is_none().then(|| (issuer, declared_metadata_url(self.security, self.schemes)));
        let targets =
            ["audience", "resource"].map(|name| authorization_params.get(name).or(params.get(name)));
        let mut scopes: Vec<&String> = scopes.iter().collect();
        scopes.sort();
        json!([user, api_origin, client_id, token_urls, metadata_url, scopes, targets]).to_string()
    }

    pub(super) fn find_user_tokens(&self, holder: &Holder) -> Tokens {
        let session = self.tokens.of_user(self.store_key(holder));
        let access = session.lock().user_access();
        Tokens { session, access }
    }

    /// Most often another replica has the token already, and reading that needs no turn. True if nothing is left to do.
    pub(super) async fn renew_from_store(&self, tokens: &Tokens, refused: Option<&str>) -> bool {
        let Some(key) = tokens.session.lock().user_key() else { return false };
        match user_entry::read_afresh(self.host, &tokens.session, &key).await {
            Ok(_) => self.ends_without_refresh(tokens, refused),
            Err(reason) => {
                tokens.access.lock().record(Err(Response::failed(Failure::Refused, reason)));
                true
            }
        }
    }

    /// The caller has the turn, and saves the session afterwards.
    pub(super) async fn fetch_for_user(&self, tokens: &Tokens, refused: Option<&str>, secrets: &mut Secrets) {
        if self.ends_without_refresh(tokens, refused) {
            return;
        }
        // This also keeps a token from being spent while its successor could not be stored.
        if let Err(reason) = user_entry::write(self.host, &tokens.session, true).await {
            return tokens.access.lock().record(Err(Response::failed(Failure::Refused, reason)));
        }
        let before = tokens.session.lock().refresh_token.clone();
        self.fetch(tokens, secrets).await;
        let has_access = tokens.access.lock().failure.is_none();
        if has_access || tokens.session.lock().refresh_token != before {
            return tokens.session.lock().count_refresh();
        }
        _ = user_entry::write(self.host, &tokens.session, false).await;
    }

    /// What a call fails with after an answer that has no access token. `shown` is that answer, fit to be shown.
    pub(super) fn failure_of_refresh(&self, answer: &Answer, shown: Response) -> Response {
        let is_others_fault =
            answer.field("error").is_some_and(|code| NOT_THE_USERS_FAULT.contains(&code.as_str()));
        if self.oauth.holder.is_some() && answer.is_refusal() && !is_others_fault {
            sign_in_needed()
        } else {
            shown
        }
    }

    /// Ends the renewal if the session's access token serves, or if there is nothing to refresh it with.
    fn ends_without_refresh(&self, tokens: &Tokens, refused: Option<&str>) -> bool {
        let (session, mut state) = (tokens.session.lock(), tokens.access.lock());
        state.newest.take_if(|access| Some(access.token.as_str()) == refused);
        match state.newest.take_if(|access| self.host.now() < access.renew_at) {
            Some(access) => state.record(Ok(access)),
            None if session.refresh_token.is_none() => state.record(Err(sign_in_needed())),
            None => return false,
        }
        true
    }
}

impl Session {
    fn count_refresh(&mut self) {
        if let Some(place) = &mut self.user {
            place.version.generation += 1;
        }
        // The program's `on_refresh_token` is for its own tokens.
        (self.storing, self.handing_over) = (Saving::Due, Saving::Done);
    }
}

fn sign_in_needed() -> Response {
    Response::failed(Failure::Refused, SIGN_IN_NEEDED)
}

/// Stores the tokens of a new sign-in, in place of any from an earlier one.
pub(crate) async fn keep_sign_in(
    host: &Host,
    key: String,
    tokens: super::sign_in::Tokens,
) -> Result<(), String> {
    let version =
        Version { sign_in: format!("{:032x}", u128::from_le_bytes(host.random().await)), generation: 0 };
    let mut session = Session::new(tokens.refresh_token.as_deref());
    let life = tokens.expires_at.map_or(f64::INFINITY, |end| end - host.now());
    session.user_access().lock().record(Ok(AccessToken::new(tokens.access_token, host.now(), life)));
    session.user = Some(Place { key: key.clone(), version });
    let session: SharedSession = Arc::new(Mutex::new(session));

    let _shield = host.shield();
    let turn = Turn::take(host, &key).await?;
    let written = user_entry::write(host, &session, false).await;
    turn.end().await;
    written
}
