//! `output_schema` and its outline.

use proptest::prelude::*;
use serde_json::{Value, json};
use toolspan::{CallOptions, Reply, Step, Toolset};

use crate::support::{found, load_with, parse, spec};

fn content(schema: Value) -> Value {
    json!({ "content": { "application/json": { "schema": schema } } })
}

fn responding(responses: Value) -> Value {
    spec(json!({ "/run": { "get": { "operationId": "run", "responses": responses } } }))
}

fn answering(schema: Value, components: Value) -> Value {
    let mut document = responding(json!({ "200": content(schema) }));
    document["components"] = json!({ "schemas": components });
    document
}

fn to(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

fn record(members: Value) -> Value {
    json!({ "type": "object", "properties": members })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

fn output_of(tools: &Toolset) -> Value {
    tools.get("run").unwrap().output_schema().map_or(Value::Null, |text| text.parse().unwrap())
}

/// It is the same once the spec has been written back, as a catalog and the operator do.
fn output(document: &Value) -> Value {
    let tools = parse(document, json!({}));
    assert_eq!(output_of(&tools), output_of(&parse(&tools.to_spec().unwrap().into(), json!({}))));
    output_of(&tools)
}

fn outline(document: &Value, fields: Value) -> String {
    let tools = parse(document, json!({ "tools": { "run": { "fields": fields } } }));
    tools.get("run").unwrap().output_outline().unwrap()
}

#[test]
fn the_answer_is_the_json_of_the_successes() {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "number" }));
    let under = |media_type: &str| json!({ "content": { media_type: { "schema": text } } });
    let (says_text, says_number) = (content(text.clone()), content(number.clone()));
    let failure = json!({ "description": "Unexpected Error", "content": says_text["content"] });
    for (responses, expected) in [
        (json!({ "200": says_text, "404": says_number, "default": says_number }), text.clone()),
        (json!({ "200": says_text, "201": says_text, "204": {} }), text.clone()),
        (json!({ "200": says_text, "2XX": says_number }), json!({ "anyOf": [text, number] })),
        (json!({ "default": says_text, "404": says_number }), text.clone()),
        (json!({ "200": under("application/vnd.api+json; charset=utf-8") }), text.clone()),
        (json!({ "200": under("*/*") }), text.clone()),
        (json!({ "200": under("application/xml") }), Value::Null),
        (json!({ "204": {}, "default": says_text }), Value::Null),
        (json!({ "302": {}, "default": says_text }), Value::Null),
        (json!({ "default": failure }), Value::Null),
        (json!({ "200": content(json!({ "type": "string", "format": "binary" })) }), Value::Null),
        (json!({ "200": content(json!({ "description": "Anything" })) }), Value::Null),
        (json!({ "200": content(to("Gone")) }), Value::Null),
        (json!({ "200": { "$ref": "#/paths/~1run/get/responses/200" } }), Value::Null),
        (json!(["200"]), Value::Null),
    ] {
        assert_eq!(output(&responding(responses.clone())), expected, "{responses}");
    }
}

#[test]
fn swagger_2_has_it_unless_it_produces_something_else() {
    let swagger = |produces: Value| {
        let responses = json!({ "200": { "$ref": "#/responses/Pets" } });
        let age = json!({ "type": "integer", "minimum": 0, "exclusiveMinimum": true, "x-nullable": true });
        json!({
            "swagger": "2.0", "host": "api.test", "produces": produces,
            "paths": { "/run": { "get": { "operationId": "run", "responses": responses } } },
            "responses": { "Pets": { "schema": list(json!({ "$ref": "#/definitions/Pet" })) } },
            "definitions": { "Pet": record(json!({ "age": age })) },
        })
    };
    let expected = list(record(json!({ "age": { "type": ["integer", "null"], "exclusiveMinimum": 0 } })));
    assert_eq!(output(&swagger(json!([]))), expected);
    assert_eq!(output(&swagger(json!(["text/html", "application/json"]))), expected);
    assert_eq!(output(&swagger(json!(["text/plain"]))), Value::Null);
}

#[test]
fn what_is_write_only_is_left_out_and_what_is_read_only_stays() {
    let members = json!({
        "id": { "type": "integer", "readOnly": true, "example": 7 },
        "password": to("Secret"),
        "pin": { "$ref": "#/components/schemas/Pin", "writeOnly": true },
    });
    let user = json!({ "type": "object", "properties": members, "required": ["id", "password", "pin"] });
    let shared = json!({ "Secret": { "type": "string", "writeOnly": true }, "Pin": { "type": "integer" } });
    let mut document = answering(user, shared);
    document["openapi"] = json!("3.0.3");
    let kept = json!({ "id": { "type": "integer", "readOnly": true } });
    assert_eq!(output(&document), json!({ "type": "object", "properties": kept, "required": ["id"] }));
    assert_eq!(outline(&document, Value::Null), "{id: number}");
}

#[test]
fn what_recurs_is_defined_once_under_its_own_name() {
    let parent = json!({ "description": "Above it", "anyOf": [to("Node"), { "type": "null" }] });
    let node = record(json!({ "parent": parent, "children": list(to("Node")), "owner": to("User") }));
    let user = record(json!({ "login": { "type": "string" } }));
    let document = answering(list(to("Node")), json!({ "Node": node, "User": user }));
    let own = json!({ "$ref": "#/$defs/Node" });
    let parent = json!({ "description": "Above it", "anyOf": [own, { "type": "null" }] });
    let node = record(json!({ "parent": parent, "children": list(own.clone()), "owner": user }));
    assert_eq!(output(&document), json!({ "type": "array", "items": own, "$defs": { "Node": node } }));
    assert_eq!(
        outline(&document, Value::Null),
        "[{parent: {…} | null, children: [{…}], owner: {login: string}}]"
    );
}

#[test]
fn a_schema_that_doubles_at_each_level_or_never_ends_stays_small() {
    let level = |at: usize, width: usize| {
        let members = ["a", "b"][..width].iter().map(|name| (*name, to(&format!("S{}", at + 1))));
        (format!("S{at}"), record(members.collect()))
    };
    for width in [1, 2] {
        let document = answering(to("S0"), (0..2000).map(|at| level(at, width)).collect());
        assert!(output(&document).to_string().len() < 2000 * 150);
        assert!(outline(&document, Value::Null).chars().count() <= 800);
    }
    let document = answering(to("Lists"), json!({ "Lists": list(to("Lists")) }));
    assert_eq!(output(&document)["$defs"]["Lists"], list(json!({ "$ref": "#/$defs/Lists" })));
    assert_eq!(outline(&document, Value::Null), "[[[[[[…]]]]]]");
}

#[test]
fn a_file_that_only_answers_need_is_not_read_and_its_part_is_open() {
    let members = json!({ "pet": { "$ref": "pet.json" }, "extra": { "$ref": "extra.json" } });
    let mut document = responding(json!({ "200": content(record(members)) }));
    document["paths"]["/add"] = json!({ "post": { "requestBody": content(json!({ "$ref": "pet.json" })) } });
    let pet = record(json!({ "name": { "type": "string" } }));
    let tools = load_with("file:///api/main.json", &json!({}), |url, _| match url {
        "file:///api/main.json" => found(document.to_string()),
        "file:///api/pet.json" => found(pet.to_string()),
        _ => panic!("{url} is read"),
    })
    .unwrap();
    assert_eq!(output_of(&tools), record(json!({ "pet": pet, "extra": {} })));
    assert_eq!(tools.get("run").unwrap().output_outline().unwrap(), "{pet: {name: string}, extra: unknown}");
    tools.to_spec().unwrap();
    assert_eq!(tools.diagnostics().len(), 0);
}

#[test]
fn an_outline_merges_unions_and_spells_out_short_enums() {
    let text = json!({ "type": "string" });
    let kind = |name: &str, own: &str| record(json!({ "kind": { "const": name }, own: text }));
    let members = json!({
        "pet": { "oneOf": [kind("cat", "purr"), kind("dog", "bark"), text] },
        "day": { "enum": ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"] },
        "x-counts": { "type": "object", "additionalProperties": { "type": "integer" } },
        "rest": { "type": "object" },
    });
    let schema = json!({ "properties": members, "required": ["pet", "day", "x-counts"] });
    assert_eq!(
        outline(&answering(schema, json!({})), Value::Null),
        "{pet: string | {kind: \"cat\" | \"dog\", purr?: string, bark?: string}, day: string, \
         \"x-counts\": {[key: string]: number}, rest?: object}"
    );
}

#[test]
fn fields_narrow_the_outline_and_not_the_schema() {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let item =
        record(json!({ "id": number, "body": text, "user": record(json!({ "login": text, "bio": text })) }));
    let page = answering(record(json!({ "total": number, "items": list(item.clone()) })), json!({}));
    let kept = "[{id: number, user: {login: string}}]";
    assert_eq!(
        outline(&page, json!(["id", "user.login", "total"])),
        format!("{{total: number, items: {kept}}}")
    );
    assert_eq!(outline(&page, json!(["items[].user"])), "{items: [{user: {login: string, bio: string}}]}");
    assert_eq!(outline(&answering(list(item), json!({})), json!(["id", "/user/login"])), kept);
    assert_eq!(output_of(&parse(&page, json!({ "tools": { "run": { "fields": ["id"] } } }))), output(&page));
}

#[test]
fn describe_tool_gives_the_outline_and_no_definition_declares_the_schema() {
    let tools = parse(&answering(list(record(json!({ "id": { "type": "integer" } }))), json!({})), json!({}));
    let mut call =
        tools.on_demand().unwrap().call("describe_tool", r#"{"name":"run"}"#, &CallOptions::default());
    let Ok(Step::Done(result)) = call.resume(Reply::Continue, 0.0) else { panic!("it asks for I/O") };
    assert!(result.text.ends_with("\nReturns: [{id: number}]"), "{}", result.text);
    assert!(!tools.definitions("mcp".parse().unwrap(), false).contains("outputSchema"));
}

fn schemas() -> impl Strategy<Value = Value> {
    let scalars = ["string", "integer", "null"].map(|name| json!({ "type": name }));
    let leaves = prop::sample::select([scalars.to_vec(), vec![to("A"), to("B")]].concat());
    leaves.prop_recursive(3, 16, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(list),
            inner.clone().prop_map(|values| json!({ "type": "object", "additionalProperties": values })),
            prop::collection::vec(inner.clone(), 2..4).prop_map(|branches| json!({ "anyOf": branches })),
            prop::collection::vec(("[ab]", inner), 1..3).prop_map(|own| record(Value::from_iter(own))),
        ]
    })
}

fn values() -> impl Strategy<Value = Value> {
    prop::sample::select(vec![json!(""), json!(1), json!(null)]).prop_recursive(4, 8, 2, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..2).prop_map(Value::from),
            prop::collection::vec(("[ab]", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_admits_just_what_the_spec_does(
        root in schemas(), a in schemas(), b in schemas(), values in prop::collection::vec(values(), 40),
    ) {
        let shared = json!({ "A": record(json!({ "a": a })), "B": list(b) });
        let ours = output(&answering(root.clone(), shared.clone()));
        let stated = json!({ "allOf": [root], "components": { "schemas": shared } });
        let [ours, stated] = [ours, stated].map(|schema| jsonschema::draft202012::new(&schema).unwrap());
        for value in values {
            prop_assert_eq!(ours.is_valid(&value), stated.is_valid(&value), "{}", value);
        }
    }
}

#[test]
fn a_copy_shows_a_query_where_its_spec_does() {
    let text = json!({ "content": { "text/plain": { "schema": { "type": "string" } } } });
    let list = || content(json!({ "type": "array" }));
    for (responses, is_shown) in
        [(json!({ "200": text }), false), (json!({ "200": list() }), true), (json!({ "206": list() }), true)]
    {
        let api = spec(json!({ "/key": { "get": { "operationId": "key", "responses": responses } } }));
        let tools = parse(&api, json!({}));
        let copy = parse(&serde_json::from_str(&tools.to_spec().unwrap()).unwrap(), json!({}));
        for tools in [tools, copy] {
            assert_eq!(tools.get("key").unwrap().input_schema().contains("_query"), is_shown);
        }
    }
}
