//! Gets the first tokens of a user, who signs in with a browser or on another device.
//!
//! Each way has two steps, which different processes may take. What the second needs of the first is in its `pending` value.

mod client;
mod code;
mod device;
mod pending;
mod plan;

pub(crate) use client::{is_oauth, oauth_part, without_user};
pub use code::SignIn;
pub use device::DeviceSignIn;
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::endpoint::IssuerUrl;
use super::session::AccessToken;
#[cfg(feature = "catalog")]
pub(crate) use super::storage::{is_writable, replace_token};
pub(crate) use super::user_tokens::{Holder, keep_sign_in};
pub(crate) use super::{Authorizer, OAuth};
use crate::auth::fields::add_secrets;
use crate::machine::{Host, Response};
use crate::options::{Auth, ClientAuth, Credential, CredentialType, Grant, Language};
use crate::redact::Secrets;
use crate::transport::describe_failure;
use crate::{Error, ErrorKind, Result};

const QUOTED_CHARS: usize = 500;

/// What a user's sign-in has come to.
#[derive(Clone)]
pub struct SignedIn {
    /// The client with the user's refresh token, or with the access token if there is none. Give it as `auth`.
    pub credential: Auth,
    /// As the server has issued them.
    pub tokens: Tokens,
    /// The flow by which the user has signed in.
    pub grant: Grant,
    /// OpenID Connect's statement of who has signed in. Nothing has verified it.
    pub id_token: Option<String>,
    /// Where the server has taken the client's secret, if it has one.
    pub client_auth: Option<ClientAuth>,
}

/// The tokens of one sign-in.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    /// What the API takes.
    pub access_token: String,
    /// None where the server gives none.
    pub refresh_token: Option<String>,
    /// When the access token expires, in seconds since 1970, if the server has said so.
    pub expires_at: Option<f64>,
}

/// One step of a sign-in, taken as one client.
pub(crate) struct SignInStep<'a> {
    authorizer: Authorizer<'a>,
    secrets: Secrets,
}

/// `client`, with this grant in place of its own. It fails if the grant needs something that the client lacks.
pub(crate) fn client_for(grant: Grant, client: Credential, language: Language) -> Result<OAuth> {
    let credential = Credential { kind: Some(CredentialType::Oauth2), grant: Some(grant), ..client };
    OAuth::new(credential, language)
        .map_err(|complaint| Error::option(format!("The OAuth client {complaint}")))
}

impl<'a> SignInStep<'a> {
    pub fn new(authorizer: Authorizer<'a>) -> Self {
        let mut secrets = Secrets::default();
        add_secrets(&authorizer.oauth.credential, &mut secrets);
        Self { authorizer, secrets }
    }

    fn host(&self) -> &'a Host {
        self.authorizer.host
    }

    fn client(&self) -> &'a Credential {
        &self.authorizer.oauth.credential
    }

    /// What the token endpoint's last answer comes to.
    fn conclude(
        &self,
        answer: &Answer,
        asked_at: f64,
        from: &IssuerUrl,
        client_auth: Option<ClientAuth>,
    ) -> Result<SignedIn> {
        let access =
            answer.access_token(asked_at, &self.secrets).map_err(|shown| self.failure(answer, &shown))?;
        let tokens = Tokens {
            access_token: access.token.clone(),
            refresh_token: answer.refresh_token(),
            expires_at: access.expires_at.is_finite().then_some(access.expires_at),
        };
        let client_auth = client_auth.filter(|_| self.client().client_secret.is_some());
        let refresh_url = self.authorizer.token_url(true).ok().flatten().filter(|to| to.url != from.url);
        let credential = Credential {
            token: tokens.refresh_token.is_none().then(|| tokens.access_token.clone()),
            refresh_token: tokens.refresh_token.clone(),
            token_url: Some(from.url.to_string()),
            refresh_url: refresh_url.map(|to| to.url.into()),
            client_auth: self.client().client_auth.or(client_auth),
            ..self.client().clone()
        };
        self.keep_for_first_call(&credential, access);
        let credential = client::spelled(&credential, self.authorizer.transport.language);
        let grant = self.authorizer.oauth.grant.clone();
        Ok(SignedIn { credential, tokens, grant, id_token: answer.field("id_token"), client_auth })
    }

    /// A call that brings `credential` to this toolset need not start by spending the refresh token.
    fn keep_for_first_call(&self, credential: &Credential, access: AccessToken) {
        if credential.refresh_token.is_some() {
            let session = self.authorizer.tokens.get_or_add(credential);
            let state = session.lock().access_for(Credential { refresh_token: None, ..credential.clone() });
            state.lock().record(Ok(access));
        }
    }

    /// `shown` is the `answer`, fit to be shown.
    fn failure(&self, answer: &Answer, shown: &Response) -> Error {
        let language = self.authorizer.transport.language;
        let cause = match answer.error(&self.secrets) {
            Some(error) => error,
            None => describe_failure(shown, &self.secrets, QUOTED_CHARS, self.host().now(), language),
        };
        if answer.is_refusal() {
            refused(format!("The authorization server has refused the sign-in: {cause}"))
        } else {
            Error::new(ErrorKind::SignInFailed, format!("The sign-in has failed: {cause}"))
        }
    }
}

fn refused(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::SignInRefused, message)
}
