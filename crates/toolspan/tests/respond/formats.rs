use serde_json::{Value, json};
use toolspan::{ErrorKind, Outcome};

use crate::support::{Host, begin, calling, providers, run};

fn approving() -> Value {
    json!({ "approvals": { "c": true } })
}

/// A provider's response, with the member `key` set in the object at `pointer`.
fn changed(provider: &str, pointer: &str, key: &str, value: Value) -> Value {
    let mut response = providers()[provider]["response"].take();
    response.pointer_mut(pointer).unwrap()[key] = value;
    response
}

#[test]
fn each_provider_gets_its_own_turn_back_and_every_call_answered() {
    for (name, case) in providers().as_object().unwrap() {
        let is_one_message = case["said"].as_array().unwrap().len() == 1;
        for response in [&case["response"]].into_iter().chain(is_one_message.then(|| &case["said"][0])) {
            let ending = run(response, approving()).ending;
            assert_eq!(json!(ending.said), case["said"], "{name}");
            assert_eq!(json!(ending.replies), case["replies"], "{name}");
        }
    }
}

#[test]
fn a_response_without_calls_has_no_replies_and_an_empty_turn_is_left_out() {
    for (response, said) in [
        (json!({ "choices": [{ "message": { "role": "assistant", "content": "Hi" } }] }), 1),
        (json!({ "role": "assistant", "content": [{ "type": "text", "text": "Hi" }] }), 1),
        (json!({ "role": "assistant", "content": [] }), 0),
        (json!({ "output": [] }), 0),
        (json!({ "output": { "message": { "role": "assistant", "content": [] } } }), 0),
        (json!({ "candidates": [{ "finishReason": "MALFORMED_FUNCTION_CALL" }] }), 0),
        (json!({ "promptFeedback": { "blockReason": "SAFETY" } }), 0),
        (
            json!({ "status": "completed", "steps": [{ "type": "function_call" }, { "type": "function_result" }] }),
            0,
        ),
    ] {
        let ending = run(&response, json!({})).ending;
        assert_eq!((ending.said.len(), ending.replies.len()), (said, 0), "{response}");
    }
}

#[test]
fn anything_else_is_an_error() {
    let chunk = json!({ "choices": [{ "delta": { "content": "Hi" } }] });
    for response in
        [json!(null), json!([]), json!({ "error": {} }), json!({ "role": "user", "content": [] }), chunk]
    {
        assert_eq!(
            begin(json!({}), &response, json!({})).err().unwrap().kind(),
            ErrorKind::Misuse,
            "{response}"
        );
    }
}

#[test]
fn a_call_that_was_cut_off_does_not_run() {
    for response in [
        changed("openai", "/choices/0", "finish_reason", json!("length")),
        changed("openai-responses", "/output/4", "status", json!("incomplete")),
        changed("anthropic", "", "stop_reason", json!("max_tokens")),
        changed("bedrock", "", "stopReason", json!("max_tokens")),
        changed("gemini", "/candidates/0/content/parts/3/functionCall", "willContinue", json!(true)),
        changed("gemini-interactions", "", "status", json!("incomplete")),
    ] {
        let run = run(&response, approving());
        assert_eq!(run.events, ["/books+/cover", "/orders"], "{response}");
        assert_eq!(run.outcomes[3], Outcome::InvalidArguments);
    }
}

#[test]
fn blank_arguments_are_none_and_malformed_ones_are_refused() {
    for (arguments, outcome) in [("", Outcome::Ok), ("{\"a", Outcome::InvalidArguments)] {
        let response =
            changed("openai", "/choices/0/message/tool_calls/0/function", "arguments", json!(arguments));
        assert_eq!(run(&response, approving()).outcomes[0], outcome);
    }
}

#[test]
fn what_an_sdk_adds_does_not_go_back() {
    for (provider, pointer, key) in [
        ("openai", "/choices/0/message", "parsed"),
        ("openai", "/choices/0/message/tool_calls/0/function", "parsed_arguments"),
        ("openai-responses", "/output/1", "parsed_arguments"),
        ("openai-responses", "/output/0", "status"),
        ("anthropic", "/content/0", "parsed_output"),
    ] {
        let said = run(&changed(provider, pointer, key, Value::Null), approving()).ending.said;
        assert_eq!(json!(said), providers()[provider]["said"], "{key}");
    }
    let said = run(&json!({ "role": "assistant", "content": "Hi", "tool_calls": [] }), json!({})).ending.said;
    assert_eq!(said, [json!({ "role": "assistant", "content": "Hi" })]);
}

#[test]
fn custom_and_namespaced_calls_go_to_handlers() {
    let caller = json!({ "type": "program", "caller_id": "p" });
    let response = json!({ "output": [
        { "type": "custom_tool_call", "call_id": "a", "name": "clock", "input": "now" },
        { "type": "function_call", "call_id": "b", "namespace": "mine", "name": "listBooks", "caller": caller },
    ] });
    let replies = run(&response, json!({ "handlers": ["clock", "mine.listBooks"] })).ending.replies;
    assert_eq!(replies[0], json!({ "type": "custom_tool_call_output", "call_id": "a", "output": "noon" }));
    assert_eq!(
        replies[1],
        json!({ "type": "function_call_output", "call_id": "b", "output": "noon", "caller": caller })
    );
}

#[test]
fn bedrocks_own_tools_are_not_answered() {
    let response = changed("bedrock", "/output/message/content/1/toolUse", "type", json!("server_tool_use"));
    assert_eq!(run(&response, approving()).ending.ids, ["b", "c", "d"]);
}

#[test]
fn an_image_is_described_to_a_model_that_takes_none() {
    let older = changed("gemini", "", "modelVersion", json!("gemini-2.5-flash"));
    for run in [run(&older, json!({})), run(&calling(&["getCover"]), json!({ "images": false }))] {
        assert!(json!(run.ending.replies).to_string().contains("An image (image/png, 70 bytes)"));
    }
}

#[test]
fn an_image_goes_under_its_true_type_and_only_if_it_would_be_taken() {
    let gif = |width: u16, padding| {
        [b"GIF89a", &width.to_le_bytes()[..], &[1, 0, 0, 0, 0], &vec![0; padding]].concat()
    };
    for (cover, media_type) in [
        (gif(8000, 0), Some("image/gif")),
        (gif(8001, 0), None),
        (gif(1, 3_750_000), None),
        (b"\xff\xd8\xff\xe0\0\x04..\xff\xc0\0\x11\x08\0\x20\0\x20".into(), Some("image/jpeg")),
        (b"\xff\xd8\xff\xe0\0\x04..\xff\xc0\0\x11\x08\x40\0\0\x20".into(), None),
        (b"RIFF....WEBPVP8X........\x1f\0\0\x1f\0\0".into(), Some("image/webp")),
        (b"RIFF....WEBPVP8L..../\xff\x3f\0\0".into(), None),
        (b"\x89PNG".into(), None),
    ] {
        let turn = begin(json!({}), &calling(&["getCover"]), json!({})).unwrap();
        let replies = Host { answers: vec![], cover: Some(cover) }.run(turn).ending.replies;
        assert_eq!(replies[0]["content"][0]["content"][0]["source"]["media_type"].as_str(), media_type);
    }
}
