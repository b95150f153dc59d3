//! Why the store did not do what it was asked. No message holds a secret, a URL or a user.

use std::fmt;

use toolspan::{Error, ErrorKind};

use super::FORMAT;

pub(super) type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StoreError {
    /// It may pass by itself.
    Unavailable(String),
    /// The store does not let this server in.
    Forbidden(String),
    WrongKey,
    OtherFormat(String),
    /// What is there is damaged, or is not ours.
    Unreadable(String),
    /// Another holds the lease, and does not end.
    Busy,
}

impl fmt::Display for StoreError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unavailable(cause) => write!(out, "The store cannot be reached: {cause}"),
            Self::Forbidden(cause) => write!(out, "The store cannot be used: {cause}"),
            Self::WrongKey => out.write_str(
                "The store is encrypted with another key, and is left as it is: \
                 give the server that --sealing-key too, or a --store of its own",
            ),
            Self::OtherFormat(format) => {
                write!(
                    out,
                    "The store has format {format}, and this toolspan reads format {FORMAT}: upgrade it"
                )
            }
            Self::Unreadable(what) => write!(out, "The store cannot be read, and is left as it is: {what}"),
            Self::Busy => out.write_str("The store's entry is still being changed by another call"),
        }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::new(ErrorKind::InvalidOption, error.to_string())
    }
}
