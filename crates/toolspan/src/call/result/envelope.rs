//! Failures that an API reports with status 200, as Slack, JSON-RPC and GraphQL do.

use heck::ToSnakeCase;

use crate::Tool;
use crate::call::Response;
use crate::call::pages::fold;
use crate::json::Node;

const FLAGS: [&str; 5] = ["ok", "success", "issuccess", "successful", "response"];
const STATES: [&str; 3] = ["status", "stat", "result"];
/// Not `failed`, which is what a job is that has been read with success. The last four are Google Maps'.
const FAILED_STATES: [&str; 8] =
    ["error", "fail", "failure", "nok", "requestdenied", "invalidrequest", "overquerylimit", "unknownerror"];
const ERRORS: [&str; 5] = ["error", "errors", "errcode", "errorcode", "errormessage"];
/// What some APIs write in the place of an error when there is none.
const NO_ERRORS: [&str; 6] = ["200", "ok", "none", "success", "false", "noerror"];
/// The starts of names.
const REMARKS: [&str; 5] = ["err", "message", "msg", "reason", "detail"];
/// What else an envelope may have. Those from `warning` on are Slack's.
const TRAPPINGS: [&str; 24] = [
    "code",
    "statuscode",
    "type",
    "meta",
    "path",
    "documentationurl",
    "requestid",
    "traceid",
    "correlationid",
    "servedby",
    "timestamp",
    "retryafter",
    "parameters",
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
/// An operation that does this, or is at a path that ends so, checks something else. Its errors are the answer.
const CHECKS: [&str; 6] = ["validate", "validation", "verify", "lint", "health", "healthz"];
/// Likewise, a read of one of these.
const REPORTS: [&str; 7] = ["error", "errors", "status", "report", "logs", "runs", "healthcheck"];

/// What one member at the top of an answer is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    SaysSuccess,
    SaysFailure,
    Error,
    /// It says that what stands in the place of an error is none.
    Reassurance,
    Remark,
    /// A remark in an envelope, and content in a record.
    Description,
    /// Where JSend and WordPress put the reason for a failure, and others their content.
    Data,
    Trapping,
    /// It names a record.
    Identity,
    Content,
}

/// Whether `body` is the API's envelope for a failure, and not a record that has a field of such a name.
pub(in crate::call) fn reports_failure(body: &Node, response: &Response, tool: &Tool) -> bool {
    let writes = tool.effect().writes;
    let roles: Vec<Role> =
        body.entries().iter().map(|(key, value)| role(&fold(key), value, writes)).collect();
    let has = |role| roles.contains(&role);
    let has_error = has(Role::Error) && (has(Role::SaysFailure) || !has(Role::Reassurance));
    if has(Role::SaysSuccess) || (!has(Role::SaysFailure) && !has_error) {
        return false;
    } else if has(Role::Identity) && !is_rpc(body, tool) {
        return writes && starts_with_error_code(body);
    }
    let has_content = has(Role::Content) || has(Role::Data);
    if is_about_failures(tool) {
        let is_refusal = has(Role::SaysFailure) || error_code(body).is_some();
        return has_error && is_refusal && !has_content;
    }
    let is_explained = has_error || has(Role::Remark);
    // A write that says it has failed is believed sooner, since nothing else could be meant, unless it made a record.
    if writes && has(Role::SaysFailure) && response.status != Some(201) {
        return is_explained || !has(Role::Content);
    }
    starts_with_error_code(body) || ((is_explained || has(Role::Description)) && !has_content)
}

/// The `id` of JSON-RPC is the request's. Version 1 does not name itself.
fn is_rpc(body: &Node, tool: &Tool) -> bool {
    let is_first_version = body.entries().len() == 3 && body.get("result") == Some(&Node::Null);
    body.get("jsonrpc").is_some() || (is_first_version && tool.method() == "POST")
}

fn error_code(body: &Node) -> Option<&Node> {
    body.get("error")?.get("code")
}

fn is_about_failures(tool: &Tool) -> bool {
    let names_a_thing = |segment: &&str| segment.contains(char::is_alphabetic) && !segment.starts_with('{');
    let resource = tool.path().rsplit('/').find(names_a_thing).unwrap_or_default().to_snake_case();
    let name = tool.id().to_snake_case();
    let mut words = resource.split('_').chain(name.split('_').take(1));
    let last = resource.rsplit('_').next().unwrap_or_default();
    words.any(|word| CHECKS.contains(&word)) || (!tool.effect().writes && REPORTS.contains(&last))
}

/// Slack's `{"ok": false, "error": "not_in_channel"}` may go on with any member.
fn starts_with_error_code(body: &Node) -> bool {
    let [(flag, Node::Bool(false)), (key, Node::String(code)), ..] = body.entries() else { return false };
    flag == "ok" && key == "error" && code.contains('_') && !code.contains(' ')
}

fn role(name: &str, value: &Node, writes: bool) -> Role {
    let is_failed = |state: String| FAILED_STATES.contains(&state.as_str()) || (writes && state == "failed");
    let is_remark = REMARKS.iter().any(|start| name.starts_with(start));
    match name {
        _ if FLAGS.contains(&name)
            && let Some(flag) = flag(name, value) =>
        {
            if flag {
                Role::SaysSuccess
            } else {
                Role::SaysFailure
            }
        }
        _ if STATES.contains(&name) && value.as_str().map(fold).is_some_and(is_failed) => Role::SaysFailure,
        _ if TRAPPINGS.contains(&name) || is_empty(value) => Role::Trapping,
        _ if is_remark && is_no_error(value) => Role::Reassurance,
        _ if ERRORS.contains(&name) && !is_quantity(name, value) => Role::Error,
        _ if is_remark => Role::Remark,
        "description" => Role::Description,
        "status" if value.as_f64().is_some() => Role::Trapping,
        "id" | "uuid" | "name" => Role::Identity,
        // GraphQL has null for each field that has failed.
        "data" if value.as_object().is_some_and(|all| all.iter().all(|(_, field)| *field == Node::Null)) => {
            Role::Trapping
        }
        "data" => Role::Data,
        _ => Role::Content,
    }
}

/// Only `success` is written as a number too; `"ok": 0` may be a count.
fn flag(name: &str, value: &Node) -> Option<bool> {
    match (name, value.as_number()) {
        ("success", Some("0")) => Some(false),
        ("response", _) if value.as_str().is_none() => None,
        _ => value.as_flag(),
    }
}

fn is_no_error(value: &Node) -> bool {
    match value.spelling() {
        Some(text) => text.bytes().all(|digit| digit == b'0') || NO_ERRORS.contains(&fold(&text).as_str()),
        None => value
            .as_object()
            .is_some_and(|all| all.iter().all(|(_, part)| is_empty(part) || is_no_error(part))),
    }
}

/// `"errors": 3` is a count, and `"error": 0.2` a measurement.
fn is_quantity(name: &str, value: &Node) -> bool {
    value.as_f64().is_some_and(|number| name == "errors" || number.fract() != 0.0)
}

fn is_empty(value: &Node) -> bool {
    *value == Node::Null
        || value.as_str() == Some("")
        || (value.is_container() && value.clone().if_any().is_none())
}
