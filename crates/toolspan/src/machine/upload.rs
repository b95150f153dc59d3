//! A request's body that holds files. The host pulls it a chunk at a time, so no file is ever in memory.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Host, Machine};
use crate::{Error, ErrorKind, address};

/// A multiple of three, so that base64 is padded only at a file's end.
const CHUNK_BYTES: u64 = 3 << 18;

/// A file that a request's body holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttachedFile {
    /// Such as `file:report.pdf`.
    pub reference: String,
    /// In bytes, before any encoding.
    pub size: u64,
    /// Text that changes when the file does.
    pub version: String,
}

impl fmt::Display for AttachedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} bytes)", self.reference, self.size)
    }
}

/// A file as it was when its call began.
pub(crate) struct Snapshot {
    pub file: AttachedFile,
    pub url: String,
}

impl Snapshot {
    /// The error says that it is no longer that file.
    async fn check(&self, host: &Host) -> Result<(), String> {
        if host.stamp(&self.url).await == self.file.version { Ok(()) } else { Err(self.has_changed()) }
    }

    /// The chunk at `offset`. It is checked after it is read, so no byte of a changed file is ever given out.
    async fn read(&self, host: &Host, offset: u64) -> Result<Vec<u8>, String> {
        let read = host.read_part(&self.url, offset, CHUNK_BYTES as usize).await;
        self.check(host).await?;
        match read {
            Ok(bytes) if bytes.len() as u64 == CHUNK_BYTES.min(self.file.size - offset) => Ok(bytes),
            Ok(_) => Err(self.has_changed()),
            Err(_) => Err(format!("`{}` cannot be read", self.file.reference)),
        }
    }

    fn has_changed(&self) -> String {
        format!("`{}` was changed or removed during the call", self.file.reference)
    }
}

/// How a file's bytes are written into a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileEncoding {
    Raw,
    Base64,
    Base64Url,
    /// Percent-encoded too.
    Base64InForm,
}

impl FileEncoding {
    fn apply(self, bytes: Vec<u8>) -> Vec<u8> {
        match self {
            Self::Raw => bytes,
            Self::Base64 => BASE64_STANDARD.encode(bytes).into(),
            Self::Base64Url => BASE64_URL_SAFE.encode(bytes).into(),
            Self::Base64InForm => address::encode(&BASE64_STANDARD.encode(bytes)).into_owned().into(),
        }
    }

    /// None where that depends on what the bytes are.
    fn length_of(self, bytes: u64) -> Option<u64> {
        match self {
            Self::Raw => Some(bytes),
            Self::Base64 | Self::Base64Url => Some(bytes.div_ceil(3) * 4),
            Self::Base64InForm => None,
        }
    }
}

/// A stretch of a body.
pub(crate) enum Segment {
    Bytes(Vec<u8>),
    File(Arc<Snapshot>, FileEncoding),
}

impl Segment {
    /// Where each of its chunks starts.
    fn offsets(&self) -> impl Iterator<Item = u64> {
        let (size, step) = match self {
            Self::Bytes(bytes) => (bytes.len() as u64, usize::MAX),
            Self::File(snapshot, _) => (snapshot.file.size, CHUNK_BYTES as usize),
        };
        (0..size).step_by(step)
    }

    async fn read(&self, host: &Host, offset: u64) -> Result<Vec<u8>, String> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.clone()),
            Self::File(snapshot, encoding) => Ok(encoding.apply(snapshot.read(host, offset).await?)),
        }
    }

    async fn length(&self, host: &Host) -> Result<u64, String> {
        if let Self::File(snapshot, encoding) = self
            && let Some(length) = encoding.length_of(snapshot.file.size)
        {
            return Ok(length);
        }
        let mut length = 0;
        for offset in self.offsets() {
            length += self.read(host, offset).await?.len() as u64;
        }
        Ok(length)
    }
}

/// A body with files in it, none of which has been read yet.
pub(crate) struct FileBody {
    pub media_type: String,
    pub length: u64,
    segments: Vec<Segment>,
    /// The index of each one's segment, and its offset there.
    chunks: Vec<(usize, u64)>,
}

impl FileBody {
    pub async fn new(host: &Host, media_type: String, segments: Vec<Segment>) -> Result<Self, String> {
        let (mut length, mut chunks) = (0, Vec::new());
        for (index, segment) in segments.iter().enumerate() {
            length += segment.length(host).await?;
            chunks.extend(segment.offsets().map(|offset| (index, offset)));
        }
        Ok(Self { media_type, length, segments, chunks })
    }

    fn snapshots(&self) -> impl Iterator<Item = &Snapshot> {
        self.segments.iter().filter_map(|segment| match segment {
            Segment::File(snapshot, _) => Some(snapshot.as_ref()),
            Segment::Bytes(_) => None,
        })
    }

    pub fn files(&self) -> Vec<AttachedFile> {
        self.snapshots().map(|snapshot| snapshot.file.clone()).collect()
    }

    pub fn urls(&self) -> Vec<&str> {
        self.snapshots().map(|snapshot| snapshot.url.as_str()).collect()
    }

    /// Fails if one of the files is not as it was.
    pub async fn check(&self, host: &Host) -> Result<(), String> {
        for snapshot in self.snapshots().collect::<Vec<_>>() {
            snapshot.check(host).await?;
        }
        Ok(())
    }

    /// All of it, unless it is long enough to be worth streaming.
    pub async fn read_if_short(&self, host: &Host) -> Result<Option<Vec<u8>>, String> {
        if self.length > CHUNK_BYTES {
            return Ok(None);
        }
        let mut whole = Vec::new();
        self.read_each(host, |chunk| whole.extend(chunk)).await?;
        Ok(Some(whole))
    }

    /// Gives all of it to `take`, a chunk at a time.
    pub async fn read_each(&self, host: &Host, mut take: impl FnMut(Vec<u8>)) -> Result<(), String> {
        for &(segment, offset) in &self.chunks {
            take(self.segments[segment].read(host, offset).await?);
        }
        Ok(())
    }
}

/// The body of one request, for the host to stream.
#[derive(Clone)]
pub struct Upload {
    body: Arc<FileBody>,
    progress: Arc<Mutex<Progress>>,
}

/// How far the host has come.
#[derive(Clone, Default)]
pub(crate) struct Progress {
    pub has_taken_all: bool,
    /// Why it was refused a chunk.
    pub fault: Option<String>,
}

impl Upload {
    pub(crate) fn new(body: Arc<FileBody>) -> Self {
        Self { body, progress: Arc::default() }
    }

    /// Reads the chunk of this index, counted from 0. There is none past the last. After an error, break the request
    /// off and reply as for any failure: the call knows the cause.
    pub fn chunk(&self, index: usize) -> Machine<Option<Vec<u8>>> {
        let Self { body, progress } = self.clone();
        Machine::new(|host| async move {
            let Some(&(segment, offset)) = body.chunks.get(index) else { return Ok(None) };
            match body.segments[segment].read(&host, offset).await {
                Ok(bytes) => {
                    progress.lock().has_taken_all = index + 1 == body.chunks.len();
                    Ok(Some(bytes))
                }
                Err(fault) => {
                    progress.lock().fault = Some(fault.clone());
                    Err(Error::new(ErrorKind::Unreadable, fault))
                }
            }
        })
    }

    pub(crate) fn progress(&self) -> Progress {
        self.progress.lock().clone()
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Upload({} bytes)", self.body.length)
    }
}
