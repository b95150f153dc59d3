//! Amazon Bedrock's Converse.

use serde_json::{Value, json};

use super::{Answer, Media, Provider, Reading, ToolCall, calls_among};
use crate::respond::bytes;

pub(super) struct Bedrock;

impl Provider for Bedrock {
    fn read(&self, response: &Value) -> Option<Reading> {
        let message = if response["role"] == "assistant" { response } else { &response["output"]["message"] };
        let blocks = message["content"].as_array()?;
        let was_stopped = response["stopReason"]
            .as_str()
            .is_some_and(|reason| !matches!(reason, "tool_use" | "end_turn" | "stop_sequence"));
        let calls = calls_among(blocks, was_stopped, |block| {
            let call = &block["toolUse"];
            (call.is_object() && call["type"] != "server_tool_use")
                .then(|| ToolCall::new(call, &call["toolUseId"], &call["name"], &call["input"]))
        });
        Some(Reading::new(&Self, if blocks.is_empty() { vec![] } else { vec![message.clone()] }, calls))
    }

    fn answer(&self, call: &ToolCall, answer: &Answer, media: &Media<'_>) -> Value {
        // Never `json`, which takes only an object, and would need the whole of one.
        let content = match media.image(answer) {
            Some(image) => {
                let source = json!({ "bytes": bytes(&image.bytes, media.bytes_key) });
                json!({ "image": { "format": image.format, "source": source } })
            }
            None => json!({ "text": answer.text }),
        };
        let mut result = json!({ "toolUseId": call.id, "content": [content] });
        // Not every model knows `status`, so success goes without.
        if answer.is_error {
            result["status"] = "error".into();
        }
        json!({ "toolResult": result })
    }

    fn messages(&self, answers: Vec<Value>) -> Vec<Value> {
        vec![json!({ "role": "user", "content": answers })]
    }
}
