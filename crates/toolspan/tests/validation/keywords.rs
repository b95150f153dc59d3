//! The rarer keywords, and the words in which they refuse.

use serde_json::json;

use crate::support::{json_body, parse, request, taking};
use crate::{exactly, send, tool_for};

#[test]
fn each_admits_a_good_value_and_says_what_a_bad_one_lacks() {
    let named = |name: &str| json!({ "required": [name], "properties": { name: { "type": "integer" } } });
    for (schema, good, bad, message) in [
        (
            json!({ "oneOf": [{ "required": ["id"] }, { "required": ["first", "last"] }] }),
            json!({ "id": 1 }),
            json!({}),
            "`a` must have `id`, or `first` and `last`",
        ),
        (
            json!({ "prefixItems": [{}, {}], "items": false }),
            json!([1, 2]),
            json!([1, 2, 3]),
            "`a` must have at most 2 items",
        ),
        (json!({ "items": false }), json!([]), json!([1]), "`a` must be an empty list"),
        (
            json!({ "properties": { "old": false } }),
            json!({}),
            json!({ "old": 1 }),
            "`a.old` must be left out, but is 1",
        ),
        (
            json!({ "allOf": [{ "prefixItems": [{}] }], "unevaluatedItems": { "type": "boolean" } }),
            json!([1, true]),
            json!([1, 2]),
            "`a[1]` must be boolean, but is 2",
        ),
        (
            json!({ "oneOf": [named("x"), named("y")], "unevaluatedProperties": false }),
            json!({ "y": 1 }),
            json!({ "y": 1, "z": 1 }),
            "`a.z` is not a known member",
        ),
        (
            json!({ "if": named("x"), "then": named("y"), "unevaluatedProperties": false }),
            json!({ "x": 1, "y": 1 }),
            json!({ "y": 1 }),
            "`a.y` is not a known member",
        ),
        (
            json!({ "allOf": [{ "enum": [exactly("1.0"), 2] }, { "enum": [1, 3] }] }),
            json!(1),
            json!(2),
            "`a` must be 1.0, but is 2",
        ),
        (
            json!({ "allOf": [{ "patternProperties": { "^x": {} } }, { "patternProperties": { "^y": {} }, "additionalProperties": false }] }),
            json!({ "y": 1 }),
            json!({ "z": 1 }),
            "`a.z` is not a known member",
        ),
        (
            json!({ "allOf": [{ "contains": { "const": 1 } }, { "contains": { "const": 2 }, "minContains": 2 }] }),
            json!([1, 2, 2]),
            json!([1, 2]),
            r#"`a` must have at least 2 items that match {"const":2}"#,
        ),
        (
            json!({ "propertyNames": { "maxLength": 2 } }),
            json!({ "ab": 1 }),
            json!({ "abc": 1 }),
            "`a.abc` has a name that must have a length of at most 2",
        ),
        (
            json!({ "multipleOf": 0.01 }),
            json!(19.99),
            json!(19.995),
            "`a` must be a multiple of 0.01, but is 19.995",
        ),
        (
            json!({ "type": "integer" }),
            exactly("1e+400"),
            exactly("1.00000000000000000001"),
            "`a` must be integer, but is 1.00000000000000000001",
        ),
    ] {
        let tools = tool_for(schema);
        assert_eq!(send(&tools, &good), Ok(good));
        assert_eq!(send(&tools, &bad), Err(message.to_owned()));
    }
}

#[test]
fn a_body_with_members_that_only_a_condition_names_is_one_argument() {
    let body = |then| {
        let members = json!({ "kind": { "type": "string" }, "note": {} });
        taking(
            json!({ "properties": members, "if": { "required": ["kind"] }, "then": then, "unevaluatedProperties": false }),
        )
    };
    let given = json!({ "kind": "box", "size": 2 });
    let tools = parse(&body(json!({ "properties": { "size": {} } })), json!({}));
    assert_eq!(json_body(&request(&tools, "run", json!({ "body": given })).unwrap()), given);
    let flat = parse(&body(json!({ "required": ["note"] })), json!({}));
    assert!(request(&flat, "run", json!({ "kind": "box", "note": 1 })).is_ok());
}
