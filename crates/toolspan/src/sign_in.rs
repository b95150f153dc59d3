//! Signing a user in to an API, with a browser or on another device.

mod users;

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
pub use users::{PerUserApi, UserSignIn};

pub use crate::auth::User;
use crate::auth::sign_in::{Authorizer, OAuth, SignInStep, client_for, oauth_part, without_user};
pub use crate::auth::sign_in::{DeviceSignIn, SignIn, SignedIn, Tokens};
use crate::machine::{Host, Machine};
use crate::model::{Operation, Scheme, Security};
use crate::options::{Auth, Credential, Grant, read};
use crate::tool::{Api, ToolList, is_public_only, server_url};
use crate::{Error, Result, suggest};

/// The program, as the client of one API's authorization server. It keeps nothing between the steps of a sign-in, so
/// they may be taken in different processes. Cheap to clone.
#[derive(Clone)]
pub struct OAuthClient {
    api: Arc<Api>,
    part: usize,
    client: Arc<Credential>,
    /// `client` is the API's own, and so may hold a catalog's references.
    is_own: bool,
    /// Has the scheme that the client is keyed by, if any.
    security: Security,
    /// In place of the API's own.
    server: Option<url::Url>,
}

impl OAuthClient {
    /// Starts the authorization code flow. The browser will come back to `redirect_uri`, or to the client's own.
    pub fn begin(&self, redirect_uri: Option<&str>) -> Machine<SignIn> {
        let (client, redirect_uri) = (self.clone(), redirect_uri.map(str::to_owned));
        Machine::new(|host| async move {
            let prepared = client.prepare(&host, Grant::AuthorizationCode).await?;
            prepared.step(&host).begin(redirect_uri.as_deref()).await
        })
    }

    /// Checks what the browser has come back with, and trades its code for tokens. `callback_url` is the whole URL, its
    /// path and query, or the query alone.
    pub fn finish(&self, pending: &str, callback_url: &str) -> Machine<SignedIn> {
        let (client, pending, callback_url) = (self.clone(), pending.to_owned(), callback_url.to_owned());
        Machine::new(|host| async move {
            let prepared = client.prepare(&host, Grant::AuthorizationCode).await?;
            prepared.step(&host).finish(&pending, &callback_url).await
        })
    }

    /// Starts the device flow.
    pub fn begin_device(&self) -> Machine<DeviceSignIn> {
        let client = self.clone();
        Machine::new(|host| async move {
            let prepared = client.prepare(&host, Grant::DeviceCode).await?;
            prepared.step(&host).begin_device().await
        })
    }

    /// Waits until the user has signed in on the other device.
    pub fn finish_device(&self, pending: &str) -> Machine<SignedIn> {
        let (client, pending) = (self.clone(), pending.to_owned());
        Machine::new(|host| async move {
            let prepared = client.prepare(&host, Grant::DeviceCode).await?;
            prepared.step(&host).finish_device(&pending).await
        })
    }

    /// The [part](crate::Toolset::parts) of its toolset that it belongs to.
    pub fn part(&self) -> usize {
        self.part
    }

    /// The scopes that the spec says a user can grant.
    pub fn offered_scopes(&self) -> Vec<&str> {
        let flows = self.api.spec.schemes.iter().flat_map(|scheme| scheme.flows());
        let scopes: indexmap::IndexSet<&str> =
            flows.flat_map(|flow| &flow.scopes).map(|scope| scope.as_str()).collect();
        scopes.into_iter().collect()
    }

    pub(crate) fn of_toolset(tools: &ToolList, name: Option<&str>, auth: Option<&Auth>) -> Result<Self> {
        let api = api_named(tools, name)?;
        Ok(Self { part: tools.part_of_api(api).unwrap_or_default(), ..Self::of_api(api.clone(), auth)? })
    }

    pub(crate) fn of_api(api: Arc<Api>, given: Option<&Auth>) -> Result<Self> {
        let language = api.options.language;
        let auth =
            given.or(api.options.auth.as_ref()).map_or(&Value::Null, |auth| auth.for_api(api.auth_keys()));
        let (client, scheme) = match oauth_part(auth, language) {
            Some(found) => found,
            // Reading it says what is wrong with it.
            None if given.is_some() && auth.is_object() => (auth, None),
            None => {
                let client_id = language.option("client_id");
                return Err(Error::option(format!(
                    "Cannot sign in: there is no OAuth client; give its `{client_id}`"
                )));
            }
        };
        let client = Arc::new(without_user(read(client, language, "auth")?));
        let is_named = |known: &&Arc<Scheme>| Some(known.name.as_str()) == scheme;
        let alternatives = [api.spec.schemes.iter().filter(is_named).cloned().collect()].into();
        let security = Security { alternatives, ..Security::default() };
        Ok(Self { api, part: 0, client, is_own: given.is_none(), security, server: None })
    }

    async fn prepare(&self, host: &Host, grant: Grant) -> Result<Prepared<'_>> {
        let mut client = Credential::clone(&self.client);
        if self.is_own {
            client = self.api.credentials.resolve_client(host, client).await?;
        }
        let oauth = client_for(grant, client, self.api.options.language)?;
        let server = self.server.clone().map_or_else(|| server_url(&self.api, &Operation::default()), Ok)?;
        Ok(Prepared { owner: self, oauth, server })
    }
}

/// What one step of a sign-in borrows.
struct Prepared<'a> {
    owner: &'a OAuthClient,
    oauth: OAuth,
    server: url::Url,
}

impl Prepared<'_> {
    fn step<'a>(&'a self, host: &'a Host) -> SignInStep<'a> {
        SignInStep::new(self.authorizer(host))
    }

    fn authorizer<'a>(&'a self, host: &'a Host) -> Authorizer<'a> {
        let (api, server) = (&self.owner.api, &self.server);
        Authorizer {
            host,
            transport: &api.transport,
            tokens: &api.tokens,
            schemes: &api.spec.schemes,
            oauth: &self.oauth,
            security: &self.owner.security,
            server,
            api_server: server,
            is_server_public_only: is_public_only(api, server),
        }
    }
}

/// The hand-written tools of a catalog's provider count as its API, and may have another credential.
fn api_named<'a>(tools: &'a ToolList, name: Option<&str>) -> Result<&'a Arc<Api>> {
    let has_name = |api: &&Arc<Api>| name.is_none_or(|name| api.auth_keys().any(|key| key == name));
    let named: Vec<&Arc<Api>> = tools.distinct_apis().filter(has_name).collect();
    let chosen = named.iter().copied().min_by_key(|api| api.template().is_some());
    chosen.filter(|api| named.iter().all(|other| other.is_same_provider(api))).ok_or_else(|| {
        let keys = &tools.credentials().auth_keys;
        let known = if keys.is_empty() { "none".to_owned() } else { suggest::listed(keys.keys()) };
        Error::option(format!(
            "`api` must be the `prefix` or the name of one of this toolset's APIs ({known})"
        ))
    })
}

impl fmt::Debug for OAuthClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "OAuthClient({})", self.client.client_id.as_deref().unwrap_or_default())
    }
}
