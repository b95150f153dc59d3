//! What every way of authenticating a request has in common.

use std::future::ready;
use std::sync::Arc;

use url::Url;

use super::TokenCache;
use crate::machine::Host;
use crate::model::{Scheme, Security};
use crate::options::Grant;
use crate::redact::Secrets;
use crate::transport::{Attachment, Draft, Signing, Transport};

/// One way of authenticating a request, such as static keys or OAuth 2.
pub(super) trait AuthScheme: Send + Sync {
    /// What it adds to the requests of an operation, as far as that is known before one is sent. A secret that
    /// only [`sign`](Self::sign) can give is left empty. With nothing to add, the scheme has no part in the call.
    fn plan(&self, endpoint: &Endpoint<'_>) -> Vec<Attachment>;

    /// Writes a request's URL in the spelling that it signs, which means the same.
    fn respell(&self, _url: &mut Url, _endpoint: &Endpoint<'_>) {}

    /// Completes the `attachments` of its plan for one request. Each retry, redirect and page is signed anew.
    fn sign<'a>(&'a self, _attempt: Attempt<'a>, _attachments: &'a mut Vec<Attachment>) -> Signing<'a, ()> {
        Box::pin(ready(Ok(())))
    }

    /// Whether signing again may give something that the API accepts, after it has answered 401.
    fn can_renew(&self) -> bool {
        false
    }

    /// Its grant, if it needs the spec to say where the token comes from: that of one operation, or of any.
    fn grant_lacking_token_url(&self, _security: Option<&Security>) -> Option<Grant> {
        None
    }

    /// Whether its tokens come from a person's sign-in.
    fn needs_sign_in(&self) -> bool {
        false
    }

    /// Whether an earlier request has made it ask for a token.
    fn has_asked_for_token(&self) -> bool {
        false
    }
}

/// Not if the operation wants only other schemes than a credential is for, or none and the credential has no `type`.
pub(super) fn is_wanted(security: &Security, only_for: Option<&str>, is_typed: bool) -> bool {
    match only_for {
        None => is_typed || !security.waived,
        Some(_) if security.schemes().next().is_none() => !security.waived,
        Some(name) => security.schemes().any(|scheme| *name == *scheme.name),
    }
}

/// The operation that is called.
#[derive(Clone, Copy)]
pub(crate) struct Endpoint<'a> {
    pub security: &'a Security,
    /// All that its spec declares.
    pub schemes: &'a [Arc<Scheme>],
    pub server: &'a Url,
    /// The server that `verify_ssl` speaks for. It is the same, unless the operation has its own.
    pub api_server: &'a Url,
    /// The one that the spec names, where `base_url` has replaced it.
    pub spec_server: Option<&'a Url>,
    /// The server may not be at a private address.
    pub is_public_only: bool,
    pub transport: &'a Transport,
    /// None for a request that is to go without an OAuth token.
    pub tokens: Option<&'a TokenCache>,
}

/// One request that is about to be sent to the API's own origin.
pub(super) struct Attempt<'a> {
    pub request: &'a Draft,
    /// The secret headers that it gets, and what the schemes before this one have added.
    pub attached: &'a [Attachment],
    pub endpoint: Endpoint<'a>,
    /// Tells the time, and does any I/O that signing needs.
    pub host: &'a Host,
    /// What this scheme had attached to a request that was answered with 401.
    pub refused: &'a [Attachment],
    /// Takes each secret that signing brings to light. The toolset then masks it in later calls too.
    pub secrets: &'a mut Secrets,
}
