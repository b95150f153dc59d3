//! The store in a file, which the processes of one machine share.
//!
//! Each change is a line at the file's end, so it costs the same however many users there are. A process reads only
//! the lines that it has not seen. It does both under a lock that the system frees if the process is killed.

mod contents;

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use self::contents::Contents;
use super::backend::{Swap, TIMEOUT};
use super::cipher::random_secret;
use super::error::{Result, StoreError};

const LOCK_POLL: Duration = Duration::from_millis(1);

pub(super) struct StoreFile {
    /// None for the default file of a user who has no home folder.
    path: Option<PathBuf>,
    contents: Mutex<Contents>,
}

impl StoreFile {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self { path, contents: Mutex::default() }
    }

    pub fn exists(&self) -> bool {
        // One that cannot be looked for is there, so that reading it says why.
        self.path.as_ref().is_some_and(|path| path.try_exists().unwrap_or(true))
    }

    pub fn read<const N: usize>(&self, names: &[String; N]) -> Result<[Option<String>; N]> {
        if !self.exists() {
            return Ok([const { None }; N]);
        }
        self.locked(|_, contents| Ok(names.each_ref().map(|name| contents.get(name).map(str::to_owned))))
    }

    pub fn names(&self, prefix: &str) -> Result<Vec<String>> {
        self.locked(|_, contents| {
            Ok(contents.names().filter(|name| name.starts_with(prefix)).cloned().collect())
        })
    }

    pub fn swap(&self, swap: Swap) -> Result<bool> {
        self.locked(|path, contents| {
            if contents.get(&swap.name) != swap.expected.as_deref() {
                return Ok(false);
            }
            if contents.needs_rewrite() {
                replace(path, &contents.compacted(&random_secret()?)).map_err(failure(path))?;
            }
            append(path, &contents.line_for(swap)).map_err(failure(path))?;
            Ok(true)
        })
    }

    /// The key of a server that was given none. It is made on first use, and kept beside the store.
    pub fn own_key(&self) -> Result<String> {
        self.locked(|path, _| {
            let path = with_suffix(path, ".key");
            if !path.try_exists().map_err(failure(&path))? {
                replace(&path, &random_secret()?).map_err(failure(&path))?;
            }
            let key = fs::read_to_string(&path).map_err(failure(&path))?;
            match key.trim() {
                key if key.len() >= 32 => Ok(key.to_owned()),
                _ => Err(StoreError::Unreadable(format!("{} holds no key", path.display()))),
            }
        })
    }

    /// Runs `work` on the latest contents, while no other process can change them.
    fn locked<T>(&self, work: impl FnOnce(&Path, &mut Contents) -> Result<T>) -> Result<T> {
        let deadline = Instant::now() + TIMEOUT;
        let path = self.real_path()?;
        let busy = || StoreError::Unavailable(format!("another process keeps {} locked", path.display()));
        let mut contents = self.contents.try_lock_until(deadline).ok_or_else(busy)?;
        let _lock = lock(&with_suffix(&path, ".lock"), deadline).map_err(failure(&path))?.ok_or_else(busy)?;
        contents.catch_up(&path)?;
        work(&path, &mut contents)
    }

    /// Processes that name the file through different links must take the same lock.
    fn real_path(&self) -> Result<PathBuf> {
        let homeless = || StoreError::Forbidden("there is no home folder for it, so pass --store".to_owned());
        let path = self.path.as_ref().ok_or_else(homeless)?;
        match path.canonicalize() {
            Ok(real) if real.is_file() => Ok(real),
            Ok(_) => Err(StoreError::Forbidden(format!("{} is not a file", path.display()))),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                create_folder_of(path).map_err(failure(path))?;
                Ok(path.clone())
            }
            Err(error) => Err(failure(path)(error)),
        }
    }
}

/// The lock lasts until the file is closed. None if it is not free by the deadline.
fn lock(path: &Path, deadline: Instant) -> io::Result<Option<File>> {
    let file = private().create(true).open(path)?;
    while Instant::now() < deadline {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(None)
}

fn append(path: &Path, line: &str) -> io::Result<()> {
    let mut file = File::options().append(true).open(path)?;
    file.write_all(line.as_bytes())?;
    file.sync_data()
}

/// A crash leaves the old file or the new one, whole.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let draft = with_suffix(path, ".new");
    _ = fs::remove_file(&draft);
    let mut file = private().create_new(true).open(&draft)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    fs::rename(&draft, path)?;
    match path.parent() {
        Some(folder) if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

fn private() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

fn create_folder_of(path: &Path) -> io::Result<()> {
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(path.parent().unwrap_or(path))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn failure(path: &Path) -> impl Fn(io::Error) -> StoreError {
    move |error| {
        let cause = format!("{}: {error}", path.display());
        match error.kind() {
            ErrorKind::PermissionDenied
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::NotADirectory
            | ErrorKind::NotFound
            | ErrorKind::Unsupported => StoreError::Forbidden(cause),
            _ => StoreError::Unavailable(cause),
        }
    }
}
