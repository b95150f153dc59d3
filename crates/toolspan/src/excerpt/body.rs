//! What kind of thing a response's body is.

use crate::charset::{self, Decoded};
use crate::json::{self, Node, Text};
use crate::machine::Response;
use crate::media;

pub(crate) enum Body {
    Empty,
    Json(Node),
    Text(String),
    Binary,
}

impl Body {
    pub fn read(response: &Response) -> Self {
        Self::read_as(response, false)
    }

    /// A file is never taken for JSON by its looks, since it must be given back as it came.
    pub fn read_as(response: &Response, is_file: bool) -> Self {
        let media_type = response.header("content-type").unwrap_or_default();
        let essence = media::essence(media_type);
        if response.body.is_empty() || (media::is_text(&essence) && response.body.trim_ascii().is_empty()) {
            return Self::Empty;
        }
        // Servers give every answer the label that their framework has by default.
        if media::by_signature(&response.body).is_some() || (!essence.is_empty() && !media::is_text(&essence))
        {
            return Self::Binary;
        }
        let Decoded { text, is_malformed } =
            charset::decode(&response.body, charset_of(media_type).as_deref());
        // Many APIs call their JSON plain text or HTML.
        let may_be_json = media::is_json(&essence) || (!is_file && text.trim_start().starts_with(['{', '[']));
        match may_be_json.then(|| json::parse(&Text::from(&*text)).ok()).flatten() {
            Some(tree) => Self::Json(tree),
            None if essence.is_empty() && (is_malformed || text.contains('\0')) => Self::Binary,
            None => Self::Text(text.into_owned()),
        }
    }
}

/// Servers write media types that no strict parser takes.
fn charset_of(media_type: &str) -> Option<String> {
    let lower_case = media_type.to_ascii_lowercase();
    let (_, rest) = lower_case.split_once("charset=")?;
    Some(rest.split(';').next()?.trim_matches(['"', ' ']).to_owned())
}

/// The text in `bytes`, where only their media type fails to say that they are text, as with a diff or a log.
pub(crate) fn legible<'a>(bytes: &'a [u8], response: &Response) -> Option<&'a str> {
    let essence = media::essence(response.header("content-type")?);
    let may_be_text = essence.ends_with("octet-stream")
        || (essence.starts_with("application/") && !essence.ends_with("/pdf"));
    str::from_utf8(bytes)
        .ok()
        .filter(|text| may_be_text && !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}
