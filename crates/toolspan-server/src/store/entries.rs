//! Reads and changes encrypted entries.
//!
//! The store's header holds the key of its names, encrypted as any value is. It is read with each entry, so that a
//! wrong key is an error, and never looks like a store that lacks the entry.

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::backend::{Backend, Expiry, Medium, Swap, on_thread};
use super::cipher::{Cipher, Key};
use super::error::{Result, StoreError};

pub(super) const HEADER: &str = "toolspan:header";

pub(super) struct Entries {
    pub backend: Backend,
    sealing_keys: Vec<String>,
    cipher: OnceCell<Cipher>,
    /// As it was last seen.
    header: Mutex<Option<Header>>,
}

#[derive(Clone)]
struct Header {
    sealed: String,
    naming_key: Vec<u8>,
}

/// An entry as it was read.
pub(super) struct Found {
    name: String,
    sealed: Option<String>,
    /// If the store is empty, the naming key that its header must be given.
    missing_header: Option<Vec<u8>>,
}

impl Entries {
    pub fn new(backend: Backend, sealing_keys: Vec<String>) -> Self {
        Self { backend, sealing_keys, cipher: OnceCell::new(), header: Mutex::default() }
    }

    pub fn has_retired_keys(&self) -> bool {
        self.sealing_keys.len() > 1
    }

    /// Those that were given, or else the file's own.
    async fn sealing_keys(&self) -> Result<Vec<String>> {
        match &self.backend.medium {
            Medium::File(file) if self.sealing_keys.is_empty() => {
                Ok(vec![on_thread(file, |file| file.own_key()).await?])
            }
            _ => Ok(self.sealing_keys.clone()),
        }
    }

    pub async fn cipher(&self) -> Result<&Cipher> {
        let make = async || match self.sealing_keys().await?.split_first() {
            Some((current, retired)) => Cipher::new(current, retired),
            None => Err(StoreError::Forbidden(
                "Redis needs a --sealing-key to encrypt with; try `openssl rand -hex 32`".to_owned(),
            )),
        };
        self.cipher.get_or_try_init(make).await
    }

    /// Whether there is no file yet, which a mere read must not make a key for.
    pub fn is_unmade(&self) -> bool {
        self.cipher.get().is_none() && matches!(&self.backend.medium, Medium::File(file) if !file.exists())
    }

    pub async fn find(&self, key: &Key) -> Result<Found> {
        let cipher = self.cipher().await?;
        loop {
            let known = self.header.lock().clone();
            let naming_key = known.as_ref().map_or(&cipher.first_naming_key[..], |known| &known.naming_key);
            let name = key.name(naming_key);
            let [header, sealed] = self.backend.read([HEADER, &name]).await?;
            let Some(header) = header else {
                return Ok(Found { name, sealed, missing_header: Some(naming_key.to_vec()) });
            };
            if known.is_some_and(|known| known.sealed == header) {
                return Ok(Found { name, sealed, missing_header: None });
            }
            let naming_key = cipher.open(HEADER, &header)?.value;
            *self.header.lock() = Some(Header { sealed: header, naming_key });
        }
    }

    pub async fn open(&self, found: &Found) -> Result<Option<Vec<u8>>> {
        let Some(sealed) = &found.sealed else { return Ok(None) };
        match self.cipher().await?.open(&found.name, sealed) {
            Ok(opened) => Ok(Some(opened.value)),
            Err(StoreError::WrongKey) => Err(StoreError::Unreadable(format!(
                "its entry {} is damaged, or has a --sealing-key that this server lacks",
                found.name
            ))),
            Err(error) => Err(error),
        }
    }

    /// False if the entry has changed since it was found. Then find it again.
    pub async fn replace(&self, found: Found, value: Option<&[u8]>, expiry: Expiry) -> Result<bool> {
        let cipher = self.cipher().await?;
        if let Some(naming_key) = &found.missing_header {
            let new = Some(cipher.seal(HEADER, naming_key)?);
            let header = Swap { name: HEADER.to_owned(), expected: None, new, expiry: Expiry::Never };
            if !self.backend.swap(header).await? {
                return Ok(false);
            }
        }
        let new = value.map(|value| cipher.seal(&found.name, value)).transpose()?;
        self.backend.swap(Swap { name: found.name, expected: found.sealed, new, expiry }).await
    }
}

impl Found {
    pub fn exists(&self) -> bool {
        self.sealed.is_some()
    }
}
