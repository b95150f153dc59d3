//! Where a spec is.

use serde::Deserialize;
use url::Url;

use crate::{Error, ErrorKind, Language, Result};

/// A spec or manifests, or where they are.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "SourceRecord")]
pub enum Source {
    /// A path or URL as a person wrote it, and the `file:` URL that it would be as a path, where there are files.
    Address(String, Option<String>),
    /// The spec itself.
    Text(String),
}

/// As a host writes it: `{"text"}`, or `{"address", "file_url"}`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceRecord {
    text: Option<String>,
    address: Option<String>,
    file_url: Option<String>,
}

impl From<SourceRecord> for Source {
    fn from(record: SourceRecord) -> Self {
        match record.text {
            Some(text) => Self::Text(text),
            None => Self::Address(record.address.unwrap_or_default(), record.file_url),
        }
    }
}

pub(crate) fn locate(written: &str, as_file: Option<&str>, language: Language) -> Result<Url> {
    let written = written.trim();
    let unreadable = |message: &str| Error::new(ErrorKind::Unreadable, message);
    if written.is_empty() {
        return Err(unreadable("The source is empty; give the spec's path or URL"));
    } else if written.contains('\n') || written.starts_with("{\"") {
        let advice = if language.has_flags() { "pipe it in as /dev/stdin" } else { "use `parse` for that" };
        return Err(unreadable(&format!(
            "The source looks like a spec's text, not its path or URL; {advice}"
        )));
    }
    let is_url = written.contains("://") || written.starts_with("file:");
    let address = if is_url {
        written
    } else {
        as_file.ok_or_else(|| unreadable("There are no files here; give a whole URL"))?
    };
    let mut url = Url::parse(address)
        .map_err(|error| unreadable(&format!("The source is not a valid URL: {error}")))?;
    url.set_fragment(None);
    match url.scheme() {
        "http" | "https" | "file" => Ok(url),
        scheme => Err(unreadable(&format!(
            "`{scheme}:` is not a scheme that can be read; use http, https, file or a path"
        ))),
    }
}
