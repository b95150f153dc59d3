//! What each field of an AgentTool does, and what is said of a wrong one.

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use toolspan::{ErrorKind, FindingCode, Options, Source, Toolset};

use crate::support::*;

fn on_service(reference: Value) -> Value {
    let tool = with(tool("shop/pets", &["list"]), "spec.openApi.url", Value::Null);
    with(tool, "spec.openApi.serviceRef", reference)
}

#[test]
fn the_description_leads_within_the_limit() {
    let described = |text: &str| {
        let tools =
            parse(&[with(tool("pets", &["list"]), "spec.description", text.into())], json!({})).unwrap();
        tools.tools()[0].description().to_owned()
    };
    assert_eq!(described("The pet shop"), "The pet shop. Reads");
    let long = described(&"All about pets. ".repeat(200));
    assert!(long.len() <= 1024 && long.starts_with("All about") && long.ends_with("Reads"), "{long}");
}

#[test]
fn a_service_is_its_name_in_the_cluster() {
    let ports = json!({ "ports": [{ "name": "metrics", "port": 9090 }, { "name": "web", "port": 8081 }] });
    for (reference, host) in [
        (json!({ "name": "api", "port": 8080 }), "api.shop.svc.cluster.local:8080"),
        (json!({ "name": "api", "namespace": "back", "port": "81" }), "api.back.svc.cluster.local:81"),
        (json!({ "name": "api", "portName": "web" }), "api.shop.svc.cluster.local:8081"),
    ] {
        let tools =
            parse(&[on_service(reference), resource("Service", "shop/api", ports.clone())], json!({}));
        assert_eq!(request(&tools.unwrap(), "list").url, format!("http://{host}/list"));
    }
}

#[test]
fn extra_fields_filter_rename_pin_and_ask() {
    let extras = json!({
        "excludeOperations": ["dropAll"], "names": "snake", "prefix": "pets", "pins": { "tenant": "acme" },
        "requireApproval": "all", "tools": { "listToys": { "name": "toys", "requireApproval": "none" } },
    });
    let pets = with(tool("pets", &["listPets", "listToys", "dropAll"]), "spec.toolspan", extras);
    let tools = parse(&[pets], json!({})).unwrap();
    assert_eq!(names(&tools), ["pets_list_pets", "toys"]);
    assert_eq!(request(&tools, "toys").url, "https://pets.test/listToys?tenant=acme");
    assert_eq!(tools.tools().iter().map(|tool| tool.requires_approval()).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_wrong_field_is_named_by_its_path() {
    let from = json!({ "valueFrom": { "name": "specs", "key": "a" } });
    let mut messages = Vec::new();
    for (path, value) in [
        ("apiVersion", json!("agent.flokoa.ai/v2")),
        ("apiVersion", Value::Null),
        ("kind", json!("agentTool")),
        ("kind", Value::Null),
        ("metadata.name", json!("My Pets")),
        ("spec", Value::Null),
        ("spec.type", json!("mcp")),
        ("spec.description", json!(" ")),
        ("spec.openapi", json!({})),
        ("spec.openApi", json!([])),
        ("spec.openApi.url", Value::Null),
        ("spec.openApi.serviceRef", json!({})),
        ("spec.openApi.url", json!("pets.test")),
        ("spec.openApi.url", json!("https://me:hunter2@pets.test")),
        ("spec.openApi.url", json!("https://pets.test?api_key=hunter2")),
        ("spec.openApi.headers.Authorization", json!("hunter2")),
        ("spec.openApi.headers.X-Auth-Key", json!("hunter2")),
        ("spec.openApi.openApiSchema", json!({ "endpointPath": "/api.json?v=1&access_token=hunter2" })),
        ("spec.openApi.headers.X-A", json!("a\nb")),
        ("spec.openApi.timeoutSeconds", json!(301)),
        ("spec.openApi.openApiSchema", json!({})),
        ("spec.openApi.openApiSchema.endpointPath", json!("/a")),
        ("spec.openApi.openApiSchema", json!({ "endpointPath": "https://b.test" })),
        ("spec.openApi.openApiSchema.value", json!("openapi: 3")),
        ("spec.openApi.openApiSchema", from),
        ("spec.toolspan.verifySsl", json!(false)),
        ("spec.toolspan.tags", json!("a")),
        ("spec.toolspan.pins.tenent", json!("a")),
    ] {
        let error = parse(&[with(tool("pets", &["list"]), path, value)], json!({})).unwrap_err();
        assert!(!error.to_string().contains("hunter2"), "{error}");
        assert_eq!((error.kind(), error.location().is_some()), (ErrorKind::InvalidManifest, true), "{error}");
        messages.push(error.message().to_owned());
    }
    assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_wrong_service_is_named_by_its_path() {
    let mut messages = Vec::new();
    for reference in [
        json!({ "name": "api" }),
        json!({ "name": "evil.test/", "port": 1 }),
        json!({ "name": "api", "port": 0 }),
        json!({ "name": "api", "portName": "web" }),
    ] {
        messages.push(refusal(&[on_service(reference)], json!({})));
    }
    assert_snapshot!(messages.join("\n"));
}

const TYPED: &str = "\
kind: Namespace
apiVersion: v1
metadata: {name: shop}
---
apiVersion: agent.flokoa.ai/v1alpha1
kind: AgentTool
metadata: {name: pets}
spec:
  type: openapi
  description: Pets
  openApi:
    url: https://pets.test
    headers: {X-Version: 2, X-Partition-Key: eu}
    openApiSchema:
      value:
        openapi: 3.1.0
        info: {title: Pets, version: '1'}
        paths: {/pets: {get: {operationId: list, parameters: [{$ref: '#/nowhere'}]}}}
";

#[test]
fn errors_and_findings_have_the_lines_of_the_file() {
    let findings =
        |text: &str| run(toolspan::check(Source::Text(text.to_owned()), Options::default()), &[]).0.unwrap();
    let first = &findings(&TYPED.replace("url:", "uri:"))[0];
    assert_eq!((first.code, first.line, first.column), (FindingCode::InvalidManifest, 12, 5));
    assert_eq!(first.pointer, "/spec/openApi/uri");
    let first = &findings(TYPED)[0];
    assert_eq!((first.code, first.line), (FindingCode::BrokenReference, 18));
}

#[test]
fn headers_are_sent_and_the_callers_win() {
    let tools = Toolset::parse(TYPED, options(&json!({ "headers": { "x-partition-key": "us" } }))).unwrap();
    let sent = request(&tools, "list");
    assert_eq!((header(&sent, "x-version"), header(&sent, "x-partition-key")), (Some("2"), Some("us")));
}

#[test]
fn a_forgotten_separator_loses_no_resource() {
    let swallowed = format!("{TYPED}apiVersion: v1\nkind: Secret\n");
    for text in [TYPED.replace("---\n", ""), swallowed] {
        let error = Toolset::parse(text.as_str(), Options::default()).unwrap_err();
        assert!(error.message().contains("is a `---` missing"), "{error}");
    }
}

fn pointers(value: &Value, at: &str, all: &mut Vec<String>) {
    let items = value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (at.to_string(), item));
    let entries = value.as_object().into_iter().flatten().map(|(key, value)| (key.replace('/', "~1"), value));
    for (key, child) in entries.chain(items) {
        all.push(format!("{at}/{key}"));
        pointers(child, &format!("{at}/{key}"), all);
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_value_in_any_field_loads_or_is_refused_in_words(at: prop::sample::Index, text in "\\PC{0,12}", kind in 0..6) {
        let entries = json!([{ "toolRef": { "name": "pets" } }, { "name": "own", "template": tool("own", &["list"])["spec"] }]);
        let mut all = json!([on_service(json!({ "name": "api", "port": 80 })), agent("shop/bot", entries)]);
        let mut places = Vec::new();
        pointers(&all, "", &mut places);
        let values = [json!(text), json!([text]), json!({ &text: 1 }), json!(-1), json!(true), Value::Null];
        *all.pointer_mut(&places[at.index(places.len())]).unwrap() = values[kind as usize].clone();
        match parse(all.as_array().unwrap(), json!({})) {
            Ok(tools) => prop_assert!(tools.tools().len() <= 2),
            Err(error) => prop_assert!(error.message().starts_with("Agent") && error.location().is_some(), "{error}"),
        }
    }
}
