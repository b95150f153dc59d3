//! The secrets that are on this machine.

use super::vault::{self, IfRefused};
use super::{NOT_RESOLVED, NOT_TEXT, Reference, trim_secret};
use crate::charset::{self, decode_text};
use crate::claim::{self, Mode};
use crate::machine::file::{FileError, FileReply, FileStep};
use crate::machine::{Host, Reply, Step};
use crate::{Error, ErrorKind, Result};

/// The error is why there is none.
pub(super) async fn find(host: &Host, reference: &str) -> Result<String, String> {
    match Reference::parse(reference) {
        Some(Reference::Env(name)) => match host.ask(Step::Env { name: name.to_owned() }).await {
            Reply::Secret(secret) => Ok(secret),
            Reply::Missing => Err(format!("{name} is not set")),
            Reply::Failed(reason) => Err(reason),
            _ => Err(NOT_RESOLVED.to_owned()),
        },
        Some(Reference::File(path)) => {
            let content = read(host, path).await.map_err(|error| error.message)?;
            decode_text(&content).map(String::from).ok_or_else(|| NOT_TEXT.to_owned())
        }
        Some(Reference::Vault(name)) => vault::get(host, name).await.map_err(|error| error.to_string()),
        Some(Reference::Resolver) | None => Err(NOT_RESOLVED.to_owned()),
    }
}

/// Keeps `secret` under a `keyring:` reference: in the program's own vault if it has one, or else in toolspan's.
pub(crate) async fn store(host: &Host, reference: &str, secret: &str) -> Result<()> {
    store_with(host, reference, secret, IfRefused::Fail).await
}

/// Puts a secret that nobody could give again in the place of the one that `reference` leads to. It does nothing for a
/// reference that cannot be written.
pub(crate) async fn replace(host: &Host, reference: &str, secret: &str) -> Result<()> {
    match Reference::parse(reference) {
        Some(Reference::Vault(_)) => store_with(host, reference, secret, IfRefused::UseFile).await,
        Some(Reference::File(path)) => rewrite(host, path, secret).await,
        _ => Ok(()),
    }
}

async fn rewrite(host: &Host, path: &str, secret: &str) -> Result<()> {
    let failure = |error: FileError| Error::new(ErrorKind::MissingSecret, error.message);
    let url = file_url(host, path).await.map_err(failure)?;
    let old = host.read_file(&url).await.map_err(failure)?;
    let old_text = old.as_deref().map(|old| charset::decode(old, None).text).unwrap_or_default();
    // The server chooses what is written, so a reference to the wrong file must not cost that file.
    let is_one_word = |text: &str| !trim_secret(text).trim().contains(char::is_whitespace);
    if !is_one_word(secret) || !is_one_word(&old_text) {
        return Err(failure(FileError::new("the file or the new token holds more than one word")));
    }
    let mode = if old.is_some() { Mode::Kept } else { Mode::Private };
    let line_break = if old_text.ends_with('\n') { "\n" } else { "" };
    let mut content = format!("{secret}{line_break}").into_bytes();
    let replaced = claim::update(host, &url, mode, |_| std::future::ready(Ok((content.clone(), ())))).await;
    let Some(old) = old.filter(|_| replaced.is_err()) else { return replaced };

    // A file that is mounted by itself, or whose folder is read-only, can be written but not replaced. Line breaks cover
    // what is left of a longer secret.
    content.resize(content.len().max(old.len()), b'\n');
    let url = claim::behind_links(host, &url).await.map_err(failure)?;
    match host.file(FileStep::Write { url, permissions: None, content }).await {
        Ok(_) => Ok(()),
        Err(_) => replaced,
    }
}

async fn store_with(host: &Host, reference: &str, secret: &str, if_refused: IfRefused) -> Result<()> {
    let step = Step::Store { reference: reference.to_owned(), secret: secret.to_owned() };
    match (host.ask(step).await, Reference::parse(reference)) {
        (Reply::Failed(reason), _) => {
            Err(Error::new(ErrorKind::MissingSecret, format!("Cannot store {reference}: {reason}")))
        }
        (Reply::Unhandled, Some(Reference::Vault(name))) => {
            vault::put(host, name, secret, if_refused).await.map(drop)
        }
        _ => Ok(()),
    }
}

/// Where the path of a `file:` reference leads.
pub(crate) async fn file_url(host: &Host, path: &str) -> Result<String, FileError> {
    locate(host, path.to_owned(), true).await
}

/// The file of this name in toolspan's folder of the user's configuration.
pub(crate) async fn config_url(host: &Host, name: &str) -> Result<String, FileError> {
    let folder = match host.ask(Step::Env { name: "XDG_CONFIG_HOME".to_owned() }).await {
        Reply::Secret(folder) if !folder.is_empty() => folder,
        _ => "~/.config".to_owned(),
    };
    locate(host, format!("{folder}/toolspan/{name}"), false).await
}

async fn locate(host: &Host, path: String, from_catalog: bool) -> Result<String, FileError> {
    match host.file(FileStep::Locate { path, from_catalog }).await? {
        FileReply::Url(url) => Ok(url),
        _ => Err(FileError::unexpected_reply()),
    }
}

async fn read(host: &Host, path: &str) -> Result<Vec<u8>, FileError> {
    let url = file_url(host, path).await?;
    match host.file(FileStep::Read { url }).await? {
        FileReply::Content(content) => Ok(content),
        _ => Err(FileError::unexpected_reply()),
    }
}
