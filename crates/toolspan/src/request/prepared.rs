//! All that is known about a call before anything is sent.

use std::sync::Arc;

use serde_json::Value;

use super::{build, call_auth, headers, values};
use crate::Result;
use crate::auth::{OAuth, Resolved, add_query_secrets};
use crate::machine::Request;
use crate::options::CallOptions;
use crate::redact::Secrets;
use crate::tool::{Context, Signature, Tool, ToolList};
use crate::transport::{Attachment, Draft};

pub(crate) struct Prepared {
    /// The checked arguments and pins: an object of the parameters, by index, and the body.
    pub values: Value,
    pub draft: Draft,
    /// The `headers` option with the context filled in, less those that hold a secret.
    pub configured: Vec<(String, String)>,
    /// Kept only for a hand-written tool, whose template reads it again for each page.
    pub context: Context,
    pub attachments: Vec<Attachment>,
    /// Where those of the API's own credential start, unless the call has brought another.
    own_from: Option<usize>,
    pub oauth: Option<Arc<OAuth>>,
    /// There is a credential, whether or not this operation takes it.
    pub has_credential: bool,
    pub secrets: Secrets,
}

impl Prepared {
    pub fn new(
        tools: &ToolList,
        tool: &Tool,
        signature: &Signature,
        arguments: &str,
        options: &CallOptions,
    ) -> Result<Self> {
        let api = &tool.api;
        let credentials = match &options.auth {
            Some(auth) => Arc::new(call_auth::credentials(auth, api, tools)?),
            None => api.credentials.clone(),
        };
        let mut secrets = credentials.secrets.clone();
        tool.route().server.iter().for_each(|server| add_query_secrets(&mut secrets, server));
        let values = values::check(tool, signature, arguments, &options.context);
        let scope = match (api.template(), &values) {
            (Some(template), Ok(values)) => Some(template.scope(signature, values, &options.context)?),
            (Some(_), Err(error)) => return Err(secrets.scrub_error(error.clone())),
            (None, _) => None,
        };
        let is_own = |name: &String| api.template().is_some_and(|template| template.has_header(name));
        let readable = |name: &String| scope.as_ref().filter(|_| is_own(name)).unwrap_or(&options.context);
        let (configured, mut attachments) = headers::configured(&api.options.headers, readable)?;
        attachments.iter().for_each(|attachment| secrets.add_header(&attachment.secret));
        let values = values.map_err(|error| secrets.scrub_error(error))?;
        let context = scope.map(|_| options.context.clone()).unwrap_or_default();
        let draft = build::draft(tool, signature, &values, &configured, &context)?;
        let own_from = options.auth.is_none().then_some(attachments.len());
        attachments.extend(credentials.place(&signature.inputs.security, &api.spec.schemes));
        let oauth = credentials.oauth_for(&signature.inputs.security);
        let has_credential = !credentials.loose.is_empty() || credentials.oauth.is_some();
        Ok(Self { values, draft, configured, context, attachments, own_from, oauth, has_credential, secrets })
    }

    /// Puts a catalog's secrets in the place of their references.
    pub fn unlock(&mut self, tool: &Tool, signature: &Signature, resolved: &Resolved) -> Result<()> {
        let Some(stored) = &tool.api.stored else { return Ok(()) };
        // A call with its own `auth` needs the catalog's only to keep it out of the result.
        let credentials = stored.credentials(resolved);
        credentials.iter().for_each(|credentials| self.secrets.extend(&credentials.secrets));
        if let Some(at) = self.own_from.filter(|_| !stored.auth.is_null()) {
            let (credentials, security) = (credentials?, &signature.inputs.security);
            self.attachments.splice(at.., credentials.place(security, &tool.api.spec.schemes));
            self.oauth = credentials.oauth_for(security);
        }
        for header in stored.headers(resolved)? {
            let stands_in = |other: &Attachment| {
                other.secret == stored.headers[&header.name] && other.name == header.name
            };
            self.secrets.add_header(&header.secret);
            self.attachments.retain(|other| !stands_in(other));
            self.attachments.insert(0, header);
        }
        Ok(())
    }

    pub fn masked(&self) -> Request {
        let token = self.oauth.iter().map(|_| Attachment::authorization("Bearer", ""));
        self.draft.mask(&self.attachments.iter().cloned().chain(token).collect::<Vec<_>>(), &self.secrets)
    }
}
