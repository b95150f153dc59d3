//! Validation and repair, through whole tools.

mod cost;
mod deletions;
mod differential;
mod discriminators;
mod keywords;
mod patches;
mod patterns;
mod repairs;
mod suite;
#[path = "../core/support.rs"]
#[allow(dead_code)]
mod support;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use support::{json_body, parse, request, taking};
use toolspan::{ErrorKind, Toolset};

/// A document whose tool has one required argument, `a`, of this schema.
fn spec_for(schema: Value, components: Value) -> Value {
    let mut spec = taking(json!({ "type": "object", "required": ["a"], "properties": { "a": schema } }));
    spec["components"] = json!({ "schemas": components });
    spec
}

fn tool_for(schema: Value) -> Toolset {
    parse(&spec_for(schema, json!({})), json!({}))
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

/// What is sent for `a`, or the lines of the refusal.
fn send(tools: &Toolset, value: &Value) -> Result<Value, String> {
    match request(tools, "run", json!({ "a": value })) {
        Ok(sent) => Ok(json_body(&sent)["a"].take()),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::InvalidArguments);
            Err(error.message().split("\n- ").skip(1).collect::<Vec<_>>().join("\n"))
        }
    }
}

/// Unlike `json!`, this keeps the spelling of numbers.
fn exactly(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

/// As JSON Schema has it, so that `1.0` is `1`.
fn are_equal(one: &Value, other: &Value) -> bool {
    jsonschema::is_valid(&json!({ "const": one }), other)
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
