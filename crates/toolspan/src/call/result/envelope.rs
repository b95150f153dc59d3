//! Failures that an API reports with status 200, as Slack, JSON-RPC and GraphQL do.

use crate::Tool;
use crate::call::pages::fold;
use crate::json::Node;

const FLAGS: [&str; 4] = ["ok", "success", "issuccess", "successful"];
const STATES: [&str; 3] = ["status", "stat", "result"];
/// Not `failed`, which is what a job is that has been read with success.
const FAILED_STATES: [&str; 4] = ["error", "fail", "failure", "nok"];
const ERRORS: [&str; 5] = ["error", "errors", "errcode", "errorcode", "errormessage"];
/// The starts of names.
const REMARKS: [&str; 6] = ["err", "message", "msg", "reason", "detail", "description"];
/// What else an envelope may have. Those from `warning` on are Slack's.
const TRAPPINGS: [&str; 19] = [
    "code",
    "statuscode",
    "type",
    "meta",
    "requestid",
    "traceid",
    "timestamp",
    "retryafter",
    "jsonrpc",
    "extensions",
    "warning",
    "warnings",
    "responsemetadata",
    "needed",
    "provided",
    "reqmethod",
    "arg",
    "args",
    "callstack",
];
/// An operation with such a word checks or keeps something else, whose errors are what was asked for.
const REPORTING: [&str; 5] = ["error", "valid", "verif", "lint", "health"];

/// What one member at the top of an answer is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    SaysSuccess,
    SaysFailure,
    Error,
    Remark,
    Trapping,
    /// It names a record.
    Identity,
    Content,
}

/// Whether `body` is the API's envelope for a failure, and not a record that has a field of such a name.
pub(in crate::call) fn reports_failure(body: &Node, tool: &Tool) -> bool {
    let is_rpc = body.get("jsonrpc").is_some();
    let mut roles = Vec::new();
    for (key, value) in body.entries() {
        match role(&fold(key), value) {
            Role::Identity if is_rpc => {}
            Role::Identity | Role::SaysSuccess => return false,
            role => roles.push(role),
        }
    }
    let has = |role| roles.contains(&role);
    if !has(Role::SaysFailure) && !has(Role::Error) {
        return false;
    }
    let operation = [tool.path(), tool.id()].concat().to_ascii_lowercase();
    if REPORTING.iter().any(|word| operation.contains(word)) {
        return has(Role::SaysFailure) && has(Role::Error) && !has(Role::Content);
    }
    if starts_with_error_code(body) {
        return true;
    }
    let is_explained = has(Role::Error) || has(Role::Remark);
    // A write that says it has failed is believed sooner, since nothing else could be meant.
    if tool.effect().writes && has(Role::SaysFailure) {
        is_explained || !has(Role::Content)
    } else {
        is_explained && !has(Role::Content)
    }
}

/// Slack's `{"ok": false, "error": "not_in_channel"}` may go on with any member.
fn starts_with_error_code(body: &Node) -> bool {
    let [(flag, Node::Bool(false)), (key, Node::String(code)), ..] = body.entries() else { return false };
    flag == "ok" && key == "error" && code.contains('_') && !code.contains(' ')
}

fn role(name: &str, value: &Node) -> Role {
    let is_failed_state = |state: &str| FAILED_STATES.iter().any(|failed| failed.eq_ignore_ascii_case(state));
    match value.as_flag() {
        Some(true) if FLAGS.contains(&name) => Role::SaysSuccess,
        Some(false) if FLAGS.contains(&name) => Role::SaysFailure,
        _ if STATES.contains(&name) && value.as_str().is_some_and(is_failed_state) => Role::SaysFailure,
        _ if *value == Node::Null || TRAPPINGS.contains(&name) => Role::Trapping,
        _ if ERRORS.contains(&name) && is_error(name, value) => Role::Error,
        _ if REMARKS.iter().any(|start| name.starts_with(start)) => {
            if is_empty(value) {
                Role::Trapping
            } else {
                Role::Remark
            }
        }
        _ if name == "status" && value.as_f64().is_some() => Role::Trapping,
        _ if matches!(name, "id" | "uuid" | "name") => Role::Identity,
        // GraphQL has null for each field that has failed.
        _ if name == "data" && is_hollow(value) => Role::Trapping,
        _ => Role::Content,
    }
}

/// `"errors": 3` is a count, `"error": 0.2` a measurement, and some APIs write a success as `"error": "ok"`.
fn is_error(name: &str, value: &Node) -> bool {
    let is_fine =
        |text: &str| ["0", "200", "ok", "none", "success"].iter().any(|fine| fine.eq_ignore_ascii_case(text));
    let is_quantity = value.as_f64().is_some() && !name.ends_with("code");
    !is_empty(value) && !is_quantity && !value.spelling().is_some_and(|text| is_fine(&text))
}

fn is_empty(value: &Node) -> bool {
    value.clone().if_any().is_none()
}

fn is_hollow(value: &Node) -> bool {
    is_empty(value)
        || value.as_object().is_some_and(|members| members.iter().all(|(_, member)| *member == Node::Null))
}
