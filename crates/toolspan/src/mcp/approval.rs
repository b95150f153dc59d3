//! Asks the person at an MCP client about a pending call, by elicitation.
//!
//! The server keeps nothing between the question and the answer. A ticket travels with the client, under the server's
//! seal, and names what was asked. Everything else that comes back is untrusted.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::error_result;
use crate::Request;

/// How long a question can be answered.
pub const TICKET_SECONDS: u32 = 600;
/// The question's key in `inputRequests`, and the answer's in `inputResponses`.
const KEY: &str = "approval";

/// One `tools/call` of a tool that waits for approval: the first, or the client's return with an answer.
#[derive(Debug, Deserialize)]
pub struct ApprovalRound {
    /// The tool's name.
    pub tool: String,
    /// What would be sent, masked.
    pub request: Request,
    /// Who calls, such as their token, unless the seal already binds a ticket to them.
    pub caller: Option<String>,
    /// The client's `ClientCapabilities`. Null if no question can reach it.
    pub capabilities: Value,
    /// The `requestState`, once its seal has been checked and opened.
    pub ticket: Option<String>,
    /// The `inputResponses`, or null.
    pub responses: Value,
    /// Random text, for a new ticket.
    pub nonce: String,
    /// Seconds since the Unix epoch.
    pub now: f64,
    /// The setting with which the server's owner turns approval off, for the refusal to name.
    pub waiver: String,
}

/// What the server does next.
#[derive(Debug, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum ApprovalStep {
    /// Answer the call with this `CallToolResult`.
    Refuse {
        /// It says that the client cannot be asked.
        result: Value,
    },
    /// Ask the client, and start a new round with what it returns.
    Ask {
        /// The `inputRequests`: one `elicitation/create`.
        requests: Value,
        /// To seal as the `requestState`.
        ticket: String,
    },
    /// Record the ticket as spent, then call the tool with the answer.
    Answered {
        /// The person has accepted. To decline, to cancel or to say anything else is to deny.
        approved: bool,
        /// What to record.
        ticket_id: String,
        /// Seconds since the Unix epoch, past which the record is not needed.
        expires: f64,
        /// The `CallToolResult` to give in place of calling, if the ticket was spent before.
        if_spent: Value,
    },
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    id: String,
    /// A digest of what was asked, and of whom.
    subject: String,
    expires: f64,
}

impl ApprovalRound {
    /// An answer counts only if this caller was lately asked about this very request. If not, they are asked again.
    pub fn step(&self) -> ApprovalStep {
        if !self.client_shows_forms() {
            return ApprovalStep::Refuse { result: self.cannot_ask() };
        }
        let subject = self.subject();
        let ticket = self.ticket.as_deref().and_then(|text| serde_json::from_str::<Ticket>(text).ok());
        if let Some(ticket) = ticket
            && ticket.subject == subject
            && self.now <= ticket.expires
            && let Some(action) = self.responses[KEY]["action"].as_str()
        {
            return ApprovalStep::Answered {
                approved: action == "accept",
                ticket_id: ticket.id,
                expires: ticket.expires,
                if_spent: self.already_answered(),
            };
        }
        let expires = self.now + f64::from(TICKET_SECONDS);
        let ticket = json!(Ticket { id: self.nonce.clone(), subject, expires }).to_string();
        ApprovalStep::Ask { requests: json!({ KEY: self.question() }), ticket }
    }

    /// A client that names no mode of elicitation has forms.
    fn client_shows_forms(&self) -> bool {
        let modes = &self.capabilities["elicitation"];
        modes.is_object() && (!modes["form"].is_null() || modes["url"].is_null())
    }

    /// It covers what the question leaves out too. A reload or another replica may build a different request.
    fn subject(&self) -> String {
        let head = json!([self.tool, self.caller, self.request]).to_string();
        let body = self.request.body.as_deref().unwrap_or_default();
        BASE64_STANDARD.encode(Sha256::new().chain_update(head).chain_update(body).finalize())
    }

    fn question(&self) -> Value {
        let message = format!("Allow `{}` to send this request?\n\n{}", self.tool, self.request.describe());
        // With no fields, the client's own accept and decline are the answer.
        let schema = json!({ "type": "object", "properties": {} });
        let params = json!({ "mode": "form", "message": message, "requestedSchema": schema });
        json!({ "method": "elicitation/create", "params": params })
    }

    fn cannot_ask(&self) -> Value {
        let Self { tool, waiver, .. } = self;
        error_result(&format!(
            "The call to `{tool}` needs approval, and this client cannot be asked for it. Nothing was sent. \
             Tell the user: it takes a client with MCP elicitation (over stateless HTTP, of protocol 2026-07-28 or \
             later). If the client confirms calls by itself, start the server with `{waiver}`."
        ))
    }

    /// To ask again would invite a second yes to a write that may have run.
    fn already_answered(&self) -> Value {
        error_result(&format!(
            "This approval of `{}` was already answered, so nothing was sent this time. \
             The first call may have run: check before you repeat it.",
            self.tool
        ))
    }
}
