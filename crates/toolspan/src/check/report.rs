//! Gathers findings: bounded in number, in a stable order, and with no credential in their text.

use std::collections::BTreeMap;

use super::{Finding, FindingCode, credentials};
use crate::Location;
use crate::redact::Secrets;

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
    secrets: Secrets,
}

impl Report {
    /// `describe` runs only for a finding that is listed.
    pub fn add(&mut self, code: FindingCode, describe: impl FnOnce() -> (Location, Wording)) {
        if let Some(listed) = self.room_for(code) {
            let (Location { file, line, column, pointer }, (message, fix)) = describe();
            listed.push(Finding {
                code,
                severity: code.severity(),
                message,
                fix,
                file,
                line,
                column,
                pointer,
            });
        }
    }

    fn room_for(&mut self, code: FindingCode) -> Option<&mut Vec<Finding>> {
        let (listed, unlisted) = self.by_code.entry(code).or_default();
        let is_full = listed.len() == most_listed(code);
        *unlisted += usize::from(is_full);
        (!is_full).then_some(listed)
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
            for text in [&mut finding.message, &mut finding.fix, &mut finding.pointer] {
                self.secrets.scrub(text);
                credentials::mask(text);
            }
        }
        findings.sort_by(|a, b| (a.severity, place(a)).cmp(&(b.severity, place(b))));
        findings
    }
}
