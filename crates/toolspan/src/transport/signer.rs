//! How an exchange gets the credentials for each of its requests.

use std::future::ready;
use std::pin::Pin;

use url::Url;

use super::{Attachment, Draft};
use crate::machine::Response;
use crate::redact::Secrets;

pub(crate) type Signing<'a, T> = Pin<Box<dyn Future<Output = Result<T, Unsigned>> + Send + 'a>>;

pub(crate) trait Signer: Send {
    /// Writes a request's URL in the spelling that is signed, which means the same.
    fn respell(&self, _url: &mut Url) {}

    /// The credentials for `request`, which is about to be sent.
    fn sign<'a>(&'a mut self, request: &'a Draft) -> Signing<'a, Vec<Attachment>>;

    /// All that must be masked, with what signing has brought to light so far.
    fn secrets(&self) -> &Secrets;
}

/// Why a request could not be given its credentials.
pub(crate) struct Unsigned {
    /// What could not be had, such as "OAuth token".
    pub lacking: &'static str,
    /// What came of asking for it.
    pub response: Box<Response>,
}

/// The same credentials for every request.
pub(crate) struct FixedSigner<'a> {
    pub attachments: &'a [Attachment],
    pub secrets: &'a Secrets,
}

impl Signer for FixedSigner<'_> {
    fn sign<'a>(&'a mut self, _request: &'a Draft) -> Signing<'a, Vec<Attachment>> {
        Box::pin(ready(Ok(self.attachments.to_vec())))
    }

    fn secrets(&self) -> &Secrets {
        self.secrets
    }
}
