//! Findings about a catalog's agents.

use super::Catalog;
use super::lookup::named;
use super::mentions::{mentioned, mentions};
use super::records::{Agent, ToolStatus};
use super::secrets::Vault;
use super::toolset::check_binding;
use crate::check::{Report, check_into};
use crate::document::{Located, Place};
use crate::{Finding, FindingCode as Code, Language, Location, Options, Result, suggest};

impl Catalog {
    /// Findings about `options.agent` or every agent, and advice on the toolset that the options give. The gravest
    /// come first.
    pub fn check(&self, options: &Options) -> Result<Vec<Finding>> {
        let only = options.agent.as_ref().or(self.contents.agent.as_ref());
        only.map(|name| named(&self.contents.agents, "agent", name)).transpose()?;
        let mut report = Report::default();
        let agents = || self.contents.agents.iter().filter(|(name, _)| only.is_none_or(|only| only == *name));
        let mut is_sound = true;
        for (name, agent) in agents() {
            is_sound &= self.check_agent(name, agent, &mut report)?;
        }
        self.check_secrets(&mut report);
        let holders = self.contents.holders();
        let held = self.contents.tools.iter().filter_map(|record| {
            let holders = holders.get(record.id.as_str())?.iter().map(|(agent, _)| *agent);
            let holders: Vec<&str> = holders.filter(|agent| only.is_none_or(|only| only == agent)).collect();
            (!holders.is_empty()).then_some((record, holders))
        });
        for (record, agents) in held {
            let is_marked = record.spec.0.get("deprecated").and_then(|flag| flag.as_flag()) == Some(true);
            let (code, state) = match record.status {
                Some(ToolStatus::Missing) if !is_marked => (Code::MissingTool, "is no longer in its spec"),
                None if !is_marked => continue,
                _ => (Code::DeprecatedTool, "is deprecated"),
            };
            let message =
                format!("`{}` {state}, and is held by {}", record.shown_name(), suggest::listed(agents));
            let fix = "Give those agents what has replaced it, and remove it".to_owned();
            report.add(code, || (self.document.locate(record.offset), (message, fix)));
        }
        if is_sound || only.is_none() {
            check_into(&self.toolset(options, None)?.0, &mut report);
        }
        Ok(report.finish())
    }

    /// False if its toolset cannot be made.
    fn check_agent(&self, name: &str, agent: &Agent, report: &mut Report) -> Result<bool> {
        let held = self.contents.held_by(agent);
        let records: Vec<_> = held.iter().map(|(record, _)| *record).collect();
        let mut unknown: Vec<&str> =
            mentions(&agent.instructions).map(|at| &agent.instructions[at][1..]).collect();
        unknown.retain(|slug| mentioned(slug, &records).is_none());
        unknown.sort_unstable();
        unknown.dedup();
        for slug in unknown {
            let near = suggest::did_you_mean(slug, records.iter().map(|record| record.shown_name()));
            let message =
                format!("The instructions of `{name}` mention `@{slug}`, a tool that it lacks{near}");
            let fix = "Give the agent that tool, or correct the mention".to_owned();
            report.add(Code::UnknownMention, || {
                (self.place_of(&["agents", name, "instructions"]), (message, fix))
            });
        }
        let bound = held.into_iter().map(|(record, binding)| (record, Some(binding))).collect();
        let made = self.build(bound, &self.no_options(), None)?;
        let orphans: Vec<_> = made.tools().chunks(1).filter_map(|tool| check_binding(tool).err()).collect();
        for error in &orphans {
            let wording =
                (format!("For the agent `{name}`: {error}"), "Correct the pin, or remove it".to_owned());
            report.add(Code::OrphanedPin, || (self.place_of(&["agents", name, "tools"]), wording));
        }
        Ok(orphans.is_empty())
    }

    /// What is only likely to be a secret is no reason to refuse a file, since that guess may change.
    fn check_secrets(&self, report: &mut Report) {
        let mut note = |outcome: Result<()>, place: &dyn Fn() -> Location| {
            let fix = "Put a reference in its place, and have it revoked if it is real".to_owned();
            outcome.err().into_iter().for_each(|error| {
                report.add(Code::CredentialInSpec, || (place(), (error.to_string(), fix.clone())))
            });
        };
        for (name, auth) in &self.contents.credentials {
            note(Vault::closed().credential(name, &auth.0, Language::Rust).map(drop), &|| {
                self.place_of(&["credentials", name])
            });
        }
        for (name, provider) in &self.contents.providers {
            note(Vault::closed().settings(name, &mut provider.settings.clone()), &|| {
                self.place_of(&["providers", name])
            });
        }
        for (tool, offset) in
            self.contents.tools.iter().filter_map(|tool| Some((tool.written.as_ref()?, tool.offset)))
        {
            note(Vault::closed().tool(&mut tool.clone()), &|| self.document.locate(offset));
        }
    }

    fn place_of(&self, keys: &[&str]) -> Location {
        let root = Located { node: &self.document.root, place: Place::default() };
        let located = keys.iter().copied().try_fold(root, Located::get);
        self.document.locate(located.unwrap_or(root).place.offset)
    }
}
