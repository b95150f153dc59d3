//! A review that was saved as JSON, to be applied later.

use serde_json::Value;

use super::Review;
use crate::charset::decode_text;
use crate::options::try_read;
use crate::{Error, ErrorKind, Language, Result};

impl Review {
    /// Reads the bytes of a review's file.
    pub fn parse(content: &[u8]) -> Result<Self> {
        let syntax = |message: String| Error::new(ErrorKind::Syntax, message);
        let text = decode_text(content)
            .ok_or_else(|| syntax("The review is not UTF-8 text; save it as UTF-8".to_owned()))?;
        let saved: Value = serde_json::from_str(&text)
            .map_err(|error| syntax(format!("The review is not JSON: {error}")))?;
        if !(saved["state"].is_string() && saved["incoming"].is_string()) {
            return Err(Error::option("That is not a review; save one with `toolspan import --json`"));
        }
        try_read(&saved, Language::Rust, "").map_err(|fault| {
            Error::option(format!("In the review, `{}` {}", fault.path.unwrap_or_default(), fault.complaint))
        })
    }
}
