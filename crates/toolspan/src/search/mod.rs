//! Finds the tools for a request in everyday words.

mod members;
mod profile;
mod route;

use std::sync::Arc;

use serde::Deserialize;

use self::route::Families;
use crate::ranking::{self, Index};
use crate::tool::{Tool, ToolList};

pub(crate) const DEFAULT_LIMIT: usize = 5;

/// The options of a search.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchOptions {
    /// The most tools to give. Five by default.
    pub limit: Option<usize>,
}

/// The tools that best fit `query`, best first. The first search builds the index.
pub(crate) fn search<'a>(list: &'a ToolList, query: &str, options: SearchOptions) -> Vec<&'a Arc<Tool>> {
    let tools = list.tools();
    let index = list.search_index.get_or_init(|| {
        let families = Families::of(tools.iter().map(|tool| tool.path()));
        Arc::new(Index::new(tools, |tool, add| profile::read(tool, &families, add)))
    });
    let mut scores = ranking::scores(index, query);
    let named = tools.iter().position(|tool| is_named(tool, query.trim()));
    if let Some(at) = named {
        scores[at] = f32::INFINITY;
    }

    let mut found: Vec<usize> = (0..tools.len()).filter(|at| scores[*at] > 0.0).collect();
    let better = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    let limit = options.limit.unwrap_or(DEFAULT_LIMIT);
    if found.len() > limit {
        found.select_nth_unstable_by(limit, better);
        found.truncate(limit);
    }
    let is_last = |at: &usize| tools[*at].is_deprecated() && named != Some(*at);
    found.sort_unstable_by(|a, b| is_last(a).cmp(&is_last(b)).then(better(a, b)));
    found.into_iter().map(|at| &tools[at]).collect()
}

/// Whether the query is the tool's name or id, or its method and path.
fn is_named(tool: &Tool, query: &str) -> bool {
    let route = query.strip_suffix(tool.path()).and_then(|method| method.strip_suffix(' '));
    query == tool.name()
        || query == tool.id()
        || route.is_some_and(|method| method.eq_ignore_ascii_case(tool.method()))
}
