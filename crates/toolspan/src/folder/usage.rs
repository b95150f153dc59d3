//! How full the folder is: one caller's part, and all of them together.

use parking_lot::Mutex;

use super::caller::PARTS;
use super::{partial, survey};
use crate::machine::Host;
use crate::machine::file::{EntryKind, FileStep, FolderEntry};
use crate::{address, limits};

/// A count of more files than this is kept for a while, so that a download does not pay for everyone's.
const QUICKLY_COUNTED: usize = 1000;
const KEPT_SECONDS: f64 = 60.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    bytes: u64,
    files: usize,
}

impl Usage {
    pub fn of_file(bytes: u64) -> Self {
        Self { bytes, files: 1 }
    }

    /// Of what `folder` lists, but for the file named `own`. Abandoned downloads are removed on the way.
    pub async fn of_entries(host: &Host, folder: &str, entries: &[FolderEntry], own: &str) -> Self {
        let mut usage = Self::default();
        for entry in entries.iter().filter(|entry| entry.kind == EntryKind::File && entry.name != own) {
            if partial::is_abandoned(entry, host.now()) {
                let url = format!("{folder}{}", address::encode(&entry.name));
                host.file(FileStep::Remove { url }).await.ok();
            } else {
                usage = usage.with(Self::of_file(entry.size));
            }
        }
        usage
    }

    pub fn with(self, more: Self) -> Self {
        Self { bytes: self.bytes.saturating_add(more.bytes), files: self.files + more.files }
    }

    /// `scope` says whom the limit is for.
    pub fn check(self, most_bytes: u64, most_files: usize, scope: &str) -> Result<(), String> {
        if self.bytes <= most_bytes && self.files <= most_files {
            return Ok(());
        }
        Err(format!(
            "the folder of files is full, at its limit of {} or {most_files} files{scope}, and a person must remove some",
            limits::gibibytes(most_bytes)
        ))
    }
}

/// The usage of all parts, with what has been saved since it was counted.
#[derive(Default)]
pub(crate) struct TotalUsage(Mutex<Count>);

#[derive(Default)]
struct Count {
    usage: Usage,
    taken_at: f64,
}

impl TotalUsage {
    /// Adds a file of `size` bytes, if there is room below `root`. It may be there already, under the name `own`.
    pub(super) async fn admit(&self, host: &Host, root: &str, own: &str, size: u64) -> Result<(), String> {
        if self.start_recount(host.now()) {
            let usage = count(host, root, own).await;
            self.0.lock().usage = usage;
        }
        let mut count = self.0.lock();
        let usage = count.usage.with(Usage::of_file(size));
        usage.check(limits::ALL_PARTS_BYTES, limits::ALL_PARTS_FILES, " for all callers together")?;
        count.usage = usage;
        Ok(())
    }

    /// False if the last count will do, as it does for other calls while this one counts.
    fn start_recount(&self, now: f64) -> bool {
        let mut count = self.0.lock();
        let is_due =
            count.usage.files <= QUICKLY_COUNTED || !(0.0..KEPT_SECONDS).contains(&(now - count.taken_at));
        if is_due {
            count.taken_at = now;
        }
        is_due
    }
}

/// A part that cannot be read must not stop the others. Each part counts as a file itself, since it may be empty.
async fn count(host: &Host, root: &str, own: &str) -> Usage {
    let parts = format!("{root}{PARTS}/");
    let mut folders = vec![root.to_owned()];
    for part in survey(host, &parts).await.unwrap_or_default() {
        if part.kind == EntryKind::Folder {
            folders.push(format!("{parts}{}/", address::encode(&part.name)));
        }
    }
    let mut usage = Usage { bytes: 0, files: folders.len() - 1 };
    for folder in &folders {
        let entries = survey(host, folder).await.unwrap_or_default();
        usage = usage.with(Usage::of_entries(host, folder, &entries, own).await);
    }
    usage
}
