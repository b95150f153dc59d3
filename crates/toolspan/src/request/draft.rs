//! A request before its secrets are put in, so that it can be shown, or sent elsewhere, without them.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::secrets::MASK;
use super::values::Context;
use super::{Credentials, OAuth, Request, Resolved, Secrets, body, encode, headers, target, values};
use crate::model::ArgumentLocation as In;
use crate::options::CallOptions;
use crate::tool::{Signature, Target, default_version};
use crate::{Result, Tool, Toolset, media};

#[derive(Clone)]
pub(crate) struct Draft {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    pub body: Option<Arc<[u8]>>,
}

/// A secret, and its place in a request.
#[derive(Clone)]
pub(crate) struct Attachment {
    pub location: In,
    pub name: String,
    /// What stands before the secret and may be shown, such as "Bearer ".
    pub label: String,
    pub secret: String,
}

impl Attachment {
    pub fn new(location: In, name: &str, secret: &str) -> Self {
        Self { location, name: name.to_owned(), label: String::new(), secret: secret.to_owned() }
    }

    pub fn authorization(scheme: &str, secret: &str) -> Self {
        Self { label: format!("{scheme} "), ..Self::new(In::Header, "authorization", secret) }
    }
}

impl Draft {
    pub fn get(url: Url) -> Self {
        Self { method: "GET".to_owned(), url, headers: Vec::new(), body: None }
    }

    /// The request of `tool` with values that have been checked.
    pub fn build(
        tool: &Tool,
        signature: &Signature,
        values: &Value,
        configured: &[(String, String)],
        context: &Context,
    ) -> Result<Self> {
        let (all, templates) = (values, tool.api.templates.as_ref());
        let to_send = templates.map(|templates| templates.to_send(all));
        let values = to_send.as_ref().unwrap_or(all);
        target::check_required_lists(signature, values)?;
        let url = target::url(tool, signature, values)?;
        let mut headers: Vec<_> = tool
            .route()
            .responses
            .accept
            .iter()
            .map(|accept| ("accept".to_owned(), accept.to_string()))
            .collect();
        add_default_versions(&mut headers, tool, signature);
        configured.iter().for_each(|(name, value)| headers::set(&mut headers, name, value.clone()));
        headers::add_parameters(&mut headers, signature, values)?;
        let body = body::write(tool, signature, values)?.map(|(media_type, bytes)| {
            // One kind of JSON may be configured for another. Any other label would be untrue of the bytes.
            let is_json = |media_type: &str| media::is_json(&media::essence(media_type));
            let names_json = |(name, value): &(String, String)| {
                name.eq_ignore_ascii_case("content-type") && is_json(value)
            };
            if !(configured.iter().any(names_json) && is_json(&media_type)) {
                headers::set(&mut headers, "content-type", media_type);
            }
            bytes.into()
        });
        let mut draft = Self { method: tool.method().to_owned(), url, headers, body };
        if let Some(templates) = templates {
            templates.write_body(&mut draft, templates.scope(signature, all, context)?)?;
        }
        Ok(draft)
    }

    pub fn reveal(&self, attachments: &[Attachment]) -> Request {
        self.with(attachments, |attachment| match attachment.location {
            In::Query => encode(&attachment.secret).into_owned(),
            _ => format!("{}{}", attachment.label, attachment.secret),
        })
    }

    pub fn mask(&self, attachments: &[Attachment], secrets: &Secrets) -> Request {
        // A server may also have written a secret into a redirect or a next link.
        let mut masked = self.with(attachments, |attachment| format!("{}{MASK}", attachment.label));
        secrets.scrub(&mut masked.url);
        masked.headers.iter_mut().for_each(|(_, value)| secrets.scrub(value));
        masked.body = masked.body.map(|body| secrets.scrubbed_bytes(&body).map_or(body, Arc::from));
        masked
    }

    /// An attachment replaces whatever else has its name, so that no argument can stand in for a credential.
    fn with(&self, attachments: &[Attachment], value: impl Fn(&Attachment) -> String) -> Request {
        let (mut url, mut headers) = (self.url.to_string(), self.headers.clone());
        for attachment in attachments {
            let name = attachment.name.as_str();
            match attachment.location {
                In::Query => {
                    let (start, query) = url.split_once('?').unwrap_or((&url, ""));
                    let is_other = |pair: &&str| {
                        percent_decode_str(pair.split('=').next().unwrap_or_default()).ne(name.bytes())
                    };
                    let others: String =
                        query.split_terminator('&').filter(is_other).flat_map(|pair| [pair, "&"]).collect();
                    url = format!("{start}?{others}{}={}", encode(name), value(attachment));
                }
                In::Cookie => headers::set_cookie(&mut headers, name, &value(attachment)),
                _ if name.eq_ignore_ascii_case("cookie") => {
                    headers::add_cookies(&mut headers, &value(attachment))
                }
                _ => headers::set(&mut headers, name, value(attachment)),
            }
        }
        Request { method: self.method.clone(), url, headers, body: self.body.clone() }
    }
}

/// For the headers that are the model's to give. One that is pinned or configured is the program's.
fn add_default_versions(headers: &mut Vec<(String, String)>, tool: &Tool, signature: &Signature) {
    for slot in &signature.slots {
        let Target::Parameter(at) = slot.target else { continue };
        let parameter = &signature.inputs.parameters[at];
        if let Some(version) = default_version(parameter, &tool.api.spec.schemas) {
            headers::set(headers, &parameter.name, version.to_string());
        }
    }
}

/// All that is known about a call before anything is sent.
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
        toolset: &Toolset,
        tool: &Tool,
        signature: &Signature,
        arguments: &str,
        options: &CallOptions,
    ) -> Result<Self> {
        let api = &tool.api;
        let credentials = match &options.auth {
            Some(auth) => Arc::new(Credentials::of_call(auth, api, toolset)?),
            None => api.credentials.clone(),
        };
        let mut secrets = credentials.secrets.clone();
        tool.route().server.iter().for_each(|server| secrets.add_query(server));
        let values = values::check(tool, signature, arguments, &options.context);
        let scope = match (&api.templates, &values) {
            (Some(templates), Ok(values)) => Some(templates.scope(signature, values, &options.context)?),
            (Some(_), Err(error)) => return Err(secrets.scrub_error(error.clone())),
            (None, _) => None,
        };
        let is_own =
            |name: &String| api.templates.as_ref().is_some_and(|templates| templates.headers.contains(name));
        let readable = |name: &String| scope.as_ref().filter(|_| is_own(name)).unwrap_or(&options.context);
        let (configured, mut attachments) = headers::configured(&api.options.headers, readable)?;
        attachments.iter().for_each(|attachment| secrets.add_header(&attachment.secret));
        let values = values.map_err(|error| secrets.scrub_error(error))?;
        let context = scope.map(|_| options.context.clone()).unwrap_or_default();
        let draft = Draft::build(tool, signature, &values, &configured, &context)?;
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
