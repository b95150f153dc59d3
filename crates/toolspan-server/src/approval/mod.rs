//! What comes of a call that waits for approval.

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

pub struct Approvals;

#[expect(dead_code)]
pub struct Pending<'a> {
    pub tools: &'a toolspan::Toolset,
    pub call: &'a CallToolRequestParams,
    pub arguments: &'a str,
    pub request: &'a toolspan::Request,
    pub caller: Option<&'a str>,
    pub session: Option<&'a Session>,
}

#[derive(Default)]
pub struct Session;

#[expect(dead_code)]
pub enum Decision {
    Answered(bool),
    Reply(CallToolResponse),
}

impl Approvals {
    pub fn new(_sealing_keys: &[String], _is_local: bool) -> Result<Self, String> {
        Ok(Self)
    }

    pub async fn decide(
        &self,
        pending: Pending<'_>,
        _: &RequestContext<RoleServer>,
    ) -> Result<Decision, ErrorData> {
        let text = format!("The call to `{}` needs approval. Nothing was sent.", pending.call.name);
        Ok(Decision::Reply(CallToolResult::error(vec![ContentBlock::text(text)]).into()))
    }

    pub fn close(&self) {}
}
