//! Moves every entry to the first sealing key, so that the others can be dropped without signing anyone out.

use super::backend::{Expiry, Swap};
use super::cipher::ENTRY_PREFIX;
use super::entries::{Entries, HEADER};
use super::error::Result;

#[derive(Default)]
pub(super) struct Rotation {
    pub moved: usize,
    pub unreadable: usize,
}

impl Rotation {
    pub async fn run(entries: &Entries) -> Result<Self> {
        let mut rotation = Self::default();
        for name in entries.backend.names(ENTRY_PREFIX).await? {
            rotation.reseal(entries, name).await?;
        }
        // Last, so that a server which drops the old key too early does not start.
        rotation.reseal(entries, HEADER.to_owned()).await?;
        Ok(rotation)
    }

    async fn reseal(&mut self, entries: &Entries, name: String) -> Result<()> {
        let cipher = entries.cipher().await?;
        loop {
            let [Some(sealed)] = entries.backend.read([&name]).await? else { return Ok(()) };
            let Ok(opened) = cipher.open(&name, &sealed) else {
                self.unreadable += 1;
                return Ok(());
            };
            if !opened.has_retired_key {
                return Ok(());
            }
            let new = Some(cipher.seal(&name, &opened.value)?);
            let swap = Swap { name: name.clone(), expected: Some(sealed), new, expiry: Expiry::Unchanged };
            if entries.backend.swap(swap).await? {
                self.moved += 1;
                return Ok(());
            }
        }
    }

    pub fn report(&self) -> String {
        let Self { moved, unreadable } = self;
        let done =
            format!("The store is now encrypted with the first --sealing-key; entries moved to it: {moved}");
        match unreadable {
            0 => format!("{done}."),
            _ => format!("{done}. Entries that no key opens, and that are left as they are: {unreadable}."),
        }
    }
}
