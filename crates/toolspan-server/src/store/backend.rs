//! What a file and a Redis server both do: read entries, and swap one if it is still as it was read.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use tokio::task::spawn_blocking;

use super::error::{Result, StoreError};
use super::file::StoreFile;
use super::redis::RedisServer;
use crate::Log;

/// How long one operation may take.
pub(super) const TIMEOUT: Duration = Duration::from_secs(3);

pub(super) enum Medium {
    File(Arc<StoreFile>),
    Redis(Box<RedisServer>),
}

pub(super) struct Backend {
    pub medium: Medium,
    is_down: AtomicBool,
    failures: AtomicU64,
    log: Log,
}

/// A change of one entry, which is made only if the entry is as `expected`. None is no entry.
pub(super) struct Swap {
    pub name: String,
    pub expected: Option<String>,
    pub new: Option<String>,
    pub expiry: Expiry,
}

#[derive(Clone, Copy)]
pub(super) enum Expiry {
    Never,
    After(Duration),
    Unchanged,
}

impl Backend {
    pub fn new(medium: Medium, log: Log) -> Self {
        Self { medium, is_down: AtomicBool::new(false), failures: AtomicU64::new(0), log }
    }

    pub async fn read<const N: usize>(&self, names: [&str; N]) -> Result<[Option<String>; N]> {
        self.note(match &self.medium {
            Medium::File(file) => {
                let names = names.map(str::to_owned);
                on_thread(file, move |file| file.read(&names)).await
            }
            Medium::Redis(server) => server.read(names).await,
        })
    }

    /// False if the entry was not as expected. After an error, the swap may or may not have been made.
    pub async fn swap(&self, swap: Swap) -> Result<bool> {
        self.note(match &self.medium {
            Medium::File(file) => on_thread(file, move |file| file.swap(swap)).await,
            Medium::Redis(server) => server.swap(&swap).await,
        })
    }

    pub async fn names(&self, prefix: &'static str) -> Result<Vec<String>> {
        self.note(match &self.medium {
            Medium::File(file) => on_thread(file, move |file| file.names(prefix)).await,
            Medium::Redis(server) => server.names(prefix).await,
        })
    }

    /// Text that changes whenever the store may have gone back to an earlier state.
    pub async fn epoch(&self) -> Result<String> {
        match &self.medium {
            Medium::File(_) => Ok(String::new()),
            Medium::Redis(server) => self.note(server.epoch().await),
        }
    }

    /// Whether other replicas may not yet have noticed the end of an outage.
    pub fn has_just_returned(&self) -> bool {
        matches!(&self.medium, Medium::Redis(server) if server.has_just_returned())
    }

    pub fn is_up(&self) -> bool {
        !self.is_down.load(Ordering::Relaxed)
    }

    pub fn failures(&self) -> u64 {
        self.failures.load(Ordering::Relaxed)
    }

    /// Logs the start and the end of an outage, and not each failure.
    fn note<T>(&self, result: Result<T>) -> Result<T> {
        let is_down = matches!(result, Err(StoreError::Unavailable(_)));
        let was_down = self.is_down.swap(is_down, Ordering::Relaxed);
        self.failures.fetch_add(result.is_err().into(), Ordering::Relaxed);
        match &result {
            Err(error) if is_down && !was_down => (self.log)(&format!("{error}. Calls that need it fail.")),
            Ok(_) if was_down => (self.log)("The store can be reached again."),
            _ => {}
        }
        result
    }
}

pub(super) async fn on_thread<T: Send + 'static>(
    file: &Arc<StoreFile>,
    job: impl FnOnce(&StoreFile) -> Result<T> + Send + 'static,
) -> Result<T> {
    let file = file.clone();
    spawn_blocking(move || job(&file)).await.map_err(|error| StoreError::Unavailable(error.to_string()))?
}
