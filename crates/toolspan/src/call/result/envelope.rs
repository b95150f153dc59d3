//! Failures that an API reports with status 200, as Slack, JSON-RPC and GraphQL do.

use heck::ToSnakeCase;

use crate::Tool;
use crate::json::Node;
use crate::machine::Response;
use crate::spelling::fold;

const FLAGS: [&str; 5] = ["ok", "success", "issuccess", "successful", "response"];
const STATES: [&str; 3] = ["status", "stat", "result"];
/// Not `failed`, which is what a job is that has been read with success. The last four are Google Maps'.
const FAILED_STATES: [&str; 8] =
    ["error", "fail", "failure", "nok", "requestdenied", "invalidrequest", "overquerylimit", "unknownerror"];
const ERROR_PARTS: [&str; 3] = ["errcode", "errorcode", "errormessage"];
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
const CHECKS: [&str; 7] = ["validate", "validation", "verify", "lint", "health", "healthz", "healthcheck"];
/// In a read of one of these, a failed `status` or a list of `errors` is that of something else.
const REPORTS: [&str; 3] = ["status", "report", "errors"];

/// What one member at the top of an answer is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    SaysSuccess,
    FalseFlag,
    FailedState,
    Error,
    /// The code or the message of one, which some APIs fill in for a success too.
    ErrorPart,
    /// It says that those parts stand for no error.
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
    let says_failure = has(Role::FalseFlag) || has(Role::FailedState);
    let has_error = has(Role::Error) || (has(Role::ErrorPart) && (says_failure || !has(Role::Reassurance)));
    if has(Role::SaysSuccess) || (!says_failure && !has_error) {
        return false;
    } else if has(Role::Identity) && !is_rpc(body, tool) {
        return writes && starts_with_error_code(body);
    }
    let has_content = has(Role::Content) || has(Role::Data);
    if is_check(tool) {
        let has_error_code = body.get("error").is_some_and(|error| error.get("code").is_some());
        return has_error && (says_failure || has_error_code) && !has_content;
    } else if is_report(tool) && !has(Role::FalseFlag) && body.get("error").is_none() {
        return false;
    }
    let is_explained = has_error || has(Role::Remark);
    // A write that says it has failed is believed sooner, unless that is the state of a record that it made.
    if writes && says_failure && (has(Role::FalseFlag) || response.status != Some(201)) {
        return is_explained || !has(Role::Content);
    }
    starts_with_error_code(body) || ((is_explained || has(Role::Description)) && !has_content)
}

/// The `id` of JSON-RPC is the request's. Version 1 does not name itself.
fn is_rpc(body: &Node, tool: &Tool) -> bool {
    let is_first_version = body.entries().len() == 3 && body.get("result") == Some(&Node::Null);
    body.get("jsonrpc").is_some() || (is_first_version && tool.method() == "POST")
}

fn is_check(tool: &Tool) -> bool {
    let (resource, name) = (resource(tool), tool.id().to_snake_case());
    resource.split('_').chain(name.split('_').take(1)).any(|word| CHECKS.contains(&word))
}

fn is_report(tool: &Tool) -> bool {
    !tool.effect().writes && resource(tool).rsplit('_').next().is_some_and(|last| REPORTS.contains(&last))
}

/// The last segment of its path that is no id, in snake case.
fn resource(tool: &Tool) -> String {
    let is_name = |segment: &&str| segment.contains(char::is_alphabetic) && !segment.starts_with('{');
    tool.path().rsplit('/').find(is_name).unwrap_or_default().to_snake_case()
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
                Role::FalseFlag
            }
        }
        _ if STATES.contains(&name) && value.as_str().map(fold).is_some_and(is_failed) => Role::FailedState,
        _ if TRAPPINGS.contains(&name) => Role::Trapping,
        // An envelope has no blank text but in the place of its remarks and its data.
        _ if value.as_str() == Some("") && !is_remark && !matches!(name, "data" | "result") => Role::Content,
        _ if is_empty(value) => Role::Trapping,
        _ if is_remark && is_no_error(value) => Role::Reassurance,
        "error" | "errors" if !is_quantity(name, value) => Role::Error,
        _ if ERROR_PARTS.contains(&name) => Role::ErrorPart,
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
