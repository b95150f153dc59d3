//! Overlays in an AgentTool, and those of the program that loads it.

use serde_json::{Value, json};
use toolspan::manifest::{self, Resolution};
use toolspan::{Response, Toolset};

use crate::support::*;

fn overlay(actions: Value) -> Value {
    json!({ "overlay": "1.1.0", "actions": actions })
}

fn renaming(from: &str, to: &str) -> Value {
    overlay(
        json!([{ "target": format!("$..[?@.operationId == '{from}']"), "update": { "operationId": to } }]),
    )
}

fn corrected(tool: Value, overlays: Value) -> Value {
    with(tool, "spec.toolspan", json!({ "overlays": overlays }))
}

fn resolve(overlays: Value, answers: &[(&str, Response)]) -> (Resolution, usize) {
    let fetching = sourced(tool("pets", &[]), json!({ "endpointPath": "/spec" }));
    let (resolution, sent) =
        run(manifest::resolve(json!([corrected(fetching, overlays)]).to_string(), None), answers);
    (resolution.unwrap(), sent.len())
}

#[test]
fn a_programs_overlays_follow_those_of_the_one_api() {
    let pets = corrected(tool("pets", &["a"]), json!([renaming("a", "b")]));
    let given = json!({ "overlays": [renaming("b", "c")] });
    assert_eq!(names(&parse(std::slice::from_ref(&pets), given.clone()).unwrap()), ["c"]);
    assert!(refusal(&[pets, tool("toys", &["d"])], given).starts_with("The manifests have several APIs"));
}

#[test]
fn a_manifest_names_no_overlay_by_its_address() {
    for address in [json!("/etc/fix.yaml"), json!("https://fixes.test/a"), json!({ "address": "file:///a" })]
    {
        let pets = corrected(tool("pets", &["a"]), json!([address]));
        let (loaded, sent) = load("file:///pets", json!({}), &[("file:///pets", answer(200, pets))]);
        let message = loaded.unwrap_err().to_string();
        assert!(
            message.contains("must be the overlay itself") || message.contains("not an overlay"),
            "{message}"
        );
        assert!(sent.is_empty());
    }
}

#[test]
fn the_operator_stores_the_corrected_spec_and_names_what_has_stopped_matching() {
    let overlays = json!([renaming("a", "b"), renaming("b", "c"), renaming("a", "d")]);
    let (resolution, _) = resolve(overlays, &[("https://pets.test/spec", answer(200, spec(&["a"])))]);
    assert_eq!(
        resolution.message,
        "The spec gives 1 tool. The overlay's `$..[?@.operationId == 'a']` matches nothing"
    );
    let stored = resolution.stored.unwrap();
    assert!(!stored.contains("overlay"));
    let bot = agent("bot", json!([{ "toolRef": { "name": "pets" } }])).to_string();
    let open = |given| Toolset::from_cluster(&bot, &[Some(stored.as_bytes())], &options(&given), false);
    assert_eq!(names(&open(json!({})).unwrap()), ["c"]);
    assert!(open(json!({ "overlays": [renaming("c", "d")] })).is_err());
}

#[test]
fn an_overlay_makes_the_operator_fetch_nothing_more() {
    let fix = overlay(json!([{ "target": "$.paths", "update": { "/b": { "$ref": "/private.json" } } }]));
    let (resolution, sent) = resolve(json!([fix]), &[("https://pets.test/spec", answer(200, spec(&["a"])))]);
    assert_eq!((resolution.tools, sent), (1, 1));
    let wrong =
        resolve(json!([{ "actions": [] }]), &[("https://pets.test/spec", answer(200, spec(&["a"])))]).0;
    assert_eq!(wrong.reason, "InvalidManifest");
}
