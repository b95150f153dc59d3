//! Arguments to a method, a URL, headers and a body.

mod body;
mod credentials;
mod draft;
mod file;
mod headers;
mod multipart;
mod origins;
mod placement;
mod secrets;
mod server;
mod style;
mod target;
mod values;

use std::fmt;
use std::sync::Arc;

pub(crate) use credentials::{Credentials, OAuth, basic};
pub(crate) use draft::{Attachment, Draft, Prepared};
pub(crate) use headers::{check_configured_headers, fixed_headers};
pub(crate) use origins::{Origins, take_login};
pub(crate) use secrets::Secrets;
use serde::Serialize;
pub(crate) use server::{check_server_options, note_ignored_server, server_url};
pub(crate) use style::encode;
pub(crate) use values::check as check_arguments;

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
        let (tool, arguments) = self.resolve(name, arguments)?.into_operation(name)?;
        let prepared = Prepared::new(self, &tool, tool.signature(), &arguments, options)?;
        Ok(BuiltRequest { request: prepared.draft.reveal(&prepared.attachments), masked: prepared.masked() })
    }
}
