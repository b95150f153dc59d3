//! Findings about a spec and its tools: what the standard forbids, what loading had to work around, and what
//! would make an agent do worse.

mod advice;
mod credentials;
mod finding;
mod loading;
mod report;
mod structure;

pub use finding::{Finding, FindingCode, Severity};
pub(crate) use report::Report;

use crate::load::Opened;
use crate::{Machine, Options, Source, Toolset, manifest};

/// Starts to check a spec, with the other documents that its tools need.
///
/// A document that does not load is a finding. A source that cannot be read, or a bad option, is an error.
pub fn check(source: Source, options: Options) -> Machine<Vec<Finding>> {
    Machine::new(|host| async move {
        let toolset = match Opened::read(&host, source, options).await {
            Ok(Opened::Manifests(resources, options)) => {
                manifest::to_check(&host, &resources, &options).await
            }
            Ok(spec) => spec.toolset(Some(&host)).await,
            Err(error) => Err(error),
        };
        match toolset {
            Ok(toolset) => Ok(toolset.check()),
            Err(error) => loading::refusal(error),
        }
    })
}

impl Toolset {
    /// Findings about its specs, and advice on its tools under its options. The gravest come first.
    pub fn check(&self) -> Vec<Finding> {
        let mut report = Report::default();
        self.check_into(&mut report);
        report.finish()
    }

    pub(crate) fn check_into(&self, report: &mut Report) {
        for api in self.distinct_apis() {
            let documents = api.spec.documents();
            self.note_flaws(api);
            let notes = documents.notes();
            // What a catalog holds is not the spec as it was written.
            let flawed = match api.stored {
                None => structure::check(documents, api.spec.version, &notes, report),
                Some(_) => Default::default(),
            };
            loading::report_notes(documents, notes, &flawed, report);
            credentials::check(documents, report);
        }
        loading::report_filters(self, report);
        advice::give(self, report);
    }
}
