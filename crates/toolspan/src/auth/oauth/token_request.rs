//! One request to the token endpoint, and what its answer holds.

use url::{Url, form_urlencoded};

use super::session::AccessToken;
use super::{Authorizer, Tokens};
use crate::auth::credentials::basic;
use crate::json::{self, Node};
use crate::machine::{Failure, Response};
use crate::options::{ClientAuth, Credential, Grant};
use crate::redact::Secrets;
use crate::transport::{Attachment, Draft, Exchange};

const RESPONSE_BYTES: usize = 1 << 20;

pub(super) struct Issued {
    /// The error is the endpoint's response.
    pub access: Result<AccessToken, Response>,
    /// It counts even beside an access token that is of no use, since the old one has been spent.
    pub refresh_token: Option<String>,
}

impl Issued {
    fn nothing(response: Response) -> Self {
        Self { access: Err(response), refresh_token: None }
    }

    fn read(mut response: Response, asked_at: f64, secrets: &Secrets) -> Self {
        if !response.is_success() {
            // The calls that wait are shown it too, and do not know the Basic login that was sent.
            response.body.truncate(RESPONSE_BYTES);
            response.body = secrets.scrubbed_bytes(&response.body).unwrap_or(response.body);
            return Self::nothing(response);
        }
        // JSON that parses has arrived whole, even if the connection broke after it.
        let answer =
            json::parse(&String::from_utf8_lossy(&response.body).as_ref().into()).unwrap_or(Node::Null);
        let text = |key| Some(answer.get(key)?.spelling()?.to_string()).filter(|text| !text.is_empty());
        let token = answer.get("access_token").and_then(Node::as_str);
        let access = match token
            .filter(|token| !token.is_empty() && http::HeaderValue::from_str(token).is_ok())
        {
            Some(token) => {
                let life =
                    text("expires_in").and_then(|seconds| seconds.parse().ok()).unwrap_or(f64::INFINITY);
                Ok(AccessToken::new(token.to_owned(), asked_at, life))
            }
            // What arrived of a broken answer may be a token that we cannot know to scrub.
            None if response.failure.is_some() => Err(Response { body: Vec::new(), ..response }),
            None => {
                let error = answer.get("error").and_then(Node::as_str);
                let error = error.map(|error| format!(" ({error})")).unwrap_or_default();
                Err(Response::failed(Failure::Refused, format!("the answer holds no `access_token`{error}")))
            }
        };
        let refresh_token =
            answer.get("refresh_token").and_then(Node::as_str).filter(|token| !token.is_empty());
        Self { access, refresh_token: refresh_token.map(str::to_owned) }
    }
}

impl Authorizer<'_> {
    /// With no `refresh_token`, it uses the credential's own grant.
    pub(super) async fn request_token(
        &self,
        tokens: &Tokens,
        refresh_token: Option<&str>,
        secrets: &mut Secrets,
    ) -> Issued {
        let url = match self.token_url() {
            Ok(url) => url,
            Err(reason) => return Issued::nothing(Response::failed(Failure::Refused, reason)),
        };
        if let Some(token) = refresh_token {
            secrets.add(token);
        }
        let (credential, asked_at) = (&self.oauth.credential, self.host.now());
        // Servers must take the client's secret by Basic, but many want it in the body, and few say which.
        let known = credential.client_auth.or(tokens.access.lock().client_auth);
        let mut client_auth = known.unwrap_or(ClientAuth::Basic);
        let mut response = self.post(&url, refresh_token, client_auth, secrets).await;
        if known.is_none() && credential.client_secret.is_some() && blames_client(&response) {
            client_auth = ClientAuth::Body;
            response = self.post(&url, refresh_token, client_auth, secrets).await;
        }
        let issued = Issued::read(response, asked_at, secrets);
        if issued.access.is_ok() {
            tokens.access.lock().client_auth = Some(client_auth);
        }
        issued
    }

    async fn post(
        &self,
        url: &Url,
        refresh_token: Option<&str>,
        client_auth: ClientAuth,
        secrets: &mut Secrets,
    ) -> Response {
        let Credential { client_id, client_secret, .. } = &self.oauth.credential;
        let mut fields = self.grant_fields(refresh_token);
        let mut attachments = Vec::new();
        if let (ClientAuth::Basic, Some(id), Some(secret)) = (client_auth, client_id, client_secret) {
            // Section 2.3.1 has both form-encoded before they are joined.
            let encoded = |part: &str| form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>();
            let login = basic(&encoded(id), &encoded(secret));
            secrets.add(&login);
            attachments.push(Attachment::authorization("Basic", &login));
        } else {
            fields.extend([("client_id", client_id.clone()), ("client_secret", client_secret.clone())]);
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
            files: None,
        };
        // A refresh token may be good for one use only.
        let is_idempotent = refresh_token.is_none();
        let exchange = Exchange {
            host: self.host,
            transport: self.transport,
            origin: url,
            verification: &self.transport.verification_within_api(url, self.api_server),
            is_idempotent,
            public_only: self.is_public_only(url),
            limit: RESPONSE_BYTES,
            spool: None,
        };
        exchange.ask_issuer(&draft, &attachments, secrets).await
    }

    fn grant_fields(&self, refresh_token: Option<&str>) -> Vec<(&str, Option<String>)> {
        let Credential { username, password, scopes, params, .. } = &self.oauth.credential;
        let grant_type = |name: &str| ("grant_type", Some(name.to_owned()));
        let mut fields = match (refresh_token, self.oauth.grant) {
            (Some(token), _) => vec![grant_type("refresh_token"), ("refresh_token", Some(token.to_owned()))],
            (None, Grant::Password) => {
                vec![grant_type("password"), ("username", username.clone()), ("password", password.clone())]
            }
            (None, _) => vec![grant_type("client_credentials")],
        };
        fields.push(("scope", Some(scopes.join(" ")).filter(|scope| !scope.is_empty())));
        fields.extend(params.iter().map(|(key, value)| (key.as_str(), Some(value.clone()))));
        fields
    }
}

/// Some servers answer a wrong password with 401 too, and a second try would count towards locking the user out.
fn blames_client(response: &Response) -> bool {
    let body = String::from_utf8_lossy(&response.body);
    match response.status {
        Some(400) => ["invalid_client", "invalid_request", "unauthorized_client"]
            .iter()
            .any(|code| body.contains(code)),
        Some(401) => !body.contains("invalid_grant"),
        _ => false,
    }
}
