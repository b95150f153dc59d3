//! The system's keychain. The core's `KeychainStep` says what each operation does.
//!
//! The Python library reaches the same entries through `keyring`, and the Node library through `@napi-rs/keyring`. Each
//! system's module says what it takes to agree with both.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "secret_service.rs")]
mod system;
mod python_backend;

use toolspan::{KeychainAction, KeychainStep, Reply};

enum KeychainError {
    Unavailable(String),
    Refused(String),
}

pub fn perform(step: &KeychainStep) -> Reply {
    match act(step) {
        Ok(reply) => reply,
        Err(KeychainError::Unavailable(reason)) => Reply::Unavailable(reason),
        Err(KeychainError::Refused(reason)) => Reply::Failed(reason),
    }
}

fn act(KeychainStep { service, name, action }: &KeychainStep) -> Result<Reply, KeychainError> {
    if let Some(reason) = python_backend::reason_to_keep_out() {
        return Err(KeychainError::Unavailable(reason));
    }
    match action {
        KeychainAction::Get => return Ok(system::get(service, name)?.map_or(Reply::Missing, Reply::Secret)),
        KeychainAction::Set { secret } => system::set(service, name, secret)?,
        KeychainAction::Delete => system::delete(service, name)?,
    }
    Ok(Reply::Continue)
}

#[cfg(any(target_os = "macos", windows))]
impl From<keyring_core::Error> for KeychainError {
    fn from(error: keyring_core::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

/// None if there is no such entry.
#[cfg(any(target_os = "macos", windows))]
fn if_present<T>(outcome: keyring_core::Result<T>) -> Result<Option<T>, KeychainError> {
    match outcome {
        Err(keyring_core::Error::NoEntry) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}
