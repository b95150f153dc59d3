//! Whether a call would wait for approval, for frameworks that must know before they run a tool.

use super::{CallResult, Outcome};
use crate::machine::file::FileStep;
use crate::machine::{Machine, Proposal, Reply, Step};

/// How a call would end, and what it would ask to have approved.
#[derive(Clone)]
pub(crate) struct Rehearsal {
    pub result: CallResult,
    pub proposal: Option<Proposal>,
}

/// Runs `call` up to where it would first send, and ends there with [`Outcome::Ok`].
pub(crate) fn rehearse(mut call: Machine<CallResult>) -> Machine<Rehearsal> {
    Machine::new(|host| async move {
        let (mut reply, mut proposal, mut has_files) = (Reply::Continue, None, false);
        let result = loop {
            reply = match call.resume(reply, host.now())? {
                Step::Approve(asked) => host.ask(Step::Approve(proposal.insert(asked).clone())).await,
                Step::File(step) if proposal.is_none() && only_looks(&step) => {
                    has_files = true;
                    host.ask(Step::File(step)).await
                }
                Step::Random if has_files => host.ask(Step::Random).await,
                Step::Done(result) => break result,
                _ => break CallResult::said(Outcome::Ok, String::new()),
            };
        };
        Ok(Rehearsal { result, proposal })
    })
}

/// The steps by which a call finds the files that it refers to.
fn only_looks(step: &FileStep) -> bool {
    matches!(
        step,
        FileStep::Locate { .. }
            | FileStep::Survey { .. }
            | FileStep::Stamp { .. }
            | FileStep::ReadPart { .. }
    )
}
