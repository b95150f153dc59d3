//! What is told of each call: one audit record, and one span.
//!
//! ```text
//! Toolset::trail ─▶ follow each attempt ─▶ record ─▶ Audit::keep
//!                          │                              │ not taken: held
//!                          └─ before a write: Audit::admit ◀┘
//! ```

mod keeper;
mod span;
mod trail;

use std::sync::Arc;

pub use keeper::Audit;
pub use span::{McpRequest, Span};
pub use trail::{Trail, TrailStart};

use super::{Call, CallResult, Outcome, sensitive, signature};
use crate::machine::{ApprovalDecision, Decider};
use crate::request::Prepared;
use crate::tool::Tool;
use crate::transport::Draft;

impl Call {
    /// A build without the feature has none, and so leaves out all the code behind this.
    fn trail(&self) -> Option<Trail> {
        if cfg!(feature = "audit") { self.host.extension() } else { None }
    }

    /// Tells the log what to leave out, and the trail where the call goes.
    pub(super) fn note_request(&self) {
        if self.host.wants_log() {
            self.host.set_extension(Arc::new(sensitive::in_request(
                &self.tool,
                self.signature(),
                &self.prepared.values,
            )));
        }
        if let Some(trail) = self.trail() {
            trail.note_request(&self.tool, &self.prepared, self.is_bare);
        }
    }

    pub(super) fn note_decision(&self, decision: ApprovalDecision, decider: Option<Decider>) {
        if let Some(trail) = self.trail() {
            trail.note_decision(decision, decider);
        }
    }

    /// The result of a write that stops here, since it would leave no record.
    pub(super) async fn announce(&self) -> Option<CallResult> {
        let trail = self.trail()?;
        if self.tool.effect().writes && !trail.admit_write(&self.host).await {
            let name = self.tool.name();
            let text = format!(
                "The call to `{name}` was not sent, since its audit record cannot be kept. Tell the user."
            );
            return Some(CallResult {
                request: Some(self.prepared.masked()),
                ..CallResult::said(Outcome::TransportError, text)
            });
        }
        trail.note_sending(&self.host);
        None
    }
}

/// The URL with neither a credential nor a password in it.
fn target(tool: &Tool, prepared: &Prepared, is_bare: bool) -> String {
    let bare = Draft::get(prepared.draft.url.clone());
    let url = bare.mask(&prepared.authorization.planned(), &prepared.secrets).url;
    sensitive::in_parameters(tool, signature(tool, is_bare), &prepared.values).masked_url(&url)
}
