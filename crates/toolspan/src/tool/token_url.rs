//! Token URLs to which an OAuth credential will not be sent, known before any call is.

use std::sync::Arc;

use url::Url;

use super::{Api, Tool, ToolList};
use crate::auth::{declared_metadata_url, declared_token_url, may_get_secrets};
use crate::options::Grant;
use crate::{Diagnostic, DiagnosticCode, address};

const TOOLS_READ: usize = 50;

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum TokenUrlFault {
    /// The spec names this one, or has the issuer's metadata there.
    Elsewhere(Url),
    Missing,
}

impl Tool {
    /// For a credential with this `grant` that names no token URL of its own.
    pub(crate) fn token_url_fault(&self, grant: &Grant) -> Option<TokenUrlFault> {
        let (api, security) = (&self.api, &self.signature().inputs.security);
        let server = self.route().server.as_ref().ok()?;
        let declared = declared_token_url(security, &api.spec.schemes, grant)
            .or_else(|| declared_metadata_url(security, &api.spec.schemes));
        match declared.and_then(|written| server.join(written).ok()).filter(address::is_http) {
            Some(url) if may_get_secrets(&url, server, &api.transport.origins) => None,
            Some(url) => Some(TokenUrlFault::Elsewhere(url)),
            // The API's own origin may have metadata.
            None if grant.needs_sign_in() => None,
            None => Some(TokenUrlFault::Missing),
        }
    }
}

impl ToolList {
    /// One for each API whose own OAuth credential would be refused. Only the tools of an API that has one are read.
    pub fn refused_token_urls(&self) -> Vec<Diagnostic> {
        if !cfg!(feature = "sign-in") {
            return Vec::new();
        }
        let at_risk = self.distinct_apis().filter(|api| api.credentials.takes_token());
        let mut notes: Vec<Diagnostic> = at_risk.filter_map(|api| self.refused_token_url(api)).collect();
        notes.dedup();
        notes
    }

    fn refused_token_url(&self, api: &Arc<Api>) -> Option<Diagnostic> {
        let grant = api.credentials.grant_lacking_token_url(None)?;
        let is_sent = |tool: &&Arc<Tool>| {
            api.credentials.grant_lacking_token_url(Some(&tool.signature().inputs.security)).is_some()
        };
        let of_api = self.tools().iter().filter(|tool| Arc::ptr_eq(&tool.api, api));
        // Tools seldom differ in this, and reading them all would slow the load of a large spec.
        let fault = of_api.filter(is_sent).take(TOOLS_READ).find_map(|tool| tool.token_url_fault(&grant))?;
        let [token_url, allowed] =
            ["token_url", "allowed_origins"].map(|option| api.options.language.option(option));
        let of = api.provenance.name.as_ref().map(|name| format!(" of `{name}`")).unwrap_or_default();
        let message = match fault {
            TokenUrlFault::Elsewhere(url) => format!(
                "The OAuth credential{of} will get no token, since the spec's {} is not on the API's origin. If you trust \
                 that server, add it to `{allowed}`, or set `{token_url}`",
                address::display(&url)
            ),
            TokenUrlFault::Missing => {
                format!(
                    "The OAuth credential{of} will get no token, since the spec names no token URL. Set `{token_url}`"
                )
            }
        };
        Some(Diagnostic { code: DiagnosticCode::RefusedTokenUrl, message, location: None })
    }
}
