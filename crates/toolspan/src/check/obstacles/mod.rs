//! What is likely to stop a task although the spec is valid, each with the line that clears it.

mod credentials;
mod reads;
mod remedy;
mod slashes;
mod token_url;

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
pub(crate) use remedy::CatalogPlace;
use remedy::Remedy;

use super::advice::operation_of;
use super::{FindingCode, Report};
use crate::Tool;
use crate::tool::{Api, ToolList};

struct Obstacle<'a> {
    code: FindingCode,
    /// Those that it stands in the way of. There is at least one.
    tools: Vec<&'a Tool>,
    message: String,
    /// What the user should make sure of first, such as "If they change nothing".
    condition: &'static str,
    remedy: Remedy,
}

pub(super) fn report(toolset: &ToolList, report: &mut Report) {
    let catalog = report.catalog.clone();
    let catalog = catalog.as_ref();
    for tools in grouped(toolset.tools().iter().map(|tool| (Arc::as_ptr(&tool.api), &**tool))).values() {
        let api: &Api = &tools[0].api;
        let found = [
            token_url::find(api, tools),
            credentials::find(api, tools),
            slashes::find(api, tools),
            reads::find(tools, catalog),
        ];
        for Obstacle { code, tools, message, condition, remedy } in found.into_iter().flatten() {
            let only = (tools.len() == 1).then(|| tools[0].name());
            let fix = || format!("{condition}, {}", remedy.instruction(api, catalog));
            report.add_about(code, only, || (operation_of(tools[0]), (message, fix())));
        }
    }
}

/// In the order in which the keys first come.
fn grouped<K: Eq + std::hash::Hash, V>(
    pairs: impl Iterator<Item = (K, V)>,
) -> IndexMap<K, Vec<V>, RandomState> {
    let mut groups: IndexMap<K, Vec<V>, RandomState> = IndexMap::default();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}

/// Whether a name from the spec can stand in a list after a flag, and between backticks.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_-.$".contains(c))
}
