//! What is kept of one call.

use serde::{Deserialize, Serialize};

use crate::options::Effect;

/// Who called what, and what came of it. It holds no secret and no body.
// Each key is one word, so that a file, Python and JavaScript all spell it alike.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct AuditRecord {
    /// A random UUID.
    pub id: String,
    /// When the call began, in RFC 3339 and UTC.
    pub time: String,
    /// The context's `caller`.
    pub caller: Option<String>,
    /// The agent whose tools these are, or else the context's `agent`.
    pub agent: Option<String>,
    /// The tool that ran or would have run, also where an on-demand tool stood in for it.
    pub tool: String,
    /// None for a call that can send nothing.
    pub effect: Option<Effect>,
    /// The HTTP method.
    pub method: Option<String>,
    /// The masked URL, if one could be built.
    pub target: Option<String>,
    /// None for a call that ended before it came to approval.
    pub decision: Option<ApprovalDecision>,
    /// Who approved or denied it.
    pub decider: Option<Decider>,
    /// The result's outcome. Without a result it is `cancelled`, `error`, or `unknown` while a write is under way.
    pub outcome: String,
    /// More on the outcome, in one word: `unknown_tool`, `audit_failed`, or the kind of an error.
    pub reason: Option<String>,
    /// The HTTP status, if an answer came.
    pub status: Option<u16>,
    /// Whether it got as far as sending. If not, the API has seen nothing of it.
    pub sent: bool,
    /// In seconds.
    pub duration: f64,
    /// The id of its OpenTelemetry trace.
    pub trace: Option<String>,
}

/// What approval made of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ApprovalDecision {
    /// The tool needs none.
    NotRequired,
    /// It was allowed.
    Approved,
    /// It was refused.
    Denied,
    /// Nobody has answered.
    Pending,
}

/// Who approved or denied a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    /// The program, which passed the answer with the call.
    Program,
    /// The program's `approver`.
    Approver,
    /// The person who was asked, by an MCP client or by an agent framework.
    User,
    /// That person, who had earlier allowed the tool for their session.
    Session,
}

impl ApprovalDecision {
    pub(crate) fn of(is_approved: bool) -> Self {
        if is_approved { Self::Approved } else { Self::Denied }
    }
}

impl AuditRecord {
    /// As JSON in ASCII, so that no reader can take any of a user's text for the end of a line.
    pub fn to_line(&self) -> String {
        let mut line = String::new();
        crate::json::push_ascii(&mut line, &serde_json::to_string(self).unwrap_or_default());
        line
    }
}
