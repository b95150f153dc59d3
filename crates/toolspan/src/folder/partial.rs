//! A download on its way into the folder. It has a hidden name until it is whole, so no reference can reach a part.

use foldhash::HashSet;

use super::{Folder, cause, name, survey};
use crate::machine::Host;
use crate::machine::file::{EntryKind, FileStep};
use crate::{address, limits};

const PREFIX: &str = ".partial-";
/// One that nothing has written to for this long was left by a process that was killed.
const ABANDONED_SECONDS: f64 = 86_400.0;
/// Names that other calls may take first.
const ATTEMPTS: usize = 1000;

/// Each error is a clause for the model.
pub(crate) struct PartialFile {
    folder: String,
    name: String,
}

impl PartialFile {
    /// It only picks a name.
    pub async fn new(host: &Host, folder: &Folder) -> Result<Self, String> {
        let folder = folder.locate(host).await?;
        Ok(Self { folder, name: format!("{PREFIX}{:032x}", u128::from_le_bytes(host.random().await)) })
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
        let (mut taken, mut total, mut count) = (HashSet::default(), size, 1);
        for entry in survey(host, &self.folder).await? {
            if entry.name.starts_with(PREFIX) && host.now() - entry.modified > ABANDONED_SECONDS {
                host.file(FileStep::Remove { url: self.beside(&entry.name) }).await.ok();
            } else if entry.kind == EntryKind::File && entry.name != self.name {
                (total, count) = (total.saturating_add(entry.size), count + 1);
            }
            taken.insert(entry.name.to_lowercase());
        }
        if total > limits::FOLDER_BYTES || count > limits::FOLDER_FILES {
            let (bytes, files) = (limits::gibibytes(limits::FOLDER_BYTES), limits::FOLDER_FILES);
            return Err(format!(
                "the folder of files is full, at its limit of {bytes} or {files} files, and a person must remove some"
            ));
        }
        Ok(taken)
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
