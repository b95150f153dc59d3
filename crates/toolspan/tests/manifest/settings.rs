//! Settings for one tool in an AgentTool, and pins for a whole Agent.

use serde_json::{Value, json};
use toolspan::{FindingCode, Result, Source, Toolset, manifest};

use crate::support::*;

fn pets(settings: Value) -> Value {
    let content = json!({
        "application/json": { "schema": { "properties": { "name": { "type": "string" } } } },
        "application/vnd.v2+json": { "schema": { "properties": { "tenantId": { "type": "string" } } } },
    });
    let mut spec = spec(&["list"]);
    spec["paths"]["/find"] =
        json!({ "post": { "operationId": "find", "requestBody": { "content": content } } });
    with(sourced(tool("pets", &[]), json!({ "value": spec })), "spec.toolspan.tools.find", settings)
}

fn bot(toolspan: Value) -> Value {
    let tools = json!([{ "toolRef": { "name": "pets" } }, { "toolRef": { "name": "toys" } }]);
    with(agent("bot", tools), "spec.toolspan", toolspan)
}

fn from_file(resources: &[Value], given: Value) -> Result<Toolset> {
    load("file:///a", given, &[("file:///a", answer(200, stream(resources)))]).0
}

fn stored(tool: &Value) -> String {
    run(manifest::resolve(json!([tool]).to_string(), None), &[]).0.unwrap().stored.unwrap()
}

#[test]
fn a_tools_settings_hold_in_a_file_and_in_what_the_operator_stores() {
    let pets = pets(
        json!({ "effect": "read", "mediaType": "application/vnd.v2+json", "headers": { "X-A": "1" }, "validate": false }),
    );
    let in_cluster = Toolset::from_cluster(
        &bot(Value::Null).to_string(),
        &[Some(stored(&pets).as_bytes()), None],
        &options(&json!({})),
        false,
    );
    for tools in [from_file(&[pets], json!({})).unwrap(), in_cluster.unwrap()] {
        let find = tools.get("find").unwrap();
        assert!(!find.requires_approval() && find.input_schema().contains("tenantId"));
        let sent = tools.request("find", r#"{"more": 1}"#, &Default::default()).unwrap().request;
        assert_eq!(
            ["content-type", "x-a"].map(|name| header(&sent, name).unwrap()),
            ["application/vnd.v2+json", "1"]
        );
    }
}

#[test]
fn manifests_that_are_not_trusted_waive_no_approval_and_read_no_context() {
    assert!(
        parse(&[pets(json!({ "effect": "read" }))], json!({}))
            .unwrap()
            .get("find")
            .unwrap()
            .requires_approval()
    );
    let by_program = parse(&[pets(json!({}))], json!({ "tools": { "find": { "effect": "read" } } })).unwrap();
    assert!(!by_program.get("find").unwrap().requires_approval());
    let agent =
        [pets(json!({})), tool("toys", &["play"]), bot(json!({ "fromContext": { "tenant": "token" } }))];
    for resources in [&agent[..], &[pets(json!({ "headers": { "X-A": "{{token}}" } }))]] {
        assert!(refusal(resources, json!({})).contains("reads a call's context"));
    }
}

#[test]
fn a_credential_in_a_tools_header_stands_in_no_manifest_and_reaches_no_second_api() {
    let secret = json!({ "headers": { "Authorization": "Bearer 51c7e9a0b3" } });
    let message = refusal(&[pets(secret.clone())], json!({}));
    assert!(
        message.contains("`spec.toolspan.tools.find.headers.Authorization` holds a credential"),
        "{message}"
    );
    let both = [pets(json!({})), tool("toys", &["list"])];
    assert!(refusal(&both, json!({ "tools": { "list": secret } })).contains("would go to all"));
    let tools = parse(&both, json!({ "tools": { "toys_list": secret } })).unwrap();
    let has_it = |name| header(&request(&tools, name), "authorization").is_some();
    assert_eq!(["pets_list", "toys_list"].map(has_it), [false, true]);
}

#[test]
fn an_agents_pins_hold_for_all_its_apis_under_the_programs() {
    let resources = [pets(json!({})), tool("toys", &["play"]), bot(json!({ "pins": { "tenant": "acme" } }))];
    let (pets, toys) = (stored(&resources[0]), stored(&resources[1]));
    for (given, tenant) in [(json!({}), "acme"), (json!({ "pins": { "tenant": "own" } }), "own")] {
        let all = [Some(pets.as_bytes()), Some(toys.as_bytes())];
        let in_cluster = Toolset::from_cluster(&resources[2].to_string(), &all, &options(&given), false);
        for tools in [from_file(&resources, given).unwrap(), in_cluster.unwrap()] {
            let urls = ["list", "play"].map(|name| request(&tools, name).url);
            assert_eq!(
                urls,
                [
                    format!("https://pets.test/list?tenant={tenant}"),
                    format!("https://toys.test/play?tenant={tenant}")
                ]
            );
        }
    }
}

#[test]
fn a_slip_in_an_agents_pins_is_named() {
    let misplaced = with(bot(Value::Null), "spec.pins", json!({ "tenant": "a" }));
    for (agent, cause) in [
        (bot(json!({ "pins": { "tenat": "a" } })), "`spec.toolspan` pins `tenat`, which matches no argument"),
        (bot(json!({ "pin": {} })), "`spec.toolspan.pin` is unknown"),
        (misplaced, "`spec.pins` belongs under `spec.toolspan`"),
    ] {
        let message = refusal(&[pets(json!({})), tool("toys", &["play"]), agent], json!({}));
        assert!(message.contains(cause), "{message}");
    }
    let for_missing_tools = bot(json!({ "pins": { "size": "a" } })).to_string();
    let pets = stored(&pets(json!({})));
    assert!(
        Toolset::from_cluster(
            &for_missing_tools,
            &[Some(pets.as_bytes()), None],
            &options(&json!({})),
            false
        )
        .is_ok()
    );
}

#[test]
fn check_names_a_tool_that_leaves_the_argument_open() {
    let pets = pets(json!({ "mediaType": "application/vnd.v2+json" }));
    let text = stream(&[pets, tool("toys", &["play"]), bot(json!({ "pins": { "tenant": "acme" } }))]);
    for given in [json!({}), json!({ "agent": "bot" })] {
        let findings = run(toolspan::check(Source::Text(text.clone()), options(&given)), &[]).0.unwrap();
        let open = findings.iter().filter(|finding| finding.code == FindingCode::UnpinnedArgument);
        assert_eq!(
            open.map(|finding| finding.message.as_str()).collect::<Vec<_>>(),
            ["The agent `bot` pins `tenant`, but its tool `find` lets the model choose `tenantId`"]
        );
    }
}
