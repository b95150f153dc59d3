//! An audit in an ordinary file, which may be rotated, and shared by several processes.
//!
//! While a write is under way, its record waits in `FILE.ID.pending`. The process holds a lock on that, so one that
//! nobody has locked is a dead process's.

use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use toolspan::AuditRecord;

use super::line_of;

const PENDING: &str = ".pending";
const ID_BYTES: usize = 36;

pub(super) struct RegularFile {
    path: PathBuf,
    /// The same file past any link, such as `/dev/stdout`. Pending records go beside it.
    real_path: PathBuf,
    /// By the record's id.
    pending: Mutex<HashMap<String, File>>,
}

/// It says who did what, so a new one is not for every user of the machine to read.
pub(super) fn open(path: &Path) -> io::Result<File> {
    private().append(true).create(true).open(path)
}

fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o640);
    options
}

impl RegularFile {
    pub fn new(path: &Path) -> io::Result<Self> {
        let file = Self {
            path: std::path::absolute(path)?,
            real_path: path.canonicalize()?,
            pending: Mutex::default(),
        };
        if has_torn_end(path).unwrap_or(false) {
            file.append("\n").ok();
        }
        // What cannot be added now stays where it is, for the next start.
        for leftover in file.pending_paths().unwrap_or_default() {
            file.recover(&leftover).ok();
        }
        Ok(file)
    }

    pub fn keep(&self, record: &AuditRecord) -> io::Result<()> {
        let line = line_of(record);
        let appended = self.append(&line);
        let Some(mut pending) = self.pending.lock().remove(&record.id) else { return appended };
        if appended.is_ok() {
            fs::remove_file(self.pending_path(&record.id)).ok();
        } else {
            // Its space is taken already, so this works on a full disk too.
            overwrite(&mut pending, &line).ok();
            self.pending.lock().insert(record.id.clone(), pending);
        }
        appended
    }

    /// False where the file may be written, but not its folder.
    pub fn admit(&self, intent: &AuditRecord) -> io::Result<bool> {
        if !open(&self.path)?.metadata()?.is_file() {
            return Err(io::Error::other("it is no longer an ordinary file"));
        }
        // An earlier attempt at the same call has made its file, and holds the lock.
        if self.pending.lock().contains_key(&intent.id) {
            return Ok(true);
        }
        let path = self.pending_path(&intent.id);
        let mut pending = match private().write(true).create(true).truncate(false).open(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) =>
            {
                // White space before a line leaves it valid JSON.
                return self.append(" ").map(|()| false);
            }
            opened => opened?,
        };
        // On a file system without locks, nothing is recovered either.
        pending.lock().ok();
        if let Err(error) = pending.write_all(line_of(intent).as_bytes()) {
            fs::remove_file(path).ok();
            return Err(error);
        }
        self.pending.lock().insert(intent.id.clone(), pending);
        Ok(true)
    }

    /// It opens the path anew, and so follows a rotation. One `write` keeps the lines of several processes apart.
    fn append(&self, text: &str) -> io::Result<()> {
        let mut file = open(&self.path)?;
        let written = file.write(text.as_bytes())?;
        if written == text.len() {
            return Ok(());
        }
        let end = file.stream_position()?;
        if file.metadata()?.len() == end {
            // The start of a line would spoil the next one.
            OpenOptions::new().write(true).open(&self.path)?.set_len(end - written as u64)?;
        }
        Err(ErrorKind::StorageFull.into())
    }

    fn pending_path(&self, id: &str) -> PathBuf {
        let mut path = self.real_path.clone().into_os_string();
        path.push(format!(".{id}{PENDING}"));
        path.into()
    }

    fn pending_paths(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(self.real_path.parent().unwrap_or(&self.real_path))? {
            let path = entry?.path();
            if id_in(&path).is_some_and(|id| self.pending_path(id) == path) {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    fn recover(&self, path: &Path) -> io::Result<()> {
        let (mut pending, mut text) = (OpenOptions::new().read(true).write(true).open(path)?, String::new());
        pending.try_lock()?;
        pending.read_to_string(&mut text)?;
        // One that is empty may be about to be locked.
        let Some((line, _)) = text.split_once('\n') else { return Ok(()) };
        if !self.has_record(id_in(path).unwrap_or_default()).unwrap_or(false) {
            self.append(&format!("{line}\n"))?;
        }
        fs::remove_file(path)
    }

    /// As it has if the process died just after it had added the record.
    fn has_record(&self, id: &str) -> io::Result<bool> {
        let start = format!(r#"{{"id":"{id}""#);
        for line in BufReader::new(File::open(&self.path)?).split(b'\n') {
            if line?.trim_ascii_start().starts_with(start.as_bytes()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn id_in(path: &Path) -> Option<&str> {
    let (_, id) = path.file_name()?.to_str()?.strip_suffix(PENDING)?.rsplit_once('.')?;
    (id.len() == ID_BYTES).then_some(id)
}

fn overwrite(file: &mut File, line: &str) -> io::Result<()> {
    file.rewind()?;
    file.write_all(line.as_bytes())?;
    file.set_len(line.len() as u64)
}

/// As a loss of power may leave it.
fn has_torn_end(path: &Path) -> io::Result<bool> {
    let (mut file, mut last) = (File::open(path)?, [0]);
    file.seek(io::SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    Ok(!last[0].is_ascii_whitespace())
}
