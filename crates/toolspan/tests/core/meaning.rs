//! What a case cannot say about a request: what the model is told, and what holds for any value.

use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use toolspan::{Dialect, Toolset};

use crate::support::{parse, request, spec};

const MERGE: &str = "application/merge-patch+json";

fn patching(media_type: &str, options: Value) -> Toolset {
    let schema = json!({ "type": "object", "properties": { "note": { "type": "string" } } });
    let body = json!({ "content": { media_type: { "schema": schema } } });
    let patch = json!({ "operationId": "run", "summary": "Edit a thing", "requestBody": body });
    parse(&spec(json!({ "/thing": { "patch": patch } })), options)
}

#[test]
fn the_model_is_told_what_a_patch_does_to_a_list() {
    let told = |media_type, options| patching(media_type, options).tools()[0].description().to_owned();
    assert_eq!(told("application/json", json!({})), "Edit a thing");
    assert!(told("application/strategic-merge-patch+json", json!({})).contains("are merged"));
    let long = json!({ "tools": { "run": { "description": "Edit it. ".repeat(200) } } });
    for options in [json!({}), json!({ "detail": "compact" }), long] {
        let description = told(MERGE, options);
        assert!(description.ends_with("a list replaces the whole list.") && description.len() <= 1024);
    }
}

fn taking_name(path: &str, description: &str) -> Toolset {
    let name =
        json!({ "name": "name", "in": "path", "description": description, "schema": { "type": "string" } });
    parse(&spec(json!({ path: { "get": { "operationId": "run", "parameters": [name] } } })), json!({}))
}

/// None if the value is refused.
fn path_for(tools: &Toolset, name: &str) -> Option<String> {
    let url = request(tools, "run", json!({ "name": name })).ok()?.url;
    Some(url.strip_prefix("https://api.test").unwrap().to_owned())
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

const AWKWARD: &str = "(a|/|\\.|%2e|%2F|%25|%|:|'|\\?|#|\\\\|;){1,6}";

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_resource_name_keeps_its_shape(id in AWKWARD) {
        let tools = taking_name("/v1/{name}", "Format: projects/{project}/topics/{topic}");
        if let Some(path) = path_for(&tools, &format!("projects/p/topics/{id}")) {
            let last = path.strip_prefix("/v1/projects/p/topics/").unwrap();
            prop_assert!(!last.contains(['/', ':', '?', '#']), "{path}");
            prop_assert_eq!(decoded(last), id);
        }
    }

    #[test]
    fn an_encoded_value_stays_in_its_segment(name in AWKWARD) {
        if let Some(path) = path_for(&taking_name("/files/{name}/raw", "URL-encoded path"), &name) {
            let sent = path.strip_prefix("/files/").unwrap().strip_suffix("/raw").unwrap();
            prop_assert!(!sent.contains('/') && !decoded(sent).split('/').any(|step| step == ".."), "{path}");
            prop_assert!([name.clone(), decoded(&name)].contains(&decoded(sent)), "{path}");
        }
    }

    #[test]
    fn an_odata_string_reads_back_as_it_was_given(name in AWKWARD) {
        let path = decoded(&path_for(&taking_name("/Shops('{name}')", ""), &name).unwrap());
        let literal = path.strip_prefix("/Shops('").unwrap().strip_suffix("')").unwrap();
        prop_assert_eq!(literal, name.replace('\'', "''"));
    }
}

#[test]
fn a_merge_patch_is_never_strict_where_an_unused_member_is_null() {
    let is_strict = |media_type, detail| {
        let definitions =
            patching(media_type, json!({ "detail": detail })).definitions(Dialect::Openai, true);
        definitions.contains(r#""strict":true"#)
    };
    for detail in ["full", "compact"] {
        assert!(is_strict("application/json", detail) && !is_strict(MERGE, detail));
    }
}
