//! Whether a call may go ahead. The answer comes from the program or its approver, never from the arguments.

use serde_json::{Map, Value};

use super::{Call, CallResult, Outcome};
use crate::machine::{ApprovalDecision, AttachedFile, Decider, Proposal, Reply, Request, Step};
use crate::tool::{BODY, ShownFiles, Signature, Slot};

const NAMED_FILES: usize = 10;

impl Call {
    /// The result of a call that stops here, with nothing sent.
    pub(super) async fn approve(&self, approved: Option<bool>) -> Option<CallResult> {
        let is_outdated = approved == Some(true) && self.differs_from_shown_files();
        let approved = approved.filter(|_| !is_outdated);
        let is_cleared = match approved {
            Some(answer) => answer,
            None => !is_outdated && !self.tool.requires_approval(),
        };
        if self.is_bare || is_cleared {
            match approved {
                Some(_) => self.note_decision(ApprovalDecision::Approved, Some(Decider::Program)),
                None => self.note_decision(ApprovalDecision::NotRequired, None),
            }
            return None;
        }
        let proposal = Proposal {
            tool: self.tool.name().to_owned(),
            arguments: self.checked_arguments(),
            request: self.prepared.masked(),
        };
        let request = proposal.request.clone();
        let (answer, decider) = match approved {
            Some(_) => (approved, Decider::Program),
            None => (self.ask_approver(proposal).await, Decider::Approver),
        };
        if let Some(answer) = answer {
            self.note_decision(ApprovalDecision::of(answer), Some(decider));
        }
        if answer.is_some() || is_outdated {
            self.forget_shown_files();
        }
        if answer != Some(false) {
            self.remember_shown_files();
        }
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
            None => {
                let again = if is_outdated { " again, since a file has changed" } else { "" };
                let files = self.describe_files(&request);
                let text = format!(
                    "The call to `{name}` ({operation}) needs approval{again}.{files} Nothing has been sent."
                );
                (Outcome::NeedsApproval, text)
            }
        };
        Some(CallResult { request: Some(request), ..CallResult::said(outcome, text) })
    }

    /// For the model, which is not to learn of a file that is pinned.
    fn describe_files(&self, request: &Request) -> String {
        let is_given = |file: &&AttachedFile| {
            let quoted = Value::from(file.reference.as_str()).to_string();
            self.checked_arguments().contains(&quoted)
        };
        let files: Vec<String> =
            request.files.iter().take(NAMED_FILES).filter(is_given).map(AttachedFile::to_string).collect();
        let more = if request.files.len() > NAMED_FILES { " and others" } else { "" };
        if files.is_empty() { String::new() } else { format!(" It would send {}{more}.", files.join(", ")) }
    }

    /// What `shown_files` knows this call by, and its files. None for a call that has none.
    fn files_to_show(&self) -> Option<(u64, Vec<AttachedFile>)> {
        let body = self.prepared.draft.files.as_ref()?;
        let mut values = self.prepared.values.clone();
        values.sort_all_objects();
        Some((ShownFiles::key((self.tool.name(), values.to_string(), body.urls())), body.files()))
    }

    fn differs_from_shown_files(&self) -> bool {
        self.files_to_show().is_some_and(|(key, files)| self.tool.api.shown_files.differ_from(key, &files))
    }

    fn remember_shown_files(&self) {
        if let Some((key, files)) = self.files_to_show() {
            self.tool.api.shown_files.remember(key, files);
        }
    }

    pub(super) fn forget_shown_files(&self) {
        if let Some((key, _)) = self.files_to_show() {
            self.tool.api.shown_files.forget(key);
        }
    }

    async fn ask_approver(&self, proposal: Proposal) -> Option<bool> {
        self.note_decision(ApprovalDecision::Pending, None);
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
