use toolspan::Request;
use toolspan::mcp::{ApprovalRound, ToolResult};
use wasm_bindgen::prelude::*;

use crate::{Result, from_json, json};

#[wasm_bindgen(js_name = describeRequest)]
pub fn describe_request(request: &str, body: Option<Vec<u8>>) -> Result<String> {
    Ok(Request { body: body.map(Into::into), ..from_json(request)? }.describe())
}

#[wasm_bindgen(js_name = mcpApprovalStep)]
pub fn mcp_approval_step(round: &str, body: Option<Vec<u8>>) -> Result<String> {
    let mut round: ApprovalRound = from_json(round)?;
    round.request.body = body.map(Into::into);
    Ok(json(&round.step()))
}

#[wasm_bindgen(js_name = mcpResult)]
pub fn mcp_result(result: &str, bytes: Option<Vec<u8>>) -> Result<String> {
    Ok(json(&ToolResult { bytes: bytes.as_deref(), ..from_json(result)? }.to_json()))
}
