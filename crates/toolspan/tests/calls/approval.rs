use serde_json::json;
use toolspan::{CallOptions, Outcome, Reply, Step};

use crate::scenario::*;

fn unattended(options: serde_json::Value) -> Scenario {
    Scenario { approver: None, ..Scenario::shop(options) }
}

#[test]
fn a_pending_call_shows_the_exact_masked_request_that_another_process_then_sends() {
    let process =
        || unattended(json!({ "auth": { "token": "sk_live_123456" } })).given(json!({ "amount": 5 }));
    let pending = process().call("create", []);
    assert_eq!(pending.says("Nothing has been sent").result.outcome, Outcome::NeedsApproval);
    let shown = pending.result.request.unwrap();
    assert_eq!(shown.header("authorization"), Some("Bearer ***"));

    let mut sent = process().with(json!({ "approved": true })).call("create", [status(201)]).sent.remove(0);
    sent.headers.iter_mut().for_each(|(_, value)| *value = value.replace("sk_live_123456", "***"));
    assert!(sent == shown && sent.text() == r#"{"amount":5}"#);
}

#[test]
fn the_rule_decides_who_waits() {
    let waiting = |options| {
        let scenario = unattended(options);
        let waits =
            |tool: &&str| scenario.serve(tool, |_| status(204)).result.outcome == Outcome::NeedsApproval;
        ["list", "create", "clear", "revoke"].into_iter().filter(waits).collect::<Vec<_>>()
    };
    assert_eq!(waiting(json!({})), ["create", "clear", "revoke"]);
    assert_eq!(waiting(json!({ "require_approval": "all" })).len(), 4);
    assert_eq!(
        waiting(json!({ "require_approval": "none", "tools": { "list": { "require_approval": true } } })),
        ["list"]
    );
}

#[test]
fn a_denial_is_a_result_and_holds_for_a_read_too() {
    let by_approver = Scenario { approver: Some(false), ..Scenario::shop(json!({})) }.call("create", []);
    let by_program = Scenario::shop(json!({})).with(json!({ "approved": false })).call("list", []);
    assert!(by_program.proposals.is_empty());
    for run in [by_approver, by_program] {
        assert_eq!(run.says("was denied").result.outcome, Outcome::Denied);
    }
}

#[test]
fn the_approver_sees_repaired_arguments_once_however_often_the_request_is_sent() {
    let run = Scenario::shop(json!({}))
        .given(json!({ "amount": "150" }))
        .call("create", [status(429), status(201)]);
    let asked: Vec<_> =
        run.proposals.iter().map(|proposal| (&*proposal.tool, &*proposal.arguments)).collect();
    assert_eq!(asked, [("create", r#"{"amount":150}"#)]);
}

#[test]
fn no_argument_approves() {
    let run = unattended(json!({})).given(json!({ "approved": true })).call("create", []);
    assert_eq!(run.result.outcome, Outcome::InvalidArguments);
    let declared = Scenario::new(&listing(&["approved:boolean"]), json!({ "require_approval": "all" }));
    let run = Scenario { approver: None, ..declared }.given(json!({ "approved": true })).call("list", []);
    assert_eq!(run.result.outcome, Outcome::NeedsApproval);
}

#[test]
fn not_even_a_token_is_fetched_before_approval() {
    let auth =
        json!({ "client_id": "app", "client_secret": "hunter22", "token_url": "https://id.test/token" });
    let run = unattended(json!({ "auth": auth })).call("create", []);
    assert_eq!(run.result.request.unwrap().header("authorization"), Some("Bearer ***"));
}

#[test]
fn execute_asks_nobody() {
    let mut call = toolset(&shop(), json!({})).execute("clear", "{}", &CallOptions::default());
    assert!(matches!(call.resume(Reply::Continue, START), Ok(Step::Send(_))));
}
