//! The words of a refusal, which a model or a person must be able to act on.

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
    let mut lines: Vec<&str> = message.lines().collect();
    lines.sort_unstable();
    assert_eq!(
        lines,
        [
            r#"- `limit` must be integer, or "auto", but is "lots""#,
            "- `lines[0].count` must be at least 1, but is 0",
            "- `lines[1].count` must be integer, but is an array",
            "- `lines[1].sku` is required",
            "- `lines[1].skus` is not a known member; did you mean `sku`?",
            "- `pay.iban` is required",
            r#"- `refund` must be an object whose `kind` is "card", or an object whose `kind` is "bank""#,
            "- `ship_to` is required",
            "- `sped` is not an argument; did you mean `speed`?",
            r#"- `speed` must be one of "slow", "fast", but is "now""#,
            "Invalid arguments for `run`:",
        ]
    );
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
    for (options, message) in [
        (json!({ "tag": ["a"] }), "The option `tag` is unknown; did you mean `tags`?"),
        (json!({ "tags": "a" }), "The option `tags` must be a list"),
        (json!({ "timeout": "30" }), "The option `timeout` must be a number"),
        (json!({ "retries": -1 }), "The option `retries` must be a whole number, 0 or more"),
        (
            json!({ "detail": "compat" }),
            "The option `detail` must be one of `full`, `compact`; did you mean `compact`?",
        ),
        (
            json!({ "require_approval": "write" }),
            "The option `require_approval` must be `writes`, `all`, `none`, true or false",
        ),
        (
            json!({ "loop_responses": { "max_page": 2 } }),
            "The option `loop_responses.max_page` is unknown; did you mean `max_pages`?",
        ),
        (
            json!({ "tools": { "run": { "pin": {} } } }),
            "The option `tools.run.pin` is unknown; did you mean `pins`?",
        ),
        (json!({ "auth": "sk-secret" }), "The option `auth` must be a mapping"),
        (
            json!({ "auth": { "tokn": "sk-secret" } }),
            "The option `auth.tokn` is unknown; did you mean `token`?",
        ),
        (
            json!({ "auth": { "type": "bearer" } }),
            "The option `auth` needs `token`, which is missing or empty",
        ),
        (json!({ "headers": { "X-Key": 5 } }), "The option `headers.X-Key` must be a string"),
        (
            json!({ "base_url": "api.test" }),
            "The option `base_url` takes a whole http(s) URL, such as https://api.example.com",
        ),
    ] {
        assert_eq!(refusal(&taking(json!({})), options), message);
    }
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
