//! A call's result as MCP content.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh64::xxh64;

use super::sniff;
use crate::image::Image;
use crate::{CallResult, Data, Outcome, media};

/// A model's provider may fail the whole turn past 5 MB of base64.
const MOST_BYTES: usize = 3_750_000;

/// What a client is told of a [`CallResult`].
#[derive(Debug, Deserialize)]
pub struct ToolResult<'a> {
    /// The call's outcome is [`Outcome::Ok`].
    pub ok: bool,
    /// What the model should read.
    pub text: String,
    /// The media type of `bytes`.
    pub media_type: Option<String>,
    /// As [`CallResult::has_secret`].
    #[serde(default)]
    pub has_secret: bool,
    /// As [`CallResult::file`].
    pub file: Option<String>,
    /// The answer, if it is neither JSON nor text.
    #[serde(skip)]
    pub bytes: Option<&'a [u8]>,
}

impl<'a> From<&'a CallResult> for ToolResult<'a> {
    fn from(result: &'a CallResult) -> Self {
        Self {
            ok: result.outcome == Outcome::Ok,
            text: result.text.clone(),
            media_type: result.media_type.clone(),
            has_secret: result.has_secret,
            file: result.file.clone(),
            bytes: if let Data::Bytes(bytes) = &result.data { Some(bytes) } else { None },
        }
    }
}

impl ToolResult<'_> {
    /// A `CallToolResult`. It has no structured content: data has no bound, and an API may stray from its schema.
    pub fn to_json(&self) -> Value {
        if !self.ok {
            return error_result(&self.text);
        }
        json!({ "content": self.blocks(), "isError": false })
    }

    fn blocks(&self) -> Vec<Value> {
        let Some(bytes) = self.bytes else { return vec![text_block(&self.text)] };
        let media_type = sniff::file_type(bytes, self.media_type.as_deref());
        // A log or a diff is in the text already, and an error page is no file.
        if media_type != sniff::PDF && sniff::is_text(bytes) {
            return vec![text_block(&self.text)];
        }
        let with_notice = |notice: &str| text_block(&format!("{}\n[{notice}]", self.text));
        if self.has_secret {
            return vec![with_notice("The file has a credential in it, so it is withheld.")];
        }
        let perceived = Some(bytes).filter(|bytes| bytes.len() <= MOST_BYTES).and_then(perceivable_block);
        if self.file.is_some() {
            return [text_block(&self.text)].into_iter().chain(perceived).collect();
        }
        if let Some(block) = perceived {
            return vec![block];
        }
        if bytes.len() > MOST_BYTES {
            return vec![with_notice("The file is not attached, since it is larger than 3.75 MB.")];
        }
        let data = BASE64_STANDARD.encode(bytes);
        // The URL that it came from may hold a key or a pinned value, so it is named by its content.
        let name = media::file_name(&format!("{:016x}", xxh64(bytes, 0)), media_type);
        let resource =
            json!({ "uri": format!("toolspan://files/{name}"), "mimeType": media_type, "blob": data });
        vec![
            with_notice("The file is attached as a resource."),
            json!({ "type": "resource", "resource": resource }),
        ]
    }
}

/// An image or a sound, which a model can take as it is.
fn perceivable_block(bytes: &[u8]) -> Option<Value> {
    if let Some(image) = Image::recognize(bytes) {
        return Some(json!({ "type": "image", "data": image.base64(), "mimeType": image.media_type() }));
    }
    let audio_type = sniff::audio_type(bytes)?;
    Some(json!({ "type": "audio", "data": BASE64_STANDARD.encode(bytes), "mimeType": audio_type }))
}

/// A `CallToolResult` that tells the model of a failure.
pub fn error_result(text: &str) -> Value {
    json!({ "content": [text_block(text)], "isError": true })
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
