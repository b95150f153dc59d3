//! Signing a server's user in to an API that is per user. The tokens go straight to the server's store.

use std::fmt;
use std::sync::Arc;

use super::{OAuthClient, SignIn};
use crate::auth::home_server;
use crate::auth::sign_in::{Holder, keep_sign_in};
use crate::machine::{Host, Machine};
use crate::options::Grant;
use crate::tool::{Api, Tool, ToolList};
use crate::{Error, ErrorKind, Result, address};

/// An API whose calls each need their user's own credential.
#[derive(Debug, PartialEq, Eq)]
pub struct PerUserApi {
    /// That of its provider or AgentTool, or else its prefix.
    pub name: Option<String>,
    /// How a server gets a user's token: by the authorization code, or by token exchange. None if it has no OAuth
    /// client, so that each call must bring a credential.
    pub grant: Option<Grant>,
}

impl PerUserApi {
    pub(crate) fn all_of(tools: &ToolList) -> Vec<Self> {
        let mut all = Vec::new();
        for api in tools.distinct_apis().filter(|api| api.credentials.is_per_user) {
            let grant =
                api.credentials.user_client.as_ref().and_then(|client| client.credential.grant.clone());
            let found = Self { name: name_of(api).map(str::to_owned), grant };
            if !all.contains(&found) {
                all.push(found);
            }
        }
        all
    }
}

/// One user's sign-in to one API. It is shown as that API's name and origin.
#[derive(Clone)]
pub struct UserSignIn {
    client: OAuthClient,
    holder: Holder,
}

impl UserSignIn {
    pub(crate) fn of_tool(tools: &ToolList, name: &str, user: &str) -> Option<Self> {
        let tool = find_behind(tools, name)?;
        let (api, route) = (&tool.api, tool.route());
        let for_users = api.credentials.user_client.as_ref().filter(|client| client.signs_in())?;
        let server = route.server.as_ref().ok()?;
        let home = home_server(server, route.api_server.as_ref().unwrap_or(server), &api.transport.origins);
        let client = OAuthClient {
            api: api.clone(),
            part: 0,
            client: Arc::new(for_users.credential.clone()),
            is_own: true,
            security: for_users.security(&api.spec.schemes),
            server: Some(home.clone()),
        };
        Some(Self { client, holder: Holder { user: user.to_owned(), api_origin: address::origin(home) } })
    }

    /// As [`PerUserApi::name`].
    pub fn name(&self) -> Option<&str> {
        name_of(&self.client.api)
    }

    /// What the tokens are stored under. It changes with anything that decides where they may go.
    pub fn key(&self) -> Machine<String> {
        let sign_in = self.clone();
        Machine::new(|host| async move { sign_in.find_key(&host).await })
    }

    /// As [`OAuthClient::begin`].
    pub fn begin(&self, redirect_uri: &str) -> Machine<SignIn> {
        self.client.begin(Some(redirect_uri))
    }

    /// As [`OAuthClient::finish`], and stores the tokens. The host must have made sure that the browser is this user's.
    pub fn finish(&self, pending: &str, callback_url: &str) -> Machine<()> {
        let (sign_in, pending, callback_url) = (self.clone(), pending.to_owned(), callback_url.to_owned());
        Machine::new(|host| async move {
            let prepared = sign_in.client.prepare(&host, Grant::AuthorizationCode).await?;
            let signed_in = prepared.step(&host).finish(&pending, &callback_url).await?;
            let key = prepared.authorizer(&host).store_key(&sign_in.holder);
            let kept = keep_sign_in(&host, key, signed_in.tokens).await;
            kept.map_err(|reason| Error::new(ErrorKind::SignInFailed, reason))
        })
    }

    async fn find_key(&self, host: &Host) -> Result<String> {
        let prepared = self.client.prepare(host, Grant::AuthorizationCode).await?;
        Ok(prepared.authorizer(host).store_key(&self.holder))
    }
}

impl fmt::Display for UserSignIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "{name} ({})", self.holder.api_origin),
            None => f.write_str(&self.holder.api_origin),
        }
    }
}

fn name_of(api: &Api) -> Option<&str> {
    api.auth_keys().last()
}

fn find_behind<'a>(tools: &'a ToolList, name: &str) -> Option<&'a Arc<Tool>> {
    let own = tools.find(name).filter(|tool| tool.api.stands_for().is_none());
    own.or_else(|| tools.behind().find_map(|behind| find_behind(behind, name)))
}
