//! What the core asks of a host, and what the host answers.

use std::fmt;

use serde::Serialize;

use super::{LogEntry, Request, Response};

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

impl<T> Step<T> {
    /// The body of the request to approve or to send, which the step's JSON form leaves out.
    pub fn body(&self) -> Option<&[u8]> {
        match self {
            Self::Approve(Proposal { request, .. }) | Self::Send(Outgoing { request, .. }) => {
                request.body.as_deref()
            }
            _ => None,
        }
    }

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
