//! The language of the program that uses the core, which decides how toolspan's own keys are spelled.

mod flags;

use std::borrow::Cow;

use heck::ToLowerCamelCase;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Options, Result};

/// The language of the calling program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    /// Keys in snake_case.
    #[default]
    Rust,
    /// Keys in snake_case.
    Python,
    /// Keys in camelCase. Its numbers cannot hold every integer.
    JavaScript,
    /// Keys in snake_case, which messages name by their flags.
    CommandLine,
}

impl Language {
    /// Reads options from JSON text in this language's spelling.
    pub fn read<T: DeserializeOwned>(self, json: &str) -> Result<T> {
        super::read(&parse(json)?, self, "")
    }

    /// Reads a toolset's options, whose messages will then be in this language's spelling too. In a list of two,
    /// the second is laid [over](Options::over) the first.
    pub fn options(self, json: &str) -> Result<Options> {
        match parse(json)? {
            Value::Array(layers) if layers.len() == 2 => {
                Ok(self.layer(&layers[1])?.over(self.layer(&layers[0])?))
            }
            only => self.layer(&only),
        }
    }

    fn layer(self, value: &Value) -> Result<Options> {
        let is_auth_null = value.get("auth").is_some_and(Value::is_null);
        Ok(Options { language: self, is_auth_null, ..super::read(value, self, "")? })
    }

    /// One of toolspan's own keys, as this language spells it.
    pub fn spell(self, key: &str) -> Cow<'_, str> {
        if self == Self::JavaScript && key.contains('_') {
            key.to_lower_camel_case().into()
        } else {
            key.into()
        }
    }

    /// What a message calls the option with this key, where the user is to set it.
    pub(crate) fn option(self, key: &str) -> Cow<'_, str> {
        match self.flag(key) {
            Some(flag) => flag.into(),
            None => self.spell(key),
        }
    }

    pub(super) fn flag(self, key: &str) -> Option<&'static str> {
        self.has_flags().then(|| flags::of_option(key)).flatten()
    }

    /// Whether its user gives flags, and can call none of the library's functions.
    pub(crate) fn has_flags(self) -> bool {
        self == Self::CommandLine
    }

    /// For messages about the fields of a file, or of the JSON that a flag takes.
    pub(crate) fn without_flags(self) -> Self {
        if self.has_flags() { Self::Rust } else { self }
    }

    /// The options that hold functions or objects, which the host keeps to itself.
    pub(super) fn host_options(self) -> &'static [&'static str] {
        match self {
            Self::Rust | Self::CommandLine => &[],
            Self::Python => &["approver", "before_write", "client", "on_audit", "on_refresh_token"],
            Self::JavaScript => {
                &["approver", "before_write", "fetch", "on_audit", "on_log", "on_refresh_token"]
            }
        }
    }
}

fn parse(json: &str) -> Result<Value> {
    serde_json::from_str(json).map_err(|error| Error::option(format!("The options are not JSON: {error}")))
}
