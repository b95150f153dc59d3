//! Sending one request: where it may go, its retries and redirects, and its record in the log.

mod client_cert;
mod draft;
mod exchange;
mod failure;
pub(crate) mod headers;
mod log;
mod origins;
pub(crate) mod rate_limit;
pub(crate) mod redirect;
pub(crate) mod retry;
mod signer;
mod tls;
mod trace;
mod upload;

pub(crate) use draft::{Attachment, Draft};
pub(crate) use exchange::{Arrival, Exchange};
pub(crate) use failure::{describe_failure, status_line};
pub(crate) use origins::{Origins, take_login};
pub(crate) use signer::{Signer, Signing, Unsigned};
pub use trace::TraceContext;

use crate::machine::{CertificateFiles, Verification};
use crate::options::{Auth, Language, Options, Provenance};
use crate::{Error, Result};

const DEFAULT_TIMEOUT: f64 = 30.0;
const DEFAULT_RETRIES: u32 = 2;
/// Timers overflow past this, which is over three weeks.
const LONGEST_TIMEOUT: f64 = 2_000_000.0;

/// How an API's requests are sent, and where they may go.
pub(crate) struct Transport {
    pub origins: Origins,
    pub timeout: f64,
    pub retries: u32,
    /// For the API's own origin.
    pub verification: Verification,
    /// For that origin, and for the token endpoint.
    pub client_cert: Option<CertificateFiles>,
    pub language: Language,
}

impl Transport {
    /// Also gives the login that `base_url` had in it, if any.
    pub fn new(options: &Options, provenance: &Provenance) -> Result<(Self, Option<Auth>)> {
        if options.timeout.is_some_and(|seconds| !(seconds > 0.0 && seconds <= LONGEST_TIMEOUT)) {
            let option = options.language.option("timeout");
            return Err(Error::option(format!(
                "The option `{option}` must be above 0 and at most {LONGEST_TIMEOUT} seconds"
            )));
        }
        let (origins, login) = Origins::new(options, provenance)?;
        let transport = Self {
            origins,
            timeout: options.timeout.unwrap_or(DEFAULT_TIMEOUT),
            retries: options.retries.unwrap_or(DEFAULT_RETRIES),
            verification: tls::verification_of_api(options.verify_ssl.as_ref()),
            client_cert: options.client_cert.as_ref().map(CertificateFiles::from),
            language: options.language,
        };
        Ok((transport, login))
    }
}
