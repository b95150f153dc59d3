//! The system's keychain. The core's `KeychainStep` says what each operation does.

use keyring::{Entry, Error};
use toolspan::{KeychainAction, KeychainStep, Reply};

pub fn perform(step: &KeychainStep) -> Reply {
    match act(step) {
        Ok(reply) => reply,
        Err(Error::NoEntry) => Reply::Missing,
        Err(Error::NoDefaultStore) => Reply::Unhandled,
        Err(error) => Reply::Failed(error.to_string()),
    }
}

fn act(step: &KeychainStep) -> keyring::Result<Reply> {
    let entry = Entry::new(step.service, &step.name)?;
    match &step.action {
        KeychainAction::Get => return entry.get_password().map(Reply::Secret),
        KeychainAction::Set { secret } => entry.set_password(secret)?,
        KeychainAction::Delete => entry.delete_credential()?,
    }
    Ok(Reply::Continue)
}
