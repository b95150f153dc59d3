//! Gathers findings: bounded in number, in a stable order, and with no credential in their text.

use std::collections::BTreeMap;

use super::{CatalogPlace, Finding, FindingCode, credentials};
use crate::document::Place;
use crate::redact::Secrets;
use crate::{Location, Tool};

/// Findings of one code past this many are only counted. Nobody reads them, and placing each takes time.
fn most_listed(code: FindingCode) -> usize {
    match code {
        FindingCode::ConfusableTools => 10,
        FindingCode::MissingDescription | FindingCode::VagueDescription => 25,
        _ => 100,
    }
}

/// What is wrong, and how to put it right.
pub(crate) type Wording = (String, String);

#[derive(Default)]
pub(crate) struct Report {
    /// For each code, the findings that are listed and the number that are not.
    by_code: BTreeMap<FindingCode, (Vec<Finding>, usize)>,
    /// The findings whose tools are still to be named.
    placed: Vec<Placed>,
    secrets: Secrets,
    /// Set where a catalog's file is checked, so that a fix can be a command that changes it.
    pub catalog: Option<CatalogPlace>,
}

struct Placed {
    code: FindingCode,
    /// Among the listed findings of its code.
    index: usize,
    place: Place,
}

impl Report {
    /// `describe` runs only for a finding that is listed.
    pub fn add(&mut self, code: FindingCode, describe: impl FnOnce() -> (Location, Wording)) {
        self.add_about(code, None, describe);
    }

    /// A finding about the tool with this name, if there is one.
    pub fn add_about(
        &mut self,
        code: FindingCode,
        tool: Option<&str>,
        describe: impl FnOnce() -> (Location, Wording),
    ) {
        let Some(listed) = self.room_for(code) else { return };
        let (Location { file, line, column, pointer }, (message, fix)) = describe();
        let (severity, tool) = (code.severity(), tool.map(str::to_owned));
        listed.push(Finding { code, severity, message, fix, file, line, column, pointer, tool });
    }

    /// A finding about a place in a spec, which is also about the tool whose operation holds that place.
    pub fn add_at(
        &mut self,
        code: FindingCode,
        place: Place,
        describe: impl FnOnce() -> (Location, Wording),
    ) {
        let index = self.by_code.get(&code).map_or(0, |(listed, _)| listed.len());
        self.add(code, describe);
        if index < most_listed(code) {
            self.placed.push(Placed { code, index, place });
        }
    }

    /// Names the tool of each finding that [`Report::add_at`] has been given since the last time. `tools` are of that spec.
    pub fn name_tools(&mut self, mut tools: Vec<&Tool>) {
        tools.sort_by_key(|tool| tool.operation.place);
        for Placed { code, index, place } in std::mem::take(&mut self.placed) {
            let Some(finding) = self.by_code.get_mut(&code).and_then(|(listed, _)| listed.get_mut(index))
            else {
                continue;
            };
            let Some(nearest) = tools[..tools.partition_point(|tool| tool.operation.place <= place)].last()
            else {
                continue;
            };
            let operation = nearest.api.spec.documents().locate(nearest.operation.place);
            let inner = finding.pointer.strip_prefix(&operation.pointer);
            if finding.file == operation.file
                && inner.is_some_and(|inner| inner.is_empty() || inner.starts_with('/'))
            {
                finding.tool = Some(nearest.name().to_owned());
            }
        }
    }

    fn room_for(&mut self, code: FindingCode) -> Option<&mut Vec<Finding>> {
        let (listed, unlisted) = self.by_code.entry(code).or_default();
        if listed.len() < most_listed(code) {
            return Some(listed);
        }
        *unlisted += 1;
        None
    }

    /// Keeps a credential out of every finding, also out of those that quote a name made from it.
    pub fn conceal(&mut self, secret: &str) {
        // Past the listed ones, a credential is still masked wherever its shape gives it away.
        if self.by_code.get(&FindingCode::CredentialInSpec).is_none_or(|(_, unlisted)| *unlisted == 0) {
            self.secrets.add(secret);
        }
    }

    pub fn finish(self) -> Vec<Finding> {
        fn place(finding: &Finding) -> (&Option<String>, u32, u32) {
            (&finding.file, finding.line, finding.column)
        }
        let mut findings = Vec::new();
        for (mut listed, unlisted) in self.by_code.into_values() {
            if let Some(last) =
                listed.iter_mut().max_by(|a, b| place(a).cmp(&place(b))).filter(|_| unlisted > 0)
            {
                last.message += &format!(" ({unlisted} more of this kind are not listed)");
            }
            findings.append(&mut listed);
        }
        for finding in &mut findings {
            let texts = [&mut finding.message, &mut finding.fix, &mut finding.pointer];
            for text in texts.into_iter().chain(&mut finding.tool) {
                self.secrets.scrub(text);
                credentials::mask(text);
            }
        }
        findings.sort_by(|a, b| (a.code.rank(), place(a)).cmp(&(b.code.rank(), place(b))));
        findings
    }
}
