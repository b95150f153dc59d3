//! The files of a client certificate.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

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
        deserializer.deserialize_any(Paths)
    }
}

struct Paths;

impl Paths {
    const EXPECTED: &str = "the path of a PEM file, or those of a certificate and a key";

    fn complaint<E: de::Error>() -> E {
        E::custom(format_args!("must be {}", Self::EXPECTED))
    }

    /// PEM text in the place of a path would bring the key into messages and catalogs.
    fn checked<E: de::Error>(path: Option<String>) -> Result<String, E> {
        path.filter(|path| !path.trim().is_empty() && !path.contains("-----")).ok_or_else(Self::complaint)
    }
}

impl<'de> de::Visitor<'de> for Paths {
    type Value = ClientCert;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<ClientCert, E> {
        Self::checked(Some(path.to_owned())).map(ClientCert::File)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut paths: A) -> Result<ClientCert, A::Error> {
        let pair = [Self::checked(paths.next_element()?)?, Self::checked(paths.next_element()?)?];
        match paths.next_element::<String>()? {
            None => Ok(ClientCert::Pair(pair)),
            Some(_) => Err(Self::complaint()),
        }
    }
}
