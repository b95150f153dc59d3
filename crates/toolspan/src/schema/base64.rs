//! Strings that hold bytes in base64. Many specs say so only in a description.

use super::{Fact, Schema, Types};
use crate::json::Node;
use crate::{prose, spelling};

/// A space at the start keeps one from matching inside a word, such as "metadata URL".
const NAMES: [&str; 3] = ["base64", "base 64", " b64"];
const URL_SAFE: [&str; 6] = ["base64url", "base64 url encod", "url safe", "urlsafe", "web safe", "websafe"];
const DATA_URL: [&str; 4] = [" data ur", "(data ur", " dataur", ";base64,"];

/// How such a string is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base64 {
    Standard,
    UrlSafe,
    /// After `data:TYPE;base64,`.
    DataUrl,
}

impl Base64 {
    /// The kind that the name of a member asks for, as `imageBase64` does.
    pub fn in_name(name: &str) -> Option<Self> {
        Self::described_by(&spelling::words(name).join(" "))
    }

    /// The kind that a description asks for.
    pub fn described_by(text: &str) -> Option<Self> {
        if prose::asks_for(text, &DATA_URL) {
            Some(Self::DataUrl)
        } else if !prose::asks_for(text, &NAMES) {
            None
        } else if prose::asks_for(text, &URL_SAFE) {
            Some(Self::UrlSafe)
        } else {
            Some(Self::Standard)
        }
    }
}

impl Schema {
    /// The base64 of this string, or of the strings in this list or map, by its format or its description.
    pub fn base64(&self) -> Option<Base64> {
        if self.values.is_some() {
            return None;
        }
        let described = || Base64::described_by(self.description.plain());
        match self.fact(Fact::Format).and_then(Node::as_str) {
            Some("base64url") => Some(Base64::UrlSafe),
            Some("data-url" | "data-uri") => Some(Base64::DataUrl),
            // Bare base64 is no URL.
            Some("uri" | "url") => described().map(|_| Base64::DataUrl),
            _ if self.is_base64() => described().or(Some(Base64::Standard)),
            _ => described(),
        }
    }

    /// Whether it is a string for a file's content, or says that of its items or entries.
    pub fn takes_file(&self) -> bool {
        let may_hold_strings = self.evident_types().intersects(Types::STRING | Types::ARRAY | Types::OBJECT);
        self.binary || (may_hold_strings && self.members().is_empty() && self.base64().is_some())
    }
}
