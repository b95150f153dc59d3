//! Whether a call would wait for approval, for frameworks that must know before they run a tool.

use super::{CallResult, Outcome};
use crate::machine::{Machine, Reply, Step};

/// Runs `call` up to where it would first send, and ends there with [`Outcome::Ok`].
pub(crate) fn rehearse(mut call: Machine<CallResult>) -> Machine<CallResult> {
    Machine::new(|host| async move {
        let mut reply = Reply::Continue;
        loop {
            reply = match call.resume(reply, host.now())? {
                Step::Approve(proposal) => host.ask(Step::Approve(proposal)).await,
                Step::Done(result) => return Ok(result),
                _ => return Ok(CallResult::said(Outcome::Ok, String::new())),
            };
        }
    })
}
