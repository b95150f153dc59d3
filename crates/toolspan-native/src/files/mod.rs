//! Local files, which the core knows by their `file:` URLs. Its `FileStep` says what each operation does.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use toolspan::limits::SPEC_BYTES;
use toolspan::{EntryKind, FileError, FileReply, FileStep, FolderEntry, Permissions, Reply, Source};
use url::Url;

/// A spec's path or URL, as a person wrote it.
pub fn source(address: &str) -> Source {
    Source::Address(address.to_owned(), file_url(address))
}

/// The `file:` URL of a path. None if the path is empty, or is relative to a working folder that is gone.
pub fn file_url(path: impl AsRef<Path>) -> Option<String> {
    url_of(path.as_ref()).ok()
}

fn url_of(path: &Path) -> io::Result<String> {
    match Url::from_file_path(std::path::absolute(path)?) {
        Ok(url) => Ok(url.into()),
        Err(()) => Err(io::Error::other("the path has no URL")),
    }
}

pub fn path_of(url: &str) -> io::Result<PathBuf> {
    let path = Url::parse(url).ok().and_then(|url| url.to_file_path().ok());
    path.ok_or_else(|| io::Error::other("it is not a file on this machine"))
}

/// A spec, or a folder of manifests.
pub fn read_source(url: &str, limit: usize) -> Reply {
    let read = path_of(url).and_then(|path| {
        if path.is_dir() {
            files_in(&path).map(Reply::Folder)
        } else {
            read_past(&path, limit).map(Reply::Content)
        }
    });
    read.unwrap_or_else(|error| Reply::Failed(cause(&error)))
}

fn files_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut urls = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if !path.is_dir() {
            urls.push(url_of(&path)?);
        }
    }
    Ok(urls)
}

/// Reads one byte more than `limit`, so that the core can refuse the file. A device may have no end.
fn read_past(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let most = limit as u64 + 1;
    let mut content = Vec::new();
    content.try_reserve_exact(file.metadata()?.len().min(most) as usize)?;
    file.take(most).read_to_end(&mut content)?;
    Ok(content)
}

pub fn read_file(path: &Path) -> FileReply {
    read_past(path, SPEC_BYTES).map_or_else(failed, FileReply::Content)
}

pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_past(path, SPEC_BYTES)?).0.into_owned())
}

pub fn stamp(path: &Path) -> String {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() || metadata.is_dir() => system::stamp(&metadata),
        _ => String::new(),
    }
}

pub fn perform(step: FileStep, catalog_folder: Option<&Path>) -> FileReply {
    try_perform(step, catalog_folder).unwrap_or_else(failed)
}

fn try_perform(step: FileStep, catalog_folder: Option<&Path>) -> io::Result<FileReply> {
    match step {
        FileStep::Locate { path, from_catalog } => {
            let start = catalog_folder.filter(|_| from_catalog).unwrap_or(Path::new("."));
            return url_of(&start.join(expand_home(Path::new(&path))?)).map(FileReply::Url);
        }
        FileStep::Stat { url } => {
            return Ok(FileReply::Permissions(system::permissions(&fs::metadata(path_of(&url)?)?)));
        }
        FileStep::Stamp { url } => return Ok(FileReply::Stamp(stamp(&path_of(&url)?))),
        FileStep::ReadLink { url } => {
            let link = path_of(&url)?;
            let folder = link.parent().unwrap_or(&link);
            return url_of(&folder.join(fs::read_link(&link)?)).map(FileReply::Link);
        }
        FileStep::List { url } => return names_in(&path_of(&url)?).map(FileReply::Names),
        FileStep::Read { url } => return Ok(read_file(&path_of(&url)?)),
        FileStep::Survey { url } => return survey(&path_of(&url)?).map(FileReply::Entries),
        FileStep::ReadPart { url, offset, length } => {
            return read_part(&path_of(&url)?, offset, length).map(FileReply::Content);
        }
        FileStep::CreateFolder { url } => fs::create_dir_all(path_of(&url)?)?,
        FileStep::Create { url, mode } => system::create(&path_of(&url)?, mode)?,
        FileStep::Write { url, permissions, content } => write(&path_of(&url)?, permissions, &content)?,
        FileStep::Rename { url, to } => fs::rename(path_of(&url)?, path_of(&to)?)?,
        FileStep::Link { url, to } => fs::hard_link(path_of(&url)?, path_of(&to)?)?,
        FileStep::Sync { url } => File::open(path_of(&url)?)?.sync_all()?,
        FileStep::Remove { url } => fs::remove_file(path_of(&url)?)?,
    }
    Ok(FileReply::Done)
}

fn expand_home(path: &Path) -> io::Result<PathBuf> {
    let Ok(inside_home) = path.strip_prefix("~") else { return Ok(path.to_owned()) };
    let home = std::env::home_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
    Ok(home.join(inside_home))
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

fn survey(folder: &Path) -> io::Result<Vec<FolderEntry>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // Another call may have removed it since.
        let Ok(metadata) = entry.metadata() else { continue };
        let kind = match metadata.file_type() {
            kind if kind.is_symlink() => EntryKind::Link,
            kind if kind.is_dir() => EntryKind::Folder,
            kind if kind.is_file() => EntryKind::File,
            _ => EntryKind::Other,
        };
        entries.push(FolderEntry {
            name: entry.file_name().to_string_lossy().into_owned(),
            kind,
            size: metadata.len(),
            modified: metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(),
        });
    }
    Ok(entries)
}

fn read_part(path: &Path, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut file = system::open_for_reading(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut content = Vec::with_capacity(length);
    file.take(length as u64).read_to_end(&mut content)?;
    Ok(content)
}

fn write(path: &Path, permissions: Option<Permissions>, content: &[u8]) -> io::Result<()> {
    let mut file = system::open_for_writing(path, permissions)?;
    file.write_all(content)?;
    file.sync_all()
}

fn failed(error: io::Error) -> FileReply {
    FileReply::Failed(FileError {
        is_missing: error.kind() == io::ErrorKind::NotFound,
        message: cause(&error),
    })
}

/// The system's own words, without the error's number.
pub fn cause(error: &io::Error) -> String {
    let message = error.to_string();
    let number = error.raw_os_error().map(|number| format!(" (os error {number})")).unwrap_or_default();
    message.strip_suffix(&number).unwrap_or(&message).to_owned()
}
