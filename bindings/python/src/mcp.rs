use pyo3::prelude::*;
use toolspan::Request;
use toolspan::mcp::{ApprovalRound, ToolResult};

use crate::{Result, from_json, json};

#[pyfunction]
pub fn describe_request(request: &str, body: Option<&[u8]>) -> Result<String> {
    Ok(Request { body: body.map(Into::into), ..from_json(request)? }.describe())
}

#[pyfunction]
pub fn mcp_approval_step(round: &str, body: Option<&[u8]>) -> Result<String> {
    let mut round: ApprovalRound = from_json(round)?;
    round.request.body = body.map(Into::into);
    Ok(json(&round.step()))
}

#[pyfunction]
pub fn mcp_result(result: &str, bytes: Option<&[u8]>) -> Result<String> {
    Ok(json(&ToolResult { bytes, ..from_json(result)? }.to_json()))
}
