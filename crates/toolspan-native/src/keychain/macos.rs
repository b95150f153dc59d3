//! The login keychain of macOS, in which all three hosts keep a generic password under its service and account.

use apple_native_keyring_store::keychain::Store;
use keyring_core::Entry;
use keyring_core::api::CredentialStoreApi;

use super::{KeychainError, if_present};

pub fn get(service: &str, name: &str) -> Result<Option<String>, KeychainError> {
    if_present(entry(service, name)?.get_password())
}

pub fn set(service: &str, name: &str, secret: &str) -> Result<(), KeychainError> {
    Ok(entry(service, name)?.set_password(secret)?)
}

pub fn delete(service: &str, name: &str) -> Result<(), KeychainError> {
    if_present(entry(service, name)?.delete_credential()).map(drop)
}

fn entry(service: &str, name: &str) -> keyring_core::Result<Entry> {
    Store::new()?.build(service, name, None)
}
