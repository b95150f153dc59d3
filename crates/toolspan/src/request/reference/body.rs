//! The two bodies of a call with files: the one that is shown, and the one that is sent.

use std::sync::Arc;

use memchr::memmem;
use serde_json::Value;

use super::{Carrier, References};
use crate::machine::{FileEncoding, Segment, Snapshot};
use crate::media;
use crate::request::multipart::STREAMED;
use crate::schema::Base64;
use crate::transport::Draft;

/// Of a marker's index.
const DIGITS: usize = 8;

/// The file that one reference stands for.
#[derive(Clone)]
pub(crate) struct Attachment {
    pub snapshot: Arc<Snapshot>,
    pub name: String,
    pub media_type: &'static str,
}

/// `values` with each file's reference and size as its content.
pub(crate) fn with_summaries(references: &References, values: &Value, files: &[Attachment]) -> Value {
    with_contents(references, values, files, |index| files[index].snapshot.file.to_string())
}

/// `values` with a marker as each file's content. No text of a model's can pass for one, since `nonce` is random.
pub(crate) fn with_markers(
    references: &References,
    values: &Value,
    files: &[Attachment],
    nonce: u128,
) -> Value {
    with_contents(references, values, files, |index| format!("{}{index:0DIGITS$}", marker_start(nonce)))
}

fn marker_start(nonce: u128) -> String {
    format!("{STREAMED}{nonce:032x}")
}

fn with_contents(
    references: &References,
    values: &Value,
    files: &[Attachment],
    content: impl Fn(usize) -> String,
) -> Value {
    let carried = references.files.iter().zip(files).enumerate();
    let texts = carried
        .map(|(index, ((_, carrier), file))| carrier.value(&content(index), &file.name, file.media_type));
    references.replaced(values, texts)
}

/// The body of a draft [`with_markers`], cut at them. The error is the index of a reference whose marker is not in
/// the body alone.
pub(crate) fn segments(
    references: &References,
    marked: &Draft,
    files: &[Attachment],
    nonce: u128,
) -> Result<Vec<Segment>, usize> {
    let start = marker_start(nonce);
    let index_in = |rest: &[u8]| {
        let index: usize = str::from_utf8(rest.get(..DIGITS)?).ok()?.parse().ok()?;
        (index < files.len()).then_some(index)
    };
    for text in marked.headers.iter().map(|(_, value)| value.as_str()).chain([marked.url.as_str()]) {
        if let Some((_, rest)) = text.split_once(&start) {
            return Err(index_in(rest.as_bytes()).unwrap_or_default());
        }
    }
    let is_form = media::essence(marked.media_type()) == "application/x-www-form-urlencoded";
    let (mut segments, mut is_placed) = (Vec::new(), vec![false; files.len()]);
    let mut rest = marked.body.as_deref().unwrap_or_default();
    while let Some(at) = memmem::find(rest, start.as_bytes()) {
        let index = index_in(&rest[at + start.len()..]).ok_or(0_usize)?;
        segments.push(Segment::Bytes(rest[..at].to_vec()));
        segments
            .push(Segment::File(files[index].snapshot.clone(), encoding(references.files[index].1, is_form)));
        (rest, is_placed[index]) = (&rest[at + start.len() + DIGITS..], true);
    }
    segments.push(Segment::Bytes(rest.to_vec()));
    is_placed.iter().position(|is_placed| !is_placed).map_or(Ok(segments), Err)
}

fn encoding(carrier: Carrier, is_form: bool) -> FileEncoding {
    match carrier {
        Carrier::Upload | Carrier::Body(None) => FileEncoding::Raw,
        Carrier::Body(Some(Base64::UrlSafe)) | Carrier::String(Base64::UrlSafe) => FileEncoding::Base64Url,
        Carrier::String(_) if is_form => FileEncoding::Base64InForm,
        Carrier::Body(_) | Carrier::String(_) => FileEncoding::Base64,
    }
}
