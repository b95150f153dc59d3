//! The words of a refusal, which a model or a person must be able to act on.

use insta::assert_snapshot;
use serde_json::json;
use toolspan::{CallOptions, Language};

use crate::support::{parse, refusal, request, taking};

#[test]
fn every_problem_is_listed_by_path_with_what_was_expected() {
    let tagged = |kind: &str, member: &str| json!({ "required": ["kind", member], "properties": { "kind": { "const": kind }, member: { "type": "string" } } });
    let line = json!({ "type": "object", "additionalProperties": false, "required": ["sku"], "properties": { "sku": {}, "count": { "type": "integer", "minimum": 1 } } });
    let payment = json!({ "oneOf": [tagged("card", "number"), tagged("bank", "iban")] });
    let properties = json!({
        "ship-to": { "type": "string" },
        "speed": { "enum": ["slow", "fast"] },
        "lines": { "type": "array", "items": line },
        "pay": payment,
        "refund": payment,
        "limit": { "anyOf": [{ "type": "integer" }, { "enum": ["auto"] }] },
    });
    let tools = parse(&taking(json!({ "required": ["ship-to"], "properties": properties })), json!({}));
    let arguments = json!({
        "sped": 1, "speed": "now", "lines": [{ "sku": 1, "count": 0 }, { "skus": 2, "count": [] }],
        "pay": { "kind": "bank" }, "refund": { "kind": "cash" }, "limit": "lots",
    });
    let message = request(&tools, "run", arguments).unwrap_err().to_string();
    assert_snapshot!(message);
}

#[test]
fn numbers_keep_their_spelling_unless_an_integer_is_wanted() {
    let list = |kind| json!({ "type": "array", "items": { "type": kind } });
    let photo = json!({ "type": "string", "format": "byte" });
    let tools = parse(
        &taking(json!({ "properties": { "whole": list("integer"), "any": list("number"), "photo": photo } })),
        json!({}),
    );
    let arguments = r#"{"whole": [5.0, -1.25e3, 1e21, 7], "any": [5.0, 1.10], "photo": "data:application/octet-stream;base64,AP8="}"#;
    let sent = tools.request("run", arguments, &CallOptions::default()).unwrap().request;
    let expected = r#"{"whole":[5,-1250,1000000000000000000000,7],"any":[5.0,1.10],"photo":"AP8="}"#;
    assert_eq!(str::from_utf8(sent.body.as_deref().unwrap()), Ok(expected));
}

#[test]
fn a_wrong_option_is_named_and_its_value_is_not() {
    let mut messages = Vec::new();
    for options in [
        json!({ "tag": ["a"] }),
        json!({ "tags": "a" }),
        json!({ "timeout": "30" }),
        json!({ "retries": -1 }),
        json!({ "detail": "compat" }),
        json!({ "require_approval": "write" }),
        json!({ "loop_responses": { "max_page": 2 } }),
        json!({ "tools": { "run": { "pin": {} } } }),
        json!({ "auth": "sk-secret" }),
        json!({ "auth": { "tokn": "sk-secret" } }),
        json!({ "auth": { "type": "bearer" } }),
        json!({ "headers": { "X-Key": 5 } }),
        json!({ "base_url": "api.test" }),
    ] {
        let message = refusal(&taking(json!({})), options);
        assert!(!message.contains("sk-secret"), "{message}");
        messages.push(message);
    }
    assert_snapshot!(messages.join("\n"));
}

#[test]
fn javascript_spells_only_toolspans_own_keys_in_camel_case() {
    let options = Language::JavaScript
        .options(r#"{"baseUrl": "https://a.test", "pins": {"user_id": 1, "teamId": 2}}"#)
        .unwrap();
    assert_eq!(options.pins.keys().collect::<Vec<_>>(), ["teamId", "user_id"]);
    let error = Language::JavaScript.options(r#"{"base_url": "https://a.test"}"#).unwrap_err();
    assert_eq!(error.message(), "The option `base_url` is unknown; did you mean `baseUrl`?");
}
