//! Tools that a model cannot tell apart.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::descriptions::{is_missing, is_vague};
use super::some_of;
use super::words::meaning;
use crate::Tool;
use crate::check::{FindingCode, Report};

pub(super) fn advise(tools: &[&Tool], report: &mut Report) {
    let described = tools.iter().copied().filter(|tool| !is_missing(tool) && !is_vague(tool));
    for group in alike(described, |tool| meaning(tool.description())) {
        report.advise(FindingCode::ConfusableTools, group[1], &|| {
            (
                format!("{} have descriptions that say the same", some_of(&group)),
                "Say in each description when to choose that tool, or keep only one".to_owned(),
            )
        });
    }
    for group in alike(tools.iter().copied(), |tool| meaning(tool.name())) {
        if meaning(group[0].description()) != meaning(group[1].description()) {
            report.advise(FindingCode::ConfusableTools, group[1], &|| {
                (
                    format!("{} have names that mean the same", some_of(&group)),
                    "Put what sets them apart into their names, or keep only one".to_owned(),
                )
            });
        }
    }
}

/// The groups of two or more tools with the same key.
fn alike<'a>(tools: impl Iterator<Item = &'a Tool>, key: fn(&Tool) -> String) -> Vec<Vec<&'a Tool>> {
    let mut groups: IndexMap<String, Vec<&Tool>, RandomState> = IndexMap::default();
    for tool in tools {
        groups.entry(key(tool)).or_default().push(tool);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}
