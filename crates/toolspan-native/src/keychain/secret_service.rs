//! The Secret Service on D-Bus, as GNOME Keyring, KWallet and KeePassXC provide it.
//!
//! Every host finds an item by its `service` and `username`. But Python replaces only one that also has its
//! `application`, and otherwise adds a second, after which Node refuses to choose. So items are written as Python writes
//! them. Of several, the newest is read, and a write leaves one.

use std::collections::HashMap;

use secret_service::blocking::{Collection, Item, SecretService};
use secret_service::{EncryptionType, Error};

use super::KeychainError;

const APPLICATION: &str = "application";
const PYTHON: &str = "Python keyring library";
const NO_KEYCHAIN: &str = "there is no keychain in this session";

pub fn get(service: &str, name: &str) -> Result<Option<String>, KeychainError> {
    let keychain = connect()?;
    let mut items = find(&keychain, service, name)?;
    if items.len() > 1 {
        items.sort_by_cached_key(recency);
    }
    let Some(newest) = items.last() else { return Ok(None) };
    let secret = String::from_utf8(newest.get_secret()?);
    secret.map(Some).map_err(|_| KeychainError::Refused("its entry is not UTF-8 text".to_owned()))
}

pub fn set(service: &str, name: &str, secret: &str) -> Result<(), KeychainError> {
    let keychain = connect()?;
    let collection = default_collection(&keychain)?;
    if collection.is_locked()? {
        collection.unlock()?;
    }
    let mut attributes = query(service, name);
    attributes.insert(APPLICATION, PYTHON);
    let label = format!("Password for '{name}' on '{service}'");
    let kept = collection.create_item(&label, attributes, secret.as_bytes(), true, "text/plain")?;
    for item in find(&keychain, service, name)? {
        if item.item_path != kept.item_path {
            item.delete()?;
        }
    }
    Ok(())
}

pub fn delete(service: &str, name: &str) -> Result<(), KeychainError> {
    let keychain = connect()?;
    for item in find(&keychain, service, name)? {
        item.delete()?;
    }
    Ok(())
}

/// Each step connects anew, so a server outlasts a keychain that starts late or restarts.
fn connect() -> Result<SecretService<'static>, KeychainError> {
    SecretService::connect(EncryptionType::Dh).map_err(|error| match error {
        Error::Unavailable => KeychainError::Unavailable(NO_KEYCHAIN.to_owned()),
        error => KeychainError::Unavailable(format!("{NO_KEYCHAIN} ({error})")),
    })
}

/// Making one takes a prompt, which a server or WSL cannot show.
fn default_collection<'a>(keychain: &'a SecretService<'a>) -> Result<Collection<'a>, KeychainError> {
    match keychain.get_default_collection() {
        Err(Error::NoResult) => keychain
            .create_collection("Default", "default")
            .map_err(|_| KeychainError::Unavailable("the keychain has no default keyring".to_owned())),
        found => Ok(found?),
    }
}

/// The user is asked to unlock those that are locked.
fn find<'a>(keychain: &'a SecretService<'a>, service: &str, name: &str) -> Result<Vec<Item<'a>>, Error> {
    let mut found = keychain.search_items(query(service, name))?;
    if !found.locked.is_empty() {
        keychain.unlock_all(&found.locked.iter().collect::<Vec<_>>())?;
    }
    found.unlocked.append(&mut found.locked);
    Ok(found.unlocked)
}

fn query<'a>(service: &'a str, name: &'a str) -> HashMap<&'a str, &'a str> {
    HashMap::from([("service", service), ("username", name)])
}

/// Times are in whole seconds. Within one, Python's item is the later, since only Python adds a second.
fn recency(item: &Item<'_>) -> (u64, bool) {
    let is_from_python = item.get_attributes().is_ok_and(|attributes| attributes.contains_key(APPLICATION));
    (item.get_modified().unwrap_or_default(), is_from_python)
}

impl From<Error> for KeychainError {
    fn from(error: Error) -> Self {
        match error {
            Error::Locked | Error::Prompt => Self::Refused("it is locked".to_owned()),
            error => Self::Refused(error.to_string()),
        }
    }
}
