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
