//! Input past a limit is refused, and input that merely looks endless is not expanded.

use serde_json::{Map, Value, json};
use toolspan::{CallOptions, DiagnosticCode, Dialect, ErrorKind, limits};

use crate::support::{found, load_with, notes, parse, request, taking, try_parse};

/// `count` schemas, each made by `make` from a reference to the next.
fn chained(count: usize, make: impl Fn(Value) -> Value) -> Value {
    let to = |at: usize| json!({ "$ref": format!("#/components/schemas/S{at}") });
    let schemas: Map<String, Value> = (0..count)
        .map(|at| (format!("S{at}"), make(to(at + 1))))
        .chain([(format!("S{count}"), json!({ "type": "string" }))])
        .collect();
    let mut spec = taking(json!({ "required": ["a"], "properties": { "a": to(0) } }));
    spec["components"] = json!({ "schemas": schemas });
    spec
}

#[test]
fn deep_nesting_and_alias_expansion_are_refused() {
    let laughs: String = (1..30).map(|at| format!("l{at}: &l{at} [*l{0}, *l{0}]\n", at - 1)).collect();
    let towers: String = (1..300).map(|at| format!("l{at}: &l{at} [*l{}]\n", at - 1)).collect();
    for (text, cause) in [
        (format!(r#"{{"openapi": "3.1.0", "x": {}"#, "[".repeat(100_000)), "nested past the limit of 200"),
        (format!("openapi: 3.1.0\nx: {}", "[".repeat(100_000)), "nested past the limit of 200"),
        (format!("openapi: 3.1.0\nx:\n {}1", "- ".repeat(100_000)), "nested past the limit of 200"),
        (format!("openapi: 3.1.0\nl0: &l0 [1]\n{towers}"), "nested past the limit of 200"),
        (format!("openapi: 3.1.0\nl0: &l0 [1]\n{laughs}"), "aliases expand past the limit"),
    ] {
        let error = try_parse(&text.into(), &json!({})).unwrap_err();
        assert!(error.kind() == ErrorKind::LimitExceeded && error.message().contains(cause), "{error}");
    }
}

#[test]
fn an_endless_supply_of_documents_is_refused() {
    let mut count = 0;
    let endless = load_with("file:///0", &json!({}), |_, _| {
        count += 1;
        let next = json!({ "items": { "$ref": count.to_string() } });
        found(if count == 1 { taking(next) } else { next }.to_string())
    });
    assert_eq!((endless.unwrap_err().kind(), count), (ErrorKind::LimitExceeded, limits::DOCUMENTS));
}

#[test]
fn a_chain_of_references_past_the_limit_is_left_open() {
    for make in [|next| next, |next| json!({ "allOf": [next] })] {
        assert!(
            request(
                &parse(&chained(limits::REFERENCE_CHAIN / 2 - 1, make), json!({})),
                "run",
                json!({ "a": [] })
            )
            .is_err()
        );
        let tools = parse(&chained(2000, make), json!({}));
        assert!(request(&tools, "run", json!({ "a": [] })).is_ok());
        assert!(notes(&tools, DiagnosticCode::BrokenReference)[0].contains("past the limit"));
    }
}

#[test]
fn a_schema_that_doubles_at_each_level_stays_small() {
    let makers: [fn(Value) -> Value; 4] = [
        |next| json!({ "required": ["l", "r"], "properties": { "l": next, "r": next } }),
        |next| json!({ "allOf": [next, next] }),
        |next| json!({ "anyOf": [next, { "items": next }, { "additionalProperties": next }] }),
        |next| json!({ "allOf": [{ "properties": { "l": next } }, { "properties": { "l": { "allOf": [next] } } }] }),
    ];
    for make in makers {
        let tools = parse(&chained(60, make), json!({}));
        assert!(tools.definitions(Dialect::Openai, true).len() < 50_000);
        let called = request(&tools, "run", json!({ "a": { "l": { "l": 1 } } }));
        assert!(called.err().is_none_or(|error| matches!(
            error.kind(),
            ErrorKind::InvalidArguments | ErrorKind::LimitExceeded
        )));
    }
}

#[test]
fn a_wrong_leaf_under_many_overlapping_unions_is_refused_quickly() {
    let node = json!({ "$ref": "#/components/schemas/Node" });
    let branch =
        |kind: &str| json!({ "type": "object", "properties": { "of": node, "kind": { "const": kind } } });
    let mut spec = taking(json!({ "properties": { "a": node } }));
    spec["components"] =
        json!({ "schemas": { "Node": { "anyOf": [branch("x"), branch("y"), branch("z")] } } });
    let tower = (0..50).fold(json!([]), |inner, _| json!({ "of": inner }));
    assert_eq!(
        request(&parse(&spec, json!({})), "run", json!({ "a": tower })).unwrap_err().kind(),
        ErrorKind::InvalidArguments
    );
}

#[test]
fn a_pattern_that_is_too_costly_or_is_broken_costs_only_itself() {
    let properties = json!({
        "long": { "pattern": "a".repeat(limits::REGEX_BYTES + 1) },
        "huge": { "pattern": "((a{999}){999}){999}b" },
        "broken": { "pattern": "(" },
        "sound": { "pattern": "^a$" },
    });
    let tools = parse(&taking(json!({ "properties": properties })), json!({}));
    assert!(request(&tools, "run", json!({ "long": "x", "huge": "x", "broken": "x", "sound": "a" })).is_ok());
    assert!(request(&tools, "run", json!({ "sound": "x" })).is_err());
}

#[test]
fn arguments_that_are_too_deep_or_too_large_are_refused() {
    let tools = parse(&taking(json!({ "type": "array" })), json!({}));
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let refusal = |body: String| {
        tools
            .request("run", &format!(r#"{{"body": {body}}}"#), &CallOptions::default())
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(nested(100)).contains("nested past the limit of 64"));
    assert!(refusal(format!("\"{}\"", nested(100))).contains("nested past the limit of 64"));
    assert!(refusal(nested(100_000)).contains("recursion limit"));
    assert!(refusal(" ".repeat(limits::ARGUMENT_BYTES)).contains("larger than the limit of 128 MiB"));
}
