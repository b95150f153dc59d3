//! A download on its way into the folder. It has a hidden name until it is whole, so no reference can reach a part.

use std::sync::Arc;

use foldhash::HashSet;

use super::usage::{TotalUsage, Usage};
use super::{Folder, cause, name, survey};
use crate::machine::Host;
use crate::machine::file::{FileStep, FolderEntry};
use crate::{address, limits};

const PREFIX: &str = ".partial-";
/// One that nothing has written to for this long was left by a process that was killed.
const ABANDONED_SECONDS: f64 = 86_400.0;
/// Names that other calls may take first.
const ATTEMPTS: usize = 1000;

pub(super) fn is_abandoned(entry: &FolderEntry, now: f64) -> bool {
    entry.name.starts_with(PREFIX) && now - entry.modified > ABANDONED_SECONDS
}

/// Each error is a clause for the model.
pub(crate) struct PartialFile {
    /// The URL of the whole folder.
    root: String,
    /// That of the caller's part.
    folder: String,
    name: String,
    total: Arc<TotalUsage>,
}

impl PartialFile {
    /// It only picks a name.
    pub async fn new(host: &Host, folder: &Folder) -> Result<Self, String> {
        let (root, part) = folder.locate(host).await?;
        let name = format!("{PREFIX}{:032x}", u128::from_le_bytes(host.random().await));
        Ok(Self { root, folder: part, name, total: folder.total.clone() })
    }

    pub fn url(&self) -> String {
        self.beside(&self.name)
    }

    fn beside(&self, name: &str) -> String {
        format!("{}{}", self.folder, address::encode(name))
    }

    /// Saves `content` under a name like `wanted`, and gives that name.
    pub async fn save(&self, host: &Host, content: &[u8], wanted: &str) -> Result<String, String> {
        let taken = self.find_room(host, content.len() as u64).await?;
        // An earlier attempt may have begun it.
        self.remove(host).await;
        for step in [
            FileStep::CreateFolder { url: self.folder.clone() },
            FileStep::Create { url: self.url(), mode: 0o666 },
            FileStep::Write { url: self.url(), permissions: None, content: content.to_vec() },
        ] {
            host.file(step).await.map_err(cause)?;
        }
        self.publish(host, wanted, &taken).await
    }

    /// As [`Self::save`], for the `size` bytes that the host has written.
    pub async fn keep(&self, host: &Host, size: u64, wanted: &str) -> Result<String, String> {
        let taken = self.find_room(host, size).await?;
        // Windows cannot flush a file that is only open for reading.
        host.file(FileStep::Sync { url: self.url() }).await.ok();
        self.publish(host, wanted, &taken).await
    }

    pub async fn remove(&self, host: &Host) {
        host.file(FileStep::Remove { url: self.url() }).await.ok();
    }

    /// Checks the limits, and gives the names in use. They are in lower case, since some systems ignore case.
    async fn find_room(&self, host: &Host, size: u64) -> Result<HashSet<String>, String> {
        let entries = survey(host, &self.folder).await?;
        let usage = Usage::of_entries(host, &self.folder, &entries, &self.name).await;
        usage.with(Usage::of_file(size)).check(limits::FOLDER_BYTES, limits::FOLDER_FILES, "")?;
        self.total.admit(host, &self.root, &self.name, size).await?;
        Ok(entries.iter().map(|entry| entry.name.to_lowercase()).collect())
    }

    async fn publish(&self, host: &Host, wanted: &str, taken: &HashSet<String>) -> Result<String, String> {
        let mut why = String::new();
        for name in name::numbered(wanted).filter(|name| !taken.contains(&name.to_lowercase())).take(ATTEMPTS)
        {
            // A link appears whole or not at all and, unlike a rename, replaces nothing.
            let to = self.beside(&name);
            match host.file(FileStep::Link { url: self.url(), to: to.clone() }).await {
                Ok(_) => return Ok(name),
                Err(error) if error.is_missing => return Err(cause(error)),
                Err(error) => why = cause(error),
            }
            if self.move_to_free_name(host, to).await? {
                return Ok(name);
            }
        }
        Err(why)
    }

    /// For file systems with no hard links, such as many shared volumes. False if the name is taken.
    async fn move_to_free_name(&self, host: &Host, to: String) -> Result<bool, String> {
        let _shield = host.shield();
        if host.file(FileStep::Create { url: to.clone(), mode: 0o666 }).await.is_err() {
            return Ok(false);
        }
        let moved = host.file(FileStep::Rename { url: self.url(), to: to.clone() }).await;
        if moved.is_err() {
            host.file(FileStep::Remove { url: to }).await.ok();
        }
        moved.map(|_| true).map_err(cause)
    }
}
