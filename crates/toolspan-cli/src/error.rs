//! How a command ends.

use std::io;

use crate::output;
use crate::signals::Signal;

const CATALOG_AS_SPEC: &str = "This is a toolspan catalog, not a spec. A catalog can read your secrets, so it is opened \
    only by its path, as SOURCE or with --catalog";

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The end of a command that has nothing more to say.
#[derive(Clone, Copy, Debug)]
pub enum Exit {
    Success,
    /// Status 1, as after a failed call or an error finding.
    Failure,
    /// The process dies of this signal, so that its parent can tell why it has ended.
    Signalled(Signal),
}

impl Exit {
    pub fn success_if(has_succeeded: bool) -> Self {
        if has_succeeded { Self::Success } else { Self::Failure }
    }

    pub fn status(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Signalled(signal) => signal.end_process(),
        }
    }
}

#[derive(Debug)]
pub enum Error {
    /// Bad input, or something that went wrong: status 1.
    Failed(String),
    /// A wrong flag: status 2.
    Usage(String),
    /// The parser's own complaint, or the help that was asked for.
    Parser(clap::Error),
}

impl Error {
    pub fn failed(message: impl ToString) -> Self {
        Self::Failed(message.to_string())
    }

    pub fn usage(message: impl ToString) -> Self {
        Self::Usage(message.to_string())
    }

    /// Prints it, and gives the exit status.
    pub fn report(self) -> u8 {
        match self {
            Self::Failed(message) => {
                output::say(format_args!("Error: {message}"));
                1
            }
            Self::Usage(message) => {
                output::say(format_args!("Error: {message}\n\nFor more information, try '--help'."));
                2
            }
            Self::Parser(error) => {
                _ = error.print();
                if error.use_stderr() { 2 } else { 0 }
            }
        }
    }
}

impl From<toolspan::Error> for Error {
    fn from(error: toolspan::Error) -> Self {
        match error.kind() {
            // The core's advice is to open it with the library's `Catalog`.
            toolspan::ErrorKind::CatalogAsSpec => Self::failed(CATALOG_AS_SPEC),
            _ => Self::failed(error),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::failed(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::failed(error)
    }
}
