//! The file that a host writes a download to, once that is too long to hold.

use serde::Serialize;

use super::Response;

/// Takes all of a body that has grown past the request's limit.
///
/// The host makes the file anew, with its folder, and tells its length in [`Response::spooled`]. What it receives of a
/// body that the spool [takes](Self::takes) counts towards the request's stride, from the first byte. The machine
/// removes the file before it ends, so the host need only do that if it drops the machine sooner.
#[derive(Clone, Debug, Serialize)]
pub struct Spool {
    /// A `file:` URL.
    pub url: String,
    /// Stop reading once the file is longer than this. If `Content-Length` is, stop at once, and tell that length.
    pub limit: u64,
    /// An answer with no `Content-Length` and one of these in its `Content-Type` need never end, so it is no download.
    pub stream_marks: Vec<&'static str>,
}

impl Spool {
    /// Whether an answer that starts so may be a download: it is a success, and no stream.
    pub fn takes(&self, response: &Response) -> bool {
        let label = response.header("content-type").unwrap_or_default().to_ascii_lowercase();
        let is_marked = self.stream_marks.iter().any(|mark| label.contains(mark));
        response.is_success() && (response.stated_length().is_some() || !is_marked)
    }
}
