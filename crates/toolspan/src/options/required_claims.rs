//! The claims that a caller must have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Each claim's name with its value, or with a list of which any will do. It is written as a mapping, but two layers
/// of options may name one claim, and then both hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, Value>")]
pub struct RequiredClaims(pub Vec<(String, Value)>);

impl From<BTreeMap<String, Value>> for RequiredClaims {
    fn from(claims: BTreeMap<String, Value>) -> Self {
        Self(claims.into_iter().collect())
    }
}

impl RequiredClaims {
    pub(crate) fn and(mut self, others: Self) -> Self {
        self.0.extend(others.0);
        self
    }
}
