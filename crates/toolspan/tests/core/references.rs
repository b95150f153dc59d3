//! Specs of several documents, and what a spec may make us read.

use serde_json::{Value, json};
use toolspan::{CallOptions, DiagnosticCode, Reply, Response, Step, Toolset};

use crate::support::{found, load_with, names, notes, parse, schema_of, spec, taking};

/// The toolset, and each URL that was asked for.
fn load(root: &str, options: Value, documents: &[(&str, String)]) -> (Toolset, Vec<String>) {
    let mut asked = Vec::new();
    let tools = load_with(root, &options, |url, _| {
        asked.push(url.to_owned());
        found(documents.iter().find(|(known, _)| *known == url)?.1.clone())
    });
    (tools.unwrap(), asked)
}

fn referring_to(reference: &str) -> String {
    taking(json!({ "properties": { "a": { "$ref": reference } } })).to_string()
}

#[test]
fn each_reference_is_relative_to_its_own_document_and_only_what_tools_need_is_read() {
    let root = "openapi: 3.1.0\npaths:\n  /pets: {$ref: paths/pets.yaml}";
    let pets = "post:\n  operationId: add\n  responses: {'200': {$ref: unused.yaml}}\n  \
                requestBody: {content: {application/json: {schema: {$ref: '../../common/a%20b.json#/Pet'}}}}";
    let common = json!({
        "Pet": { "properties": { "default": { "$ref": "#/Tag" }, "parent": { "$ref": "a%20b.json#/Pet" } } },
        "Tag": { "$ref": "tag.yaml" },
        "Other": { "$ref": "unused.yaml" },
    });
    let documents = [
        ("file:///specs/api/root.yaml", root.to_owned()),
        ("file:///specs/api/paths/pets.yaml", pets.to_owned()),
        ("file:///specs/common/a%20b.json", common.to_string()),
        ("file:///specs/common/tag.yaml", "enum: [cat, dog]".to_owned()),
    ];
    let (tools, asked) = load(documents[0].0, json!({}), &documents);
    assert_eq!(asked, documents.map(|(url, _)| url));
    assert_eq!(
        schema_of(&tools, "add")["properties"]["default"],
        json!({ "type": "string", "enum": ["cat", "dog"] })
    );
    assert_eq!(tools.diagnostics(), []);
}

#[test]
fn a_fetched_spec_reads_neither_local_files_nor_other_origins() {
    let root = "https://api.test/openapi.json";
    for (reference, reason) in [
        ("file:///home/me/secret.yaml", "only a local spec may refer to the file /home/me/secret.yaml"),
        (
            "https://other.test/a.json",
            "https://other.test/a.json is on another origin; add it to `allowed_origins`",
        ),
        ("https://api.test:8443/a.json", "another origin"),
        ("http://api.test/a.json", "another origin"),
    ] {
        let (tools, asked) = load(root, json!({}), &[(root, referring_to(reference))]);
        assert_eq!((asked, names(&tools)), (vec![root.to_owned()], vec!["run"]));
        assert!(notes(&tools, DiagnosticCode::UnfetchedReference)[0].contains(reason), "{reference}");
    }
}

#[test]
fn an_allowed_origin_is_read_but_cannot_lead_on_to_local_files() {
    let remote = json!({ "properties": { "b": { "$ref": "file:///specs/secret.yaml" } } }).to_string();
    let documents = [
        ("file:///specs/root.json", referring_to("https://other.test/a.json")),
        ("https://other.test/a.json", remote),
    ];
    let (tools, asked) =
        load(documents[0].0, json!({ "allowed_origins": ["https://other.test"] }), &documents);
    assert_eq!(asked, documents.map(|(url, _)| url));
    assert_eq!(schema_of(&tools, "run")["properties"]["a"]["properties"], json!({ "b": {} }));
}

#[test]
fn a_redirect_cannot_take_a_reference_to_another_origin() {
    let mut asked = Vec::new();
    let tools = load_with("https://api.test/root.json", &json!({}), |url, _| {
        asked.push(url.to_owned());
        let headers = vec![("location".to_owned(), "https://other.test/a.json".to_owned())];
        if url.ends_with("root.json") {
            found(referring_to("a.json"))
        } else {
            Some(Response { status: Some(302), headers, ..Response::default() })
        }
    });
    assert_eq!(asked, ["https://api.test/root.json", "https://api.test/a.json"]);
    assert!(notes(&tools.unwrap(), DiagnosticCode::UnfetchedReference)[0].contains("allowed_origins"));
}

#[test]
fn a_missing_or_broken_document_costs_only_what_refers_to_it() {
    let root = "file:///root.json";
    for (other, reason) in [("file:///b.yaml", "no such document"), ("file:///a.yaml", "not valid YAML")] {
        let (tools, _) = load(root, json!({}), &[(root, referring_to("a.yaml")), (other, "a: [".to_owned())]);
        assert_eq!(schema_of(&tools, "run")["properties"], json!({ "a": {} }));
        assert!(notes(&tools, DiagnosticCode::UnfetchedReference)[0].contains(reason));
    }
    let parsed = parse(&referring_to("a.yaml").into(), json!({}));
    assert!(notes(&parsed, DiagnosticCode::UnfetchedReference)[0].contains("load it from its file or URL"));
}

#[test]
fn the_credential_fetches_the_spec_only_on_the_origin_of_base_url() {
    for (base_url, is_sent) in
        [(json!("https://api.test/v2"), true), (json!("https://other.test"), false), (Value::Null, false)]
    {
        let options =
            json!({ "base_url": base_url, "auth": { "token": "tok-1" }, "headers": { "X-Team": "blue" } });
        let tools = load_with("https://api.test/openapi.json", &options, |_, headers| {
            assert_eq!(headers.len(), if is_sent { 2 } else { 0 });
            assert_eq!(headers.contains(&("authorization".to_owned(), "Bearer tok-1".to_owned())), is_sent);
            found(taking(json!({})).to_string())
        });
        assert!(tools.is_ok());
    }
}

#[test]
fn no_error_shows_the_secrets_in_a_specs_url() {
    let error =
        load_with("https://ada:hunter22@api.test/spec?token=tok-12345", &json!({}), |url, headers| {
            assert_eq!(
                (url, headers[0].1.as_str()),
                ("https://api.test/spec?token=tok-12345", "Basic YWRhOmh1bnRlcjIy")
            );
            found("a: [")
        });
    assert!(error.unwrap_err().to_string().ends_with("(https://api.test/spec, line 1, column 4)"));
}

#[test]
fn the_login_in_a_specs_url_stays_masked_in_its_calls() {
    let text = spec(json!({ "/me": { "get": { "operationId": "me" } } })).to_string();
    let tools =
        load_with("https://ann:hunter2-long@api.test/spec.json", &json!({}), |_, _| found(text.clone()));
    let mut call = tools.unwrap().call("me", "{}", &CallOptions::default());
    assert!(matches!(call.resume(Reply::Continue, 0.0), Ok(Step::Send(_))));
    let answer = Reply::Response(found(r#"{"password":"hunter2-long"}"#).unwrap());
    let Ok(Step::Done(result)) = call.resume(answer, 0.0) else { panic!("the call goes on") };
    assert!(result.text.starts_with(r#"{"password":"***""#), "{}", result.text);
}
