//! Gemini's generateContent. Its API reads keys in camelCase, and in the snake_case of its Python SDK's dumps.

use heck::ToSnakeCase;
use serde_json::{Value, json};

use super::{Answer, Media, Provider, Reading, ToolCall, calls_among, items};

pub(super) struct Gemini;

fn member<'a>(value: &'a Value, key: &str) -> &'a Value {
    value.get(key).unwrap_or_else(|| &value[key.to_snake_case()])
}

impl Provider for Gemini {
    fn read(&self, response: &Value) -> Option<Reading> {
        let is_bare = response["role"] == "model";
        // A prompt that was blocked has no candidates.
        if !is_bare && !response["candidates"].is_array() && !member(response, "promptFeedback").is_object() {
            return None;
        }
        let content = if is_bare { response } else { &response["candidates"][0]["content"] };
        let parts = items(&content["parts"]);
        // A call that Gemini did not finish is left out of the response, unless it is a piece of a stream.
        let mut calls = calls_among(parts, false, |part| {
            let call = member(part, "functionCall");
            call.is_object().then(|| ToolCall::new(call, &call["id"], &call["name"], &call["args"]))
        });
        for call in &mut calls {
            call.is_cut = member(&call.source, "willContinue") == true;
        }
        let model = member(response, "modelVersion").as_str().unwrap_or_default();
        Some(Reading {
            takes_images: !["gemini-1.", "gemini-2."].iter().any(|older| model.contains(older)),
            ..Reading::new(&Self, if parts.is_empty() { vec![] } else { vec![content.clone()] }, calls)
        })
    }

    fn answer(&self, call: &ToolCall, answer: &Answer, media: &Media<'_>) -> Value {
        // Always text: in an object, Gemini takes a `$ref` key for a pointer to a part, and refuses it.
        let key = if answer.is_error { "error" } else { "output" };
        let mut response = json!({ "name": call.name, "response": { key: answer.text } });
        if let Some(image) = media.image(answer).filter(|image| image.format != "gif") {
            response["response"][key] = "The image is attached.".into();
            response["parts"] =
                json!([{ "inlineData": { "mimeType": image.media_type(), "data": image.base64() } }]);
        }
        json!({ "functionResponse": call.echo(&["id"], response) })
    }

    fn messages(&self, answers: Vec<Value>) -> Vec<Value> {
        vec![json!({ "role": "user", "parts": answers })]
    }
}
