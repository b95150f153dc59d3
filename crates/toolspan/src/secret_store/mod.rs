//! Where references lead. The program is asked first. Then come the environment, files and the vault.

#[cfg(feature = "vault")]
mod keychain;
#[cfg(feature = "vault")]
mod local;
mod reference;
#[cfg(feature = "vault")]
pub mod vault;

use std::collections::BTreeMap;

#[cfg(feature = "vault")]
pub(crate) use local::{config_url, file_url, replace, store};
pub(crate) use reference::{Reference, VAULT};
pub use reference::{is_secret_reference, trim_secret};
use serde::{Deserialize, Serialize};

use crate::machine::{Host, Machine, Reply, Step};
use crate::{Error, ErrorKind, Result};

pub(crate) const NOT_TEXT: &str = "it is not UTF-8 text";
const NOT_RESOLVED: &str = "no `resolver` has given it";

/// Each reference with its secret, or the reason that there is none.
#[derive(Default, Serialize, Deserialize)]
pub struct Resolved(pub BTreeMap<String, Result<String, String>>);

impl Resolved {
    /// Looks up each of these references.
    pub fn find(references: Vec<String>) -> Machine<Self> {
        Machine::new(|host| async move { Ok(find_all(&host, references).await) })
    }

    pub(crate) fn secret(&self, reference: &str) -> Result<&str> {
        let reason = match self.0.get(reference) {
            Some(Ok(secret)) if !trim_secret(secret).is_empty() => return Ok(trim_secret(secret)),
            Some(Ok(_)) => "it is empty",
            Some(Err(reason)) => reason,
            None => "it was not given",
        };
        Err(Error::new(
            ErrorKind::MissingSecret,
            format!("The secret `{reference}` cannot be read: {reason}"),
        ))
    }
}

/// Looks up the secret of one reference. It is an error if there is none.
pub fn find_secret(reference: String) -> Machine<String> {
    Machine::new(|host| async move { find(&host, &reference).await })
}

pub(crate) async fn find(host: &Host, reference: &str) -> Result<String> {
    let resolved = find_all(host, vec![reference.to_owned()]).await;
    resolved.secret(reference).map(str::to_owned)
}

pub(crate) async fn find_all(host: &Host, references: Vec<String>) -> Resolved {
    let mut resolved = Resolved::default();
    for reference in references {
        let secret = match host.ask(Step::Secret { reference: reference.clone() }).await {
            Reply::Secret(secret) => Ok(secret),
            Reply::Failed(reason) => Err(reason),
            #[cfg(feature = "vault")]
            _ => Box::pin(local::find(host, &reference)).await,
            #[cfg(not(feature = "vault"))]
            _ => Err(NOT_RESOLVED.to_owned()),
        };
        resolved.0.insert(reference, secret);
    }
    resolved
}
