//! When an MCP client's answer counts. The hosts' suites check the messages, in tests/mcp-messages.json.

use serde_json::{Value, json};
use toolspan::Request;
use toolspan::mcp::{ApprovalRound, ApprovalStep, ToolResult};

/// The body's end is past what the question shows.
fn request(tenant: &str, last_byte: u8) -> Request {
    Request {
        method: "POST".into(),
        url: "https://notes.test/notes".into(),
        headers: vec![("x-tenant".into(), tenant.into())],
        body: Some([vec![b'a'; 20_000], vec![last_byte]].concat().into()),
    }
}

fn first_round() -> ApprovalRound {
    ApprovalRound {
        tool: "write".into(),
        request: request("one", 0xfe),
        caller: Some("ada".into()),
        capabilities: json!({ "elicitation": {} }),
        ticket: None,
        responses: Value::Null,
        nonce: "first".into(),
        now: 1000.0,
        waiver: "--yes".into(),
    }
}

fn answering(answer: Value) -> ApprovalRound {
    let ApprovalStep::Ask { ticket, .. } = first_round().step() else { panic!("it did not ask") };
    let responses = json!({ "approval": answer });
    ApprovalRound { ticket: Some(ticket), responses, nonce: "second".into(), now: 1600.0, ..first_round() }
}

#[test]
fn only_accept_approves() {
    for (action, is_yes) in [("accept", true), ("decline", false), ("cancel", false), ("ACCEPT", false)] {
        let step = answering(json!({ "action": action })).step();
        let ApprovalStep::Answered { approved, ticket_id, expires, .. } = step else { panic!("{step:?}") };
        assert_eq!((approved, ticket_id.as_str(), expires), (is_yes, "first", 1600.0));
    }
}

#[test]
fn an_answer_to_anything_else_is_asked_for_again() {
    let accepted = || answering(json!({ "action": "accept" }));
    for (what, round) in [
        ("another tool", ApprovalRound { tool: "other".into(), ..accepted() }),
        ("another caller", ApprovalRound { caller: Some("bob".into()), ..accepted() }),
        ("another header", ApprovalRound { request: request("two", 0xfe), ..accepted() }),
        ("a byte that is not shown", ApprovalRound { request: request("one", 0xff), ..accepted() }),
        ("too late", ApprovalRound { now: 1600.5, ..accepted() }),
        ("no ticket", ApprovalRound { ticket: None, ..accepted() }),
        ("a damaged ticket", ApprovalRound { ticket: Some("{".into()), ..accepted() }),
        ("no responses", ApprovalRound { responses: json!([1]), ..accepted() }),
        ("no action", answering(json!(true))),
    ] {
        assert!(matches!(round.step(), ApprovalStep::Ask { .. }), "{what}");
    }
}

#[test]
fn audio_that_is_too_long_is_told_as_text() {
    for (length, kind) in [(3_750_000, "audio"), (3_750_001, "text")] {
        let (bytes, media_type) = (vec![0; length], Some("audio/wav".into()));
        let result = ToolResult { ok: true, text: "a note".into(), media_type, bytes: Some(&bytes) };
        assert_eq!(result.to_json()["content"][0]["type"], kind);
    }
}
