use serde::de::DeserializeOwned;
use toolspan::{Error, ErrorKind, Language, Options, Result};

/// What an operation knows of the binding that runs it.
#[derive(Clone, Copy)]
pub struct Caller {
    pub language: Language,
    /// It stands for `toolspan/core`, even if this build has more.
    pub is_specs_only: bool,
    /// Runs work that may take a while. Python lets go of the GIL for it.
    pub around_long_work: fn(&mut (dyn FnMut() + Send)),
}

impl Caller {
    /// The whole package, in a JavaScript runtime.
    pub const JAVASCRIPT: Self =
        Self { language: Language::JavaScript, is_specs_only: false, around_long_work: |work| work() };

    /// A toolset's options, from JSON in the caller's spelling.
    pub fn options(self, json: &str) -> Result<Options> {
        Ok(Options { is_specs_only: self.is_specs_only, ..self.language.options(json)? })
    }

    /// Any other options.
    pub(crate) fn read<T: DeserializeOwned>(self, json: &str) -> Result<T> {
        self.language.read(json)
    }

    /// For work that grows with the size of a spec or a body.
    pub(crate) fn long_work<T: Send>(self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let (mut work, mut outcome) = (Some(work), None);
        (self.around_long_work)(&mut || outcome = work.take().map(|work| work()));
        outcome.unwrap_or_else(|| Err(Error::new(ErrorKind::Internal, "The binding did not run its work")))
    }
}
