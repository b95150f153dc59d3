//! The kinds of value that flags take. A field of one of these types needs no `value_parser`.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use clap::builder::{PossibleValuesParser, TypedValueParser, ValueParserFactory};
use clap::error::ErrorKind;
use serde::Serialize;
use serde_json::Value;

use crate::error::{Error, Result};

pub const HOW_TO_REFER: &str =
    "give a secret as a reference: env:NAME or file:PATH, or keyring:NAME for the vault";

/// Parses with a function whose error is a complaint. Unlike clap's own parsers it does not repeat the value, which
/// may be a secret.
#[derive(Clone)]
pub struct Discreet<T>(pub fn(&str) -> Result<T, String>);

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Discreet<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        let text = value.to_str().ok_or_else(|| clap::Error::new(ErrorKind::InvalidUtf8))?;
        self.0(text).map_err(|complaint| {
            let flag = flag.map(ToString::to_string).unwrap_or_default();
            command
                .clone()
                .error(ErrorKind::ValueValidation, format!("invalid value for '{flag}': {complaint}"))
        })
    }
}

macro_rules! parsed_discreetly {
    ($($kind:ty),*) => {$(
        impl ValueParserFactory for $kind {
            type Parser = Discreet<Self>;

            fn value_parser() -> Self::Parser {
                Discreet(Self::parse)
            }
        }
    )*};
}

parsed_discreetly!(List, Pair, Header, Reference, Json);

/// `A,B`. Its flag may be repeated too, so the field is a `Vec<List>`.
#[derive(Clone)]
pub struct List(pub Vec<String>);

impl List {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self(text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()))
    }

    /// All their items.
    pub fn join(lists: &[Self]) -> Vec<String> {
        lists.iter().flat_map(|list| list.0.clone()).collect()
    }
}

/// `NAME=VALUE`.
#[derive(Clone)]
pub struct Pair {
    pub name: String,
    pub value: String,
}

impl Pair {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
        Ok(Self { name: name.trim().to_owned(), value: value.to_owned() })
    }

    /// In the order in which they were given. It is an error if a name has two values.
    pub fn collect<'a>(pairs: impl IntoIterator<Item = &'a Self>) -> Result<serde_json::Map<String, Value>> {
        let mut values = serde_json::Map::new();
        for Self { name, value } in pairs {
            if values.insert(name.clone(), value.as_str().into()).is_some_and(|earlier| earlier != *value) {
                return Err(Error::usage(format!(
                    "`{name}` is given twice. Write a list as JSON, such as [1,2]"
                )));
            }
        }
        Ok(values)
    }

    /// As the context of a call.
    pub fn context(pairs: &[Self]) -> Result<BTreeMap<String, Value>> {
        Ok(Self::collect(pairs)?.into_iter().collect())
    }
}

/// `NAME: VALUE`.
#[derive(Clone)]
pub struct Header(pub Pair);

impl Header {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once(':').ok_or("expected NAME:VALUE")?;
        Ok(Self(Pair { name: name.trim().to_owned(), value: value.trim().to_owned() }))
    }
}

/// Where a secret is. One that was written out would stay in the shell's history, and show in the list of processes.
#[derive(Clone, Serialize)]
pub struct Reference(pub String);

impl Reference {
    fn parse(text: &str) -> Result<Self, String> {
        if toolspan::is_secret_reference(text) {
            Ok(Self(text.to_owned()))
        } else {
            Err(HOW_TO_REFER.to_owned())
        }
    }
}

#[derive(Clone, Serialize)]
pub struct Json(pub Value);

impl Json {
    fn parse(text: &str) -> Result<Self, String> {
        serde_json::from_str(text).map(Self).map_err(|error| format!("not JSON: {error}"))
    }
}

pub fn approval_rules() -> PossibleValuesParser {
    PossibleValuesParser::new(["writes", "all", "none"])
}
