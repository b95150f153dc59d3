//! Whether a call may go ahead. The answer comes from the program or its approver, never from the arguments.

use serde_json::{Map, Value};

use super::{Call, CallResult, Outcome};
use crate::machine::{Proposal, Reply, Step};

impl Call {
    /// The result of a call that stops here, with nothing sent.
    pub(super) async fn approve(&self, approved: Option<bool>) -> Option<CallResult> {
        if self.is_bare || approved.unwrap_or_else(|| !self.tool.requires_approval()) {
            return None;
        }
        let proposal = Proposal {
            tool: self.tool.name().to_owned(),
            arguments: self.checked_arguments(),
            request: self.prepared.masked(),
        };
        let request = proposal.request.clone();
        let answer = match approved {
            None => match self.host.ask(Step::Approve(proposal)).await {
                Reply::Approval(answer) => answer,
                _ => None,
            },
            given => given,
        };
        // The URL is left out, since it may show the model a pinned value.
        let (name, operation) = (self.tool.name(), &self.tool.operation);
        let (outcome, text) = match answer {
            Some(true) => return None,
            Some(false) => (
                Outcome::Denied,
                format!(
                    "The call to `{name}` was denied, and nothing was sent. Do not repeat it unless asked to."
                ),
            ),
            None => (
                Outcome::NeedsApproval,
                format!("The call to `{name}` ({operation}) needs approval. Nothing has been sent."),
            ),
        };
        Some(CallResult { request: Some(request), ..CallResult::said(outcome, text) })
    }

    /// The arguments as they will be sent, so that an approver never judges "150" where 150 is meant.
    fn checked_arguments(&self) -> String {
        let value_of = |path: Vec<String>| {
            path.iter().try_fold(&self.prepared.values, |value, key| value.get(key)).cloned()
        };
        let given: Map<String, Value> = self
            .signature()
            .slots
            .iter()
            .filter_map(|slot| Some((slot.name.to_string(), value_of(slot.path())?)))
            .collect();
        Value::Object(given).to_string()
    }
}
