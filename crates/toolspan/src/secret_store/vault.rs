//! Where `keyring:` references lead: the system's keychain, or an owner-only file where there is none.
//!
//! The file also lists the names that are in the keychain, which cannot be listed everywhere.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::keychain::{self, KeychainError};
use super::{VAULT, config_url, trim_secret};
use crate::charset::decode_text;
use crate::claim::{self, Mode};
use crate::machine::file::display_path;
use crate::machine::{Host, Machine};
use crate::{Error, ErrorKind, Result};

const VERSION: u64 = 1;

/// A secret's name, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    /// What follows `keyring:` in a reference to it.
    pub name: String,
    /// The path of the file that holds it. None where the system's keychain does.
    pub file: Option<String>,
    /// Why the keychain has not taken a secret that was just stored, where that is known.
    pub reason: Option<String>,
}

/// Stores a secret. `name` may be given with or without `keyring:`.
pub fn set(name: &str, secret: &str) -> Machine<Entry> {
    let (name, secret) = (bare(name), trim_secret(secret).to_owned());
    Machine::new(|host| async move {
        if name.is_empty() || secret.is_empty() {
            return Err(failure("Nothing is stored: the name or the secret is empty"));
        }
        put(&host, &name, &secret, IfRefused::Fail).await
    })
}

/// Every secret's entry, by name.
pub fn list() -> Machine<Vec<Entry>> {
    Machine::new(|host| async move {
        let file = VaultFile::locate(&host).await?;
        let secrets = file.read().await?;
        let mut entries: Vec<_> = secrets.iter().map(|(name, value)| file.entry(name, value)).collect();
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(entries)
    })
}

/// Removes a secret. It ends with false if there was none of that name.
pub fn remove(name: &str) -> Machine<bool> {
    let name = bare(name);
    Machine::new(|host| async move {
        let file = VaultFile::locate(&host).await?;
        let listed = file.read().await?.remove(&name);
        let was_in_keychain = match keychain::delete(&host, &name).await {
            Ok(was_there) => was_there,
            // Forgetting only its name would leave a secret that still works, and that no list shows.
            Err(KeychainError::Absent(reason)) if listed == Some(Value::Null) => {
                return Err(failure(format!(
                    "Nothing is removed: it is {}",
                    out_of_reach(reason.as_deref())
                )));
            }
            Err(KeychainError::Absent(_)) => false,
            Err(KeychainError::Refused(reason)) => return Err(refusal(&reason)),
        };
        if listed.is_some() {
            file.write(&name, None).await?;
        }
        Ok(was_in_keychain || listed.is_some())
    })
}

pub(super) async fn get(host: &Host, name: &str) -> Result<String> {
    let listed = VaultFile::locate(host).await?.read().await?.remove(name);
    if let Some(Value::String(secret)) = listed {
        return Ok(secret);
    }
    let advice = format!("store it with `toolspan secret set {name}`");
    match keychain::get(host, name).await {
        Ok(Some(secret)) => Ok(secret),
        Err(KeychainError::Refused(reason)) => Err(refusal(&reason)),
        _ if listed.is_none() => Err(failure(advice)),
        Ok(None) => {
            Err(failure(format!("it was put in another keychain, or has gone from this one; {advice}")))
        }
        Err(KeychainError::Absent(reason)) => {
            Err(failure(format!("it is {}", out_of_reach(reason.as_deref()))))
        }
    }
}

/// What to do with a secret that the keychain refuses, as it does while it is locked.
#[derive(Clone, Copy)]
pub(super) enum IfRefused {
    Fail,
    UseFile,
}

pub(super) async fn put(host: &Host, name: &str, secret: &str, if_refused: IfRefused) -> Result<Entry> {
    let file = VaultFile::locate(host).await?;
    // A file that is damaged must fail the change before the keychain's secret is replaced.
    file.read().await?;
    let not_kept = keychain::set(host, name, secret).await.err();
    if let (Some(KeychainError::Refused(reason)), IfRefused::Fail) = (&not_kept, if_refused) {
        return Err(refusal(reason));
    }
    let value = if not_kept.is_some() { secret.into() } else { Value::Null };
    let listed = file.read().await?.remove(name);
    if listed.as_ref() != Some(&value) {
        file.write(name, Some(&value)).await?;
    }
    let mut entry = file.entry(name, &value);
    match not_kept {
        Some(KeychainError::Refused(reason)) => {
            let path = display_path(&file.url);
            host.warn(format!(
                "The keychain refused {VAULT}{name} ({reason}), so it is in {path}, which only you can read"
            ))
            .await;
        }
        Some(KeychainError::Absent(reason)) => {
            if listed == Some(Value::Null) {
                let place = out_of_reach(reason.as_deref());
                host.warn(format!("The earlier {VAULT}{name} is no longer used. It stays {place}")).await;
            }
            entry.reason = reason;
        }
        None => {}
    }
    Ok(entry)
}

/// Each name with its secret, or null where the keychain has that.
type Secrets = Map<String, Value>;

struct VaultFile<'a> {
    host: &'a Host,
    url: String,
}

impl<'a> VaultFile<'a> {
    async fn locate(host: &'a Host) -> Result<Self> {
        match config_url(host, "vault.json").await {
            Ok(url) => Ok(Self { host, url }),
            Err(error) => Err(failure(format!("Cannot find the vault: {}", error.message))),
        }
    }

    fn entry(&self, name: &str, value: &Value) -> Entry {
        Entry {
            name: name.to_owned(),
            file: (!value.is_null()).then(|| display_path(&self.url)),
            reason: None,
        }
    }

    async fn read(&self) -> Result<Secrets> {
        match self.host.read_file(&self.url).await {
            Ok(content) => self.parse(content),
            Err(error) => Err(failure(format!("Cannot read {}: {}", display_path(&self.url), error.message))),
        }
    }

    /// No `value` removes the name.
    async fn write(&self, name: &str, value: Option<&Value>) -> Result<()> {
        let change = |content| async move {
            let mut secrets = self.parse(content)?;
            match value {
                Some(value) => secrets.insert(name.to_owned(), value.clone()),
                None => secrets.shift_remove(name),
            };
            let vault = json!({ "toolspan_vault": VERSION, "secrets": secrets });
            Ok((format!("{vault:#}\n").into_bytes(), ()))
        };
        let saved = claim::update(self.host, &self.url, Mode::Private, change).await;
        saved.map_err(|error| failure(error.to_string()))
    }

    fn parse(&self, content: Option<Vec<u8>>) -> Result<Secrets> {
        let Some(content) = content else { return Ok(Secrets::new()) };
        let json = decode_text(&content).unwrap_or_default();
        // The parser's own message could quote a secret.
        let mut vault: Value = serde_json::from_str(&json).unwrap_or_default();
        let is_known_version = vault["toolspan_vault"] == VERSION;
        match vault.get_mut("secrets").map(Value::take) {
            Some(Value::Object(secrets)) if is_known_version => Ok(secrets),
            _ => Err(failure(format!("{} is damaged, or is from a newer toolspan", display_path(&self.url)))),
        }
    }
}

fn bare(name: &str) -> String {
    name.strip_prefix(VAULT).unwrap_or(name).to_owned()
}

/// What to say of a secret that is in a keychain which is absent.
fn out_of_reach(reason: Option<&str>) -> String {
    let reason =
        reason.unwrap_or("that needs a session, must not be turned off, and needs @napi-rs/keyring in Node");
    format!("in the keychain, but {reason}")
}

fn refusal(reason: &str) -> Error {
    failure(format!("The keychain refused: {reason}"))
}

fn failure(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::MissingSecret, message.into())
}
