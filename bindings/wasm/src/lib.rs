//! The wasm module. It converts, and decides nothing: data crosses as JSON text, with bodies beside it as bytes.

#[cfg(feature = "catalog")]
mod catalog;
mod charsets;
#[cfg(feature = "check")]
mod check;
mod machine;
mod mcp;
mod respond;
mod search;
#[cfg(feature = "catalog")]
mod secrets;
mod source;
mod text;
mod toolset;

use toolspan::Language;
use wasm_bindgen::prelude::*;

const LANGUAGE: Language = Language::JavaScript;

/// Thrown as its JSON text, which tells it from a trap.
pub struct Error(toolspan::Error);

type Result<T> = std::result::Result<T, Error>;

impl From<toolspan::Error> for Error {
    fn from(error: toolspan::Error) -> Self {
        Self(error)
    }
}

impl From<Error> for JsValue {
    fn from(Error(error): Error) -> Self {
        json(&error).into()
    }
}

/// A record that the host's own code has written.
fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    let unreadable =
        |error| toolspan::Error::new(toolspan::ErrorKind::Misuse, format!("Cannot read a record: {error}"));
    Ok(serde_json::from_str(text).map_err(unreadable)?)
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// False in the wasm of `toolspan/core`, whose glue still names what it lacks.
#[wasm_bindgen(js_name = hasOptionalParts)]
pub fn has_optional_parts() -> bool {
    cfg!(all(feature = "catalog", feature = "check"))
}

#[wasm_bindgen(js_name = fromEnv)]
pub fn from_env(variables: &str, environment: &str) -> Result<String> {
    Ok(json(&toolspan::from_env(&LANGUAGE.read(variables)?, &LANGUAGE.read(environment)?, LANGUAGE)?))
}
