//! Arguments to a method, a URL, headers and a body.

mod body;
mod choice;
mod credentials;
mod delete_options;
mod draft;
mod encoded;
mod file;
mod headers;
mod mistaken_file;
mod multipart;
mod origins;
mod path;
mod placement;
mod resource_name;
mod secrets;
mod server;
mod stored;
mod style;
mod target;
mod template;
mod values;
mod written;

use std::fmt;
use std::sync::Arc;

pub(crate) use credentials::{Credentials, OAuth, basic};
pub(crate) use draft::{Attachment, Draft, Prepared};
pub(crate) use headers::{check_configured_headers, fixed_headers};
pub(crate) use origins::{Origins, take_login};
pub(crate) use secrets::{Secrets, names_a_secret};
use serde::Serialize;
pub(crate) use server::{check_server_options, is_public_only, note_ignored_server, server_url};
pub use stored::{Resolved, is_secret_reference, trim_secret};
pub(crate) use stored::{Stored, VAULT};
pub(crate) use style::encode;
pub(crate) use template::{Template, tags};
pub(crate) use values::check as check_arguments;
pub(crate) use written::Templates;

use crate::options::CallOptions;
use crate::{Result, Toolset};

/// An HTTP request.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Request {
    /// The method.
    pub method: String,
    /// The whole URL, already encoded.
    pub url: String,
    /// No name stands twice. Values are sent as UTF-8.
    pub headers: Vec<(String, String)>,
    /// None for no body. It crosses to a host as bytes, beside the rest.
    #[serde(skip)]
    pub body: Option<Arc<[u8]>>,
}

/// Shows neither the query nor the headers, which may hold a credential.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Request({} {})", self.method, self.url.split('?').next().unwrap_or_default())
    }
}

/// A request to send, and its twin to show.
#[derive(Clone, Debug, Serialize)]
pub struct BuiltRequest {
    /// With static credentials in place.
    pub request: Request,
    /// With every secret as `***`.
    pub masked: Request,
}

impl Toolset {
    /// The request that a call would send, from `arguments` as JSON text. Nothing is sent, so an OAuth 2
    /// credential has no token to put in it.
    pub fn request(&self, name: &str, arguments: &str, options: &CallOptions) -> Result<BuiltRequest> {
        self.request_with(name, arguments, options, &Resolved::default())
    }

    /// The references whose secrets [`Toolset::request_with`] needs. Only a catalog's tools have any.
    pub fn references(&self, name: &str, arguments: &str) -> Vec<String> {
        let operation = self.resolve(name, arguments).and_then(|resolved| resolved.into_operation(name));
        operation.ok().and_then(|(tool, _)| Some(tool.api.stored.as_ref()?.references())).unwrap_or_default()
    }

    /// [`Toolset::request`], for a tool of a catalog.
    pub fn request_with(
        &self,
        name: &str,
        arguments: &str,
        options: &CallOptions,
        secrets: &Resolved,
    ) -> Result<BuiltRequest> {
        let (tool, arguments) = self.resolve(name, arguments)?.into_operation(name)?;
        let mut prepared = Prepared::new(self, &tool, tool.signature(), &arguments, options)?;
        prepared.unlock(&tool, tool.signature(), secrets)?;
        Ok(BuiltRequest { request: prepared.draft.reveal(&prepared.attachments), masked: prepared.masked() })
    }
}
