//! Where a sign-in starts and ends, and what it asks for: by the credential, else the spec, else the issuer's metadata.

use super::SignInStep;
use crate::auth::oauth::discovery::Metadata;
use crate::auth::oauth::endpoint::IssuerUrl;
use crate::options::Grant;
use crate::{Error, Result};

/// By this, OpenID Connect asks for a refresh token.
pub(super) const OFFLINE_ACCESS: &str = "offline_access";
const CANNOT: &str = "Cannot sign in";

pub(super) struct Plan {
    /// The authorization endpoint, or that of the device flow.
    pub start: IssuerUrl,
    pub token_url: IssuerUrl,
    pub scopes: Vec<String>,
    /// None where it was not needed.
    pub metadata: Option<Metadata>,
}

impl SignInStep<'_> {
    pub(super) async fn plan(&self) -> Result<Plan> {
        let mut token_url = self.authorizer.token_url(false).map_err(bad_setting)?;
        let mut start = self.known_start(token_url.as_ref()).map_err(bad_setting)?;
        let metadata = if token_url.is_some() && start.is_some() { None } else { self.metadata().await? };
        if let Some(metadata) = &metadata {
            for (url, kind) in [(&mut token_url, "token"), (&mut start, self.kind_of_start())] {
                if url.is_none() {
                    *url = self.authorizer.published_url(metadata, kind).map_err(bad_setting)?;
                }
            }
        }
        Ok(Plan {
            start: start.ok_or_else(|| self.unknown(self.kind_of_start()))?,
            token_url: token_url.ok_or_else(|| self.unknown("token"))?,
            scopes: self.scopes(metadata.as_ref()),
            metadata,
        })
    }

    /// All that the second step needs of the plan.
    pub(super) async fn token_url(&self) -> Result<IssuerUrl> {
        let mut url = self.authorizer.token_url(false).map_err(bad_setting)?;
        if url.is_none()
            && let Some(metadata) = self.metadata().await?
        {
            url = self.authorizer.published_url(&metadata, "token").map_err(bad_setting)?;
        }
        url.ok_or_else(|| self.unknown("token"))
    }

    async fn metadata(&self) -> Result<Option<Metadata>> {
        self.authorizer.discover(&self.secrets).await.map_err(|error| error.about(CANNOT))
    }

    fn is_on_device(&self) -> bool {
        self.authorizer.oauth.grant == Grant::DeviceCode
    }

    fn kind_of_start(&self) -> &'static str {
        if self.is_on_device() { "device_authorization" } else { "authorization" }
    }

    fn known_start(&self, token_url: Option<&IssuerUrl>) -> Result<Option<IssuerUrl>, String> {
        let (authorizer, client, kind) = (&self.authorizer, self.client(), self.kind_of_start());
        let stated =
            if self.is_on_device() { &client.device_authorization_url } else { &client.authorization_url };
        let flow =
            authorizer.flow().filter(|flow| flow.grant == authorizer.oauth.grant && client.issuer.is_none());
        match (stated.as_deref(), flow.and_then(|flow| flow.authorization_url.as_deref())) {
            (Some(stated), _) => authorizer.stated_url(kind, stated).map(Some),
            (None, Some(declared)) if self.is_on_device() => {
                authorizer.url_beside(token_url, kind, declared).map(Some)
            }
            // Only a browser goes there, and takes no secret along.
            (None, Some(declared)) => authorizer.stated_url(kind, declared).map(Some),
            (None, None) => Ok(None),
        }
    }

    /// An OpenID provider has no default, and would grant nothing.
    fn scopes(&self, metadata: Option<&Metadata>) -> Vec<String> {
        let is_offered = |scope: &str| {
            metadata.is_some_and(|offer| offer.list("scopes_supported").any(|known| known == scope))
        };
        if self.client().scopes.is_empty() && is_offered("openid") {
            return ["openid", OFFLINE_ACCESS]
                .into_iter()
                .filter(|scope| is_offered(scope))
                .map(str::to_owned)
                .collect();
        }
        self.client().scopes.clone()
    }

    fn unknown(&self, kind: &str) -> Error {
        let issuer = self.authorizer.transport.language.option("issuer");
        let or_issuer =
            if self.client().issuer.is_none() { format!(", or `{issuer}`") } else { String::new() };
        let (setting, kind) = (self.authorizer.setting(&format!("{kind}_url")), kind.replace('_', " "));
        bad_setting(format!("no {kind} URL is known; set {setting}{or_issuer}"))
    }
}

fn bad_setting(reason: String) -> Error {
    Error::option(reason).about(CANNOT)
}
