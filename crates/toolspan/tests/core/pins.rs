//! Arguments that the program fixes.

use serde_json::{Value, json};
use toolspan::{ErrorKind, Language, Request, Result, Toolset};

use crate::support::{json_body, parse, refusal, request, schema_of, spec, taking};

fn notes_api() -> Value {
    let meta = json!({ "type": "object", "required": ["owner"], "properties": { "owner": { "type": "integer" }, "hue": { "type": "string" } } });
    let mut spec = taking(json!({ "properties": { "user": { "type": "integer" }, "meta": meta } }));
    spec["paths"]["/run"]["post"]["parameters"] = json!([
        { "name": "user", "in": "query", "schema": { "type": "integer" } },
        { "name": "filter", "in": "query", "schema": { "type": "object" } },
    ]);
    spec
}

fn in_context(tools: &Toolset, arguments: Value, context: Value) -> Result<Request> {
    Ok(tools
        .request(
            "run",
            &arguments.to_string(),
            &Language::Rust.read(&json!({ "context": context }).to_string())?,
        )?
        .request)
}

#[test]
fn a_pin_fills_and_hides_every_argument_of_its_name() {
    let tools = parse(&notes_api(), json!({ "pins": { "user": 7 } }));
    assert!(!tools.tools()[0].input_schema().contains("user"));
    let sent = request(&tools, "run", json!({})).unwrap();
    assert_eq!((sent.url.as_str(), json_body(&sent)), ("https://api.test/run?user=7", json!({ "user": 7 })));
}

#[test]
fn the_model_cannot_override_a_pin_by_any_way_round() {
    let tools = parse(&notes_api(), json!({ "pins": { "user": 7, "/meta/owner": 7 } }));
    for arguments in [
        json!({ "user": 8 }),
        json!({ "user_body": 8 }),
        json!({ "filter": { "user": 8 } }),
        json!({ "meta": 8 }),
    ] {
        assert_eq!(request(&tools, "run", arguments).unwrap_err().kind(), ErrorKind::InvalidArguments);
    }
    for meta in [json!({ "owner": 8 }), json!(r#"{"owner": 8}"#), Value::Null] {
        assert_eq!(
            json_body(&request(&tools, "run", json!({ "meta": meta })).unwrap())["meta"],
            json!({ "owner": 7 })
        );
    }
    assert_eq!(
        schema_of(&tools, "run")["properties"]["meta"],
        json!({ "type": "object", "properties": { "hue": { "type": "string" } } })
    );
}

#[test]
fn a_pin_reaches_into_a_whole_body_and_its_branches() {
    let branch = |name: &str| json!({ "required": ["user", name], "properties": { "user": { "type": "integer" }, name: { "type": "string" } } });
    let tools = parse(
        &taking(json!({ "oneOf": [branch("iban"), branch("card")] })),
        json!({ "pins": { "user": 7 } }),
    );
    assert!(!tools.tools()[0].input_schema().contains("user"));
    assert_eq!(
        json_body(&request(&tools, "run", json!({ "body": { "card": "4", "user": 8 } })).unwrap()),
        json!({ "card": "4", "user": 7 })
    );
}

#[test]
fn a_whole_body_that_is_left_out_or_pinned_away_is_still_sent_with_its_pins() {
    let spec =
        taking(json!({ "properties": { "user": { "type": "integer" } }, "additionalProperties": true }));
    assert_eq!(
        json_body(&request(&parse(&spec, json!({ "pins": { "/user": 7 } })), "run", json!({})).unwrap()),
        json!({ "user": 7 })
    );
}

#[test]
fn context_values_are_repaired_and_must_be_there() {
    let tools = parse(
        &notes_api(),
        json!({ "from_context": { "user": "account.id" }, "headers": { "X-Team": "t-{{ team }}" } }),
    );
    let sent = in_context(&tools, json!({}), json!({ "account": { "id": "7" }, "team": 3 })).unwrap();
    assert_eq!(
        (json_body(&sent), &sent.headers[0]),
        (json!({ "user": 7 }), &("X-Team".to_owned(), "t-3".to_owned()))
    );
    for (context, kind) in [
        (json!({ "team": 3 }), ErrorKind::MissingContext),
        (json!({ "account.id": null, "team": 3 }), ErrorKind::MissingContext),
        (json!({ "account.id": 7 }), ErrorKind::MissingContext),
        (json!({ "account.id": 7, "team": "a\r\nX-Admin: 1" }), ErrorKind::InvalidOption),
        (json!({ "account.id": "hidden-value", "team": 3 }), ErrorKind::InvalidOption),
    ] {
        let error = in_context(&tools, json!({}), context).unwrap_err();
        assert!(error.kind() == kind && !error.message().contains("hidden-value"), "{error}");
    }
}

#[test]
fn a_tools_own_pin_wins_and_one_that_matches_nothing_is_an_error() {
    let options = json!({ "from_context": { "/meta/owner": "id" }, "tools": { "run": { "pins": { "/meta/owner": 9 } } } });
    assert_eq!(
        json_body(&request(&parse(&notes_api(), options), "run", json!({})).unwrap()),
        json!({ "meta": { "owner": 9 } })
    );
    assert_eq!(
        refusal(&notes_api(), json!({ "pins": { "users": 7 } })),
        "`users` in `pins` matches no argument of any tool; did you mean `user`?"
    );
    assert!(
        refusal(&notes_api(), json!({ "tools": { "run": { "from_context": { "/meta/ownr": "id" } } } }))
            .contains("of `run`")
    );
    assert!(
        refusal(&notes_api(), json!({ "pins": { "user": 7 }, "from_context": { "user": "id" } }))
            .contains("in both")
    );
}

#[test]
fn keep_slashes_lets_a_value_span_segments_but_not_climb() {
    let spec = spec(
        json!({ "/v1/{name}:run": { "post": { "operationId": "run" } }, "/v1/{name}/log": { "get": { "operationId": "log" } } }),
    );
    let tools = parse(&spec, json!({ "keep_slashes": ["name"] }));
    assert_eq!(
        request(&tools, "run", json!({ "name": "jobs/a b" })).unwrap().url,
        "https://api.test/v1/jobs/a%20b:run"
    );
    for name in ["jobs/../keys", "jobs/.", "../x", "/"] {
        assert!(request(&tools, "log", json!({ "name": name })).is_err(), "{name}");
    }
    assert!(refusal(&spec, json!({ "keep_slashes": ["nam"] })).contains("did you mean `name`"));
}
