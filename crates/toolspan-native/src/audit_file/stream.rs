//! An audit in a pipe or a device, whose reader may stall or go away.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use toolspan::AuditRecord;

use super::line_of;

/// For its turn, and again for its bytes. Together they stay within what the core allows an audit.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Stream {
    file: Arc<Mutex<File>>,
    /// A thread is stuck in a write, so other calls need not wait to find that out.
    is_stalled: AtomicBool,
}

enum Progress {
    Written,
    /// It is written once the reader goes on.
    Stuck,
}

impl Stream {
    pub fn new(file: File) -> Self {
        Self { file: Arc::new(file.into()), is_stalled: false.into() }
    }

    /// One that is stuck counts as taken, since to offer it again would write it twice.
    pub async fn keep(&self, record: &AuditRecord) -> io::Result<()> {
        self.write(line_of(record)).await.map(drop)
    }

    /// Only a write tells whether a stream takes bytes. White space before a line leaves it valid JSON.
    pub async fn probe(&self) -> io::Result<()> {
        match self.write(" ".to_owned()).await? {
            Progress::Written => Ok(()),
            Progress::Stuck => Err(stalled()),
        }
    }

    async fn write(&self, text: String) -> io::Result<Progress> {
        let patience = if self.is_stalled.load(Ordering::Relaxed) { Duration::ZERO } else { PATIENCE };
        let mut file = timeout(patience, self.file.clone().lock_owned()).await.map_err(|_| stalled())?;
        let written = timeout(PATIENCE, spawn_blocking(move || file.write_all(text.as_bytes()))).await;
        self.is_stalled.store(written.is_err(), Ordering::Relaxed);
        match written {
            Ok(written) => written?.map(|()| Progress::Written),
            Err(_) => Ok(Progress::Stuck),
        }
    }
}

fn stalled() -> io::Error {
    io::Error::other("its reader has stalled")
}
