//! Gets and renews OAuth 2 access tokens (RFC 6749).

use std::sync::Arc;

use url::{Url, form_urlencoded};

use super::credentials::{OAuth, basic};
use super::tokens::{Access, Lease, SharedToken, TokenCache};
use crate::address::{self, Zone, same_origin};
use crate::json::{self, Node};
use crate::machine::{Failure, Host, Reply, Response, Step};
use crate::model::{Scheme, SchemeKind, Security};
use crate::options::{ClientAuth, Credential, Grant};
use crate::redact::Secrets;
use crate::transport::{Attachment, Draft, Exchange, Transport};

const RESPONSE_BYTES: usize = 1 << 20;
/// A token is renewed this long before it expires, or when nine tenths of a short life are over.
const EARLY_SECONDS: f64 = 30.0;
const POLL_SECONDS: f64 = 0.01;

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
        let shared = self.oauth.token.get_or_init(|| self.tokens.get(&self.cache_key()));
        self.save_again(shared).await;
        let (started, fetches_before) = (self.host.now(), shared.lock().fetches);
        loop {
            let now = self.host.now();
            let lease = {
                let mut state = shared.lock();
                state.refresh.iter().for_each(|refresh| secrets.add(refresh));
                // What was fetched while this call waited is its answer too, however short-lived or bad.
                let is_new = state.fetches != fetches_before;
                state.access.take_if(|access| !is_new && Some(access.token.as_str()) == refused);
                // A token that is only due for renewal serves while that is under way, or has just failed.
                let serves = |access: &Access| {
                    now < if is_new || state.is_fetching { access.expires_at } else { access.renew_at }
                };
                match (&state.access, &state.failure) {
                    (Some(access), failure) if serves(access) || (is_new && failure.is_none()) => {
                        secrets.add(&access.token);
                        return Ok(access.token.clone());
                    }
                    (_, Some(failure)) if is_new => return Err(failure.clone()),
                    _ => (!std::mem::replace(&mut state.is_fetching, true)).then(|| Lease(shared)),
                }
            };
            let waited = now - started;
            if let Some(_lease) = lease {
                self.renew(shared, secrets).await;
            } else if waited > self.transport.timeout * (f64::from(self.transport.retries) + 1.0) {
                return Err(Response::failed(
                    Failure::Connect,
                    "another call has been fetching it for too long",
                ));
            } else {
                self.host.ask(Step::Sleep((waited / 10.0).clamp(POLL_SECONDS, 10.0 * POLL_SECONDS))).await;
            }
        }
    }

    /// The providers of a catalog share a cache, and one credential may meet another token URL in each.
    fn cache_key(&self) -> Credential {
        Credential { token_url: self.token_url().ok().map(String::from), ..self.oauth.credential.clone() }
    }

    async fn renew(&self, shared: &SharedToken, secrets: &mut Secrets) {
        let credential = &self.oauth.credential;
        let (refresh, started) =
            (shared.lock().refresh.clone().or_else(|| credential.refresh_token.clone()), self.host.now());
        let mut answer = self.ask(shared, refresh.as_deref(), secrets).await;
        if refresh.is_some()
            && self.oauth.grant != Grant::RefreshToken
            && answer.as_ref().is_err_and(|refusal| matches!(refusal.status, Some(400 | 401)))
        {
            shared.lock().refresh = None;
            answer = self.ask(shared, None, secrets).await;
        }
        let text = |key| Some(answer.as_ref().ok()?.get(key)?.spelling()?.to_string());
        let rotated = text("refresh_token").filter(|new| !new.is_empty() && Some(new) != refresh.as_ref());
        {
            let mut state = shared.lock();
            let life = text("expires_in").and_then(|seconds| seconds.parse().ok()).unwrap_or(f64::INFINITY);
            let expires_at = started + life;
            let renew_at = expires_at - EARLY_SECONDS.min(life / 10.0);
            let access = text("access_token").map(|token| Access { token, renew_at, expires_at });
            state.access = access.or(state.access.take());
            state.refresh = rotated.clone().or(state.refresh.take());
            if rotated.is_some() {
                (state.must_store, state.must_hand_over) = (self.oauth.kept_at.is_some(), true);
            }
            (state.fetches, state.failure) = (state.fetches + 1, answer.err());
        }
        if let Some(token) = rotated {
            if credential.refresh_token.is_some() {
                self.tokens
                    .alias(Credential { refresh_token: Some(token.clone()), ..self.cache_key() }, shared);
            }
            self.save(shared).await;
        }
    }

    /// Offers a rotated token once more, if an earlier call failed to save it or was cancelled meanwhile.
    async fn save_again(&self, shared: &SharedToken) {
        let lease = {
            let mut state = shared.lock();
            if state.is_fetching || !(state.must_store || state.must_hand_over) {
                return;
            }
            state.is_fetching = true;
            Lease(shared)
        };
        self.save(shared).await;
        drop(lease);
    }

    /// The caller holds the lease, so an older token is never saved over a newer one.
    async fn save(&self, shared: &SharedToken) {
        let (token, must_store, must_hand_over) = {
            let state = shared.lock();
            (state.refresh.clone(), state.must_store, state.must_hand_over)
        };
        let Some(token) = token else { return };
        #[cfg(feature = "vault")]
        if must_store && let Some(reference) = &self.oauth.kept_at {
            let stored = crate::secret_store::store_irreplaceable(self.host, reference, &token).await;
            shared.lock().must_store = stored.is_err();
            if let Err(error) = stored {
                let cause = error.to_string().replace(&token, "***");
                let message = format!(
                    "A new refresh token could not be stored as {reference}. The next call tries again ({cause})"
                );
                self.host.warn(message).await;
            }
        }
        if must_hand_over {
            let reply = self.host.ask(Step::Rotated { token: token.clone(), timeout: 30.0 }).await;
            shared.lock().must_hand_over = matches!(reply, Reply::Failed(_));
            if let Reply::Failed(cause) = reply {
                let (callback, cause) =
                    (self.transport.language.spell("on_refresh_token"), cause.replace(&token, "***"));
                self.host
                    .warn(format!("`{callback}` failed. The next call offers the token again ({cause})"))
                    .await;
            }
        }
    }

    /// Servers must take the client's secret by Basic, but many want it in the body, and few say which.
    async fn ask(
        &self,
        shared: &SharedToken,
        refresh: Option<&str>,
        secrets: &mut Secrets,
    ) -> Result<Node, Response> {
        let url = self.token_url().map_err(|reason| Response::failed(Failure::Refused, reason))?;
        let known = self.oauth.credential.client_auth.or(shared.lock().client_auth);
        let mut way = known.unwrap_or(ClientAuth::Basic);
        let mut response = self.post(&url, refresh, way, secrets).await;
        if known.is_none() && self.oauth.credential.client_secret.is_some() && blames_client(&response) {
            way = ClientAuth::Body;
            response = self.post(&url, refresh, way, secrets).await;
        }
        let answer =
            json::parse(&String::from_utf8_lossy(&response.body).as_ref().into()).unwrap_or(Node::Null);
        let is_token = |token: &str| !token.is_empty() && http::HeaderValue::from_str(token).is_ok();
        if !response.is_success() || response.failure.is_some() {
            // What arrived of a broken answer may be a token that we cannot know to scrub.
            response.body.truncate(if response.is_success() { 0 } else { RESPONSE_BYTES });
            // The calls that wait are shown it too, and do not know the Basic login that was sent.
            response.body = secrets.scrubbed_bytes(&response.body).unwrap_or(response.body);
            Err(response)
        } else if answer.get("access_token").and_then(Node::as_str).is_some_and(is_token) {
            shared.lock().client_auth = Some(way);
            Ok(answer)
        } else {
            let error = answer
                .get("error")
                .and_then(Node::as_str)
                .map(|error| format!(" ({error})"))
                .unwrap_or_default();
            Err(Response::failed(Failure::Refused, format!("the answer holds no `access_token`{error}")))
        }
    }

    async fn post(
        &self,
        url: &Url,
        refresh: Option<&str>,
        way: ClientAuth,
        secrets: &mut Secrets,
    ) -> Response {
        let Credential { client_id, client_secret, username, password, scopes, params, .. } =
            &self.oauth.credential;
        let scope = Some(scopes.join(" ")).filter(|scope| !scope.is_empty());
        let mut fields = match (refresh, self.oauth.grant) {
            (Some(_), _) => vec![("grant_type", Some("refresh_token")), ("refresh_token", refresh)],
            (_, Grant::Password) => vec![
                ("grant_type", Some("password")),
                ("username", username.as_deref()),
                ("password", password.as_deref()),
            ],
            _ => vec![("grant_type", Some("client_credentials"))],
        };
        fields.extend(
            [("scope", scope.as_deref())]
                .into_iter()
                .chain(params.iter().map(|(key, value)| (key.as_str(), Some(value.as_str())))),
        );
        let mut attachments = Vec::new();
        if let (ClientAuth::Basic, Some(id), Some(secret)) = (way, client_id, client_secret) {
            // Section 2.3.1 has both form-encoded before they are joined.
            let [id, secret] =
                [id, secret].map(|part| form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>());
            attachments.push(Attachment::authorization("Basic", &basic(&id, &secret)));
            secrets.add(&attachments[0].secret);
        } else {
            fields.extend([("client_id", client_id.as_deref()), ("client_secret", client_secret.as_deref())]);
        }
        let given = fields.into_iter().filter_map(|(key, value)| Some((key, value?)));
        let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        let headers = [("accept", "application/json"), ("content-type", "application/x-www-form-urlencoded")];
        let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let draft = Draft {
            method: "POST".to_owned(),
            url: url.clone(),
            headers,
            body: Some(form.into_bytes().into()),
        };
        // A refresh token may be good for one use only. No redirect is followed, since the secrets are in the body.
        let is_idempotent = refresh.is_none();
        let exchange = Exchange {
            host: self.host,
            transport: self.transport,
            home: url,
            attachments: &attachments,
            secrets,
            is_idempotent,
            public_only: self.is_public_only(url),
            limit: RESPONSE_BYTES,
        };
        exchange.send(&draft, false).await.0
    }

    fn token_url(&self) -> Result<Url, String> {
        let [option, allowed] =
            ["token_url", "allowed_origins"].map(|option| self.transport.language.spell(option));
        let stated = self.oauth.credential.token_url.as_deref();
        let written = stated
            .or_else(|| self.declared_token_url())
            .ok_or(format!("the spec names no token URL; set `{option}` in `auth`"))?;
        let url = self
            .server
            .join(written)
            .ok()
            .filter(address::is_http)
            .ok_or("the token URL is not an http(s) address")?;
        let shown = address::display(&url);
        if stated.is_none() && !same_origin(&url, self.server) && !self.transport.origins.allows(&url) {
            Err(format!(
                "the spec's token URL {shown} is not on the API's origin; set `{option}` in `auth`, or add it to `{allowed}`"
            ))
        } else if self.oauth.is_per_call && !self.transport.origins.may_lead(self.server, &url) {
            Err(format!("the token URL {shown} is a private address; add it to `{allowed}` to allow that"))
        } else {
            Ok(url)
        }
    }

    /// A call's own token URL may be an end user's. One that the spec has too is not.
    fn is_public_only(&self, url: &Url) -> bool {
        if same_origin(url, self.server) {
            return self.is_server_public_only;
        }
        let declared = self.declared_token_url().and_then(|declared| self.server.join(declared).ok());
        let is_declared = declared.is_some_and(|declared| same_origin(&declared, url));
        self.oauth.is_per_call
            && (self.is_server_public_only || !is_declared)
            && self.transport.origins.is_public_only(self.server, Zone::of(self.server, None), url)
    }

    /// The operation's own schemes come first, and of their flows, the one for this grant.
    fn declared_token_url(&self) -> Option<&str> {
        let schemes = self.security.schemes().chain(self.schemes.iter().map(AsRef::as_ref));
        let flows = schemes.flat_map(|scheme| {
            if let SchemeKind::OAuth2 { token_urls } = &scheme.kind { &token_urls[..] } else { &[] }
        });
        flows.min_by_key(|(grant, _)| *grant != self.oauth.grant).map(|(_, url)| url.as_str())
    }
}

/// Some servers answer a wrong password with 401 too, and a second try would count towards locking the user out.
fn blames_client(response: &Response) -> bool {
    let body = String::from_utf8_lossy(&response.body);
    match response.status {
        Some(400) => ["invalid_client", "invalid_request", "unauthorized_client"]
            .iter()
            .any(|code| body.contains(code)),
        status => status == Some(401) && !body.contains("invalid_grant"),
    }
}
