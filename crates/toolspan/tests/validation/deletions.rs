//! A deletion is never wider, or more real, than it was asked to be.

use serde_json::{Value, json};
use toolspan::Toolset;

use crate::support::{json_body, parse, request, spec};

fn in_query(name: &str, schema: Value) -> Value {
    json!({ "name": name, "in": "query", "schema": schema })
}

fn texts() -> Value {
    json!({ "type": "array", "items": { "type": "string" } })
}

/// A tool whose options are in its query, and again in its body.
fn with_options(method: &str, is_whole: bool, pins: Value) -> Toolset {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let members = json!({ "kind": text, "dryRun": texts(), "grace": number, "owner": { "type": "object" } });
    let mut schema = json!({ "type": "object", "properties": members });
    if is_whole {
        schema["additionalProperties"] = true.into();
    }
    let operation = json!({
        "operationId": "run",
        "parameters": (["dryRun", "grace", "owner", "pretty"].map(|name| in_query(name, text.clone()))),
        "requestBody": { "content": { "application/json": { "schema": schema } } },
    });
    parse(&spec(json!({ "/a": { method: operation } })), json!({ "pins": pins }))
}

fn body_of(tools: &Toolset, arguments: Value) -> Value {
    json_body(&request(tools, "run", arguments).unwrap())
}

#[test]
fn a_body_repeats_the_options_of_the_query_in_its_own_shape() {
    for (is_whole, mut arguments) in [
        (false, json!({ "kind": "Options" })),
        (false, json!({ "kind": "Options", "dryRun_body": null })),
        (false, json!({ "kind": "Options", "dryRun_body": [] })),
        (true, json!({ "body": { "kind": "Options" } })),
        (true, json!({ "body": r#"{"kind": "Options"}"# })),
    ] {
        for (name, value) in [("dryRun", "All"), ("grace", "0"), ("owner", "ann"), ("pretty", "yes")] {
            arguments[name] = value.into();
        }
        let sent = request(&with_options("delete", is_whole, json!({})), "run", arguments).unwrap();
        assert_eq!(sent.url, "https://api.test/a?dryRun=All&grace=0&owner=ann&pretty=yes");
        assert_eq!(json_body(&sent), json!({ "kind": "Options", "dryRun": ["All"], "grace": 0 }));
    }
}

#[test]
fn an_option_makes_no_body_and_replaces_nothing_in_one() {
    let tools = with_options("delete", false, json!({}));
    assert_eq!(request(&tools, "run", json!({ "dryRun": "All" })).unwrap().body, None);
    assert_eq!(body_of(&tools, json!({ "grace": "1", "grace_body": 2 })), json!({ "grace": 2 }));
    let posting = with_options("post", false, json!({}));
    assert_eq!(body_of(&posting, json!({ "grace": "1", "kind": "k" })), json!({ "kind": "k" }));
}

#[test]
fn an_option_that_a_pin_would_overrule_is_refused() {
    for (is_whole, pins) in [(false, json!({ "/dryRun": [] })), (true, json!({ "body": { "kind": "k" } }))] {
        let refusal = request(&with_options("delete", is_whole, pins), "run", json!({ "dryRun": "All" }));
        assert!(refusal.unwrap_err().message().contains("`dryRun` would have no effect"));
    }
    let both = with_options("delete", true, json!({ "body": { "kind": "k" }, "dryRun": "All" }));
    assert_eq!(body_of(&both, json!({})), json!({ "kind": "k", "dryRun": ["All"] }));
}

#[test]
fn an_empty_filter_is_left_out_of_a_read_but_never_of_a_deletion() {
    let parameters = json!([
        in_query("ids", texts()),
        in_query("status", json!({ "enum": ["old"] })),
        in_query("name", json!({ "type": "string", "minLength": 1 })),
    ]);
    let body = json!({ "content": { "application/json": { "schema": texts() } } });
    let paths = json!({
        "/notes": {
            "get": { "operationId": "listNotes", "parameters": parameters },
            "delete": { "operationId": "clear", "parameters": parameters, "requestBody": body },
        },
        "/notes/delete": { "get": { "operationId": "deleteNotes", "parameters": parameters } },
    });
    let tools = parse(&spec(paths), json!({}));
    for name in ["ids", "status", "name"] {
        assert_eq!(request(&tools, "listNotes", json!({ name: "" })).unwrap().url, "https://api.test/notes");
        for tool in ["clear", "deleteNotes"] {
            let refusal = request(&tools, tool, json!({ name: "" })).unwrap_err();
            assert!(refusal.message().contains(&format!("`{name}` must")), "{refusal}");
        }
    }
    assert!(request(&tools, "clear", json!({ "body": "" })).unwrap_err().message().contains("`body` must"));
}
