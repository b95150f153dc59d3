//! The lines of the store's file, and the entries that they add up to.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::failure;
use crate::store::FORMAT;
use crate::store::backend::{Expiry, Swap};
use crate::store::error::{Result, StoreError};

/// A file is not rewritten for fewer outdated lines than this.
const SLACK_LINES: usize = 200;
const HEADING_BYTES: u64 = 1024;

/// The first line.
#[derive(Serialize, Deserialize)]
struct Heading {
    toolspan_store: u32,
    /// New at each rewrite, which tells other processes to read from the start.
    #[serde(default)]
    generation: String,
}

/// Any other line. The last one with a name counts.
#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    /// None deletes the entry.
    value: Option<String>,
    /// Milliseconds since the Unix epoch.
    expires: Option<u64>,
}

#[derive(Default)]
pub(super) struct Contents {
    /// None if the file is missing or empty.
    generation: Option<String>,
    entries: HashMap<String, Entry>,
    bytes_read: u64,
    lines_read: usize,
    /// A crash has left the last line without its end.
    is_torn: bool,
    /// The count of lines at which expired entries are next looked for.
    next_sweep: usize,
}

impl Contents {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.entries.get(name).filter(|entry| entry.is_live_at(now()))?.value.as_deref()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.entries.keys()
    }

    pub fn catch_up(&mut self, path: &Path) -> Result<()> {
        // After a failure, the next try starts afresh.
        let known = std::mem::take(self);
        match File::open(path) {
            Ok(file) => *self = known.read_on(BufReader::new(file), path)?,
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(failure(path)(error)),
        }
        Ok(())
    }

    fn read_on(mut self, mut file: BufReader<File>, path: &Path) -> Result<Self> {
        let size = file.get_ref().metadata().map_err(failure(path))?.len();
        if size == 0 {
            return Ok(Self::default());
        }
        let mut line = Vec::new();
        file.by_ref().take(HEADING_BYTES).read_until(b'\n', &mut line).map_err(failure(path))?;
        let generation = Some(generation_in(&line, path)?);
        if generation != self.generation || size < self.bytes_read || self.is_torn {
            let is_torn = !line.ends_with(b"\n");
            self = Self { generation, bytes_read: line.len() as u64, is_torn, ..Self::default() };
        }
        file.seek(SeekFrom::Start(self.bytes_read)).map_err(failure(path))?;
        loop {
            line.clear();
            if file.read_until(b'\n', &mut line).map_err(failure(path))? == 0 {
                return Ok(self);
            }
            self.bytes_read += line.len() as u64;
            self.lines_read += 1;
            self.is_torn = !line.ends_with(b"\n");
            match serde_json::from_slice::<Entry>(&line) {
                Ok(entry) if entry.value.is_some() => _ = self.entries.insert(entry.name.clone(), entry),
                Ok(deleted) => _ = self.entries.remove(&deleted.name),
                // Nobody was told that a torn line was written.
                Err(_) if self.is_torn || line.trim_ascii().is_empty() => {}
                Err(_) => {
                    let (number, path) = (self.lines_read + 1, path.display());
                    return Err(StoreError::Unreadable(format!("line {number} of {path} is damaged")));
                }
            }
        }
    }

    /// Whether no line can be added to the file as it is, or most of its lines are outdated.
    pub fn needs_rewrite(&mut self) -> bool {
        if self.lines_read >= self.next_sweep {
            let now = now();
            self.entries.retain(|_, entry| entry.is_live_at(now));
            self.next_sweep = self.lines_read + self.entries.len() + SLACK_LINES;
        }
        self.generation.is_none() || self.is_torn || self.lines_read > 2 * self.entries.len() + SLACK_LINES
    }

    /// The text of a file with just the present entries.
    pub fn compacted(&self, generation: &str) -> String {
        let heading = Heading { toolspan_store: FORMAT, generation: generation.to_owned() };
        std::iter::once(line(&heading)).chain(self.entries.values().map(line)).collect()
    }

    pub fn line_for(&self, swap: Swap) -> String {
        let expires = match swap.expiry {
            Expiry::Never => None,
            Expiry::After(lifetime) => u64::try_from(u128::from(now()) + lifetime.as_millis()).ok(),
            Expiry::Unchanged => self.entries.get(&swap.name).and_then(|entry| entry.expires),
        };
        line(&Entry { name: swap.name, value: swap.new, expires })
    }
}

impl Entry {
    fn is_live_at(&self, now: u64) -> bool {
        self.expires.is_none_or(|expires| now < expires)
    }
}

fn generation_in(first_line: &[u8], path: &Path) -> Result<String> {
    match serde_json::from_slice(first_line) {
        Ok(Heading { toolspan_store: FORMAT, generation }) => Ok(generation),
        Ok(Heading { toolspan_store, .. }) => Err(StoreError::OtherFormat(toolspan_store.to_string())),
        Err(_) => Err(StoreError::Unreadable(format!("{} is another kind of file", path.display()))),
    }
}

fn line(value: &impl Serialize) -> String {
    format!("{}\n", json!(value))
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}
