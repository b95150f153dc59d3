//! Which tools a toolset keeps.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Tool;
use crate::options::{Filters, Language};
use crate::{Diagnostic, DiagnosticCode, Error, Result, suggest};

/// Those of HTTP and of WebDAV, and what caches add. A spec may name others of its own.
const METHODS: [&str; 22] = [
    "GET",
    "POST",
    "PUT",
    "PATCH",
    "DELETE",
    "HEAD",
    "OPTIONS",
    "TRACE",
    "CONNECT",
    "QUERY",
    "PROPFIND",
    "PROPPATCH",
    "MKCOL",
    "COPY",
    "MOVE",
    "LOCK",
    "UNLOCK",
    "SEARCH",
    "REPORT",
    "LINK",
    "UNLINK",
    "PURGE",
];

#[derive(Clone, Copy)]
enum Facet {
    Operations,
    Tags,
    Paths,
    Methods,
}

/// Says for each of `tools` whether it passes.
pub(super) fn apply(
    filters: &Filters,
    tools: &[Arc<Tool>],
    language: Language,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<bool>> {
    check_excluded_methods(&filters.exclude_methods, tools, language)?;
    let facets = [
        (Facet::Operations, "operations", &filters.operations, &filters.exclude_operations),
        (Facet::Tags, "tags", &filters.tags, &filters.exclude_tags),
        (Facet::Paths, "paths", &filters.paths, &filters.exclude_paths),
        (Facet::Methods, "methods", &filters.methods, &filters.exclude_methods),
    ];
    let mut note =
        |message| notes.push(Diagnostic { code: DiagnosticCode::UnmatchedFilter, message, location: None });
    let mut kept = vec![true; tools.len()];
    for (facet, option, included, excluded) in facets {
        if let Some(values) = included {
            let option = language.option(option);
            let (matched, misses) = facet.search(values, tools);
            if !matched.contains(&true) {
                let first = misses.first().map_or("the list is empty", String::as_str);
                return Err(Error::option(format!("The filter `{option}` keeps no tool: {first}")));
            }
            for miss in &misses {
                note(format!("In the filter `{option}`, {miss}"));
            }
            for (kept, matched) in kept.iter_mut().zip(matched) {
                *kept &= matched;
            }
        }
        if !excluded.is_empty() {
            let (matched, misses) = facet.search(excluded, tools);
            for miss in &misses {
                note(format!("In the filter `{}`, {miss}", language.option(&format!("exclude_{option}"))));
            }
            for (kept, matched) in kept.iter_mut().zip(matched) {
                *kept &= !matched;
            }
        }
    }
    if !tools.is_empty() && !kept.contains(&true) {
        note("No tool passes all the filters together".to_owned());
    }
    Ok(kept)
}

/// Whether any of these values of the filter `operations` stands for the tool.
pub(super) fn names(values: &[String], tool: &Tool) -> bool {
    let index = OperationIndex::new([tool]);
    values.iter().any(|value| !index.find(value).is_empty())
}

/// A slip here would leave the model the very tools that were meant to be kept from it.
fn check_excluded_methods(excluded: &[String], tools: &[Arc<Tool>], language: Language) -> Result<()> {
    let known = || METHODS.into_iter().chain(tools.iter().map(|tool| tool.method()));
    match excluded.iter().find(|value| !known().any(|method| method.eq_ignore_ascii_case(value))) {
        Some(value) => {
            let (option, near) =
                (language.option("exclude_methods"), suggest::did_you_mean(&value.to_uppercase(), METHODS));
            Err(Error::option(format!("`{value}` in `{option}` is not an HTTP method{near}")))
        }
        None => Ok(()),
    }
}

impl Facet {
    /// Which tools any of `values` matches, and a complaint for each value that matches none.
    fn search(self, values: &[String], tools: &[Arc<Tool>]) -> (Vec<bool>, Vec<String>) {
        let mut index = None;
        let (mut matched, mut misses) = (vec![false; tools.len()], Vec::new());
        for value in values {
            let lower = value.to_lowercase();
            let those =
                |test: &dyn Fn(&Tool) -> bool| (0..tools.len()).filter(|at| test(&tools[*at])).collect();
            let hits: Vec<usize> = match self {
                Self::Operations => index
                    .get_or_insert_with(|| OperationIndex::new(tools.iter().map(Arc::as_ref)))
                    .find(value)
                    .to_vec(),
                Self::Tags => those(&|tool| {
                    tool.tags().any(|tag| tag.chars().flat_map(char::to_lowercase).eq(lower.chars()))
                }),
                Self::Paths => those(&|tool| tool.path().contains(value.as_str())),
                Self::Methods => those(&|tool| tool.method().eq_ignore_ascii_case(value)),
            };
            if hits.is_empty() {
                misses.push(format!(
                    "`{value}` matches nothing{}",
                    suggest::did_you_mean(value, self.known(tools))
                ));
            }
            for at in hits {
                matched[at] = true;
            }
        }
        (matched, misses)
    }

    fn known(self, tools: &[Arc<Tool>]) -> HashSet<&str> {
        match self {
            Self::Operations => tools.iter().map(|tool| tool.id()).collect(),
            Self::Tags => tools.iter().flat_map(|tool| tool.tags()).collect(),
            Self::Paths => tools.iter().map(|tool| tool.path()).collect(),
            Self::Methods => tools.iter().map(|tool| tool.method()).collect(),
        }
    }
}

/// Finds operations by any of the ways that people write them.
pub(super) struct OperationIndex {
    exact: HashMap<String, Vec<usize>>,
    loose: HashMap<String, Vec<usize>>,
}

impl OperationIndex {
    pub fn new<'a>(tools: impl IntoIterator<Item = &'a Tool>) -> Self {
        let mut index = Self { exact: HashMap::default(), loose: HashMap::default() };
        for (at, tool) in tools.into_iter().enumerate() {
            for key in [tool.id().to_owned(), tool.name().to_owned(), tool.operation.to_string()] {
                index.exact.entry(key).or_default().push(at);
            }
            if let Some(plain) = &tool.plain_name {
                index.exact.entry(plain.to_string()).or_default().push(at);
            }
            // Other tools make up the same id with more underscores, or with the method again at the end.
            if tool.operation.id.is_none() {
                for key in [words(tool.id()), words(&format!("{}_{}", tool.id(), tool.method()))] {
                    index.loose.entry(key).or_default().push(at);
                }
            }
        }
        index
    }

    pub fn find(&self, value: &str) -> &[usize] {
        let exact = self.exact.get(value).or_else(|| self.exact.get(&route(value)?));
        exact.or_else(|| self.loose.get(&words(value))).map_or(&[], Vec::as_slice)
    }
}

/// "METHOD /path" in its usual spelling.
pub(crate) fn route(key: &str) -> Option<String> {
    let (method, path) = key.trim().split_once(' ')?;
    Some(format!("{} {}", method.to_ascii_uppercase(), path.trim_start()))
}

fn words(id: &str) -> String {
    id.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
        .to_lowercase()
}
