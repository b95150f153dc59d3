//! Which token endpoint a credential's secrets may be sent to.

use std::sync::Arc;

use url::Url;

use super::Authorizer;
use crate::address::{self, Zone, same_origin};
use crate::model::{Scheme, SchemeKind, Security};
use crate::options::Grant;
use crate::transport::Origins;

impl Authorizer<'_> {
    pub(super) fn token_url(&self) -> Result<Url, String> {
        let [option, allowed] =
            ["token_url", "allowed_origins"].map(|option| self.transport.language.option(option));
        let place = if self.transport.language.has_flags() { "" } else { " in `auth`" };
        let stated = self.oauth.credential.token_url.as_deref();
        let written = stated
            .or_else(|| self.declared_token_url())
            .ok_or(format!("no token URL is known; set `{option}`{place}"))?;
        let url = self
            .server
            .join(written)
            .ok()
            .filter(address::is_http)
            .ok_or("the token URL is not an http(s) address")?;
        let shown = address::display(&url);
        if stated.is_none() && !may_get_secrets(&url, self.server, &self.transport.origins) {
            Err(format!(
                "the spec's token URL {shown} is not on the API's origin; set `{option}`{place}, or add it to `{allowed}`"
            ))
        } else if self.oauth.is_per_call && !self.transport.origins.may_lead(self.server, &url) {
            Err(format!("the token URL {shown} is a private address; add it to `{allowed}` to allow that"))
        } else {
            Ok(url)
        }
    }

    /// A call's own token URL may be an end user's. One that the spec has too is not.
    pub(super) fn is_public_only(&self, url: &Url) -> bool {
        if same_origin(url, self.server) {
            return self.is_server_public_only;
        }
        let declared = self.declared_token_url().and_then(|declared| self.server.join(declared).ok());
        let is_declared = declared.is_some_and(|declared| same_origin(&declared, url));
        self.oauth.is_per_call
            && (self.is_server_public_only || !is_declared)
            && self.transport.origins.is_public_only(self.server, Zone::of(self.server, None), url)
    }

    fn declared_token_url(&self) -> Option<&str> {
        declared_token_url(self.security, self.schemes, self.oauth.grant)
    }
}

/// The operation's own schemes come first, and of their flows, the one for this grant.
pub(crate) fn declared_token_url<'a>(
    security: &'a Security,
    schemes: &'a [Arc<Scheme>],
    wanted: Grant,
) -> Option<&'a str> {
    let schemes = security.schemes().chain(schemes.iter().map(AsRef::as_ref));
    let flows = schemes.flat_map(|scheme| {
        if let SchemeKind::OAuth2 { token_urls } = &scheme.kind { &token_urls[..] } else { &[] }
    });
    flows.min_by_key(|(grant, _)| *grant != wanted).map(|(_, url)| url.as_str())
}

/// For a token URL that only the spec has named.
pub(crate) fn may_get_secrets(token_url: &Url, server: &Url, origins: &Origins) -> bool {
    same_origin(token_url, server) || origins.allows(token_url)
}
