//! Secrets of any length in the system's keychain.
//!
//! Windows takes at most 2,560 bytes of UTF-16 in an entry (`CRED_MAX_CREDENTIAL_BLOB_SIZE`), and some refresh tokens are
//! longer. A secret that is refused whole is kept in parts, each in an entry of its own. Its own entry then names those,
//! and is written last, so a reader never sees a mix of two secrets.

use crate::machine::{Host, KeychainAction, KeychainStep, Reply, Step};

const SERVICE: &str = "toolspan";
/// A byte of UTF-8 is at most two of UTF-16.
const PART_BYTES: usize = 1024;
const INDEX_PREFIX: &str = "toolspan-parts:";
/// Bounds the work that a damaged index can cause.
const MAX_PARTS: usize = 1024;

pub(super) enum KeychainError {
    /// There is no keychain, or it has been turned off. Holds the reason, if the host has given one.
    Absent(Option<String>),
    Refused(String),
}

/// What the entry of a secret holds if that is kept in parts: `toolspan-parts:ID:COUNT`.
struct Index {
    id: String,
    count: usize,
}

impl Index {
    fn parse(entry: &str) -> Option<Self> {
        let (id, count) = entry.strip_prefix(INDEX_PREFIX)?.split_once(':')?;
        let count = count.parse().ok().filter(|count| *count <= MAX_PARTS)?;
        Some(Self { id: id.to_owned(), count })
    }

    fn text(&self) -> String {
        format!("{INDEX_PREFIX}{}:{}", self.id, self.count)
    }

    fn part_names(&self, name: &str) -> Vec<String> {
        (1..=self.count).map(|number| format!("{name}#{}.{number}", self.id)).collect()
    }
}

pub(super) async fn get(host: &Host, name: &str) -> Result<Option<String>, KeychainError> {
    let mut entry = read(host, name).await?;
    while let Some(index) = entry.as_deref().and_then(Index::parse) {
        if let Some(secret) = read_parts(host, name, &index).await? {
            return Ok(Some(secret));
        }
        // Another process may have just replaced it.
        let newer = read(host, name).await?;
        if newer == entry {
            return Err(KeychainError::Refused("a part of the secret is missing".to_owned()));
        }
        entry = newer;
    }
    Ok(entry)
}

pub(super) async fn set(host: &Host, name: &str, secret: &str) -> Result<(), KeychainError> {
    let old = read(host, name).await?;
    if Index::parse(secret).is_some() {
        write_parts(host, name, secret).await?;
    } else {
        match write(host, name, secret).await {
            Err(_) if secret.len() > PART_BYTES => write_parts(host, name, secret).await?,
            written => written?,
        }
    }
    if let Some(index) = old.as_deref().and_then(Index::parse) {
        delete_parts(host, name, &index).await;
    }
    Ok(())
}

/// False if there was no such secret.
pub(super) async fn delete(host: &Host, name: &str) -> Result<bool, KeychainError> {
    let Some(entry) = read(host, name).await? else { return Ok(false) };
    ask(host, name, KeychainAction::Delete).await?;
    if let Some(index) = Index::parse(&entry) {
        delete_parts(host, name, &index).await;
    }
    Ok(true)
}

/// None if one of them is missing.
async fn read_parts(host: &Host, name: &str, index: &Index) -> Result<Option<String>, KeychainError> {
    let mut secret = String::new();
    for part_name in index.part_names(name) {
        let Some(part) = read(host, &part_name).await? else { return Ok(None) };
        secret.push_str(&part);
    }
    Ok(Some(secret))
}

async fn write_parts(host: &Host, name: &str, secret: &str) -> Result<(), KeychainError> {
    let parts = split(secret);
    if parts.len() > MAX_PARTS {
        return Err(KeychainError::Refused("the secret is too long".to_owned()));
    }
    let id = format!("{:08x}", u128::from_le_bytes(host.random().await) as u32);
    let index = Index { id, count: parts.len() };
    let written = async {
        for (part_name, part) in index.part_names(name).iter().zip(parts) {
            write(host, part_name, part).await?;
        }
        write(host, name, &index.text()).await
    };
    let written = written.await;
    if written.is_err() {
        delete_parts(host, name, &index).await;
    }
    written
}

/// A part that stays is only litter, so a failure is let pass.
async fn delete_parts(host: &Host, name: &str, index: &Index) {
    for part_name in index.part_names(name) {
        ask(host, &part_name, KeychainAction::Delete).await.ok();
    }
}

fn split(mut secret: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while !secret.is_empty() {
        let (part, rest) = secret.split_at(secret.floor_char_boundary(PART_BYTES));
        parts.push(part);
        secret = rest;
    }
    parts
}

async fn read(host: &Host, name: &str) -> Result<Option<String>, KeychainError> {
    match ask(host, name, KeychainAction::Get).await? {
        Reply::Secret(entry) => Ok(Some(entry)),
        Reply::Missing => Ok(None),
        _ => Err(KeychainError::Absent(None)),
    }
}

async fn write(host: &Host, name: &str, entry: &str) -> Result<(), KeychainError> {
    let written = ask(host, name, KeychainAction::Set { secret: entry.to_owned() }).await;
    if let Err(KeychainError::Refused(reason)) = written {
        return Err(KeychainError::Refused(reason.replace(entry, "***")));
    }
    written?;
    match read(host, name).await? {
        Some(kept) if kept == entry => Ok(()),
        Some(_) => Err(KeychainError::Refused("it gave back something else".to_owned())),
        // A keychain that has been turned off takes every secret, and keeps none.
        None => Err(KeychainError::Absent(None)),
    }
}

async fn ask(host: &Host, name: &str, action: KeychainAction) -> Result<Reply, KeychainError> {
    match host.ask(Step::Keychain(KeychainStep { service: SERVICE, name: name.to_owned(), action })).await {
        Reply::Unhandled => Err(KeychainError::Absent(None)),
        Reply::Unavailable(reason) => Err(KeychainError::Absent(Some(reason))),
        Reply::Failed(reason) => Err(KeychainError::Refused(reason)),
        reply => Ok(reply),
    }
}
