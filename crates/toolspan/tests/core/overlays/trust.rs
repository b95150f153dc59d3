//! An overlay from a URL can do no more than a spec from there. Nothing here is sent.

use serde_json::{Value, json};
use toolspan::{DiagnosticCode, ErrorKind};

use super::{SPEC, load, overlay};
use crate::support::{found, load_with, names, notes, request, spec};

const REMOTE: &str = "https://fixes.test/fix.json";

fn adding(paths: Value) -> String {
    overlay(json!([{ "target": "$.paths", "update": paths }])).to_string()
}

#[test]
fn it_adds_no_reference_that_it_could_not_follow_itself() {
    let root = spec(json!({ "/own": { "$ref": "own.yaml" } })).to_string();
    let fixes = [
        adding(json!({ "/a": { "$ref": "secret.yaml" } })),
        adding(json!({ "/a": { "$ref": "secret.yaml" } })).replace("$ref", r"\u0024ref"),
        adding(json!({ "/a": { "$ref": "file:///api/secret.yaml#/get" } })),
        adding(json!({ "/a": { "$ref": "https://other.test/a.yaml" } })),
        overlay(json!([
            { "target": "$.paths", "update": { "/a": {} } },
            { "target": "$.paths['/a']", "copy": "$.paths['/own']" },
            { "target": "$.paths['/a'].*", "update": "secret.yaml" },
        ]))
        .to_string(),
    ];
    for (root_url, own) in
        [(SPEC, "file:///api/own.yaml"), ("https://api.test/spec", "https://api.test/own.yaml")]
    {
        for fix in &fixes {
            let documents = [(root_url, &*root), (REMOTE, fix), (own, "get: {operationId: own}")];
            let (tools, asked) = load(&documents, json!({ "overlays": [REMOTE] }));
            let tools = tools.unwrap();
            assert_eq!(asked, documents.map(|(url, _)| url), "{fix}");
            assert_eq!(names(&tools), ["own"]);
            assert!(notes(&tools, DiagnosticCode::UnfetchedReference)[0].contains("an overlay has added it"));
        }
    }
}

#[test]
fn an_allowed_origin_is_open_to_it() {
    let fix = adding(json!({ "/a": { "$ref": "https://other.test/a.yaml" } }));
    let documents = [
        (SPEC, &*spec(json!({})).to_string()),
        (REMOTE, &fix),
        ("https://other.test/a.yaml", "get: {operationId: a}"),
    ];
    let options = json!({ "overlays": [REMOTE], "allowed_origins": ["https://other.test"] });
    assert_eq!(names(&load(&documents, options).0.unwrap()), ["a"]);
}

#[test]
fn no_overlay_lets_a_public_spec_read_files_or_call_a_private_address() {
    let paths = json!({
        "/a": { "$ref": "file:///api/secret.yaml" },
        "/b": { "get": { "operationId": "b", "servers": [{ "url": "http://localhost:1" }] } },
    });
    let (root, fix) = (spec(json!({})).to_string(), adding(paths));
    for (root_url, fix_url) in [("https://api.test/spec", "file:///fix.json"), (SPEC, REMOTE)] {
        let documents = [(root_url, &*root), (fix_url, &fix)];
        let (tools, asked) = load(&documents, json!({ "overlays": [fix_url] }));
        assert_eq!(asked, [root_url, fix_url]);
        assert_eq!(request(&tools.unwrap(), "b", json!({})).unwrap_err().kind(), ErrorKind::ForbiddenUrl);
        let named = load(&documents, json!({ "overlays": [fix_url], "base_url": "http://localhost:1" })).0;
        assert_eq!(request(&named.unwrap(), "b", json!({})).unwrap().url, "http://localhost:1/b");
    }
}

#[test]
fn it_is_fetched_with_the_credential_only_from_the_apis_origin() {
    let options = json!({
        "overlays": [REMOTE, "https://api.test/fix.json"],
        "base_url": "https://api.test",
        "auth": { "token": "tok-0123456789" },
        "headers": { "X-Team": "a" },
    });
    let mut told = Vec::new();
    let loaded = load_with("https://ann:password@docs.test/spec", &options, |url, headers| {
        let is_private = |name: &str| ["authorization", "x-team"].contains(&&*name.to_lowercase());
        told.push(headers.iter().filter(|(name, _)| is_private(name)).count());
        found(if url.ends_with("spec") { spec(json!({})) } else { overlay(json!([])) }.to_string())
    });
    assert_eq!((loaded.is_ok(), told), (true, vec![1, 0, 2]));
}

#[test]
fn what_is_no_spec_is_not_made_into_one() {
    let fix = overlay(json!([
        { "target": "$.toolspan_catalog", "remove": true },
        { "target": "$", "update": { "openapi": "3.1.0" } },
    ]));
    for (text, kind) in
        [("password: x", ErrorKind::NotOpenapi), ("toolspan_catalog: 1", ErrorKind::CatalogAsSpec)]
    {
        assert_eq!(load(&[(SPEC, text)], json!({ "overlays": [fix] })).0.unwrap_err().kind(), kind);
    }
}
