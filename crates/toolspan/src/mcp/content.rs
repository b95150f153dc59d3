//! A call's result as MCP content.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::image::Image;
use crate::{CallResult, Data, Outcome};

/// A model's provider may fail the whole turn past 5 MB of base64.
const MOST_AUDIO_BYTES: usize = 3_750_000;

/// What a client is told of a [`CallResult`].
#[derive(Debug, Deserialize)]
pub struct ToolResult<'a> {
    /// The call's outcome is [`Outcome::Ok`].
    pub ok: bool,
    /// What the model should read.
    pub text: String,
    /// The media type of `bytes`.
    pub media_type: Option<String>,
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
        let block = self.media().unwrap_or_else(|| text_block(&self.text));
        json!({ "content": [block], "isError": false })
    }

    fn media(&self) -> Option<Value> {
        let bytes = self.bytes?;
        if let Some(image) = Image::recognize(bytes) {
            return Some(json!({ "type": "image", "data": image.base64(), "mimeType": image.media_type() }));
        }
        let media_type = self.media_type.as_deref()?;
        if !media_type.starts_with("audio/") || bytes.len() > MOST_AUDIO_BYTES {
            return None;
        }
        Some(json!({ "type": "audio", "data": BASE64_STANDARD.encode(bytes), "mimeType": media_type }))
    }
}

/// A `CallToolResult` that tells the model of a failure.
pub fn error_result(text: &str) -> Value {
    json!({ "content": [text_block(text)], "isError": true })
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
