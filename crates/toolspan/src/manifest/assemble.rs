//! Several APIs as one toolset, with what the caller says of tools and arguments put where it applies.

use std::collections::{BTreeMap, BTreeSet};

use super::agent::Member;
use super::options::{overlay_pins, overlay_tool};
use crate::document::Documents;
use crate::tool::{Api, Settings, ToolList};
use crate::{Error, ErrorKind, Filters, Options, Result, Tool, suggest};

pub(super) struct Part<'a> {
    pub member: Member<'a>,
    pub options: Options,
    pub documents: Documents,
}

/// What comes of a caller's option that matches no tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// An error, since it is most likely a slip.
    Exact,
    /// Nothing. Tools leave a running Agent, and the rest must go on without them.
    Remnant,
}

/// An option's name, and a key in it.
type Key = (&'static str, String);

pub(super) fn toolset(parts: &[Part<'_>], caller: &Options, strictness: Strictness) -> Result<ToolList> {
    let (mut built, mut unmatched, mut names) = (Vec::new(), keys_of(caller), Vec::new());
    for part in parts {
        let mut tools = part.plain()?;
        if !caller.tools.is_empty() {
            names.extend(tools.tools().iter().map(|tool| tool.name().to_owned()));
        }
        let (options, matched) = part.with_callers(&tools, caller);
        if !matched.is_empty() {
            tools = part.build(options)?;
            unmatched.retain(|key| !matched.contains(key));
        }
        built.push((part.member.names.qualifier(), tools));
    }
    if let Some((option, key)) = unmatched.first().filter(|_| strictness == Strictness::Exact) {
        let (what, near) = match *option {
            "tools" => ("no tool", suggest::did_you_mean(key, names)),
            _ => ("no argument of any tool", String::new()),
        };
        return Err(Error::option(format!(
            "`{key}` in `{}` matches {what}{near}",
            caller.language.spell(option)
        )));
    }
    // A tool stays excluded by either of its names, so that a clash which comes or goes does not let it in.
    let is_excluded = |qualifier: &str, tool: &Tool| {
        let is_named =
            |name: &String| name == tool.name() || *name == ToolList::qualified(qualifier, tool.name());
        caller.exclude_operations.iter().any(is_named)
    };
    let excluded: Vec<bool> = built
        .iter()
        .flat_map(|(qualifier, tools)| tools.tools().iter().map(|tool| is_excluded(qualifier, tool)))
        .collect();
    let (all, mut filters) = (ToolList::combine_qualified(built)?, caller.filters());
    let excluded = all.tools().iter().zip(excluded).filter(|(_, is_excluded)| *is_excluded);
    filters.exclude_operations.extend(excluded.map(|(tool, _)| tool.name().to_owned()));
    all.select(&filters).or_else(|error| match strictness {
        Strictness::Exact => Err(error),
        Strictness::Remnant => {
            all.select(&Filters { exclude_paths: vec![String::new()], ..Filters::default() })
        }
    })
}

fn keys_of(caller: &Options) -> BTreeSet<Key> {
    let pins = caller.pins.keys().map(|key| ("pins", key));
    let contextual = caller.from_context.keys().map(|key| ("from_context", key));
    let slashes = caller.keep_slashes.iter().map(|key| ("keep_slashes", key));
    let tools = caller.tools.keys().map(|key| ("tools", key));
    pins.chain(contextual).chain(slashes).chain(tools).map(|(option, key)| (option, key.clone())).collect()
}

impl Part<'_> {
    pub fn build(&self, options: Options) -> Result<ToolList> {
        let api = Api::new(self.documents.copy(), Settings::new(options)?)?;
        ToolList::of_api(Api { lead: Some(self.member.declaration.description.clone()), ..api })
    }

    /// The tools under `options`. An error is the manifest's if its own options fail too.
    pub fn plain(&self) -> Result<ToolList> {
        let declaration = &self.member.declaration;
        self.build(self.options.clone()).map_err(|error| match self.build(declaration.options.clone()) {
            Ok(_) => Error::new(error.kind(), format!("{}: {error}", declaration.field.resource)),
            Err(own) => match (own.kind(), declaration.field.get("toolspan")) {
                (ErrorKind::InvalidOption | ErrorKind::NameClash, Some(extras)) => {
                    extras.blame(ErrorKind::InvalidManifest, &own)
                }
                (kind, _) => declaration.source_field.blame(kind, &own),
            },
        })
    }

    /// The options with those of the caller's keys that match something in `tools`, and those keys.
    fn with_callers(&self, tools: &ToolList, caller: &Options) -> (Options, Vec<Key>) {
        let (mut options, mut matched) = (self.options.clone(), Vec::new());
        for (option, key) in keys_of(caller) {
            let mut tried = options.clone();
            let fits = if option == "tools" {
                self.add_tool(&mut tried, tools, caller, &key)
            } else {
                add_argument(&mut tried, caller, option, &key);
                // What a pin matches is for the tools to say, and they refuse one that matches nothing.
                self.build(tried.clone()).is_ok()
            };
            if fits {
                options = tried;
                matched.push((option, key));
            }
        }
        (options, matched)
    }

    fn add_tool(&self, options: &mut Options, tools: &ToolList, caller: &Options, key: &str) -> bool {
        let qualified = |tool: &Tool| ToolList::qualified(self.member.names.qualifier(), tool.name());
        let by_name = tools.tools().iter().find(|tool| tool.name() == key || qualified(tool) == key);
        let Some(tool) = by_name.or_else(|| tools.tools().iter().find(|tool| is_key_of(key, tool))) else {
            return false;
        };
        let own_key = options.tools.keys().find(|own| is_key_of(own, tool)).cloned();
        let own = options.tools.entry(own_key.unwrap_or_else(|| tool.operation.to_string())).or_default();
        overlay_tool(
            own,
            caller.tools[key].clone(),
            self.member.declaration.options.require_approval.clone(),
        );
        true
    }
}

fn add_argument(options: &mut Options, caller: &Options, option: &str, key: &str) {
    fn only<T: Clone>(all: &BTreeMap<String, T>, key: &str) -> BTreeMap<String, T> {
        all.get(key).map(|value| (key.to_owned(), value.clone())).into_iter().collect()
    }
    if option == "keep_slashes" {
        options.keep_slashes.push(key.to_owned());
    } else {
        let pins = (&mut options.pins, &mut options.from_context);
        overlay_pins(pins, only(&caller.pins, key), only(&caller.from_context, key));
    }
}

fn is_key_of(key: &str, tool: &Tool) -> bool {
    let is_route = |(method, path): (&str, &str)| {
        method.eq_ignore_ascii_case(tool.method()) && path.trim_start() == tool.path()
    };
    key == tool.name() || key == tool.id() || key.trim().split_once(' ').is_some_and(is_route)
}
