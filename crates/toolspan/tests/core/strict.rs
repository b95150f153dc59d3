//! Strict mode.

use serde_json::{Value, json};
use toolspan::{DiagnosticCode, Dialect, Toolset};

use crate::support::{json_body, notes, parse, request, spec, taking};

fn strict(tools: &Toolset, dialect: Dialect) -> Vec<Value> {
    serde_json::from_str(&tools.definitions(dialect, true)).unwrap()
}

fn order() -> Value {
    let address = json!({ "required": ["town"], "properties": { "town": { "type": "string" }, "floor": { "type": "integer", "maximum": 9 } } });
    taking(json!({
        "required": ["sku"],
        "properties": { "sku": { "type": "string", "minLength": 3 }, "speed": { "enum": ["slow"], "default": "slow" }, "to": address },
    }))
}

#[test]
fn for_openai_optional_is_nullable_on_the_way_out_and_absent_on_the_way_in() {
    let tools = parse(&order(), json!({}));
    let to = json!({ "town": { "type": "string" }, "floor": { "type": ["integer", "null"], "maximum": 9 } });
    let properties = json!({
        "sku": { "type": "string", "description": "(minLength: 3)" },
        "speed": { "type": ["string", "null"], "enum": ["slow", null], "description": "(default: \"slow\")" },
        "to": { "type": ["object", "null"], "properties": to, "required": ["town", "floor"], "additionalProperties": false },
    });
    let function = &strict(&tools, Dialect::Openai)[0]["function"];
    assert_eq!((&function["strict"], &function["parameters"]["properties"]), (&json!(true), &properties));
    let sent = request(
        &tools,
        "run",
        json!({ "sku": "abc", "speed": null, "to": { "town": "Ely", "floor": null } }),
    )
    .unwrap();
    assert_eq!(json_body(&sent), json!({ "sku": "abc", "to": { "town": "Ely" } }));
}

#[test]
fn for_anthropic_optional_stays_optional() {
    let entry = &strict(&parse(&order(), json!({})), Dialect::Anthropic)[0];
    let schema = &entry["input_schema"];
    assert_eq!((&entry["strict"], &schema["required"]), (&json!(true), &json!(["sku"])));
    assert_eq!(
        schema["properties"]["to"]["properties"]["floor"],
        json!({ "type": "integer", "description": "(maximum: 9)" })
    );
}

#[test]
fn for_anthropic_values_of_several_types_are_a_union() {
    let (text, nothing) = (json!({ "type": "string", "enum": ["on"] }), json!({ "type": "null" }));
    for (member, shown) in [
        (
            json!({ "type": "string", "enum": ["on"], "nullable": true, "description": "Power" }),
            json!({ "description": "Power", "anyOf": [text, nothing] }),
        ),
        (json!({ "enum": ["on", 1] }), json!({ "anyOf": [text, { "type": "integer", "enum": [1] }] })),
        (json!({ "type": ["string", "null"], "enum": ["on"] }), text.clone()),
        (
            json!({ "items": { "enum": ["on", null] } }),
            json!({ "type": "array", "items": { "anyOf": [text, nothing] } }),
        ),
        (json!({ "type": ["string", "null"] }), json!({ "type": ["string", "null"] })),
    ] {
        let tools = parse(&taking(json!({ "properties": { "a": member } })), json!({}));
        assert_eq!(strict(&tools, Dialect::Anthropic)[0]["input_schema"]["properties"]["a"], shown);
        let bedrock = &strict(&tools, Dialect::Bedrock)[0]["toolSpec"];
        assert_eq!(bedrock["inputSchema"]["json"]["properties"]["a"], shown);
    }
}

#[test]
fn a_tool_that_would_lose_meaning_stays_as_it_is_with_a_diagnostic() {
    for (member, reason) in [
        (
            json!({ "type": "object", "additionalProperties": { "type": "string" } }),
            "takes members that it does not name",
        ),
        (json!({ "type": "object" }), "takes members that it does not name"),
        (json!({ "type": "array" }), "takes any value"),
        (json!({ "type": ["string", "null"] }), "can be null or be left out"),
        (json!({ "enum": ["say \"hi\""] }), "has allowed values that strict mode refuses"),
    ] {
        let tools = parse(&taking(json!({ "properties": { "a": member } })), json!({}));
        assert_eq!(
            tools.definitions(Dialect::OpenaiResponses, true),
            tools.definitions(Dialect::OpenaiResponses, false)
        );
        assert!(
            notes(&tools, DiagnosticCode::NotStrict)[0]
                .starts_with(&format!("`run` is not strict: `a` {reason}"))
        );
    }
}

#[test]
fn anthropics_limits_are_those_of_the_whole_request() {
    for (optional, strict_tools) in [(0, 20), (5, 4)] {
        let parameters: Vec<Value> = (0..optional)
            .map(|at| json!({ "name": format!("p{at}"), "in": "query", "schema": { "type": "string" } }))
            .collect();
        let tools = parse(
            &spec(
                (0..30)
                    .map(|at| (format!("/{at}"), json!({ "get": { "parameters": parameters } })))
                    .collect(),
            ),
            json!({}),
        );
        assert_eq!(
            strict(&tools, Dialect::Anthropic).iter().filter(|entry| entry["strict"] == true).count(),
            strict_tools
        );
        assert_eq!(notes(&tools, DiagnosticCode::NotStrict).len(), 30 - strict_tools);
    }
}
