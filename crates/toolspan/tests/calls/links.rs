//! Links in an answer that are the toolset's own operations.

use serde_json::{Value, json};
use toolspan::{Language, Toolset};

use crate::scenario::*;

fn read(id: &str, parameters: &[(&str, &str, Value)]) -> Value {
    let parameter = |(name, place, schema): &(&str, &str, Value)| json!({ "name": name, "in": place, "required": *place != "query", "schema": schema });
    json!({ "get": { "operationId": id, "parameters": parameters.iter().map(parameter).collect::<Vec<_>>() } })
}

fn jobs(options: Value) -> Toolset {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let list = json!({ "type": "array", "items": number });
    let version = json!({ "name": "X-Region", "in": "header", "schema": text });
    let mut spec = spec(json!({
        "/jobs": { "post": { "operationId": "start", "parameters": [version] }, "get": { "operationId": "list" } },
        "/jobs/{id}": read("get_job", &[("id", "path", text.clone()), ("steps", "query", list)]),
        "/jobs/latest": read("get_latest", &[]),
        "/jobs/{id}/cancel": read("cancel_job", &[("id", "path", text.clone())]),
        "/teams/{team}/runs/{number}.json": read("get_run", &[("team", "path", text.clone()), ("number", "path", number)]),
        "/regional/{id}": read("get_regional", &[("id", "path", text.clone()), ("X-Region", "header", text)]),
    }));
    spec["servers"][0]["url"] = "https://api.test/v1".into();
    toolset(&spec, options)
}

fn note_on(scenario: &Scenario, tool: &str, link: &str) -> String {
    scenario.call(tool, [answer(201, json!({})).with("Location", link)]).note()
}

fn call_for(tools: Toolset, link: &str) -> Option<String> {
    let note = note_on(&Scenario::of(tools), "start", link);
    Some(note.strip_prefix("To read what is at `location`, call ")?.strip_suffix('.')?.to_owned())
}

#[test]
fn a_location_names_its_tool_and_typed_arguments() {
    let calls = [
        ("https://api.test/v1/jobs/7", r#"`get_job` with {"id":"7"}"#),
        ("jobs/a%2Fb%20c?steps=1&steps=2", r#"`get_job` with {"id":"a/b c","steps":[1,2]}"#),
        ("/v1/jobs/latest", "`get_latest` with {}"),
        ("/v1/teams/red/runs/12.json", r#"`get_run` with {"team":"red","number":12}"#),
    ];
    for (link, call) in calls {
        assert_eq!(call_for(jobs(json!({})), link).as_deref(), Some(call));
    }
}

#[test]
fn a_link_that_no_read_would_request_names_none() {
    let links = [
        "https://other.test/v1/jobs/7",
        "http://api.test/v1/jobs/7",
        "/v2/jobs/7",
        "/v1/jobs/7/log",
        "/v1/jobs/7?signature=s",
        "/v1/jobs/7/cancel",
        "/v1/teams/red/runs/first.json",
        "/v1/regional/7",
    ];
    for link in links {
        assert_eq!(call_for(jobs(json!({})), link), None, "{link}");
    }
}

#[test]
fn only_a_tool_that_the_toolset_shows_is_named() {
    let all = jobs(json!({}));
    assert!(call_for(all.clone(), "/v1/jobs/7").is_some());
    let writes = all.select(&Language::Rust.read(r#"{"methods":["POST"]}"#).unwrap()).unwrap();
    assert_eq!(call_for(writes, "/v1/jobs/7"), None);
}

#[test]
fn a_link_must_agree_with_the_pins() {
    for options in [json!({ "pins": { "team": "red" } }), json!({ "from_context": { "team": "team" } })] {
        let scenario = Scenario::of(jobs(options)).with(json!({ "context": { "team": "red" } }));
        let note = note_on(&scenario, "start", "/v1/teams/red/runs/12.json");
        assert!(note.ends_with(r#"`get_run` with {"number":12}."#), "{note}");
        assert_eq!(note_on(&scenario, "start", "/v1/teams/blue/runs/12.json"), "");
    }
}

#[test]
fn a_credential_in_a_link_is_left_to_the_call() {
    let tools = jobs(json!({ "auth": { "value": "key-0123456789", "param": "key" } }));
    assert_eq!(
        call_for(tools.clone(), "/v1/jobs/7?key=key-0123456789").unwrap(),
        r#"`get_job` with {"id":"7"}"#
    );
    assert_eq!(call_for(tools, "/v1/jobs/key-0123456789"), None);
}

#[test]
fn a_required_header_is_taken_from_the_call() {
    let scenario = Scenario::of(jobs(json!({}))).given(json!({ "X_Region": "eu" }));
    assert!(note_on(&scenario, "start", "/v1/regional/7").contains(r#"{"id":"7","X_Region":"eu"}"#));
}

#[test]
fn on_demand_it_names_the_tool_that_runs_reads() {
    let tools = jobs(json!({ "prefix": "ci" }));
    for (front, runner) in
        [(tools.on_demand(), "ci_call_tool"), (tools.on_demand_with_read_tool(), "ci_call_read_tool")]
    {
        let scenario = Scenario::of(front.unwrap()).given(json!({ "name": "ci_start" }));
        let note = note_on(&scenario, "ci_call_tool", "/v1/jobs/7");
        assert!(
            note.ends_with(&format!(r#"`{runner}` with {{"name":"ci_get_job","arguments":{{"id":"7"}}}}."#)),
            "{note}"
        );
    }
}

#[test]
fn a_job_is_named_once_with_any_body_and_beside_an_error() {
    for response in
        [status(202), content("text/plain", "Accepted"), answer(409, json!({ "message": "It runs" }))]
    {
        let response = response.with("Operation-Location", "/v1/jobs/7").with("Location", "/v1/jobs/7");
        let run = Scenario::of(jobs(json!({}))).call("start", [response]);
        run.says(r#"To see how the job stands, call `get_job` with {"id":"7"}."#);
        assert_eq!(run.result.text.matches("get_job").count(), 1);
    }
}

#[test]
fn a_next_link_to_another_operation_names_it() {
    let page = ok(json!({ "records": [{ "id": 1 }], "nextRecordsUrl": "/v1/jobs/01g-2000" }));
    let run = Scenario::of(jobs(json!({ "queries": false }))).call("list", [page]);
    assert!(run.note().ends_with(r#"For more, call `get_job` with {"id":"01g-2000"}."#), "{}", run.note());
}
