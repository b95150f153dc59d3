//! From reqwest's error to what the core needs to know: can the server have seen the request?

use std::error::Error;
use std::io;
use std::iter::successors;

use toolspan::Failure;

use super::resolver::PrivateAddress;
use crate::files::cause;

pub type Fault = (Failure, String);

pub fn before_an_answer(error: reqwest::Error) -> Fault {
    // The URL may hold a key.
    let error = error.without_url();
    let root = root_cause(&error);
    let failure = if root.is::<PrivateAddress>() {
        Failure::Private
    } else if error.is_connect() && matches!(root.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)))
    {
        Failure::Tls
    } else if error.is_connect() {
        Failure::Connect
    } else if error.is_builder() {
        Failure::Refused
    } else {
        Failure::Broken
    };
    (failure, words_of(root))
}

pub fn within_the_body(error: io::Error) -> Fault {
    (Failure::Broken, words_of(root_cause(&error)))
}

/// The connection has ended without TLS's `close_notify`.
pub fn is_abrupt_close(error: &reqwest::Error) -> bool {
    let mut io_errors = causes(error).filter_map(|cause| cause.downcast_ref::<io::Error>());
    io_errors.any(|error| error.kind() == io::ErrorKind::UnexpectedEof)
}

fn words_of(error: &(dyn Error + 'static)) -> String {
    error.downcast_ref().map_or_else(|| error.to_string(), cause)
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    causes(error).last().unwrap_or(error)
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    successors(Some(error), |&error| inner(error))
}

/// The `source` of an I/O error skips the error that it wraps.
fn inner<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => Some(error.get_ref()?),
        None => error.source(),
    }
}
