//! Advice on how well a toolset serves an agent.

mod context;
mod descriptions;
mod names;
mod promises;
mod settings;
mod size;
mod twins;
pub(super) mod words;

pub(crate) use context::advise_on_agent;

use super::report::Wording;
use super::{FindingCode, Report, credentials};
use crate::tool::{Api, ToolList};
use crate::{Location, Tool, suggest};

/// Advice that holds for more tools than this, and has one remedy for all, is given once.
const ADVISED_SINGLY: usize = 10;
const NAMED_IN_A_MESSAGE: usize = 3;

pub(super) fn give(toolset: &ToolList, report: &mut Report) {
    let tools: Vec<&Tool> = toolset.tools().iter().map(|tool| &**tool).collect();
    for tool in tools.iter().filter(|tool| credentials::is_in_name(tool)) {
        report.conceal(tool.name());
    }
    for advise in [
        descriptions::advise,
        promises::advise,
        names::advise,
        twins::advise,
        settings::advise_on_approval,
        settings::advise_on_pages,
        context::advise,
        size::advise,
    ] {
        advise(&tools, report);
    }
}

/// The place of what is said about a whole toolset.
pub(super) fn all_operations(api: &Api) -> Location {
    let documents = api.spec.documents();
    documents.locate(documents.root().get("paths").unwrap_or(documents.root()).place)
}

pub(super) fn operation_of(tool: &Tool) -> Location {
    tool.api.spec.documents().locate(tool.operation.place)
}

impl Report {
    fn advise(&mut self, code: FindingCode, tool: &Tool, wording: &dyn Fn() -> Wording) {
        self.add_about(code, Some(tool.name()), || (operation_of(tool), wording()));
    }

    /// A finding for each of a few tools, or one for many, at the first of them.
    fn advise_together(
        &mut self,
        code: FindingCode,
        tools: &[&Tool],
        for_one: &dyn Fn(&Tool) -> Wording,
        for_all: &dyn Fn() -> Wording,
    ) {
        if tools.len() > ADVISED_SINGLY {
            self.add(code, || (operation_of(tools[0]), for_all()));
        } else {
            for tool in tools {
                self.advise(code, tool, &|| for_one(tool));
            }
        }
    }
}

/// The first few names, and how many more there are.
pub(super) fn some_of(tools: &[&Tool]) -> String {
    let (named, rest) = tools.split_at(tools.len().min(NAMED_IN_A_MESSAGE));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    suggest::listed(named.iter().map(|tool| tool.name())) + &more
}

/// An option's name as the caller's language spells it.
fn option(tool: &Tool, name: &str) -> String {
    format!("`{}`", tool.api.options.language.option(name))
}
