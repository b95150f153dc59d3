//! OpenAI's Chat Completions, and the many APIs that copy it.

use serde_json::{Value, json};

use super::{Answer, Media, Provider, Reading, ToolCall, calls_among, items, items_mut, remove};

pub(super) struct Chat;

impl Provider for Chat {
    fn read(&self, response: &Value) -> Option<Reading> {
        let choice = &response["choices"][0];
        let is_bare = response["role"] == "assistant"
            && (response["tool_calls"].is_array() || !response["content"].is_array());
        let mut message = Some(if is_bare { response } else { &choice["message"] })
            .filter(|message| message.is_object())?
            .clone();
        let was_stopped = matches!(choice["finish_reason"].as_str(), Some("length" | "content_filter"));
        let calls = calls_among(items(&message["tool_calls"]), was_stopped, |call| {
            let (function, custom) = (&call["function"], &call["custom"]);
            Some(if custom.is_object() {
                ToolCall::new(call, &call["id"], &custom["name"], &json!({ "input": custom["input"] }))
            } else {
                ToolCall::new(call, &call["id"], &function["name"], &function["arguments"])
            })
        });
        // An empty list of calls is refused too.
        remove(Some(&mut message), if calls.is_empty() { &["parsed", "tool_calls"] } else { &["parsed"] });
        for call in items_mut(&mut message, "tool_calls") {
            remove(call.get_mut("function"), &["parsed_arguments"]);
        }
        Some(Reading::new(&Self, vec![message], calls))
    }

    fn answer(&self, call: &ToolCall, answer: &Answer, _: &Media<'_>) -> Value {
        json!({ "role": "tool", "tool_call_id": call.id, "content": answer.marked_text() })
    }
}
