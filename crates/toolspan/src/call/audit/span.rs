//! A call as a span, by OpenTelemetry's semantic conventions for GenAI tools and for MCP.
//!
//! Only what the spec or the program has named goes in: no argument, no URL and nothing of an answer.

use serde::Serialize;
use serde_json::{Value, json};

use crate::machine::AuditRecord;
use crate::tool::Tool;

const OPERATION: &str = "execute_tool";
const MCP_METHOD: &str = "tools/call";
const INVALID_PARAMS: &str = "-32602";
/// A client chooses these texts.
const CLIENT_TEXT_BYTES: usize = 128;

/// What a host tells its tracer.
#[derive(Debug, Default, Serialize)]
pub struct Span {
    /// Empty at the end, when it has one already.
    pub name: String,
    /// Each is text or an integer.
    pub attributes: Vec<(&'static str, Value)>,
    /// Its status is `ERROR`.
    pub failed: bool,
}

/// The `tools/call` that a server answers.
#[derive(Debug, Default)]
pub struct McpRequest {
    /// The JSON-RPC id.
    pub id: String,
    /// The revision of MCP.
    pub version: Option<String>,
    /// It came by HTTP, and not by stdio.
    pub is_http: bool,
    /// It was answered with a question, which the client returns to in a request of its own.
    pub has_asked: bool,
}

impl Span {
    /// Null is left out.
    fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.attributes.push((key, value));
        }
    }
}

/// Without `tool`, the name is a model's own text, which stays out.
pub(super) fn start(record: &AuditRecord, tool: Option<&Tool>, request: Option<&McpRequest>) -> Span {
    let operation = if request.is_some() { MCP_METHOD } else { OPERATION };
    let name = tool.map_or_else(|| operation.to_owned(), |tool| format!("{operation} {}", tool.name()));
    let mut span = Span { name, ..Span::default() };
    span.set("gen_ai.operation.name", OPERATION);
    span.set("gen_ai.tool.name", tool.map(Tool::name));
    span.set("gen_ai.tool.type", "function");
    span.set("gen_ai.agent.name", record.agent.as_deref());
    span.set("http.request.method", record.method.as_deref());
    span.set("url.template", tool.filter(|_| record.method.is_some()).map(Tool::path));
    span.set("toolspan.call.id", record.id.as_str());
    if let Some(McpRequest { id, version, is_http, .. }) = request {
        let short = |text: &String| text[..text.floor_char_boundary(CLIENT_TEXT_BYTES)].to_owned();
        span.set("mcp.method.name", MCP_METHOD);
        span.set("mcp.protocol.version", version.as_ref().map(short));
        span.set("jsonrpc.request.id", short(id));
        span.set("network.transport", if *is_http { "tcp" } else { "pipe" });
        span.set("network.protocol.name", is_http.then_some("http"));
    }
    span
}

pub(super) fn end(
    record: &AuditRecord,
    server: Option<&(String, u16)>,
    request: Option<&McpRequest>,
) -> Span {
    let mut span = Span::default();
    span.set("toolspan.outcome", record.outcome.as_str());
    span.set("toolspan.decision", json!(record.decision));
    span.set("http.response.status_code", record.status);
    // On a server's span these would name the MCP server itself.
    if let Some((address, port)) = server.filter(|_| request.is_none()) {
        span.set("server.address", address.as_str());
        span.set("server.port", *port);
    }
    let cause = record.reason.as_deref().unwrap_or(&record.outcome);
    let error = match (request, cause) {
        (_, "ok") | (None, "needs_approval" | "denied") => None,
        (Some(McpRequest { has_asked: true, .. }), _) => None,
        // The conventions count it as the client's mistake.
        (Some(_), "unknown_tool") => {
            span.set("rpc.response.status_code", INVALID_PARAMS);
            None
        }
        (None, _) | (_, "cancelled") => Some(cause),
        (Some(_), _) => Some("tool_error"),
    };
    span.set("error.type", error);
    Span { failed: error.is_some(), ..span }
}
