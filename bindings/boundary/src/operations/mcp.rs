//! What the adapters need.

use serde::de::DeserializeOwned;
use toolspan::mcp::{ApprovalRound, ToolResult};
use toolspan::{Error, ErrorKind, Request, Result};

use crate::operation::operations;
use crate::{Caller, to_json};

/// A record that the host's own code has written.
fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| Error::new(ErrorKind::Misuse, format!("Cannot read a record: {error}")))
}

operations!(
    fn describe_request(_: Caller, request: &str, body: Option<&[u8]>) -> Result<String> {
        Ok(Request { body: body.map(Into::into), ..from_json(request)? }.describe())
    }

    fn mcp_approval_step(_: Caller, round: &str, body: Option<&[u8]>) -> Result<String> {
        let mut round: ApprovalRound = from_json(round)?;
        round.request.body = body.map(Into::into);
        Ok(to_json(&round.step()))
    }

    fn mcp_result(_: Caller, result: &str, content: Option<&[u8]>) -> Result<String> {
        Ok(to_json(&ToolResult { bytes: content, ..from_json(result)? }.to_json()))
    }
);
