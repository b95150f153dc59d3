//! Findings about a spec and its tools: what would stop a task, what the standard forbids, what loading had to work
//! around, and what would make an agent do worse.

mod advice;
mod credentials;
mod finding;
mod loading;
mod obstacles;
mod report;
mod structure;

use std::sync::Arc;

pub(crate) use advice::advise_on_agent;
pub(crate) use credentials::evident_keys_in;
pub use finding::{Finding, FindingCode, Severity};
pub(crate) use loading::refusal;
pub(crate) use obstacles::CatalogPlace;
pub(crate) use report::Report;

use crate::tool::ToolList;

/// Findings about the specs of `tools`, and advice on them under their options.
pub(crate) fn check_into(tools: &ToolList, report: &mut Report) {
    for api in tools.distinct_apis() {
        let documents = api.spec.documents();
        tools.note_flaws(api);
        let notes = documents.notes();
        // What a catalog holds is not the spec as it was written.
        let flawed = if api.credentials.is_from_catalog() {
            Default::default()
        } else {
            structure::check(documents, api.spec.version, &notes, report)
        };
        loading::report_notes(documents, notes, &flawed, report);
        credentials::check(documents, report);
        let of_api = tools.tools().iter().filter(|tool| Arc::ptr_eq(&tool.api, api));
        report.name_tools(of_api.map(Arc::as_ref).collect());
    }
    loading::report_filters(tools, report);
    obstacles::report(tools, report);
    advice::give(tools, report);
}
