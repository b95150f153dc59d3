//! Kubernetes' index of documents. tests/real reads a real one.

use serde_json::{Value, json};
use toolspan::DiagnosticCode;

use super::load;
use crate::support::{names, notes, refusal, request, schema_of};

fn index(groups: &[&str]) -> Value {
    let entry = |group: &&str| {
        (group.to_string(), json!({ "serverRelativeURL": format!("/openapi/v3/{group}?hash=1") }))
    };
    json!({ "paths": groups.iter().map(entry).collect::<Value>() })
}

fn group(path: &str, kind: &str) -> String {
    let reference = |name: &str| json!({ "$ref": format!("#/components/schemas/{name}") });
    let body = json!({ "content": { "application/json": { "schema": reference(kind) } } });
    json!({
        "openapi": "3.0.0",
        "paths": { path: { "post": { "operationId": format!("create{kind}"), "requestBody": body } } },
        "components": { "schemas": { kind: { "properties": { "name": reference("Name") } }, "Name": { "type": "string" } } },
    })
    .to_string()
}

#[test]
fn its_documents_are_one_toolset_and_a_group_that_is_down_costs_only_its_own_tools() {
    for server in ["https://cluster.test", "https://proxy.test/k8s/clusters/c-1"] {
        let urls =
            ["", "/api/v1?hash=1", "/apis/batch/v1?hash=1"].map(|path| format!("{server}/openapi/v3{path}"));
        let files = [
            (urls[0].as_str(), index(&["api/v1", "apis/metrics/v1", "apis/batch/v1"]).to_string()),
            (&urls[1], group("/api/v1/pods", "Pod")),
            (&urls[2], group("/apis/batch/v1/jobs", "Job")),
        ];
        let tools = load(&files, json!({})).0.unwrap();
        assert_eq!(names(&tools), ["createPod", "createJob"]);
        assert_eq!(schema_of(&tools, "createJob")["properties"]["name"], json!({ "type": "string" }));
        assert_eq!(
            request(&tools, "createJob", json!({})).unwrap().url,
            format!("{server}/apis/batch/v1/jobs")
        );
        let [note] = &notes(&tools, DiagnosticCode::UnfetchedReference)[..] else { panic!() };
        assert!(note.starts_with("The tools of `apis/metrics/v1` are missing: Could not read"), "{note}");
    }
}

#[test]
fn it_leads_to_no_other_origin_and_with_no_document_it_fails() {
    let elsewhere = json!({ "paths": { "api": { "serverRelativeURL": "//other.test/api" } } });
    let (tools, asked) = load(&[("https://cluster.test/openapi/v3", elsewhere.to_string())], json!({}));
    assert!(tools.unwrap_err().to_string().contains("another origin"));
    assert_eq!(asked.len(), 1);
}

#[test]
fn one_that_was_saved_says_what_it_is() {
    assert!(refusal(&index(&["api/v1"]), json!({})).contains("Load it from its URL"));
}
