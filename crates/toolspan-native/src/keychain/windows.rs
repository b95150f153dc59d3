//! The Credential Manager of Windows, which knows an entry only by its target.
//!
//! Python keeps the secret that it stored last under `SERVICE`, with its name as the user, and each earlier one under
//! `NAME@SERVICE`. Node looks only under `NAME.SERVICE`. So a secret is read from the first of these that has it, and is
//! written to all of them.

use std::collections::HashMap;

use keyring_core::Entry;
use keyring_core::api::CredentialStoreApi;
use windows_native_keyring_store::Store;

use super::{KeychainError, if_present};

pub fn get(service: &str, name: &str) -> Result<Option<String>, KeychainError> {
    for entry in entries(service, name)? {
        if let Some(secret) = if_present(entry.get_password())? {
            return Ok(Some(secret));
        }
    }
    Ok(None)
}

pub fn set(service: &str, name: &str, secret: &str) -> Result<(), KeychainError> {
    for entry in entries(service, name)? {
        entry.set_password(secret)?;
        // Python deletes only an entry that names its user.
        entry.update_attributes(&HashMap::from([("username", name)]))?;
    }
    Ok(())
}

pub fn delete(service: &str, name: &str) -> Result<(), KeychainError> {
    for entry in entries(service, name)? {
        if_present(entry.delete_credential())?;
    }
    Ok(())
}

/// The places of one secret, which need not exist, in the order in which they are read.
fn entries(service: &str, name: &str) -> Result<Vec<Entry>, KeychainError> {
    let store = Store::new()?;
    let entry_at = |target: &str| store.build(service, name, Some(&HashMap::from([("target", target)])));
    let mut entries = Vec::new();
    let stored_last = entry_at(service)?;
    let attributes = if_present(stored_last.get_attributes())?.unwrap_or_default();
    if attributes.get("username").is_some_and(|user| user == name) {
        entries.push(stored_last);
    }
    entries.push(entry_at(&format!("{name}@{service}"))?);
    entries.push(entry_at(&format!("{name}.{service}"))?);
    Ok(entries)
}
