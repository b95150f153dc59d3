//! Gemini's Interactions.

use serde_json::{Value, json};

use super::{Answer, Media, Provider, Reading, ToolCall, calls_among};

pub(super) struct Interactions;

impl Provider for Interactions {
    fn read(&self, response: &Value) -> Option<Reading> {
        // A stored interaction also has its input, and calls that have been answered.
        let is_input = |step: &Value| matches!(step["type"].as_str(), Some("user_input" | "function_result"));
        let steps = response["steps"].as_array().filter(|_| response["status"].is_string())?;
        let steps = steps.rsplit(is_input).next()?;
        let calls = calls_among(steps, response["status"] == "incomplete", |step| {
            (step["type"] == "function_call")
                .then(|| ToolCall::new(step, &step["id"], &step["name"], &step["arguments"]))
        });
        Some(Reading::new(&Self, steps.to_vec(), calls))
    }

    fn answer(&self, call: &ToolCall, answer: &Answer, media: &Media<'_>) -> Value {
        let mut step = json!({ "type": "function_result", "call_id": call.id, "name": call.name, "result": answer.text });
        if let Some(image) = media.image(answer).filter(|image| image.format != "gif") {
            step["result"] =
                json!([{ "type": "image", "mime_type": image.media_type(), "data": image.base64() }]);
        }
        if answer.is_error {
            step["is_error"] = true.into();
        }
        step
    }
}
