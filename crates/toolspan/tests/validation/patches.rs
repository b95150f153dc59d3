//! A schema as a merge patch sees it.

use serde_json::{Value, json};
use toolspan::{Dialect, Toolset};

use crate::support::{json_body, parse, request, schema_of, spec};
use crate::{reference, send};

/// A tool that patches an object whose member `a` has this schema, which may refer to itself as `A`.
fn patching(schema: Value) -> Toolset {
    let schema_of_body = json!({ "required": ["a"], "properties": { "a": reference("A") } });
    let body = json!({ "content": { "application/merge-patch+json": { "schema": schema_of_body } } });
    let mut spec = spec(json!({ "/run": { "patch": { "operationId": "run", "requestBody": body } } }));
    spec["components"] = json!({ "schemas": { "A": schema } });
    parse(&spec, json!({}))
}

#[test]
fn null_deletes_anything_and_is_shown_to_and_no_such_tool_is_strict_for_openai() {
    for schema in [
        json!({ "type": "string", "minLength": 1 }),
        json!({ "enum": ["on"] }),
        json!({ "items": { "type": "string" } }),
        json!({ "properties": { "n": { "type": "integer" } } }),
        json!({ "oneOf": [{ "type": "string" }, { "type": "integer" }] }),
        json!({ "type": "string", "not": { "pattern": "^x" } }),
        json!({ "type": "string", "allOf": [{ "pattern": "a" }, { "pattern": "b" }] }),
    ] {
        let tools = patching(schema.clone());
        let sent = request(&tools, "run", json!({ "a": null })).unwrap();
        assert_eq!(json_body(&sent), json!({ "a": null }), "{schema}");
        assert!(jsonschema::is_valid(&schema_of(&tools, "run"), &json!({ "a": null })), "{schema}");
        assert_eq!(tools.definitions(Dialect::Openai, true), tools.definitions(Dialect::Openai, false));
    }
}

#[test]
fn nothing_is_required_but_inside_a_list() {
    let named = json!({ "required": ["name"], "properties": { "name": { "type": "string" }, "n": { "type": "integer" } } });
    let members = json!({
        "next": reference("A"),
        "either": { "oneOf": [named, { "type": "string" }] },
        "map": { "additionalProperties": named },
        "list": { "items": named },
    });
    let tools = patching(
        json!({ "required": ["next"], "dependentRequired": { "map": ["list"] }, "properties": members }),
    );
    let patch = json!({ "next": { "next": null, "either": { "n": null } }, "map": { "old": null, "new": { "n": 1 } } });
    assert_eq!(send(&tools, &patch), Ok(patch));
    assert_eq!(
        send(&tools, &json!({ "list": [{ "n": 1 }] })),
        Err("`a.list[0].name` is required".to_owned())
    );
    assert!(send(&tools, &json!({ "next": { "map": { "k": { "n": "x" } } } })).is_err());
}

fn patching_as(media_type: &str, schema: Value) -> Toolset {
    let body = json!({ "content": { media_type: { "schema": schema } } });
    let limit = json!({ "name": "limit", "in": "query", "schema": { "type": "integer" } });
    let operation = json!({ "operationId": "run", "parameters": [limit], "requestBody": body });
    parse(&spec(json!({ "/run": { "patch": operation } })), json!({}))
}

#[test]
fn an_empty_string_in_a_patch_is_refused_with_the_way_to_clear() {
    let members = json!({
        "tags": { "type": "array", "items": { "type": "string" } },
        "due": { "type": ["integer", "null"] },
        "size": { "type": "integer" },
        "note": { "type": "string" },
    });
    let tools = patching_as("application/json", json!({ "properties": members }));
    for (name, advice) in
        [("tags", "give [] to clear"), ("due", "give null to clear"), ("size", "give a value")]
    {
        let refusal = request(&tools, "run", json!({ name: "" })).unwrap_err();
        assert!(
            refusal.message().contains(advice) && refusal.message().contains("leave it out"),
            "{refusal}"
        );
    }
    let sent = request(&tools, "run", json!({ "note": "", "limit": "" })).unwrap();
    assert_eq!((sent.url.as_str(), json_body(&sent)), ("https://api.test/run", json!({ "note": "" })));
}

#[test]
fn the_value_of_a_json_patch_is_any_json_but_that_of_a_filter_is_not() {
    let taking = |op: Value| {
        let members = json!({ "op": op, "path": { "type": "string" }, "value": { "type": "object" } });
        patching_as(
            "application/json-patch+json",
            json!({ "type": "array", "items": { "properties": members } }),
        )
    };
    for tools in [json!({ "type": "string" }), json!({ "enum": ["replace", "remove"] })].map(taking) {
        for value in [json!(""), json!(null), json!(5), json!("{}"), json!([1])] {
            let patch = json!([{ "op": "replace", "path": "/a", "value": value }]);
            assert_eq!(json_body(&request(&tools, "run", json!({ "body": patch })).unwrap()), patch);
        }
    }
    let filter = json!({ "body": [{ "op": "eq", "path": "/a", "value": 5 }] });
    let refusal = request(&taking(json!({ "enum": ["eq"] })), "run", filter).unwrap_err();
    assert!(refusal.message().contains("`body[0].value` must be object"), "{refusal}");
}

#[test]
fn null_deletes_inside_the_items_of_a_list_only_in_a_strategic_patch() {
    let text = json!({ "type": "string" });
    let members =
        json!({ "name": text, "probe": { "type": "object" }, "limits": { "additionalProperties": text } });
    let list = json!({ "type": "array", "items": { "type": "object", "required": ["name"], "properties": members } });
    let schema = json!({ "properties": { "containers": list } });
    let patch = json!({ "containers": [{ "name": "a", "probe": null, "limits": { "cpu": null } }] });
    let strategic = patching_as("application/strategic-merge-patch+json", schema.clone());
    assert_eq!(json_body(&request(&strategic, "run", patch.clone()).unwrap()), patch);
    assert!(jsonschema::is_valid(&schema_of(&strategic, "run"), &patch));
    assert!(request(&strategic, "run", json!({ "containers": [null] })).is_err());
    assert!(request(&patching_as("application/merge-patch+json", schema), "run", patch).is_err());
}
