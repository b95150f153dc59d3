//! Whether a call may go ahead. The answer comes from the program or its approver, never from the arguments.

use serde_json::{Map, Value};

use super::{Call, CallResult, Outcome};
use crate::machine::{Proposal, Reply, Step};
use crate::tool::{BODY, Signature, Slot};

impl Call {
    /// The result of a call that stops here, with nothing sent.
    pub(super) async fn approve(&self, approved: Option<bool>) -> Option<CallResult> {
        let is_cleared = match approved {
            Some(answer) => answer,
            None => !self.tool.requires_approval(),
        };
        if self.is_bare || is_cleared {
            return None;
        }
        let proposal = Proposal {
            tool: self.tool.name().to_owned(),
            arguments: self.checked_arguments(),
            request: self.prepared.masked(),
        };
        let request = proposal.request.clone();
        let answer = if approved.is_some() { approved } else { self.ask_approver(proposal).await };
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

    async fn ask_approver(&self, proposal: Proposal) -> Option<bool> {
        match self.host.ask(Step::Approve(proposal)).await {
            Reply::Approval(answer) => answer,
            _ => None,
        }
    }

    /// The arguments as they will be sent, so that an approver never judges "150" where 150 is meant.
    fn checked_arguments(&self) -> String {
        let mut given = Map::new();
        for slot in &self.signature().slots {
            if let Some(value) = slot.value_in(&self.prepared.values) {
                given.insert(slot.name.to_string(), value.clone());
            }
        }
        if self.signature().has_xml_text(&self.prepared.values)
            && self.signature().presets.iter().all(|preset| preset.path != [BODY])
        {
            given.insert(BODY.to_owned(), self.prepared.values[BODY].clone());
        }
        if self.signature().takes_unknown_members {
            let Signature { slots, presets, .. } = self.signature();
            let paths =
                || slots.iter().map(Slot::path).chain(presets.iter().map(|preset| preset.path.clone()));
            for (name, value) in self.prepared.values[BODY].as_object().into_iter().flatten() {
                if !paths().any(|path| path == [BODY] || path == [BODY, name]) {
                    given.entry(name).or_insert_with(|| value.clone());
                }
            }
        }
        Value::Object(given).to_string()
    }
}
