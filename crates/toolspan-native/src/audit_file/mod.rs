//! A file with one audit record on each line. Lines are only ever appended, so a log shipper can follow it.

mod regular;
mod stream;

use std::fs::File;
use std::io;
use std::path::Path;

use toolspan::{AuditRecord, Error, ErrorKind, Result};

use self::regular::RegularFile;
use self::stream::Stream;

/// Where [`Host::with_audit_file`](crate::Host::with_audit_file) writes: a file, a pipe or a device.
pub struct AuditFile(Kind);

enum Kind {
    Regular(RegularFile),
    Stream(Stream),
}

impl AuditFile {
    /// Creates the file if it is missing, and adds the records that a killed process has left beside it. A named pipe
    /// blocks until it has a reader.
    pub fn open(path: &Path) -> Result<Self> {
        let kind = regular::open(path).and_then(|file| {
            Ok(if file.metadata()?.is_file() {
                Kind::Regular(RegularFile::new(path)?)
            } else {
                Kind::Stream(Stream::new(file))
            })
        });
        kind.map(Self).map_err(|error| {
            Error::new(
                ErrorKind::InvalidOption,
                format!("Cannot write the audit file {}: {error}", path.display()),
            )
        })
    }

    /// Writes to a stream that is open already, such as a duplicate of standard error.
    pub fn of_stream(stream: File) -> Self {
        Self(Kind::Stream(Stream::new(stream)))
    }

    pub(crate) async fn keep(&self, record: &AuditRecord) -> io::Result<()> {
        match &self.0 {
            Kind::Regular(file) => file.keep(record),
            Kind::Stream(stream) => stream.keep(record).await,
        }
    }

    /// Makes sure that a write's record can be kept. False if the write has left no trace here so far.
    pub(crate) async fn admit(&self, intent: &AuditRecord) -> io::Result<bool> {
        match &self.0 {
            Kind::Regular(file) => file.admit(intent),
            Kind::Stream(stream) => stream.probe().await.map(|()| false),
        }
    }
}

fn line_of(record: &AuditRecord) -> String {
    record.to_line() + "\n"
}
