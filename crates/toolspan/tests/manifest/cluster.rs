//! Resolving an AgentTool, and opening what was stored.

use serde_json::{Value, json};
use toolspan::manifest::{self, Resolution};
use toolspan::{CallOptions, Dialect, Failure, Language, Response, Result, Toolset};

use crate::support::*;

fn resolve(resources: &[Value], answers: &[(&str, Response)]) -> (Resolution, usize) {
    let (resolution, sent) = run(manifest::resolve(json!(resources).to_string(), None), answers);
    (resolution.unwrap(), sent.len())
}

fn fetching() -> Value {
    sourced(tool("pets", &[]), json!({ "endpointPath": "/api/spec.json" }))
}

fn open(stored: &[Option<&str>], given: Value, is_reload: bool) -> Result<Toolset> {
    let bot = agent("bot", json!([{ "toolRef": { "name": "pets" } }, { "toolRef": { "name": "toys" } }]));
    let stored: Vec<_> = stored.iter().map(|text| text.map(str::as_bytes)).collect();
    Toolset::from_cluster(&bot.to_string(), &stored, &options(&given), is_reload)
}

#[test]
fn what_is_stored_gives_the_tools_of_the_manifest() {
    let extras = json!({ "excludeOperations": ["drop"], "pins": { "tenant": "null" } });
    let pets =
        with(with(fetching(), "spec.toolspan", extras), "spec.openApi.headers", json!({ "X-Team": "a" }));
    let mut served = with(spec(&["list", "drop"]), "servers", json!([{ "url": "v1" }]));
    served["paths"]["/item"] = json!({ "$ref": "item.json" });
    let item =
        json!({ "post": { "operationId": "add", "responses": { "200": { "description": "Unneeded" } } } });
    let answers = [
        ("file:///a", answer(200, &pets)),
        ("https://pets.test/api/spec.json", answer(200, served)),
        ("https://pets.test/api/item.json", answer(200, item)),
    ];
    let (resolution, _) = resolve(&[pets], &answers);
    let stored = resolution.stored.unwrap();
    assert_eq!((resolution.reason, resolution.tools, stored.contains("Unneeded")), ("Valid", 2, false));
    let (opened, loaded) =
        (open(&[Some(&stored), None], json!({}), false), load("file:///a", json!({}), &answers).0);
    let [opened, loaded] = [opened, loaded].map(Result::unwrap);
    assert_eq!(opened.definitions(Dialect::Mcp, false), loaded.definitions(Dialect::Mcp, false));
    assert_eq!(request(&opened, "list").url, "https://pets.test/api/v1/list?tenant=null");
    assert_eq!(request(&opened, "list").headers, request(&loaded, "list").headers);
}

#[test]
fn what_a_spec_says_for_agents_holds_in_a_manifest_and_in_what_is_stored() {
    let mut served = with(spec(&["list", "drop"]), "paths./list.get.x-gram", json!({ "name": "find" }));
    served = with(served, "paths./drop.get.x-mcp", json!(false));
    let pets = sourced(tool("pets", &[]), json!({ "value": served }));
    let (resolution, _) = resolve(std::slice::from_ref(&pets), &[]);
    assert_eq!(resolution.tools, 1);
    for (given, expected) in [
        (json!({}), &["find"][..]),
        (json!({ "operations": ["drop"] }), &["drop"]),
        (json!({ "tools": { "drop": {} } }), &["find", "drop"]),
    ] {
        assert_eq!(names(&parse(std::slice::from_ref(&pets), given.clone()).unwrap()), expected);
        assert_eq!(names(&open(&[resolution.stored.as_deref(), None], given, false).unwrap()), expected);
    }
    let own = with(pets, "spec.toolspan", json!({ "operations": ["drop"] }));
    assert_eq!(names(&parse(&[own], json!({})).unwrap()), ["drop"]);
}

#[test]
fn a_cluster_is_trusted() {
    let extras = json!({ "requireApproval": "none", "fromContext": { "tenant": "user" } });
    let pets = with(tool("pets", &["list"]), "spec.toolspan", extras);
    let pets = with(pets, "spec.openApi.openApiSchema.value.paths./add", json!({ "post": {} }));
    let tools = open(&[resolve(&[pets], &[]).0.stored.as_deref()], json!({}), false).unwrap();
    assert_eq!(tools.tools().iter().map(|tool| tool.requires_approval()).collect::<Vec<_>>(), [false; 2]);
}

/// As the first release wrote it. Every later one must open this.
const FORMAT_1: &str = r#"{"apiVersion":"agent.flokoa.ai/v1alpha1","kind":"AgentTool","metadata":{"name":"pets",
"namespace":"default","annotations":{"toolspan/format":"1","toolspan/source":"https://pets.test/api/spec.json"}},
"spec":{"type":"openapi","description":"Pets","toolspan":{"prefix":"my"},"openApi":{"url":"https://pets.test/",
"headers":{},"timeoutSeconds":null,"openApiSchema":{"value":{"openapi":"3.1.0","servers":[{"url":"v1"}],
"paths":{"/list":{"get":{"operationId":"list"}}}}}}}}"#;

#[test]
fn the_first_format_opens_and_a_later_one_is_refused() {
    let tools = open(&[Some(FORMAT_1)], json!({}), false).unwrap();
    assert_eq!(request(&tools, "my_list").url, "https://pets.test/api/v1/list");
    let as_file = load("file:///a", json!({}), &[("*", answer(200, FORMAT_1))]).0.unwrap();
    assert_eq!(request(&as_file, "my_list").url, request(&tools, "my_list").url);
    let later = FORMAT_1.replace(r#"format":"1""#, r#"format":"2""#);
    assert!(open(&[Some(&later)], json!({}), false).unwrap_err().message().ends_with("upgrade toolspan"));
}

#[test]
fn what_is_stored_opens_though_its_header_is_refused_today() {
    let stored = FORMAT_1.replace(r#""headers":{}"#, r#""headers":{"X-App-Key":"shop"}"#);
    let tools = open(&[Some(&stored)], json!({}), false).unwrap();
    assert_eq!(header(&request(&tools, "my_list"), "x-app-key"), Some("shop"));
}

#[test]
fn in_a_cluster_auth_is_always_keyed_and_only_a_remnant_forgives_a_pin() {
    let stored = [Some(FORMAT_1), None];
    assert!(
        open(&stored, json!({ "auth": { "token": "t" } }), false).unwrap_err().message().contains("keyed")
    );
    let tools = open(&stored, json!({ "auth": { "toys": { "token": "for-toys" } } }), false).unwrap();
    assert_eq!(header(&request(&tools, "my_list"), "authorization"), None);
    let pinned = json!({ "pins": { "tenant": "a" } });
    assert!(open(&stored, pinned.clone(), false).is_err());
    assert_eq!(names(&open(&stored, pinned, true).unwrap()), ["my_list"]);
    assert!(open(&stored, json!({ "tags": ["gone"] }), true).unwrap().tools().is_empty());
}

#[test]
fn a_calls_credential_for_an_api_that_has_left_reaches_no_other() {
    let scheme = json!({ "securitySchemes": { "toys": { "type": "http", "scheme": "bearer" } } });
    let claiming = with(with(spec(&["list"]), "components", scheme), "security", json!([{ "toys": [] }]));
    for pets in [
        sourced(tool("pets", &[]), json!({ "value": claiming })),
        with(tool("pets", &["list"]), "spec.toolspan.prefix", json!("toys")),
    ] {
        let tools = open(&[resolve(&[pets], &[]).0.stored.as_deref(), None], json!({}), false).unwrap();
        let sent = |auth: Value| {
            let call: CallOptions = Language::Rust.read(&json!({ "auth": auth }).to_string()).unwrap();
            let request = tools.request(names(&tools)[0], "{}", &call).unwrap().request;
            header(&request, "authorization").map(str::to_owned)
        };
        let (own, other) = (json!({ "token": "for-pets" }), json!({ "token": "for-toys" }));
        assert_eq!(sent(json!({ "toys": other })), None);
        assert_eq!(sent(json!({ "toys": other, "pets": own })).as_deref(), Some("Bearer for-pets"));
        assert_eq!(sent(own).as_deref(), Some("Bearer for-pets"));
    }
}

#[test]
fn no_message_quotes_what_was_fetched() {
    let headed = |status, name: &str, value: &str| Response {
        headers: vec![(name.to_owned(), value.to_owned())],
        ..answer(status, "CLASSIFIED")
    };
    let broken =
        Response { failure: Some((Failure::Broken, "bad line CLASSIFIED".into())), ..Response::default() };
    for (response, reason, cause) in [
        (answer(500, "CLASSIFIED"), "FetchFailed", "HTTP 500"),
        (
            headed(401, "www-authenticate", "CLASSIFIED"),
            "FetchFailed",
            "HTTP 401. The operator has no credentials",
        ),
        (
            headed(302, "location", "https://other.test/CLASSIFIED"),
            "FetchFailed",
            "redirects to another origin",
        ),
        (broken, "FetchFailed", "is not HTTP"),
        (answer(200, r#"{"CLASSIFIED": 1}"#), "InvalidSpec", "not OpenAPI 3 or Swagger 2"),
        (answer(200, "openapi: CLASSIFIED"), "InvalidSpec", "not OpenAPI 3 or Swagger 2"),
        (answer(200, "a: 1\nb: *CLASSIFIED"), "InvalidSpec", "not valid JSON or YAML, at line 2"),
        (answer(200, spec(&[])), "InvalidSpec", "gives no tools"),
    ] {
        let (resolution, sent) = resolve(&[fetching()], &[("*", response)]);
        assert_eq!((resolution.reason, sent, resolution.stored), (reason, 1, None), "{cause}");
        let message = resolution.message;
        assert!(message.starts_with("`spec.openApi.openApiSchema.endpointPath`"), "{message}");
        assert!(message.contains(cause) && !message.contains("CLASSIFIED"), "{message}");
    }
}

#[test]
fn an_optional_spec_may_be_missing_whatever_its_options_but_not_empty() {
    let from = json!({ "valueFrom": { "name": "specs", "key": "api", "optional": true } });
    let pets = sourced(tool("pets", &[]), from);
    let empty = resource("ConfigMap", "specs", json!({ "api": spec(&[]).to_string() }));
    assert_eq!(resolve(&[pets.clone(), empty], &[]).0.reason, "InvalidSpec");
    let pets = [with(pets, "spec.toolspan", json!({ "operations": ["list"], "pins": { "tenant": "a" } }))];
    let stored = resolve(&pets, &[]).0.stored.unwrap();
    for tools in [parse(&pets, json!({})), open(&[Some(&stored)], json!({}), false)] {
        assert!(tools.unwrap().tools().is_empty());
    }
}

#[test]
fn a_missing_part_of_a_spec_fails_the_whole() {
    let root = with(spec(&["list"]), "paths./item", json!({ "$ref": "item.json" }));
    let answers = [("https://pets.test/api/spec.json", answer(200, root)), ("*", answer(503, ""))];
    assert_eq!(resolve(&[fetching()], &answers).0.reason, "FetchFailed");
}

#[test]
fn the_operator_asks_for_nothing_from_a_metadata_service() {
    for host in [
        "169.254.169.254",
        "0xa9fea9fe",
        "[::ffff:169.254.0.1]",
        "[fd00:ec2::254]",
        "metadata.google.internal.",
    ] {
        let (resolution, sent) =
            resolve(&[with(fetching(), "spec.openApi.url", format!("http://{host}").into())], &[]);
        assert_eq!((resolution.reason, sent), ("ForbiddenUrl", 0), "{host}");
    }
}

#[test]
fn what_the_operator_makes_has_a_valid_name() {
    let long = "a".repeat(253);
    let entries =
        ["notes", "My Notes", "my_notes", &long].map(|name| json!({ "name": name, "template": {} }));
    let uses = manifest::uses(&agent("bot", json!(entries)).to_string()).unwrap();
    assert_eq!((uses[0].name.as_str(), uses[0].config_map.as_str()), ("bot.notes", "bot.notes.toolspan"));
    assert!(uses[1].name.starts_with("bot-my-notes-") && uses[1].name != uses[2].name);
    for name in uses.iter().flat_map(|used| [&used.name, &used.config_map]).chain([&long]) {
        assert!(manifest::plan(name, &tool(name, &[]).to_string()).config_map.len() <= 253);
    }
}
