//! Small specs, toolsets and requests, in few words.

use std::path::{Path, PathBuf};

use serde_json::Value;
use toolspan::{Language, Result, Toolset};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// `spec` is a document, or its text as a string.
pub fn try_parse(spec: &Value, given: &Value) -> Result<Toolset> {
    let text = spec.as_str().map_or_else(|| spec.to_string(), str::to_owned);
    Toolset::parse(text.as_str(), Language::Rust.read(&given.to_string())?)
}
