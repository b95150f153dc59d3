//! Where an OpenAPI Overlay is.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// An OpenAPI Overlay: its path or URL, or the parsed document.
#[derive(Clone, Debug)]
pub enum OverlaySource {
    /// A path or URL as a person wrote it, and the `file:` URL that it would be as a path, where there are files.
    Address(String, Option<String>),
    /// The overlay itself.
    Document(Value),
}

impl OverlaySource {
    /// Its path or URL, if it has one.
    pub fn address(&self) -> Option<&str> {
        if let Self::Address(address, _) = self { Some(address) } else { None }
    }
}

impl<'de> Deserialize<'de> for OverlaySource {
    /// A host writes a path as `{"address", "file_url"}`, since only it knows the current folder.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let text = |key: &str| value[key].as_str().map(str::to_owned);
        match (&value, text("address")) {
            (Value::String(address), _) => Ok(Self::Address(address.clone(), None)),
            (Value::Object(_), Some(address)) if value.get("actions").is_none() => {
                Ok(Self::Address(address, text("file_url")))
            }
            (Value::Object(_), _) => Ok(Self::Document(value)),
            _ => Err(D::Error::custom("must be a path, a URL or a parsed document")),
        }
    }
}

impl Serialize for OverlaySource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Address(address, _) => address.serialize(serializer),
            Self::Document(document) => document.serialize(serializer),
        }
    }
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for OverlaySource {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "OverlaySource".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "description": "An OpenAPI Overlay: its path or URL, or the parsed document.",
            "anyOf": [{ "type": "string", "format": "uri-reference" }, { "type": "object" }],
        })
    }
}
