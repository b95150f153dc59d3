//! What a definition leaves unsaid, with the near misses that it must say.

use serde_json::{Value, json};

use crate::support::{parse, request, schema_of, spec};

fn reading(parameters: Value) -> Value {
    spec(json!({ "/run": { "get": { "operationId": "getFilter", "parameters": parameters } } }))
}

fn described(name: &str, description: &str) -> Value {
    json!({ "name": name, "in": "query", "description": description, "schema": { "default": 20, "maximum": 50 } })
}

fn shown(parameters: Value, detail: &str) -> Value {
    schema_of(&parse(&reading(parameters), json!({ "detail": detail })), "getFilter")["properties"].take()
}

fn said(name: &str, description: &str, detail: &str) -> String {
    let shown = shown(json!([described(name, description)]), detail);
    shown[name]["description"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn words_that_tell_nothing_go() {
    for (name, description, rest) in [
        ("issueId", "The ID of the issue.", ""),
        ("user_name", "A user's name", ""),
        ("fieldManager", "fieldManager is a name for the actor.", "a name for the actor."),
        ("apiVersion", "APIVersion defines the schema.", "defines the schema."),
        ("kind", "In CamelCase. More info: https://a.test/x#y", "In CamelCase."),
        (
            "at",
            "A version. See https://a.test for details. Defaults to unset",
            "A version. Defaults to unset",
        ),
        ("n", "How many. Default: 20. Minimum: 1. Maximum: 50.", "How many. Minimum: 1."),
        ("cursor", "A cursor for pagination. Pass the last id that you got.", "A cursor for pagination."),
    ] {
        assert_eq!(said(name, description, "full"), rest);
    }
    assert_eq!(said("limit", "The number of items to return.", "compact"), "");
}

#[test]
fn words_that_may_tell_something_stay() {
    for (name, description) in [
        ("id", "The ID of the issue."),
        ("size", "Size in %"),
        ("name", "Name of the pod."),
        ("userId", "userId is required for admins."),
        ("url", "Such as https://a.test/hook"),
        ("unit", "See https://a.test/units"),
        ("unit", "A unit. See https://a.test and use its codes."),
        ("n", "How many. Default: 20.5. Maximum: 500."),
        ("before", "Only those before this time. As YYYY-MM-DD."),
        ("limit", "The number of items to return. Ignored for exports."),
    ] {
        assert_eq!(said(name, description, "full"), description);
    }
    for description in ["The number of items to return, up to 9.", "The credit limit in cents."] {
        assert_eq!(said("limit", description, "compact"), description);
    }
}

#[test]
fn the_name_of_the_tool_describes_only_a_lone_required_argument() {
    let required = |name: &str| json!({ "name": name, "in": "query", "required": true, "description": "The ID of the filter." });
    assert_eq!(shown(json!([required("id")]), "full")["id"], json!({}));
    assert_eq!(
        shown(json!([required("id"), required("other")]), "full")["id"]["description"],
        "The ID of the filter."
    );
}

#[test]
fn a_long_description_is_given_once() {
    let long = "A hard floor on the value of this attribute, for every track that is recommended.";
    let shown = shown(json!([described("min_tempo", long), described("min_energy", long)]), "full");
    assert_eq!(
        [&shown["min_tempo"]["description"], &shown["min_energy"]["description"]],
        [long, "As for `min_tempo`."]
    );
}

#[test]
fn idle_keywords_and_random_ids_are_not_shown_and_a_roomy_length_is_still_checked() {
    let parameter = |name: &str, schema: Value| json!({ "name": name, "in": "query", "schema": schema });
    let parameters = json!([
        parameter(
            "a",
            json!({ "type": "string", "uniqueItems": true, "maxLength": 5000, "example": "4aawyAB9vmqN3uQ7FjRGTy" })
        ),
        parameter("b", json!({ "type": "string", "maxLength": 4096, "example": "cus_4aawyAB9vmqN3uQ7" })),
    ]);
    let shown = shown(parameters.clone(), "full");
    assert_eq!(shown["a"], json!({ "type": "string" }));
    assert_eq!(
        shown["b"],
        json!({ "type": "string", "maxLength": 4096, "examples": ["cus_4aawyAB9vmqN3uQ7"] })
    );
    let refusal =
        request(&parse(&reading(parameters), json!({})), "getFilter", json!({ "a": "x".repeat(5001) }));
    assert!(refusal.unwrap_err().to_string().contains("5000"));
}

#[test]
fn a_tool_that_names_two_things_says_whose_name_it_takes() {
    let name = json!([{ "name": "name", "in": "query", "required": true, "description": "user name" }]);
    let api = spec(json!({ "/run": { "get": { "operationId": "listUserGroups", "parameters": name } } }));
    let schema = schema_of(&parse(&api, json!({})), "listUserGroups");
    assert_eq!(schema["properties"]["name"]["description"], "user name");
}

#[test]
fn examples_with_a_form_and_misplaced_bounds_stay() {
    let shown = |schema: Value| shown(json!([{ "name": "a", "in": "query", "schema": schema }]), "full");
    for example in ["20270105T120000Z", "DE00123456780000000001", "0x05a56b07725dA01018c3475333f3"] {
        assert_eq!(shown(json!({ "type": "string", "example": example }))["a"]["examples"], json!([example]));
    }
    assert_eq!(shown(json!({ "type": "string", "maximum": 100 }))["a"]["maximum"], 100);
    assert_eq!(shown(json!({ "type": "array", "maxLength": 50 }))["a"]["maxLength"], 50);
}
