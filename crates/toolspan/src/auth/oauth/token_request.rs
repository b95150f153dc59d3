//! One request to the token endpoint: the form of each grant, and how the client says who it is.

use url::form_urlencoded;

use super::Authorizer;
use super::answer::{Answer, RESPONSE_BYTES};
use super::endpoint::IssuerUrl;
use super::jwt::{self, Assertion};
use crate::auth::credentials::basic;
use crate::machine::{Failure, Response};
use crate::options::{ClientAuth, Credential, Grant};
use crate::redact::Secrets;
use crate::transport::{Attachment, Draft, Exchange, retry};

const CLIENT_ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
const ACCESS_TOKEN_TYPE: &str = "urn:ietf:params:oauth:token-type:access_token";

/// The fields of a request, less those that prove who the client is.
#[derive(Clone, Default)]
pub(super) struct Form(Vec<(String, String)>);

impl Form {
    pub fn of(grant: &Grant) -> Self {
        Self::default().with("grant_type", Some(grant.grant_type()))
    }

    pub fn with(mut self, name: &str, value: Option<&str>) -> Self {
        self.0.extend(value.map(|value| (name.to_owned(), value.to_owned())));
        self
    }

    pub fn with_scopes(self, scopes: &[String]) -> Self {
        self.with("scope", (!scopes.is_empty()).then_some(&scopes.join(" ")))
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(known, _)| known == name)
    }

    fn is_for_one_use(&self) -> bool {
        ["refresh_token", "code", "device_code"].iter().any(|name| self.has(name))
    }

    fn is_jwt_bearer(&self) -> bool {
        self.0.iter().any(|(name, value)| name == "grant_type" && value == Grant::JwtBearer.grant_type())
    }
}

impl Authorizer<'_> {
    /// With no `refresh_token`, it is that of the credential's own grant.
    pub(super) fn grant_form(&self, refresh_token: Option<&str>) -> Form {
        let Credential { username, password, subject_token, subject_token_type, scopes, .. } =
            &self.oauth.credential;
        let grant = &self.oauth.grant;
        let form = match grant {
            _ if refresh_token.is_some() => {
                Form::of(&Grant::RefreshToken).with("refresh_token", refresh_token)
            }
            Grant::Password | Grant::Other(_) => {
                Form::of(grant).with("username", username.as_deref()).with("password", password.as_deref())
            }
            Grant::TokenExchange => Form::of(grant)
                .with("subject_token", subject_token.as_deref().map(str::trim))
                .with("subject_token_type", subject_token_type.as_deref().or(Some(ACCESS_TOKEN_TYPE))),
            _ => Form::of(grant),
        };
        // A user may have granted fewer scopes than were asked for, and a refresh that names the others is refused.
        self.with_params(if grant.needs_sign_in() { form } else { form.with_scopes(scopes) })
    }

    pub(super) fn with_params(&self, form: Form) -> Form {
        self.oauth.credential.params.iter().fold(form, |form, (name, value)| form.with(name, Some(value)))
    }

    /// Servers must take the client's secret by Basic, but many want it in the body, and few say which. `learnt` is
    /// the way that has worked before, and is set once one has.
    pub(super) async fn submit(
        &self,
        to: &IssuerUrl,
        form: &Form,
        learnt: &mut Option<ClientAuth>,
        secrets: &mut Secrets,
    ) -> Answer {
        let credential = &self.oauth.credential;
        let known = credential.client_auth.or(*learnt);
        let mut client_auth = known.unwrap_or(ClientAuth::Basic);
        let mut answer = self.post(to, form, client_auth, secrets).await;
        // A second try with a wrong password would count towards locking the user out.
        let may_be_about_basic = answer.is_refusal() && !answer.blames_grant() && !form.has("password");
        if known.is_none()
            && credential.client_secret.is_some()
            && (may_be_about_basic || answer.blames_client())
        {
            client_auth = ClientAuth::Body;
            let second = self.post(to, form, client_auth, secrets).await;
            // Of two refusals, the one that says more is kept.
            if answer.blames_client() || !second.blames_client() {
                answer = second;
            }
        }
        if answer.blames_grant() || (answer.response.is_success() && !answer.is_refusal()) {
            *learnt = Some(client_auth);
        }
        answer
    }

    /// A server takes a JWT only once, so an attempt that it may have seen is repeated here, with a new one.
    async fn post(
        &self,
        to: &IssuerUrl,
        form: &Form,
        client_auth: ClientAuth,
        secrets: &mut Secrets,
    ) -> Answer {
        if !form.is_jwt_bearer() && client_auth != ClientAuth::PrivateKeyJwt {
            return self.send(to, form, client_auth, !form.is_for_one_use(), secrets).await;
        }
        let mut attempt = 1;
        loop {
            let answer = match self.with_assertions(to, form, client_auth, secrets).await {
                Ok(signed) => self.send(to, &signed, client_auth, false, secrets).await,
                Err(reason) => Answer::read(Response::failed(Failure::Refused, reason)),
            };
            let may_repeat = attempt <= self.transport.retries && retry::may_have_run(&answer.response);
            match retry::delay(&answer.response, attempt, !form.is_for_one_use(), self.host.now()) {
                Some(seconds) if may_repeat => self.host.sleep(seconds).await,
                _ => return answer,
            }
            attempt += 1;
        }
    }

    async fn with_assertions(
        &self,
        to: &IssuerUrl,
        form: &Form,
        client_auth: ClientAuth,
        secrets: &mut Secrets,
    ) -> Result<Form, String> {
        let mut form = form.clone();
        if form.is_jwt_bearer() {
            let jwt = jwt::issue(self.host, self.oauth, Assertion::Grant, &to.url).await?;
            secrets.add(&jwt);
            form = form.with("assertion", Some(&jwt));
        }
        if client_auth == ClientAuth::PrivateKeyJwt {
            let jwt = jwt::issue(self.host, self.oauth, Assertion::Client, &to.url).await?;
            secrets.add(&jwt);
            form = form
                .with("client_assertion_type", Some(CLIENT_ASSERTION_TYPE))
                .with("client_assertion", Some(&jwt));
        }
        Ok(form)
    }

    async fn send(
        &self,
        to: &IssuerUrl,
        form: &Form,
        client_auth: ClientAuth,
        is_idempotent: bool,
        secrets: &mut Secrets,
    ) -> Answer {
        let Credential { client_id, client_secret, .. } = &self.oauth.credential;
        let mut form = form.clone();
        let mut attachments = Vec::new();
        if let (ClientAuth::Basic, Some(id), Some(secret)) = (client_auth, client_id, client_secret) {
            // Section 2.3.1 has both form-encoded before they are joined.
            let encoded = |part: &str| form_urlencoded::byte_serialize(part.as_bytes()).collect::<String>();
            let login = basic(&encoded(id), &encoded(secret));
            secrets.add(&login);
            attachments.push(Attachment::authorization("Basic", &login));
        } else {
            let secret = client_secret
                .as_deref()
                .filter(|_| matches!(client_auth, ClientAuth::Basic | ClientAuth::Body));
            let id = client_id.as_deref().filter(|_| !form.has("client_id"));
            form = form.with("client_id", id).with("client_secret", secret);
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(&form.0).finish();
        let headers = [("accept", "application/json"), ("content-type", "application/x-www-form-urlencoded")];
        let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let draft = Draft {
            method: "POST".to_owned(),
            url: to.url.clone(),
            headers,
            body: Some(body.into_bytes().into()),
            files: None,
        };
        Answer::read(self.ask(to, &draft, &attachments, is_idempotent, secrets).await)
    }

    pub(super) async fn ask(
        &self,
        to: &IssuerUrl,
        draft: &Draft,
        attachments: &[Attachment],
        is_idempotent: bool,
        secrets: &Secrets,
    ) -> Response {
        let exchange = Exchange {
            host: self.host,
            transport: self.transport,
            origin: &to.url,
            verification: &self.transport.verification_within_api(&to.url, self.api_server),
            is_idempotent,
            offers_certificate: self.gets_certificate(&to.url),
            public_only: to.is_public_only,
            limit: RESPONSE_BYTES,
            spool: None,
        };
        exchange.ask_issuer(draft, attachments, secrets).await
    }
}
