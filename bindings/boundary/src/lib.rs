//! All that crosses from the core into another language, declared once.
//!
//! Each [`Operation`] is a plain function in `operations/`. A binding knows none of them by name: it converts its
//! language's values to [`Input`]s, runs the operation, and converts the [`Output`] back. Data crosses as JSON text,
//! with bodies beside it as bytes, and the core's objects stay here behind a [`Handle`].

mod caller;
mod handle;
mod input;
mod machine;
mod operation;
mod operations;
mod output;
mod reply;

pub use caller::Caller;
pub use handle::{Handle, Object};
pub use input::Input;
pub use machine::{Machine, StepRecord};
pub use operation::{Operation, Parameter, Type};
pub use operations::operations;
pub use output::Output;
pub use reply::ResponseRecord;
use toolspan::{Error, ErrorKind};

/// A record for a host. Errors cross in this form too.
pub fn to_json(value: &impl serde::Serialize) -> String {
    // Most records fit, so the buffer need not grow.
    let mut json = Vec::with_capacity(1024);
    serde_json::to_writer(&mut json, value).ok();
    String::from_utf8(json).unwrap_or_default()
}

/// For an argument that is not of its parameter's type.
pub fn wrong_type() -> Error {
    Error::new(ErrorKind::Misuse, "An argument is missing, or has the wrong type")
}
