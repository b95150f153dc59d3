//! The links that users are asked to open. A link is a random id, which says nothing of its user and lets nobody in.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::MINUTES;
use crate::store::{Key, Store, StoreError};

const LIFETIME: Option<Duration> = Some(Duration::from_secs(MINUTES * 60));
/// Anyone who has a link can open it, and each time leaves an entry in the store.
const MOST_OPENINGS: u32 = 20;

/// What a link is for.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Purpose {
    pub user: String,
    /// The tool whose call has asked for it.
    pub tool: String,
    /// What the user's tokens will be stored under.
    pub key: String,
}

#[derive(Serialize, Deserialize)]
struct Link {
    purpose: Purpose,
    openings: u32,
}

pub(super) struct Links(Store);

impl Links {
    pub fn new(store: Store) -> Self {
        Self(store)
    }

    /// The id of the open link for this purpose, or else `new_id`. So repeated calls do not fill the store.
    pub async fn issue(&self, purpose: Purpose, new_id: String) -> Result<String, StoreError> {
        let awaited = awaited_key(&purpose.key);
        let open = match self.0.get::<String>(&awaited).await? {
            Some(id) => self.0.get::<Link>(&link_key(&id)).await?.map(|link| (id, link.openings)),
            None => None,
        };
        let (id, openings) = open.filter(|(_, openings)| *openings < MOST_OPENINGS).unwrap_or((new_id, 0));
        self.0.put(&link_key(&id), &Link { purpose, openings }, LIFETIME).await?;
        self.0.put(&awaited, &id, LIFETIME).await?;
        Ok(id)
    }

    /// None for a link that has expired, was used, or has been opened too often.
    pub async fn open(&self, id: &str) -> Result<Option<Purpose>, StoreError> {
        let Some(mut link) = self.0.get::<Link>(&link_key(id)).await? else { return Ok(None) };
        if link.openings >= MOST_OPENINGS || !self.is_awaited(&link.purpose.key).await? {
            return Ok(None);
        }
        link.openings += 1;
        self.0.put(&link_key(id), &link, LIFETIME).await?;
        Ok(Some(link.purpose))
    }

    /// Whether a sign-in for these tokens has been asked for, and has not ended.
    pub async fn is_awaited(&self, key: &str) -> Result<bool, StoreError> {
        Ok(self.0.get::<String>(&awaited_key(key)).await?.is_some())
    }

    /// The calls that wait for it go on, on every replica.
    pub async fn end(&self, key: &str) -> Result<(), StoreError> {
        match self.0.take::<String>(&awaited_key(key)).await? {
            Some(id) => self.0.delete(&link_key(&id)).await,
            None => Ok(()),
        }
    }
}

fn link_key(id: &str) -> Key {
    Key::new("link", &[id])
}

fn awaited_key(tokens: &str) -> Key {
    Key::new("awaited", &[tokens])
}
