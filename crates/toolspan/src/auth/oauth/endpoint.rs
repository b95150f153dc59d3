//! Which token endpoint a credential's secrets may be sent to.

use std::sync::Arc;

use url::Url;

use super::Authorizer;
use crate::address::{self, Zone, same_origin};
use crate::model::{Flow, Scheme, Security};
use crate::options::{Credential, Grant};
use crate::redact::Secrets;
use crate::transport::Origins;

/// An endpoint of an authorization server, to which secrets may be sent.
#[derive(Clone)]
pub(super) struct IssuerUrl {
    pub url: Url,
    /// Its name may not resolve to a private address.
    pub is_public_only: bool,
}

impl Authorizer<'_> {
    pub(super) async fn find_token_url(
        &self,
        is_refresh: bool,
        secrets: &Secrets,
    ) -> Result<IssuerUrl, String> {
        let mut url = self.token_url(is_refresh)?;
        if url.is_none() {
            url = self.discover_token_url(secrets).await?;
        }
        url.ok_or_else(|| format!("no token URL is known; set {}", self.setting("token_url")))
    }

    #[cfg(not(feature = "sign-in"))]
    async fn discover_token_url(&self, _: &Secrets) -> Result<Option<IssuerUrl>, String> {
        match self.oauth.credential.issuer {
            Some(_) => {
                Err(format!("this build reads no issuer's metadata; set {}", self.setting("token_url")))
            }
            None => Ok(None),
        }
    }

    /// The one that the credential or the spec names. None if it is for the issuer's metadata to say.
    pub(super) fn token_url(&self, is_refresh: bool) -> Result<Option<IssuerUrl>, String> {
        let Credential { token_url, refresh_url, issuer, .. } = &self.oauth.credential;
        if let Some(stated) = refresh_url.as_ref().filter(|_| is_refresh).or(token_url.as_ref()) {
            return self.stated_url("token", stated).map(Some);
        }
        let Some(flow) = self.flow().filter(|_| issuer.is_none()) else { return Ok(None) };
        let for_refresh = flow.refresh_url.as_ref().filter(|_| is_refresh);
        match for_refresh.map(|url| self.declared_url("token", url)) {
            Some(Ok(url)) => Ok(Some(url)),
            _ => self.declared_url("token", &flow.token_url).map(Some),
        }
    }

    /// The URL that the credential gives for the endpoint of this `kind`.
    pub(super) fn stated_url(&self, kind: &str, written: &str) -> Result<IssuerUrl, String> {
        let url = self.server.join(written).ok().filter(address::is_http);
        let url = url.ok_or_else(|| format!("the {kind} URL is not an http(s) address"))?;
        if self.oauth.is_per_call && !self.transport.origins.may_lead(self.server, &url) {
            let (shown, allowed) =
                (address::display(&url), self.transport.language.option("allowed_origins"));
            return Err(format!(
                "the {kind} URL {shown} is a private address; add it to `{allowed}` to allow that"
            ));
        }
        Ok(IssuerUrl { is_public_only: self.is_public_only(&url), url })
    }

    /// The URL that the spec gives for the endpoint of this `kind`.
    pub(super) fn declared_url(&self, kind: &str, written: &str) -> Result<IssuerUrl, String> {
        let url = self.server.join(written).ok().filter(address::is_http);
        if let Some(url) = url.filter(|url| !may_get_secrets(url, self.server, &self.transport.origins)) {
            let (shown, allowed) =
                (address::display(&url), self.transport.language.option("allowed_origins"));
            let setting =
                self.setting(&if kind == "metadata" { "issuer".to_owned() } else { format!("{kind}_url") });
            return Err(format!(
                "the spec's {kind} URL {shown} is not on the API's origin; set {setting}, or add it to `{allowed}`"
            ));
        }
        self.stated_url(kind, written)
    }

    /// A field of the credential, as a message names it.
    pub(super) fn setting(&self, field: &str) -> String {
        let language = self.transport.language;
        format!("`{}`{}", language.option(field), if language.has_flags() { "" } else { " in `auth`" })
    }

    /// An end user's own token URL must not meet the program's client certificate.
    pub(super) fn gets_certificate(&self, url: &Url) -> bool {
        !self.oauth.is_per_call || may_get_secrets(url, self.api_server, &self.transport.origins)
    }

    /// A call's own token URL may be an end user's. One that the spec has too is not.
    fn is_public_only(&self, url: &Url) -> bool {
        if same_origin(url, self.server) {
            return self.is_server_public_only;
        }
        let declared = self.flow().and_then(|flow| self.server.join(&flow.token_url).ok());
        let is_declared = declared.is_some_and(|declared| same_origin(&declared, url));
        self.oauth.is_per_call
            && (self.is_server_public_only || !is_declared)
            && self.transport.origins.is_public_only(self.server, Zone::of(self.server, None), url)
    }

    pub(super) fn flow(&self) -> Option<&Flow> {
        declared_flow(self.security, self.schemes, &self.oauth.grant)
    }
}

/// The operation's own schemes come first, and of their flows, the one for this grant, or else one of its kind.
fn declared_flow<'a>(security: &'a Security, schemes: &'a [Arc<Scheme>], wanted: &Grant) -> Option<&'a Flow> {
    let schemes = security.schemes().chain(schemes.iter().map(AsRef::as_ref));
    let distance =
        |flow: &&Flow| (flow.grant != *wanted, flow.grant.needs_sign_in() != wanted.lives_on_refresh_token());
    schemes.flat_map(Scheme::flows).min_by_key(distance)
}

pub(crate) fn declared_token_url<'a>(
    security: &'a Security,
    schemes: &'a [Arc<Scheme>],
    grant: &Grant,
) -> Option<&'a str> {
    declared_flow(security, schemes, grant).map(|flow| flow.token_url.as_str())
}

pub(crate) fn declared_metadata_url<'a>(
    security: &'a Security,
    schemes: &'a [Arc<Scheme>],
) -> Option<&'a str> {
    security.schemes().chain(schemes.iter().map(AsRef::as_ref)).find_map(Scheme::metadata_url)
}

/// For a token URL that only the spec has named.
pub(crate) fn may_get_secrets(token_url: &Url, server: &Url, origins: &Origins) -> bool {
    same_origin(token_url, server) || origins.allows(token_url)
}
