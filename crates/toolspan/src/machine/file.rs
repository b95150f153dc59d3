//! The plain file operations that a host does for the core. Files are known by their `file:` URLs.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Host, Reply, Step};

/// One operation on a file. Each is answered with [`FileReply::Done`] or [`FileReply::Failed`], unless it says
/// otherwise.
#[derive(Clone, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum FileStep {
    /// Reply with the [`FileReply::Url`] of a path that a person wrote, in which `~` is the home folder. A relative path
    /// starts at the working folder, or with `from_catalog` at the folder of the catalog's file, if there is one.
    Locate { path: String, from_catalog: bool },
    /// Reply with the [`FileReply::Permissions`] of the file.
    Stat { url: String },
    /// Reply with the [`FileReply::Stamp`] of the file or folder.
    Stamp { url: String },
    /// Reply with the [`FileReply::Link`] that this symbolic link holds. Anything but a link is a failure.
    ReadLink { url: String },
    /// Create this folder, and those above it, unless it is there.
    CreateFolder { url: String },
    /// Create an empty file with this mode, less the umask. A file that is already there is a failure.
    Create { url: String, mode: u32 },
    /// Reply with the [`FileReply::Names`] in this folder.
    List { url: String },
    /// Reply with the file's [`FileReply::Content`].
    Read { url: String },
    /// Reply with the [`FileReply::Entries`] of this folder, following no link in it.
    Survey { url: String },
    /// Reply with this much of the file's [`FileReply::Content`], or less where it ends. A link is a failure.
    ReadPart { url: String, offset: u64, length: usize },
    /// Open the file, without creating it or following a link. Give it these permissions, as far as the process may,
    /// then write `content` and flush that to the disk.
    Write {
        url: String,
        permissions: Option<Permissions>,
        #[serde(skip)]
        content: Vec<u8>,
    },
    /// Rename the file, in place of any at `to`.
    Rename { url: String, to: String },
    /// Make a hard link to the file. Anything that is already at `to` is a failure.
    Link { url: String, to: String },
    /// Flush this folder or file to the disk.
    Sync { url: String },
    /// Remove the file.
    Remove { url: String },
}

impl FileStep {
    /// The content of a write, which its JSON form leaves out.
    pub fn body(&self) -> Option<&[u8]> {
        match self {
            Self::Write { content, .. } => Some(content),
            _ => None,
        }
    }
}

/// Leaves out the content, which may hold secrets.
impl fmt::Debug for FileStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).unwrap_or_default())
    }
}

/// The answer to a [`FileStep`].
#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileReply {
    /// It worked, and there is nothing to tell.
    Done,
    /// Who owns the file, and who may use it.
    Permissions(Permissions),
    /// Any text that changes when the file does, such as its inode, size and times. It is empty for a file that is missing,
    /// and for a pipe, which cannot be read twice.
    Stamp(String),
    /// Where a path leads.
    Url(String),
    /// The absolute URL of a link's target, which need not exist.
    Link(String),
    /// The names in a folder.
    Names(Vec<String>),
    /// What a folder holds.
    Entries(Vec<FolderEntry>),
    /// What was read of a file.
    Content(#[serde(skip)] Vec<u8>),
    /// It did not work.
    Failed(FileError),
}

/// Leaves out the content, which may hold secrets.
impl fmt::Debug for FileReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Done => f.write_str("Done"),
            Self::Permissions(permissions) => permissions.fmt(f),
            Self::Stamp(stamp) => write!(f, "Stamp({stamp})"),
            Self::Url(url) => write!(f, "Url({url})"),
            Self::Link(url) => write!(f, "Link({url})"),
            Self::Names(names) => write!(f, "Names({names:?})"),
            Self::Entries(entries) => write!(f, "Entries({entries:?})"),
            Self::Content(content) => write!(f, "Content({} bytes)", content.len()),
            Self::Failed(error) => error.fmt(f),
        }
    }
}

/// One thing in a folder.
#[derive(Clone, Debug, Deserialize)]
pub struct FolderEntry {
    /// Without the folder's path.
    pub name: String,
    /// What it is itself, and not what it may lead to.
    pub kind: EntryKind,
    /// In bytes.
    pub size: u64,
    /// In seconds since 1970.
    pub modified: f64,
}

/// What a [`FolderEntry`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link, or a junction.
    Link,
    /// A pipe, a socket or a device.
    Other,
}

/// Who owns a file, and who may use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permissions {
    /// As for `chmod`.
    pub mode: u32,
    /// The owner's id.
    pub user: u32,
    /// The group's id.
    pub group: u32,
}

/// Why a [`FileStep`] failed.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct FileError {
    /// There is no such file or folder.
    pub is_missing: bool,
    /// The system's own words.
    pub message: String,
}

impl FileError {
    pub(crate) fn new(message: &str) -> Self {
        Self { is_missing: false, message: message.to_owned() }
    }

    pub(crate) fn unexpected_reply() -> Self {
        Self::new("the host's reply does not fit the step")
    }

    /// None where the failure is only that the file is missing.
    pub(crate) fn allow_missing<T>(outcome: Result<T, Self>) -> Result<Option<T>, Self> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is_missing => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Host {
    pub(crate) async fn file(&self, step: FileStep) -> Result<FileReply, FileError> {
        match self.ask(Step::File(step)).await {
            Reply::File(FileReply::Failed(error)) => Err(error),
            Reply::File(reply) => Ok(reply),
            Reply::Continue | Reply::Unhandled => Err(FileError::new("there are no files here")),
            _ => Err(FileError::unexpected_reply()),
        }
    }

    /// Empty if there is no such file.
    pub(crate) async fn stamp(&self, url: &str) -> String {
        match self.file(FileStep::Stamp { url: url.to_owned() }).await {
            Ok(FileReply::Stamp(stamp)) => stamp,
            _ => String::new(),
        }
    }

    /// None if there is no such file.
    pub(crate) async fn read_file(&self, url: &str) -> Result<Option<Vec<u8>>, FileError> {
        match FileError::allow_missing(self.file(FileStep::Read { url: url.to_owned() }).await)? {
            Some(FileReply::Content(content)) => Ok(Some(content)),
            Some(_) => Err(FileError::unexpected_reply()),
            None => Ok(None),
        }
    }

    pub(crate) async fn read_part(
        &self,
        url: &str,
        offset: u64,
        length: usize,
    ) -> Result<Vec<u8>, FileError> {
        match self.file(FileStep::ReadPart { url: url.to_owned(), offset, length }).await? {
            FileReply::Content(content) => Ok(content),
            _ => Err(FileError::unexpected_reply()),
        }
    }
}

/// The path in a `file:` URL, for messages.
pub(crate) fn display_path(url: &str) -> String {
    let path = url.strip_prefix("file://").unwrap_or(url);
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
}
