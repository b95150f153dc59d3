//! What `--store` names.

use std::path::PathBuf;
use std::sync::Arc;

use toolspan::{Error, ErrorKind, Result};
use url::Url;

use super::backend::on_thread;
use super::file::StoreFile;

/// Where a server keeps what must outlive it. It may hold a password, so it cannot be printed.
#[derive(Clone)]
pub struct StoreAddress(pub(super) Place);

#[derive(Clone)]
pub(super) enum Place {
    File(PathBuf),
    Redis(Box<redis::Client>),
}

impl StoreAddress {
    /// Takes a path, or a `file://`, `redis://` or `rediss://` URL. An error never repeats the text.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let scheme = text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
        let place = match scheme.as_deref() {
            Some("redis" | "rediss" | "valkey" | "valkeys") => redis_server(text),
            Some("file") => file_at_url(text),
            None if !text.is_empty() && !looks_like_server(text) => file_at_path(text),
            _ => Err("takes a file's path, or a URL that starts with redis:// or rediss://".to_owned()),
        };
        place.map(Self).map_err(|reason| Error::new(ErrorKind::InvalidOption, format!("--store {reason}")))
    }

    /// The sealing key that a file keeps beside it for servers that are given none. It is made if need be.
    pub async fn own_key(&self) -> Result<Option<String>> {
        let Place::File(path) = &self.0 else { return Ok(None) };
        let file = Arc::new(StoreFile::new(Some(path.clone())));
        Ok(Some(on_thread(&file, StoreFile::own_key).await?))
    }
}

fn redis_server(text: &str) -> Result<Place, String> {
    // Such a character ends the host early, and a part of the password would be looked up in its place.
    let is_whole = |url: &Url| url.fragment().is_none() && url.query().is_none() && !url.path().contains('@');
    let url = Url::parse(text).ok().filter(is_whole);
    url.and_then(|url| redis::Client::open(url).ok()).map(Box::new).map(Place::Redis).ok_or_else(|| {
        "is not of the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. \
         In a password, write / as %2F, ? as %3F and # as %23"
            .to_owned()
    })
}

fn file_at_url(text: &str) -> Result<Place, String> {
    let path = Url::parse(text).ok().and_then(|url| url.to_file_path().ok());
    path.map(Place::File).ok_or_else(|| "takes a file's URL as file:///FULL/PATH".to_owned())
}

fn file_at_path(text: &str) -> Result<Place, String> {
    let path = match (text.strip_prefix("~/"), std::env::home_dir()) {
        (Some(under_home), Some(home)) => home.join(under_home),
        _ => PathBuf::from(text),
    };
    std::path::absolute(path).map(Place::File).map_err(|error| format!("has no full path: {error}"))
}

/// Replicas that took `valkey:6379` for a file's name would each have a store of their own.
fn looks_like_server(text: &str) -> bool {
    let has_drive = cfg!(windows) && text.find(':') == Some(1);
    let first_segment = text.split(['/', '\\']).next().unwrap_or_default();
    first_segment.contains(':') && !has_drive
}

/// Beside the vault.
pub(super) fn default_file() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let folder = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".config")))?;
    Some(folder.join("toolspan").join("store.jsonl"))
}
