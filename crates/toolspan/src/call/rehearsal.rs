//! Whether a call would wait for approval, for frameworks that must know before they run a tool.

use super::{CallResult, Machine, Outcome, Reply, Step};
use crate::{CallOptions, Toolset};

impl Toolset {
    /// Runs a call up to where it would first send, and ends there with [`Outcome::Ok`]. A call that would stop
    /// sooner ends as it really would.
    pub fn rehearse(&self, name: &str, arguments: &str, options: &CallOptions) -> Machine<CallResult> {
        let mut call = self.call(name, arguments, options);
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
}
