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

mod answer;
mod cache;
#[cfg(feature = "sign-in")]
mod discovery;
mod endpoint;
#[cfg(feature = "signing")]
mod jwt;
#[cfg(not(feature = "signing"))]
#[path = "no_jwt.rs"]
mod jwt;
mod saver;
#[cfg(feature = "vault")]
mod lineage;
mod session;
#[cfg(feature = "sign-in")]
pub(crate) mod sign_in;
#[cfg(feature = "vault")]
mod storage;
#[cfg(not(feature = "vault"))]
#[path = "no_storage.rs"]
mod storage;
mod token_request;
#[cfg(feature = "sign-in")]
mod user_entry;
#[cfg(feature = "sign-in")]
mod user_tokens;

use std::sync::{Arc, OnceLock};

use answer::Answer;
pub use cache::TokenCache;
use cache::client_key;
pub(crate) use endpoint::{declared_metadata_url, declared_token_url, may_get_secrets};
use saver::Saver;
use session::{AccessToken, Lease, SharedAccess, SharedSession};
use url::Url;

use crate::machine::{Failure, Host, Response, Step};
use crate::model::{Scheme, Security};
use crate::options::{ClientAuth, Credential, Grant, Language};
use crate::redact::Secrets;
use crate::secret_store::is_secret_reference;
use crate::transport::Transport;
use crate::{address, suggest};

const SHORTEST_POLL_SECONDS: f64 = 0.01;
const LONGEST_POLL_SECONDS: f64 = 0.1;
/// Enough to outlast the turn of a process that has died, however short the timeout of a request.
const SHORTEST_WAIT_SECONDS: f64 = 15.0;
/// The reason of the failure that only a new sign-in of a server's user can cure.
const SIGN_IN_NEEDED: &str = "the user must sign in";

pub(crate) fn is_sign_in_needed(response: &Response) -> bool {
    matches!(&response.failure, Some((Failure::Refused, reason)) if reason == SIGN_IN_NEEDED)
}

/// An OAuth 2 credential that has what its grant needs.
pub(crate) struct OAuth {
    pub credential: Credential,
    /// It came with a call, and so perhaps from an end user.
    pub is_per_call: bool,
    /// The reference that its refresh token was read from.
    pub kept_at: Option<String>,
    /// The server's user whose stored tokens it renews.
    #[cfg(feature = "sign-in")]
    pub holder: Option<user_tokens::Holder>,
    pub grant: Grant,
    tokens: OnceLock<Tokens>,
}

impl OAuth {
    /// The error says what the credential lacks.
    pub fn new(mut credential: Credential, language: Language) -> Result<Self, String> {
        jwt::prepare(&mut credential, language)?;
        let Credential { client_id, client_secret, refresh_token, subject_token, username, password, .. } =
            &credential;
        let grant = credential.grant.clone().unwrap_or(match (refresh_token, subject_token, password) {
            (Some(_), ..) => Grant::RefreshToken,
            (_, Some(_), _) => Grant::TokenExchange,
            (.., Some(_)) => Grant::Password,
            _ if is_jwt_a_grant(&credential) => Grant::JwtBearer,
            _ => Grant::ClientCredentials,
        });
        let client_auth = credential.client_auth.or_else(|| {
            let is_key_the_clients = credential.private_key.is_some() && grant != Grant::JwtBearer;
            (is_key_the_clients && client_secret.is_none()).then_some(ClientAuth::PrivateKeyJwt)
        });
        let private_key = &credential.private_key;
        let for_client: &[(&str, &Option<String>)] = match client_auth {
            Some(ClientAuth::PrivateKeyJwt) => &[("client_id", client_id), ("private_key", private_key)],
            Some(ClientAuth::TlsClientAuth) => &[("client_id", client_id)],
            _ => &[],
        };
        let needed: &[(&str, &Option<String>)] = match &grant {
            Grant::JwtBearer
                if credential.claims.contains_key("iss") || has_key_by_reference(&credential) =>
            {
                &[("private_key", private_key)]
            }
            Grant::JwtBearer => &[("private_key", private_key), ("client_id", client_id)],
            Grant::ClientCredentials if !for_client.is_empty() => &[],
            Grant::ClientCredentials => &[("client_id", client_id), ("client_secret", client_secret)],
            Grant::Password => &[("username", username), ("password", password)],
            Grant::RefreshToken => &[("refresh_token", refresh_token)],
            Grant::AuthorizationCode | Grant::DeviceCode => &[("client_id", client_id)],
            // A server may bring each user's `subject_token`.
            Grant::TokenExchange => &[],
            Grant::Other(name) => {
                if let Some(meant) = suggest::misspelt(name, Grant::STANDARD.iter().map(Grant::name)) {
                    return Err(format!(
                        "has an unknown `{}`; did you mean `{meant}`?",
                        language.option("grant")
                    ));
                }
                &[]
            }
        };
        if let Some((name, _)) =
            needed.iter().chain(for_client).find(|(_, field)| field.as_deref().is_none_or(str::is_empty))
        {
            return Err(format!("needs `{}` for its grant", language.option(name)));
        }
        let credential = Credential { client_auth, ..credential };
        Ok(Self {
            credential,
            is_per_call: false,
            kept_at: None,
            #[cfg(feature = "sign-in")]
            holder: None,
            grant,
            tokens: OnceLock::new(),
        })
    }

    /// What only a user can bring, if it has not been brought.
    pub fn lack(&self) -> Option<&'static str> {
        #[cfg(feature = "sign-in")]
        if self.holder.is_some() {
            return None;
        }
        let Credential { refresh_token, subject_token, .. } = &self.credential;
        let lacks = |token: &Option<String>| token.as_deref().is_none_or(|token| token.trim().is_empty());
        if self.grant.needs_sign_in() && lacks(refresh_token) {
            Some("nobody has signed in")
        } else if self.grant == Grant::TokenExchange && lacks(subject_token) {
            Some("there is no subject token to exchange")
        } else {
            None
        }
    }

    /// A service account's file names its token URL, and has not been read yet.
    pub fn may_be_service_account(&self) -> bool {
        self.credential.client_id.is_none() && has_key_by_reference(&self.credential)
    }

    pub fn has_asked_for_token(&self) -> bool {
        self.tokens.get().is_some()
    }
}

/// With a client and nobody to act as, a private key only stands in for the client's secret.
fn is_jwt_a_grant(Credential { private_key, client_id, subject, .. }: &Credential) -> bool {
    private_key.is_some() && (client_id.is_none() || subject.is_some())
}

fn has_key_by_reference(credential: &Credential) -> bool {
    credential.private_key.as_deref().is_some_and(is_secret_reference)
}

/// A credential's share of the [`TokenCache`]. Holding it keeps its tokens even after the cache has dropped them.
struct Tokens {
    session: SharedSession,
    access: SharedAccess,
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
    pub api_server: &'a Url,
    pub is_server_public_only: bool,
}

impl Authorizer<'_> {
    /// An access token other than `refused`, which is added to `secrets`. The error is the token endpoint's response.
    pub async fn token(&self, refused: Option<&str>, secrets: &mut Secrets) -> Result<String, Response> {
        if let Some(lack) = self.oauth.lack() {
            return Err(Response::failed(Failure::Refused, lack));
        }
        let tokens = match self.oauth.tokens.get() {
            Some(tokens) => tokens,
            None => {
                let found = self.find_tokens().await;
                self.oauth.tokens.get_or_init(|| found)
            }
        };
        if tokens.session.lock().is_unsaved() {
            Box::pin(self.saver(tokens).save_for_a_call(self.host)).await;
        }
        let started = self.host.now();
        let fetches_before = tokens.access.lock().fetches;
        loop {
            if let Some(outcome) = self.look(tokens, fetches_before, refused, secrets) {
                return outcome;
            }
            let waited = self.host.now() - started;
            if self.host.is_cancelled() {
                return Err(Response::failed(Failure::Refused, "the call was cancelled"));
            } else if let Some(_lease) = Lease::take(&tokens.session) {
                // Another thread's fetch may have ended since the look. The box keeps this rare work's large state out
                // of every request.
                if tokens.access.lock().fetches == fetches_before {
                    Box::pin(self.renew(tokens, refused, secrets)).await;
                }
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
        tokens: &Tokens,
        fetches_before: u64,
        refused: Option<&str>,
        secrets: &mut Secrets,
    ) -> Option<Result<String, Response>> {
        let now = self.host.now();
        let (session, mut state) = (tokens.session.lock(), tokens.access.lock());
        if let Some(token) = &session.refresh_token {
            secrets.add(token);
        }
        let has_waited_for_a_fetch = state.fetches != fetches_before;
        if !has_waited_for_a_fetch {
            state.newest.take_if(|access| Some(access.token.as_str()) == refused);
        }
        let serves = |access: &&AccessToken| match (has_waited_for_a_fetch, &state.failure) {
            // What was fetched while this call waited is its answer, however short-lived.
            (true, None) => true,
            // A token that is only due for renewal serves if that has just failed, or is under way.
            (true, Some(_)) => now < access.expires_at,
            (false, _) if session.is_leased => now < access.expires_at,
            (false, _) => now < access.renew_at,
        };
        if let Some(access) = state.newest.as_ref().filter(serves) {
            secrets.add(&access.token);
            return Some(Ok(access.token.clone()));
        }
        state.failure.clone().filter(|_| has_waited_for_a_fetch).map(Err)
    }

    /// The caller holds the lease.
    #[cfg_attr(not(feature = "sign-in"), expect(unused_variables))]
    async fn renew(&self, tokens: &Tokens, refused: Option<&str>, secrets: &mut Secrets) {
        #[cfg(feature = "sign-in")]
        if self.renew_from_store(tokens, refused).await {
            return;
        }
        let (host, saver) = (self.host, self.saver(tokens));
        let must_finish = tokens.session.lock().has_something_to_lose();
        let _shield = must_finish.then(|| host.shield());
        let turn = match saver.take_turn(host, self.longest_wait()).await {
            Ok(turn) => turn,
            Err(_) if host.is_cancelled() => return,
            Err(reason) => {
                return tokens.access.lock().record(Err(Response::failed(Failure::Connect, reason)));
            }
        };
        let fetch_and_save = async {
            match host.is_cancelled() {
                true => {}
                #[cfg(feature = "sign-in")]
                false if self.oauth.holder.is_some() => self.fetch_for_user(tokens, refused, secrets).await,
                false => self.fetch(tokens, secrets).await,
            }
            saver.save(host).await;
            turn.end().await;
        };
        if must_finish {
            host.logging_afterwards(fetch_and_save).await;
        } else {
            fetch_and_save.await;
        }
        saver.warn_if_nothing_keeps_it(host).await;
    }

    async fn fetch(&self, tokens: &Tokens, secrets: &mut Secrets) {
        // As with a key, spaces around it come from pasting.
        let refresh_token =
            tokens.session.lock().refresh_token.as_deref().map(|token| token.trim().to_owned());
        let asked_at = self.host.now();
        let mut answer = self.request_token(tokens, refresh_token.as_deref(), secrets).await;
        if refresh_token.is_some() && !self.oauth.grant.lives_on_refresh_token() && answer.is_refusal() {
            tokens.session.lock().spend();
            answer = self.request_token(tokens, None, secrets).await;
        }
        let rotated = answer.refresh_token().filter(|new| Some(new) != refresh_token.as_ref());
        if let Some(token) = &rotated {
            secrets.add(token);
            if self.oauth.is_per_call && self.oauth.credential.refresh_token.is_some() {
                self.tokens
                    .alias(Credential { refresh_token: Some(token.clone()), ..self.key() }, &tokens.session);
            }
        }
        let access = answer.access_token(asked_at, secrets);
        #[cfg(feature = "sign-in")]
        let access = access.map_err(|shown| self.failure_of_refresh(&answer, shown));
        tokens.access.lock().record(access);
        if let Some(token) = rotated {
            tokens.session.lock().rotate(token);
        }
    }

    /// With no `refresh_token`, it uses the credential's own grant.
    async fn request_token(
        &self,
        tokens: &Tokens,
        refresh_token: Option<&str>,
        secrets: &mut Secrets,
    ) -> Answer {
        let to = match self.find_token_url(refresh_token.is_some(), secrets).await {
            Ok(url) => url,
            Err(reason) => return Answer::read(Response::failed(Failure::Refused, reason)),
        };
        if let Some(token) = refresh_token {
            secrets.add(token);
        }
        let mut client_auth = tokens.access.lock().client_auth;
        let answer = self.submit(&to, &self.grant_form(refresh_token), &mut client_auth, secrets).await;
        tokens.access.lock().client_auth = client_auth;
        answer
    }

    async fn find_tokens(&self) -> Tokens {
        #[cfg(feature = "sign-in")]
        if let Some(holder) = &self.oauth.holder {
            return self.find_user_tokens(holder);
        }
        let key = self.key();
        let session = match (self.tokens.find_own(&key, &self.oauth.grant), &key.refresh_token) {
            (Some(session), _) => session,
            (None, Some(token)) if !self.oauth.is_per_call => {
                let kept_at = self.oauth.kept_at.clone().or_else(|| self.tokens.reference_of(token));
                let lineage = storage::lineage_of(self.host, kept_at.as_deref(), Some(token)).await;
                self.tokens.add_own(client_key(&key, &self.oauth.grant), token, kept_at, lineage)
            }
            (None, _) => self.tokens.get_or_add(&key),
        };
        let mut locked = session.lock();
        if self.oauth.kept_at.is_some() {
            locked.kept_at.clone_from(&self.oauth.kept_at);
        }
        let access = locked.access_for(Credential { refresh_token: None, ..key });
        drop(locked);
        Tokens { session, access }
    }

    /// The providers of a catalog share a cache, and one credential may meet another token URL in each.
    fn key(&self) -> Credential {
        let credential = self.oauth.credential.clone();
        let token_url = match self.token_url(false) {
            Ok(Some(known)) => Some(known.url.into()),
            Ok(None) if credential.issuer.is_none() => Some(address::origin(self.api_server)),
            _ => None,
        };
        Credential { token_url, ..credential }
    }

    fn saver(&self, tokens: &Tokens) -> Saver {
        Saver {
            session: tokens.session.clone(),
            language: self.transport.language,
            is_irreplaceable: self.oauth.grant.lives_on_refresh_token(),
        }
    }

    fn longest_wait(&self) -> f64 {
        let attempts = f64::from(self.transport.retries) + 1.0;
        (self.transport.timeout * attempts).max(SHORTEST_WAIT_SECONDS)
    }
}
