//! What the core asks of a host, and what the host answers.

use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::{CallResult, LogEntry};
use crate::Request;

/// What a [`Machine`](super::Machine) needs next.
#[derive(Serialize)]
#[serde(tag = "step", content = "with", rename_all = "lowercase")]
pub enum Step<T> {
    /// Ask the approver, if there is one, and reply with [`Reply::Approval`].
    Approve(Proposal),
    /// Send this once, with no redirects, retries or cookies, and reply with [`Reply::Response`].
    Send(Outgoing),
    /// Read the file at this `file:` URL, and reply with [`Reply::Response`]. Stop past this many bytes.
    /// For a folder, reply with status 300 and the `file:` URLs of its files, one a line.
    Read(String, usize),
    /// Wait this many seconds.
    Sleep(f64),
    /// Log this.
    Log(LogEntry),
    /// Store this new refresh token: the old one may no longer work. If that fails, reply with a failed
    /// [`Response`], and the next call offers it again.
    Rotated(String),
    /// Find the secret of this reference, and reply with [`Reply::Response`]: with it as the body, or a failure.
    Secret(String),
    /// Keep this secret in the vault, under this `keyring:` reference. Report a failure as for [`Step::Rotated`].
    Store(String, String),
    /// Reply with [`Reply::Response`], whose body is 16 random bytes.
    Random,
    /// It has ended.
    Done(T),
}

impl Step<CallResult> {
    /// The body of the step's request, which its JSON form leaves out.
    pub fn body(&self) -> Option<&[u8]> {
        match self {
            Self::Approve(Proposal { request, .. }) | Self::Send(Outgoing { request, .. }) => {
                request.body.as_deref()
            }
            Self::Done(result) => result.request.as_ref()?.body.as_deref(),
            _ => None,
        }
    }
}

impl<T> Step<T> {
    /// The same pause as a step of another machine, or what this one has ended with.
    pub fn pause<U>(self) -> Result<Step<U>, T> {
        Ok(match self {
            Self::Approve(proposal) => Step::Approve(proposal),
            Self::Send(outgoing) => Step::Send(outgoing),
            Self::Read(url, limit) => Step::Read(url, limit),
            Self::Sleep(seconds) => Step::Sleep(seconds),
            Self::Log(entry) => Step::Log(entry),
            Self::Rotated(token) => Step::Rotated(token),
            Self::Secret(reference) => Step::Secret(reference),
            Self::Store(reference, secret) => Step::Store(reference, secret),
            Self::Random => Step::Random,
            Self::Done(end) => return Err(end),
        })
    }
}

/// Leaves out the secrets.
impl<T: fmt::Debug> fmt::Debug for Step<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, shown): (_, &dyn fmt::Debug) = match self {
            Self::Approve(proposal) => ("Approve", proposal),
            Self::Send(outgoing) => ("Send", outgoing),
            Self::Read(url, _) => ("Read", url),
            Self::Sleep(seconds) => ("Sleep", seconds),
            Self::Log(entry) => ("Log", entry),
            Self::Rotated(_) => ("Rotated", &"***"),
            Self::Secret(reference) => ("Secret", reference),
            Self::Store(reference, _) => ("Store", reference),
            Self::Random => return f.write_str("Random"),
            Self::Done(end) => ("Done", end),
        };
        f.debug_tuple(name).field(shown).finish()
    }
}

/// A call that waits for approval.
#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    /// The tool's name.
    pub tool: String,
    /// The arguments as JSON text, after repair.
    pub arguments: String,
    /// Exactly what would be sent, masked.
    pub request: Request,
}

/// One request to send.
#[derive(Clone, Debug, Serialize)]
pub struct Outgoing {
    /// With its secrets in place.
    pub request: Request,
    /// The URL as it may be logged.
    pub masked: String,
    /// Seconds for the whole exchange, up to its last byte.
    pub timeout: f64,
    /// Stop reading once the decompressed body is longer than this.
    pub limit: usize,
    /// It goes to the API's own origin, so the caller's client may add its own headers and auth.
    pub home: bool,
    /// Something public has named this URL. If the address that is connected to is
    /// [private](crate::is_private_address), send nothing, and reply with [`Failure::Private`].
    pub public_only: bool,
    /// For `User-Agent`, unless the request or the caller's client has its own.
    pub user_agent: &'static str,
}

/// The answer to a [`Step`].
#[derive(Debug)]
pub enum Reply {
    /// To a step that needs no answer.
    Continue,
    /// True to send, false to deny, none to leave the call pending.
    Approval(Option<bool>),
    /// As much as arrived.
    Response(Response),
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
    /// A response from the plain values that a binding has. `failure` is the name of a [`Failure`].
    pub fn from_parts(
        status: Option<u16>,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
        failure: Option<(String, String)>,
    ) -> crate::Result<Self> {
        let failure = failure.map(|(name, detail)| {
            crate::options::read(&name.into(), crate::Language::Rust, "failure").map(|kind| (kind, detail))
        });
        Ok(Self { status, headers, body, failure: failure.transpose()?, peer: None })
    }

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
