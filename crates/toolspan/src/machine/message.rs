//! An HTTP request, its response, and the record of the two.

mod describe;

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::AttachedFile;

/// An HTTP request.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The files that the body holds. In a masked request, each one's reference and size stand for its content.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<AttachedFile>,
}

/// Shows neither the query nor the headers, which may hold a credential.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Request({} {})", self.method, self.url.split('?').next().unwrap_or_default())
    }
}

/// What came of sending a request.
#[derive(Clone, Default)]
pub struct Response {
    /// None if no answer began. A browser gives 0 for a redirect that it hides.
    pub status: Option<u16>,
    /// Names in any letter case.
    pub headers: Vec<(String, String)>,
    /// Decompressed.
    pub body: Vec<u8>,
    /// The body's length, if it went to the request's [`Spool`](super::Spool). `body` is then empty.
    pub spooled: Option<u64>,
    /// Why it ended early, with the host's own words.
    pub failure: Option<(Failure, String)>,
    /// The address that answered. None behind a proxy, or where the runtime hides it.
    pub peer: Option<IpAddr>,
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Response({:?}, {} bytes)", self.status, self.body.len())
    }
}

impl Response {
    pub(crate) fn failed(failure: Failure, message: impl Into<String>) -> Self {
        Self { failure: Some((failure, message.into())), ..Self::default() }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    /// Without parameters, and empty if none is given.
    pub(crate) fn media_type(&self) -> String {
        crate::media::essence(self.header("content-type").unwrap_or_default())
    }

    /// Its `Content-Length`, which counts the bytes before they are decompressed.
    pub fn stated_length(&self) -> Option<u64> {
        self.header("content-length")?.parse().ok()
    }

    pub(crate) fn is_success(&self) -> bool {
        matches!(self.status, Some(200..300))
    }
}

/// How an exchange failed. What matters is whether the server can have seen the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Failure {
    /// No connection was made.
    Connect,
    /// The server's certificate was refused.
    Tls,
    /// The request cannot or may not be sent at all.
    Refused,
    /// The request is `public_only`, and its name resolves to this private address. Nothing was sent.
    Private,
    /// The time ran out.
    Timeout,
    /// The connection broke, or anything else went wrong.
    Broken,
}

/// One request that was sent, and what came of it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct LogEntry {
    /// The HTTP method.
    pub method: String,
    /// Masked.
    pub url: String,
    /// Masked, so it shows where a credential went.
    pub headers: BTreeMap<String, String>,
    /// The length of the request's body.
    pub size: usize,
    /// The start of the request's body, scrubbed.
    pub preview: String,
    /// None if no answer came.
    pub status: Option<u16>,
    /// Why it failed: the host's error, or the challenge and the start of an error's body, scrubbed.
    pub error: Option<String>,
    /// How long it took.
    pub seconds: f64,
    /// Counted from 1.
    pub attempt: u32,
}
