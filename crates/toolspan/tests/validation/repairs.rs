//! What is repaired, and what only looks as if it could be.

use serde_json::{Value, json};
use toolspan::ErrorKind;

use crate::support::{json_body, parse, request, schema_of, taking};
use crate::{exactly, send, tool_for};

fn list_of(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

#[test]
fn a_fraction_keeps_its_digits_beside_an_integer() {
    let member = json!({ "properties": { "n": { "type": "integer" } } });
    let tools = tool_for(
        json!({ "anyOf": [{ "type": "integer" }, member, list_of(json!({ "type": "integer" })), {}] }),
    );
    for number in ["19.99", "-0.5", "1.25e+1", "1e-3", "1.00000000000000000001"].map(exactly) {
        for value in [json!([number]), json!({ "n": number }), number] {
            assert_eq!(send(&tools, &value), Ok(value));
        }
    }
}

#[test]
fn int_or_string_takes_both_as_they_are() {
    for schema in [
        json!({ "type": "string", "format": "int-or-string" }),
        json!({ "x-kubernetes-int-or-string": true }),
        json!({ "x-kubernetes-int-or-string": true, "type": "string", "pattern": "^[0-9a-z]+$" }),
    ] {
        let tools = tool_for(schema);
        for tools in [&parse(&tools.to_spec().unwrap().into(), json!({})), &tools] {
            assert_eq!(schema_of(tools, "run")["properties"]["a"]["type"], json!(["string", "integer"]));
            for port in [json!(8080), json!("8080"), json!("http")] {
                assert_eq!(send(tools, &port), Ok(port));
            }
        }
    }
}

#[test]
fn an_empty_string_is_left_out_only_where_it_is_optional_and_cannot_be_meant() {
    let members = json!({
        "count": { "type": "integer" },
        "state": { "enum": ["open"] },
        "code": { "type": "string", "minLength": 2 },
        "tags": list_of(json!({ "type": "string" })),
        "either": { "anyOf": [{ "type": "integer" }, { "type": "object" }] },
        "note": { "type": "string" },
        "level": { "enum": ["", "high"] },
    });
    let blank: Value = members.as_object().unwrap().keys().map(|name| (name.as_str(), "")).collect();
    assert_eq!(
        send(&tool_for(json!({ "properties": members })), &blank),
        Ok(json!({ "note": "", "level": "" }))
    );
    for (schema, value, place) in [
        (json!({ "required": ["count"], "properties": members }), json!({ "count": "" }), "a.count"),
        (json!({ "required": ["tags"], "properties": members }), json!({ "tags": "" }), "a.tags"),
        (json!({ "additionalProperties": { "type": "integer" } }), json!({ "key": "" }), "a.key"),
        (list_of(json!({ "type": "integer" })), json!([""]), "a[0]"),
    ] {
        assert!(send(&tool_for(schema), &value).unwrap_err().starts_with(&format!("`{place}` must be")));
    }
}

#[test]
fn an_empty_pin_is_an_error_and_never_left_out() {
    let owner = json!({ "owner": { "type": "integer" } });
    let spec =
        taking(json!({ "properties": { "team": { "type": "integer" }, "filter": { "properties": owner } } }));
    for pins in [json!({ "team": "" }), json!({ "filter": { "owner": "" } }), json!({ "/filter/owner": "" })]
    {
        let error = request(&parse(&spec, json!({ "pins": pins })), "run", json!({})).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidOption, "{error}");
    }
}

#[test]
fn one_value_counts_as_a_list_of_it() {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    for (schema, given, sent) in [
        (list_of(text.clone()), json!("a, b"), json!(["a, b"])),
        (list_of(text.clone()), json!(7), json!(["7"])),
        (list_of(text.clone()), json!(r#"["a"]"#), json!(["a"])),
        (list_of(number.clone()), json!("7"), json!([7])),
        (list_of(json!({ "properties": { "n": number } })), json!({ "n": "1" }), json!([{ "n": 1 }])),
        (json!({ "anyOf": [list_of(text.clone()), { "type": "object" }] }), json!("a"), json!(["a"])),
        (json!({ "anyOf": [list_of(text.clone()), text] }), json!("a"), json!("a")),
        (json!({ "anyOf": [list_of(number.clone()), number] }), json!("7"), json!(7)),
        (
            json!({ "additionalProperties": list_of(text.clone()) }),
            json!({ "k": "a" }),
            json!({ "k": ["a"] }),
        ),
    ] {
        assert_eq!(send(&tool_for(schema.clone()), &given), Ok(sent), "{schema}");
    }
}

#[test]
fn a_value_that_is_no_item_is_not_put_in_a_list() {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    for (schema, given, message) in [
        (list_of(number.clone()), json!("1,2"), "`a` must be array"),
        (list_of(text.clone()), json!(r#"["a", "b"#), "`a` must be array"),
        (list_of(json!({})), json!({ "k": 1 }), "`a` must be array"),
        (list_of(json!({ "type": "object" })), json!({}), "`a` must be array"),
        (list_of(list_of(number)), json!([1, 2]), "`a[0]` must be array"),
        (
            json!({ "anyOf": [list_of(text), { "enum": ["all"] }] }),
            json!("al"),
            "`a` must be array, or \"all\"",
        ),
    ] {
        let refusal = send(&tool_for(schema), &given).unwrap_err();
        assert!(refusal.starts_with(message), "{refusal}");
    }
}

#[test]
fn what_is_meant_as_no_list_or_as_a_change_to_one_does_not_overwrite_it() {
    let named = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
    for items in [json!({ "anyOf": [named, { "type": "integer" }] }), named] {
        let (tools, one) = (tool_for(list_of(items)), json!({ "name": "a" }));
        assert_eq!(send(&tools, &one), Ok(json!([one])));
        for junk in [
            json!({ "items": [one] }),
            json!({ "name": "a", "add": [one] }),
            json!({ "0": one, "1": one }),
            json!({ "name": null }),
            json!("{}"),
            json!(r#"{"add": []}"#),
        ] {
            assert!(send(&tools, &junk).unwrap_err().starts_with("`a` must be array"), "{junk}");
        }
    }
    let tools = tool_for(list_of(json!({ "type": "string" })));
    for junk in [json!("null"), json!("None"), json!("undefined"), json!(" "), json!("{}"), json!(false)] {
        assert!(send(&tools, &junk).unwrap_err().starts_with("`a` must be array"), "{junk}");
    }
    for (items, one) in
        [(json!({ "enum": ["none"] }), json!("none")), (json!({ "type": "boolean" }), json!(false))]
    {
        assert_eq!(send(&tool_for(list_of(items)), &one), Ok(json!([one])));
    }
}

#[test]
fn a_null_that_is_valid_in_the_branch_that_was_meant_is_sent() {
    let named = json!({ "properties": { "kind": { "const": "named" }, "name": { "type": "string" } } });
    for (other, value) in [
        (json!({}), json!({ "name": null })),
        (json!({ "type": "object" }), json!({ "kind": "named", "name": null })),
        (json!({ "properties": { "kind": { "const": "bare" } } }), json!({ "kind": "bare", "name": null })),
        (json!({ "properties": { "size": {} } }), json!({ "size": 1, "name": null })),
    ] {
        assert_eq!(send(&tool_for(json!({ "anyOf": [named, other] })), &value), Ok(value));
    }
}

#[test]
fn a_body_whose_every_member_is_blank_is_sent_empty() {
    let tools = parse(&taking(json!({ "properties": { "count": { "type": "integer" } } })), json!({}));
    assert_eq!(json_body(&request(&tools, "run", json!({ "count": "" })).unwrap()), json!({}));
}
