//! What the model is shown, and what the token budget takes from it.

use serde_json::{Map, Value, json};
use toolspan::{DiagnosticCode, Dialect};

use crate::support::{notes, parse, request, schema_of, spec, taking};

#[test]
fn each_dialect_has_its_envelope() {
    let tools = parse(
        &spec(json!({ "/a": { "delete": { "operationId": "drop", "summary": "Drop \"a\"" } } })),
        json!({}),
    );
    let (name, description, schema) = ("drop", "Drop \"a\"", json!({ "type": "object", "properties": {} }));
    let hints = json!({ "readOnlyHint": false, "destructiveHint": true, "idempotentHint": true });
    for (dialect, entry) in [
        (
            "openai",
            json!({ "type": "function", "function": { "name": name, "description": description, "parameters": schema } }),
        ),
        (
            "openai-responses",
            json!({ "type": "function", "name": name, "description": description, "parameters": schema, "strict": false }),
        ),
        ("anthropic", json!({ "name": name, "description": description, "input_schema": schema })),
        ("gemini", json!({ "name": name, "description": description, "parametersJsonSchema": schema })),
        (
            "bedrock",
            json!({ "toolSpec": { "name": name, "description": description, "inputSchema": { "json": schema } } }),
        ),
        (
            "mcp",
            json!({ "name": name, "description": description, "inputSchema": schema, "annotations": hints }),
        ),
    ] {
        assert_eq!(
            serde_json::from_str::<Value>(&tools.definitions(dialect.parse().unwrap(), false)).unwrap(),
            json!([entry])
        );
    }
    assert!("opanai".parse::<Dialect>().unwrap_err().message().contains("did you mean `openai`"));
}

#[test]
fn a_description_is_plain_text_without_repeats() {
    let long = "This sentence is forty characters long. ".repeat(40);
    for (operation, description) in [
        (json!({ "summary": "List pets", "description": "List pets by <b>age</b>." }), "List pets by age."),
        (
            json!({ "summary": "Pets", "description": "See [this](https://a.test)." , "deprecated": true }),
            "Deprecated. Pets. See this.",
        ),
        (json!({ "description": "<p></p>" }), "GET /a"),
        (json!({ "description": long }), &long[..999]),
    ] {
        assert_eq!(
            parse(&spec(json!({ "/a": { "get": operation } })), json!({})).tools()[0].description(),
            description
        );
    }
}

#[test]
fn only_what_helps_a_model_is_shown() {
    let properties = json!({
        "user_id": { "type": "integer", "title": "User Id", "format": "int64", "maximum": 9223372036854775807_i64, "x-go-name": "ID" },
        "since": { "type": "string", "example": "2031-W05", "xml": { "name": "s" }, "minLength": 0 },
        "name": { "type": "string", "example": "string", "pattern": "^\\p{L}+$", "default": "anon" },
        "note": { "anyOf": [{ "type": "string", "maxLength": 5 }, { "type": "null" }], "default": null },
    });
    assert_eq!(
        schema_of(&parse(&taking(json!({ "properties": properties })), json!({})), "run")["properties"],
        json!({
            "user_id": { "type": "integer" },
            "since": { "type": "string", "examples": ["2031-W05"] },
            "name": { "type": "string", "description": "Pattern: ^\\p{L}+$", "default": "anon" },
            "note": { "type": ["string", "null"], "maxLength": 5 },
        })
    );
}

#[test]
fn gemini_gets_odd_values_in_words() {
    let tools =
        parse(&taking(json!({ "properties": { "enum": { "type": "boolean", "enum": [true] } } })), json!({}));
    assert!(
        tools
            .definitions(Dialect::Gemini, false)
            .contains(r#"{"enum":{"type":"boolean","description":"(enum: [true])"}}"#)
    );
}

/// An object of `width` optional members and a required `kind`, each optional one `depth - 1` levels deep.
fn tree(width: usize, depth: usize, prose: usize) -> Value {
    let member = |at| {
        let mut member =
            if depth == 1 { json!({ "type": "integer" }) } else { tree(width, depth - 1, prose) };
        member["description"] =
            format!("What part {at} of level {depth} means. {}", "And more about it. ".repeat(prose)).into();
        (format!("part{at}"), member)
    };
    let mut properties: Map<String, Value> = (0..width).map(member).collect();
    properties.insert("kind".to_owned(), json!({ "enum": ["round", "flat"] }));
    json!({ "type": "object", "required": ["kind"], "properties": properties })
}

#[test]
fn the_budget_takes_the_deepest_prose_first() {
    let tools = parse(&taking(tree(6, 3, 1)), json!({}));
    let top = &schema_of(&tools, "run")["properties"]["part0"];
    assert!(top["description"].as_str().unwrap().starts_with("What part 0 of level 3 means."));
    assert_eq!(top["properties"]["part5"]["properties"]["part5"], json!({ "type": "integer" }));
    assert_eq!(notes(&tools, DiagnosticCode::TrimmedSchema).len(), 1);
}

#[test]
fn then_it_takes_depth_but_nothing_required_and_calls_are_still_checked_in_full() {
    let tools = parse(&taking(tree(9, 4, 1)), json!({}));
    let schema = schema_of(&tools, "run");
    assert!(schema.to_string().len() < 13_000 && schema["properties"].as_object().unwrap().len() == 10);
    let kind = json!({ "kind": { "type": "string", "enum": ["round", "flat"] } });
    let cut =
        json!({ "type": "object", "properties": kind, "required": ["kind"], "additionalProperties": true });
    assert_eq!(schema["properties"]["part8"]["properties"]["part8"], cut);
    let deep = |leaf| json!({ "kind": "flat", "part8": { "kind": "flat", "part8": { "kind": "flat", "part8": { "kind": "flat", "part8": leaf } } } });
    assert!(request(&tools, "run", deep(json!(1))).is_ok());
    assert!(
        request(&tools, "run", deep(json!("x")))
            .unwrap_err()
            .message()
            .contains("`part8.part8.part8.part8` must be integer")
    );
}

#[test]
fn no_budget_takes_an_argument_or_its_allowed_values() {
    let zones: Vec<String> = (0..3000).map(|number| format!("Zone/Number_{number}")).collect();
    let mut properties: Map<String, Value> =
        (0..600).map(|at| (format!("flag{at}"), json!({ "type": "boolean" }))).collect();
    properties.insert("zone".to_owned(), json!({ "enum": zones }));
    for detail in ["full", "compact"] {
        let shown = &schema_of(
            &parse(&taking(json!({ "properties": properties })), json!({ "detail": detail })),
            "run",
        )["properties"];
        assert_eq!((shown.as_object().unwrap().len(), &shown["zone"]["enum"]), (601, &json!(zones)));
    }
}

#[test]
fn compact_keeps_a_sentence_each_and_what_is_required() {
    let mut spec = taking(tree(2, 3, 3));
    spec["paths"]["/run"]["post"]["description"] = "Runs the whole thing. Then says a lot more.".into();
    let tools = parse(&spec, json!({ "detail": "compact" }));
    let top = &schema_of(&tools, "run")["properties"]["part1"];
    assert_eq!(
        (tools.tools()[0].description(), &top["description"]),
        ("Runs the whole thing.", &json!("What part 1 of level 3 means."))
    );
    assert_eq!(
        top["properties"]["part1"]["properties"],
        json!({ "kind": { "type": "string", "enum": ["round", "flat"] } })
    );
}
