//! Which of the on-demand tools a model should run a tool with.

use std::sync::Arc;

use super::spec::{CALL, CALL_READ};
use crate::tool::{Tool, ToolList};
use crate::{Error, ErrorKind};

/// The names of the tools that run others. A filter may have removed either.
pub(super) struct Runners<'a> {
    any: Option<&'a str>,
    reads: Option<&'a str>,
}

pub(super) fn is_runner(front: &Tool) -> bool {
    matches!(front.id(), CALL | CALL_READ)
}

impl<'a> Runners<'a> {
    /// Those among `tools` that stand for the same toolset as `front`.
    pub fn beside(tools: &'a ToolList, front: &Tool) -> Self {
        let name_of = |id: &str| {
            let sibling =
                tools.tools().iter().find(|tool| Arc::ptr_eq(&tool.api, &front.api) && tool.id() == id);
            sibling.map(|tool| tool.name())
        };
        Self { any: name_of(CALL), reads: name_of(CALL_READ) }
    }

    pub fn best_for(&self, tool: &Tool) -> Option<&'a str> {
        if tool.effect().writes { self.any } else { self.for_reads() }
    }

    pub fn for_reads(&self) -> Option<&'a str> {
        self.reads.or(self.any)
    }

    /// Nothing, where there is no choice to make.
    pub fn advice_for(&self, tool: &Tool) -> Option<&'a str> {
        self.reads.and(self.best_for(tool))
    }

    pub fn refusal_of_write(&self, runner: &Tool, write: &Tool) -> Error {
        let mut message = format!("`{}` runs only reads, and `{}` writes", runner.name(), write.name());
        if let Some(name) = self.any {
            message += &format!("; give its name and arguments to `{name}`");
        }
        Error::new(ErrorKind::InvalidArguments, message)
    }
}
