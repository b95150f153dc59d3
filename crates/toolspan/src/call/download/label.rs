//! What the model is told of a saved file.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::call::Call;
use crate::machine::Response;
use crate::redact::MASK;
use crate::transport::Arrival;
use crate::{folder, media};

const UNKNOWN_TYPE: &str = "application/octet-stream";
const UNKNOWN_NAME: &str = "download";
/// As RFC 6838 allows for a type and a subtype.
const LONGEST_TYPE: usize = 255;

pub(super) struct Label {
    /// The one that it gets if that is free.
    pub name: String,
    pub media_type: String,
    pub size: u64,
    /// Says so if the answer has only some of the file's bytes.
    pub caveat: String,
}

impl Call {
    /// The response's body need hold only the file's start.
    pub(super) fn label(&self, arrival: &Arrival, size: u64) -> Label {
        let response = &arrival.response;
        let stated = self.prepared.secrets.scrubbed(response.header("content-type").unwrap_or_default());
        // A more exact type is kept, since a spreadsheet is a zip file too.
        let media_type = match (media::essence(&stated), media::by_signature(&response.body)) {
            (stated, Some(seen)) if !media::is_binary(&stated) && !stated.contains("/vnd.") => {
                seen.to_owned()
            }
            (stated, _) if stated.contains('/') && stated.len() <= LONGEST_TYPE => stated,
            _ => UNKNOWN_TYPE.to_owned(),
        };
        let suggested = response.header("content-disposition").and_then(folder::from_disposition);
        let name = suggested.and_then(|name| self.fit_to_show(&name));
        let name = name.unwrap_or_else(|| self.name_by_url(&arrival.url, &media_type));
        Label { name, media_type, size, caveat: caveat(response, size) }
    }

    /// What was asked for comes first, since a redirect often leads to a store that knows a file by its hash.
    fn name_by_url(&self, last_url: &Url, media_type: &str) -> String {
        let last_segment = |url: &Url| {
            let path = self.link_without_pins(url.path());
            let segment = path.rsplit('/').find(|segment| !segment.is_empty())?;
            self.fit_to_show(&percent_decode_str(segment).decode_utf8_lossy())
        };
        let names = [last_segment(&self.prepared.draft.url), last_segment(last_url)];
        match names.iter().flatten().find(|name| folder::has_extension(name)) {
            Some(name) => name.clone(),
            None => media::file_name(names[0].as_deref().unwrap_or(UNKNOWN_NAME), media_type),
        }
    }

    fn fit_to_show(&self, name: &str) -> Option<String> {
        folder::made_safe(&self.prepared.secrets.scrubbed(name).replace(MASK, UNKNOWN_NAME))
    }
}

/// Status 206 answers a `Range`, which may well cover the whole file.
fn caveat(response: &Response, size: u64) -> String {
    let range =
        response.header("content-range").and_then(|range| range.strip_prefix("bytes")?.rsplit_once('/'));
    match (response.status, range.and_then(|(_, whole)| whole.trim().parse::<u64>().ok())) {
        (Some(206), Some(whole)) if whole > size => {
            format!(" It is only a part of the file, which has {whole} bytes.")
        }
        (Some(206), None) => " It may be only a part of the file.".to_owned(),
        _ => String::new(),
    }
}
