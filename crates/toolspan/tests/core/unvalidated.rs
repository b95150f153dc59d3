//! With `validate` off, no argument may reach a pinned place, or leave its own.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use toolspan::{DiagnosticCode, Dialect, ErrorKind, Request, Toolset};
use url::{Url, form_urlencoded};

use crate::support::{json_body, notes, parse, request, schema_of, spec, taking};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

fn unvalidated(spec: &Value, pins: Value) -> Toolset {
    parse(spec, json!({ "pins": pins, "tools": { "run": { "validate": false } } }))
}

/// Every kind of place has a pin of `ann`, and an argument beside it.
fn notes_api(media_type: &str, is_whole: bool) -> Toolset {
    let text = json!({ "type": "string" });
    let parameter = |name, place| json!({ "name": name, "in": place, "schema": text });
    let meta = json!({ "type": "object", "properties": { "user": text, "hue": text } });
    let mut schema =
        json!({ "properties": { "user": text, "text": text, "tags": { "type": "object" }, "meta": meta } });
    if is_whole {
        schema["additionalProperties"] = true.into();
    }
    let encoding = json!({ "tags": { "style": "form", "explode": true }, "meta": { "style": "deepObject" } });
    let operation = json!({
        "operationId": "run",
        "parameters": [
            parameter("team", "path"), parameter("id", "path"), parameter("user", "query"), parameter("q", "query"),
            parameter("X-User", "header"), parameter("X-Note", "header"), parameter("desk", "cookie"), parameter("hue", "cookie"),
            { "name": "filter", "in": "query", "schema": { "type": "object" } },
        ],
        "requestBody": { "content": { media_type: { "schema": schema, "encoding": encoding } } },
    });
    let pins = json!({ "team": "ann", "user": "ann", "/meta/user": "ann", "X-User": "ann", "desk": "ann" });
    unvalidated(&spec(json!({ "/teams/{team}/notes/{id}": { "post": operation } })), pins)
}

#[test]
fn what_the_schema_would_refuse_is_sent_as_it_is_given() {
    let members = json!({ "content": { "type": "string" }, "size": { "type": "integer" }, "kind": { "enum": ["a"] }, "id": { "readOnly": true } });
    let spec = taking(json!({ "required": ["name"], "additionalProperties": false, "properties": members }));
    let given = json!({ "content": { "cells": [] }, "size": "007", "kind": null, "id": 3, "more": [1] });
    assert!(request(&parse(&spec, json!({})), "run", given.clone()).is_err());
    assert_eq!(json_body(&request(&unvalidated(&spec, json!({})), "run", given.clone()).unwrap()), given);
    let pinned = unvalidated(&spec, json!({ "size": "7" }));
    assert_eq!(
        json_body(&request(&pinned, "run", json!({ "content": 5 })).unwrap()),
        json!({ "content": 5, "size": 7 })
    );
}

#[test]
fn the_definition_says_so_and_is_never_strict() {
    let tools = unvalidated(&taking(json!({ "properties": { "text": { "type": "string" } } })), json!({}));
    let schema = schema_of(&tools, "run");
    assert_eq!(
        (&schema["additionalProperties"], &schema["properties"]["text"]["type"]),
        (&json!(true), &json!("string"))
    );
    assert!(schema["description"].as_str().unwrap().contains("only a guide"));
    assert!(!tools.definitions(Dialect::Openai, true).contains("strict"));
    assert_eq!(notes(&tools, DiagnosticCode::NotStrict).len(), 1);
}

#[test]
fn every_way_round_a_pin_is_refused() {
    let in_body = [
        json!({ "User": "bo" }),
        json!({ "uſer": "bo" }),
        json!({ "user[]": "bo" }),
        json!({ "user\0x": "bo" }),
        json!({ "meta[user]": "bo" }),
        json!({ "meta.user": "bo" }),
        json!({ "Meta": { "hue": "red" } }),
        json!({ "meta": { "USER": "bo" } }),
        json!({ "meta": "user=bo" }),
        json!({ "meta": [{ "user": "bo" }] }),
        json!({ "note": { "user": "bo" } }),
        json!({ "__proto__": [{ "user": "bo" }] }),
        json!({ "team": "bo" }),
        json!({ "%75ser": "bo" }),
        json!({ "=?utf-8?b?dXNlcg==?=": "bo" }),
        json!({ "_method": "DELETE" }),
        json!({ "_METHOD": "DELETE" }),
        json!({ ".method": "DELETE" }),
    ];
    let in_parameters = [
        json!({ "user": "bo" }),
        json!({ "user_body": "bo" }),
        json!({ "q": { "admin": true } }),
        json!({ "filter": { "USER": "bo" } }),
        json!({ "filter": { "q": "bo" } }),
        json!({ "hue": { "desk": "bo" } }),
        json!({ "X_Note": ["a\r\nX-User: bo"] }),
        json!({ "id": [".."] }),
        json!({ "id": [] }),
    ];
    for media_type in [JSON, FORM, MULTIPART] {
        let (flat, whole) = (notes_api(media_type, false), notes_api(media_type, true));
        assert!(request(&flat, "run", json!({ "id": 1, "more": { "a": 1 }, "filter": { "b": 2 } })).is_ok());
        let exploded = (media_type != JSON).then(|| json!({ "tags": { "user": "bo" } }));
        let as_text = [json!(r#"{"user": "bo"}"#), json!([{ "user": "bo" }])];
        let in_flat =
            in_body.iter().chain(&exploded).chain(&in_parameters).map(|given| (&flat, given.clone()));
        let in_whole =
            in_body.iter().chain(&exploded).chain(&as_text).map(|body| (&whole, json!({ "body": body })));
        for (tools, mut given) in in_flat.chain(in_whole) {
            given.as_object_mut().unwrap().entry("id").or_insert(1.into());
            let outcome = request(tools, "run", given.clone()).map(drop).map_err(|error| error.kind());
            assert_eq!(outcome, Err(ErrorKind::InvalidArguments), "{media_type} {given}");
        }
    }
}

#[test]
fn an_item_of_a_list_cannot_add_a_pinned_name() {
    let mut spec =
        taking(json!({ "type": "array", "items": { "properties": { "text": { "type": "string" } } } }));
    let item = spec["paths"].as_object_mut().unwrap().values_mut().next().unwrap();
    item["parameters"] = json!([{ "name": "user", "in": "query", "schema": { "type": "string" } }]);
    let tools = unvalidated(&spec, json!({ "user": "ann" }));
    assert!(request(&tools, "run", json!({ "body": [{ "text": 1, "method": "card" }] })).is_ok());
    let refusal = request(&tools, "run", json!({ "body": [{ "user": "bo" }] })).unwrap_err();
    assert!(refusal.message().contains("cannot set `user`"));
}

#[test]
fn a_place_that_is_pinned_in_another_tool_cannot_be_added() {
    let posting = |name: &str, member: &str| {
        let schema = json!({ "properties": { "meta": { "properties": { member: { "type": "string" } } } } });
        json!({ "post": { "operationId": name, "requestBody": { "content": { JSON: { "schema": schema } } } } })
    };
    let spec = spec(json!({ "/notes": posting("run", "hue"), "/drafts": posting("draft", "user") }));
    let tools = unvalidated(&spec, json!({ "/meta/user": "ann" }));
    assert!(request(&tools, "run", json!({ "meta": { "size": 1 } })).is_ok());
    let refusal = request(&tools, "run", json!({ "meta": { "user": "bo" } })).unwrap_err();
    assert!(refusal.message().contains("cannot set `user`"));
}

#[test]
fn a_repeated_key_does_not_outlast_the_pin() {
    let arguments = r#"{"id": 1, "body": {"user": "bo", "meta": {"user": "bo"}, "user": "cy"}}"#;
    let sent = notes_api(JSON, true).request("run", arguments, &Default::default()).unwrap().request;
    assert_eq!(json_body(&sent), json!({ "user": "ann", "meta": { "user": "ann" } }));
    assert_eq!(String::from_utf8_lossy(sent.body.as_deref().unwrap()).matches("user").count(), 2);
}

#[test]
fn in_xml_no_member_takes_a_pins_element_or_writes_markup() {
    let members =
        json!({ "user": { "type": "string", "xml": { "name": "By" } }, "text": { "type": "string" } });
    let spec = taking(json!({ "xml": { "name": "note" }, "properties": members }));
    let settings = json!({ "validate": false, "media_type": "application/xml" });
    let tools = parse(&spec, json!({ "pins": { "user": "ann" }, "tools": { "run": settings } }));
    let sent = request(&tools, "run", json!({ "more": "<By>bo</By>" })).unwrap();
    let body = String::from_utf8_lossy(sent.body.as_deref().unwrap());
    assert!(body.ends_with("<note><By>ann</By><more>&lt;By&gt;bo&lt;/By&gt;</more></note>"), "{body}");
    for name in ["By", "by", "x:By", "a><By", "body"] {
        assert!(request(&tools, "run", json!({ name: "<note><By>bo</By></note>" })).is_err(), "{name}");
    }
}

#[test]
fn a_value_that_spans_segments_must_still_fit_its_schema() {
    let name =
        json!({ "name": "name", "in": "path", "schema": { "type": "string", "pattern": "^notes/[^/]+$" } });
    let tools = unvalidated(
        &spec(json!({ "/{+name}": { "delete": { "operationId": "run", "parameters": [name] } } })),
        json!({}),
    );
    assert!(request(&tools, "run", json!({ "name": "notes/1" })).is_ok());
    for other in [json!("users/1"), json!(["users/1"]), json!("users")] {
        assert!(request(&tools, "run", json!({ "name": other })).is_err(), "{other}");
    }
}

const NAMES: [&str; 20] = [
    "id",
    "q",
    "filter",
    "X_Note",
    "hue",
    "text",
    "tags",
    "meta",
    "body",
    "more",
    "user",
    "User",
    "u_ser",
    "user[]",
    "meta[user]",
    "desk",
    "team",
    "a&user",
    "a\"; name=\"user",
    "a\r\nX-User",
];
const TEXTS: [&str; 10] = [
    "bo",
    "",
    "..",
    "../../bo",
    "%2e%2e",
    "a&user=bo",
    "a?user=bo#",
    "a; desk=bo",
    "a\r\nX-User: bo",
    "\r\n--toolspan-boundary-00000000\r\nContent-Disposition: form-data; name=\"user\"\r\n\r\nbo",
];

fn object_of(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((prop::sample::select(&NAMES[..]), value), 0..3).prop_map(Value::from_iter)
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = prop::sample::select(&TEXTS[..]).prop_map(Value::from);
    let leaf = prop_oneof![6 => text, 1 => Just(Value::Null), 1 => Just(json!(7))];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), 3 => object_of(inner)]
    })
}

/// The body's names and values, with nesting as a form spells it.
fn body_pairs(sent: &Request, media_type: &str) -> Vec<(String, String)> {
    let text = String::from_utf8_lossy(sent.body.as_deref().unwrap()).into_owned();
    match media_type {
        FORM => form_urlencoded::parse(text.as_bytes()).into_owned().collect(),
        MULTIPART => {
            let parts =
                text.split(text.lines().next().unwrap()).filter_map(|part| part.split_once("\r\n\r\n"));
            let name = |head: &str| head.split('"').nth(1).unwrap().to_owned();
            parts.map(|(head, content)| (name(head), content.trim_end().to_owned())).collect()
        }
        _ => {
            let body = json_body(sent);
            let nested = body["meta"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, value)| (format!("meta[{name}]"), value));
            let all =
                body.as_object().unwrap().iter().map(|(name, value)| (name.clone(), value)).chain(nested);
            all.map(|(name, value)| (name, value.as_str().unwrap_or_default().to_owned())).collect()
        }
    }
}

/// What a server that ignores case and punctuation reads under `name`.
fn read_as<'a>(pairs: &'a [(String, String)], name: &str) -> Vec<&'a str> {
    let fold = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    pairs.iter().filter(|(own, _)| fold(own) == fold(name)).map(|(_, value)| value.as_str()).collect()
}

#[test]
fn whatever_is_given_each_pin_holds_and_the_route_stays() {
    let apis = [JSON, FORM, MULTIPART]
        .map(|media_type| (media_type, [false, true].map(|whole| notes_api(media_type, whole))));
    let config =
        Config { cases: 1500, rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() };
    let sent_count = std::cell::Cell::new(0);
    proptest!(config, |(mut given in object_of(any_value()))| {
        given.as_object_mut().unwrap().entry("id").or_insert(1.into());
        for (media_type, shapes) in &apis {
            for sent in shapes.iter().filter_map(|tools| request(tools, "run", given.clone()).ok()) {
                sent_count.set(sent_count.get() + 1);
                let url = Url::parse(&sent.url).unwrap();
                let segments: Vec<&str> = url.path_segments().unwrap().collect();
                prop_assert!(matches!(segments[..], ["teams", "ann", "notes", id] if !id.is_empty()) && url.fragment().is_none());
                let query: Vec<_> = url.query_pairs().into_owned().collect();
                prop_assert_eq!(read_as(&query, "user"), ["ann"]);
                prop_assert_eq!(read_as(&sent.headers, "x-user"), ["ann"]);
                prop_assert!(sent.headers.iter().all(|(_, value)| !value.contains(['\r', '\n'])));
                let cookies = read_as(&sent.headers, "cookie")[0].split("; ").map(|pair| pair.split_once('=').unwrap());
                let others: Vec<_> = cookies.filter(|(name, _)| *name != "hue").collect();
                prop_assert_eq!(others, [("desk", "ann")]);
                let body = body_pairs(&sent, media_type);
                prop_assert_eq!([read_as(&body, "user"), read_as(&body, "meta[user]")], [["ann"], ["ann"]]);
            }
        }
    });
    assert!(sent_count.get() > 2000, "only {} calls were sent", sent_count.get());
}
