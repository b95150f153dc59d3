//! The files of a client certificate.

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

/// One PEM file with a certificate and its key, or the two in a pair of files.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum ClientCert {
    /// It holds both.
    File(String),
    /// The certificate's file, then the key's.
    Pair([String; 2]),
}

impl ClientCert {
    /// The same, with each file named as `rename` says.
    pub fn map(&self, rename: impl Fn(&str) -> String) -> Self {
        match self {
            Self::File(file) => Self::File(rename(file)),
            Self::Pair([certificate, key]) => Self::Pair([rename(certificate), rename(key)]),
        }
    }
}

impl<'de> Deserialize<'de> for ClientCert {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let complaint =
            || de::Error::custom("must be the path of a PEM file, or those of a certificate and a key");
        // PEM text in the place of a path would bring the key into messages and catalogs.
        let path = |file: &Value| match file.as_str() {
            Some(path) if !path.trim().is_empty() && !path.contains("-----") => Ok(path.to_owned()),
            _ => Err(complaint()),
        };
        let given = Value::deserialize(deserializer)?;
        match given.as_array().map(Vec::as_slice) {
            Some([certificate, key]) => Ok(Self::Pair([path(certificate)?, path(key)?])),
            _ => path(&given).map(Self::File),
        }
    }
}
