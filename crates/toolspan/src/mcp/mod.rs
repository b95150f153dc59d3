//! What an MCP server says about a call: the question that asks for approval, and the result.
//!
//! Messages are JSON in the protocol's own shapes. The server's SDK carries them, and seals what must be sealed.

mod approval;
mod content;

pub use approval::{ApprovalRound, ApprovalStep, TICKET_SECONDS};
pub use content::{ToolResult, error_result};
