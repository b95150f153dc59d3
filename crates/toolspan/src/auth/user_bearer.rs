//! How a server's user gets a token for a per-user API: by having signed in to it, or in exchange for their own.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::bearer::OAuthBearer;
use super::credentials::GivenBy;
use super::fields::{add_secrets, map_credentials};
use super::oauth::sign_in::{Holder, oauth_part, without_user};
use super::scheme::{Attempt, AuthScheme, Endpoint};
use crate::address::{self, same_origin};
use crate::machine::{Failure, Response};
use crate::model::{Scheme, Security};
use crate::options::{Credential, CredentialType, Grant, Language, read};
use crate::transport::{Attachment, Origins, Signing, Unsigned};
use crate::{Error, Result};

/// Someone whom a server has authenticated, and for whom it [makes calls](crate::Toolset::call_as).
pub struct User {
    /// Tells them from every other user, and never changes.
    pub id: String,
    /// What they have authenticated with. It goes to their issuer in exchange for an API's token, and nowhere else.
    pub token: String,
    /// That issuer's `token_url`, and the server's own client there, if it has one.
    pub issuer: Credential,
}

/// The OAuth client in the `auth` of a per-user API.
pub(crate) struct UserClient {
    /// Its grant is the authorization code or token exchange.
    pub credential: Credential,
    /// The security scheme that it is keyed by.
    scheme: Option<String>,
}

impl UserClient {
    pub fn find(auth: &Value, language: Language) -> Option<Self> {
        let (found, scheme) = oauth_part(auth, language)?;
        let credential: Credential = read(found, language, "auth").ok()?;
        let grant = Some(grant_for_users(&credential)?);
        let credential = Credential { kind: Some(CredentialType::Oauth2), grant, ..without_user(credential) };
        Some(Self { credential, scheme: scheme.map(str::to_owned) })
    }

    /// `auth`, less a client that gets no token without a user. What is left may read the spec.
    pub fn removed_from(auth: &Value, language: Language) -> Result<Value> {
        map_credentials(auth, &mut |given| {
            let is_only_for_users = |client: Credential| {
                grant_for_users(&client).is_some() && client.refresh_token.is_none() && client.token.is_none()
            };
            let is_removed = read(given, language, "auth").is_ok_and(is_only_for_users);
            Ok(if is_removed { Value::Array(Vec::new()) } else { given.clone() })
        })
    }

    pub fn signs_in(&self) -> bool {
        self.credential.grant == Some(Grant::AuthorizationCode)
    }

    /// One sign-in serves all operations, so their own schemes have no say in where it takes place.
    pub fn security(&self, schemes: &[Arc<Scheme>]) -> Security {
        let own = schemes.iter().filter(|scheme| Some(scheme.name.as_str()) == self.scheme.as_deref());
        Security { alternatives: [own.cloned().collect()].into(), ..Security::default() }
    }
}

fn grant_for_users(client: &Credential) -> Option<Grant> {
    match client.grant {
        Some(Grant::TokenExchange) => Some(Grant::TokenExchange),
        None | Some(Grant::AuthorizationCode | Grant::RefreshToken) => {
            (client.client_id.is_some() && client.password.is_none()).then_some(Grant::AuthorizationCode)
        }
        Some(_) => None,
    }
}

/// The server whose sign-in serves an operation on `server`. One that only the spec has put elsewhere needs its own.
pub(crate) fn home_server<'a>(server: &'a Url, api_server: &'a Url, origins: &Origins) -> &'a Url {
    if same_origin(server, api_server) || origins.allows(server) { api_server } else { server }
}

fn home_of<'a>(endpoint: &Endpoint<'a>) -> &'a Url {
    home_server(endpoint.server, endpoint.api_server, &endpoint.transport.origins)
}

pub(super) struct UserBearer {
    bearer: OAuthBearer,
    security: Security,
    user: Arc<User>,
}

impl UserBearer {
    pub fn new(client: &UserClient, user: Arc<User>, endpoint: &Endpoint<'_>) -> Result<Self> {
        let home = home_of(endpoint);
        let credential = if client.signs_in() {
            client.credential.clone()
        } else {
            exchange(&client.credential, &user, home)?
        };
        let mut bearer = OAuthBearer::new(credential, None, GivenBy::Program, endpoint.transport.language)
            .map_err(|complaint| Error::option(format!("The OAuth client {complaint}")))?;
        if client.signs_in() {
            bearer.oauth.holder = Some(Holder { user: user.id.clone(), api_origin: address::origin(home) });
        }
        Ok(Self { bearer, security: client.security(endpoint.schemes), user })
    }
}

/// The credential that trades the user's own token, at their issuer, for one that is for the API.
fn exchange(client: &Credential, user: &User, api: &Url) -> Result<Credential> {
    let Some(token_url) = &user.issuer.token_url else {
        return Err(Error::option("The issuer's token endpoint is not known, so no token can be exchanged"));
    };
    if client.token_url.as_ref().is_some_and(|stated| stated != token_url) {
        return Err(Error::option(format!(
            "A user's token is exchanged only at their issuer, {token_url}, so the API can have no other token URL"
        )));
    }
    let mut credential = Credential {
        subject_token: Some(user.token.clone()),
        token_url: Some(token_url.clone()),
        refresh_url: None,
        issuer: None,
        ..client.clone()
    };
    if credential.client_id.is_none() {
        credential.client_id.clone_from(&user.issuer.client_id);
        credential.client_secret.clone_from(&user.issuer.client_secret);
    }
    // With no target, the issuer might give a token that the API could use on this server.
    if !credential.params.contains_key("audience") {
        let resource = || format!("{}{}", address::origin(api), api.path().trim_end_matches('/'));
        credential.params.entry("resource".to_owned()).or_insert_with(resource);
    }
    Ok(credential)
}

impl AuthScheme for UserBearer {
    fn plan(&self, endpoint: &Endpoint<'_>) -> Vec<Attachment> {
        self.bearer.plan(endpoint)
    }

    fn sign<'a>(&'a self, attempt: Attempt<'a>, attachments: &'a mut Vec<Attachment>) -> Signing<'a, ()> {
        Box::pin(async move {
            if self.bearer.oauth.holder.is_none() {
                add_secrets(&self.bearer.oauth.credential, attempt.secrets);
            }
            let endpoint =
                Endpoint { security: &self.security, server: home_of(&attempt.endpoint), ..attempt.endpoint };
            self.bearer.sign(Attempt { endpoint, ..attempt }, attachments).await?;
            if attachments.iter().any(|attachment| attachment.secret == self.user.token) {
                let reason = "the issuer has answered with the user's own token, which is never passed on";
                let response = Response::failed(Failure::Refused, reason).into();
                return Err(Unsigned { lacking: "OAuth token", response });
            }
            Ok(())
        })
    }

    fn can_renew(&self) -> bool {
        true
    }
}
