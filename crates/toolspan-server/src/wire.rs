//! Messages as bytes, for either transport.
//!
//! The two things that can be large never become trees. A call's arguments go to the core as the client wrote them,
//! so numbers keep their digits, and the list of tools goes out as the core wrote it.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, InputResponses, JsonObject,
    JsonRpcResponse, RequestId, RequestMetaObject, ServerJsonRpcMessage, ServerResult,
};
use serde::Deserialize;
use serde_json::value::RawValue;

/// A call's arguments as JSON text, among the extensions of its request.
#[derive(Clone)]
pub(crate) struct Arguments(pub Arc<str>);

/// The tools that one client's handler has last listed, as JSON text, on their way to [`encode`].
#[derive(Clone, Default)]
pub(crate) struct Listing(Arc<Mutex<Option<Arc<str>>>>);

impl Listing {
    pub fn set(&self, definitions: Arc<str>) {
        *self.0.lock() = Some(definitions);
    }
}

/// Why a message is not handled.
pub(crate) struct Refusal {
    id: Option<RequestId>,
    error: Box<ErrorData>,
}

impl Refusal {
    pub fn new(id: Option<RequestId>, error: ErrorData) -> Self {
        Self { id, error: Box::new(error) }
    }

    pub fn invalid(id: Option<RequestId>, reason: impl Into<Cow<'static, str>>) -> Self {
        Self::new(id, ErrorData::invalid_request(reason, None))
    }

    pub fn too_large(limit: usize) -> Self {
        Self::invalid(None, format!("The message is larger than the limit of {} MiB", limit >> 20))
    }

    pub fn into_message(self) -> ServerJsonRpcMessage {
        ServerJsonRpcMessage::error(*self.error, self.id)
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    id: Option<RequestId>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallParams<'a> {
    name: String,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    input_responses: Option<InputResponses>,
    request_state: Option<String>,
    #[serde(rename = "_meta")]
    meta: Option<JsonObject>,
}

pub(crate) fn decode(bytes: &[u8]) -> Result<ClientJsonRpcMessage, Refusal> {
    if bytes.trim_ascii_start().starts_with(b"[") {
        return Err(Refusal::invalid(None, "Batches are not supported: send one message at a time"));
    }
    let envelope: Envelope = serde_json::from_slice(bytes).map_err(|error| {
        if error.is_data() {
            return Refusal::invalid(None, format!("The message is not JSON-RPC: {error}"));
        }
        Refusal::new(None, ErrorData::parse_error(format!("The message is not JSON: {error}"), None))
    })?;
    // The id of a response is one of the server's own, which a refusal must not use.
    let id = envelope.id.filter(|_| envelope.method.is_some());
    if envelope.jsonrpc.is_none_or(|version| version.get() != r#""2.0""#) {
        return Err(Refusal::invalid(id, r#"The message lacks `"jsonrpc": "2.0"`"#));
    }
    match (id, envelope.method.as_deref()) {
        (Some(id), Some("tools/call")) => match read_call(envelope.params) {
            Ok(call) => Ok(ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(call), id)),
            Err(reason) => Err(Refusal::new(Some(id), ErrorData::invalid_params(reason, None))),
        },
        (id, _) => serde_json::from_slice(bytes)
            .map_err(|error| Refusal::invalid(id, format!("The message is not valid: {}", explain(&error)))),
    }
}

fn read_call(params: Option<&RawValue>) -> Result<CallToolRequest, String> {
    let params = params.map(RawValue::get).filter(|text| text.starts_with('{'));
    let params: CallParams = serde_json::from_str(params.ok_or("`params` must be an object")?)
        .map_err(|error| format!("`params` is not valid: {}", explain(&error)))?;
    let arguments = params.arguments.map_or("{}", RawValue::get);
    if !arguments.starts_with('{') {
        return Err("`arguments` must be an object".to_owned());
    }
    let mut call = CallToolRequest::new(CallToolRequestParams::new(params.name));
    call.params.input_responses = params.input_responses;
    call.params.request_state = params.request_state;
    call.extensions.insert(Arguments(arguments.into()));
    if let Some(meta) = params.meta {
        call.extensions.insert(RequestMetaObject::from(meta));
    }
    Ok(call)
}

/// For text that is known to be JSON, which the parser still calls bad syntax if it cannot hold it.
fn explain(error: &serde_json::Error) -> String {
    if error.is_syntax() {
        return format!("{error} (a message may have 100 levels, and its text must be Unicode)");
    }
    error.to_string()
}

/// Appends a message, which has no line break in it. The handler leaves a list of tools empty, and it is filled in here.
pub(crate) fn encode(message: &ServerJsonRpcMessage, listing: &Listing, out: &mut Vec<u8>) {
    let start = out.len();
    // Neither a `Vec` nor rmcp's types can fail here.
    serde_json::to_writer(&mut *out, message).ok();
    if let ServerJsonRpcMessage::Response(JsonRpcResponse {
        result: ServerResult::ListToolsResult(_), ..
    }) = message
        && out[start..].ends_with(br#""tools":[]}}"#)
        && let Some(definitions) = &*listing.0.lock()
    {
        out.truncate(out.len() - "[]}}".len());
        out.extend_from_slice(definitions.as_bytes());
        out.extend_from_slice(b"}}");
    }
}
