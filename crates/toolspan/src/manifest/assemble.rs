//! Several APIs as one toolset, with what the caller says of tools and arguments put where it applies.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::agent::{self, AgentPins, Member};
use super::options;
use super::resources::{Resource, Resources};
use crate::auth::{TokenCache, is_for_one_api};
use crate::document::Documents;
use crate::options::{Provenance, Rules};
use crate::tool::{Settings, Tool, ToolList};
use crate::{Auth, Error, ErrorKind, Filters, Options, Result, suggest};

/// One API of the manifests, with what the caller says about it.
pub(super) struct ConfiguredApi<'a> {
    pub member: Member<'a>,
    /// They are laid over the options of its manifest.
    pub overrides: Options,
    provenance: Provenance,
}

pub(super) struct LoadedApi<'a> {
    pub api: ConfiguredApi<'a>,
    pub documents: Documents,
}

/// What comes of a caller's option that matches no tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// An error, since it is most likely a slip.
    Exact,
    /// An error too. But some of the Agent's tools are missing, and its own pins may be for those.
    Incomplete,
    /// Nothing. Tools leave a running Agent, and the rest must go on without them.
    Lenient,
}

/// An option's name, and a key in it.
type Key = (&'static str, String);

/// The tools of `agent`, or of APIs that are no one Agent's.
pub(super) fn toolset(
    parts: &mut [LoadedApi<'_>],
    agent: Option<&Resource>,
    given: &Options,
    strictness: Strictness,
) -> Result<ToolList> {
    let agent_pins = agent.map(agent::pins).transpose()?.flatten();
    let Options { pins, from_context, require_scopes, require_claims, .. } =
        agent_pins.as_ref().map(|own| own.options.clone()).unwrap_or_default();
    for part in parts.iter_mut() {
        part.api.overrides.require(&require_scopes, require_claims.clone());
    }
    let caller = &given.clone().over_pins(pins, from_context);
    let (mut built, mut unmatched, mut names) = (Vec::new(), keys_of(caller), Vec::new());
    if caller.names.is_some() || caller.prefix.is_some() || !caller.tools.is_empty() {
        for part in parts.iter_mut() {
            part.refer_to_tools_by_route();
        }
    }
    for part in parts.iter() {
        let mut tools = part.plain()?;
        if !caller.tools.is_empty() {
            names.extend(tools.tools().iter().map(|tool| tool.name().to_owned()));
        }
        let (options, matched) = part.with_callers(&tools, caller)?;
        if !matched.is_empty() {
            refuse_shared_secrets(caller, matched.iter().filter(|key| !unmatched.contains(key)))?;
            tools = part.tools_under(options)?;
            unmatched.retain(|key| !matched.contains(key));
        }
        built.push((part.api.member.names.qualifier(), tools));
    }
    let given_keys = keys_of(given);
    unmatched.retain(|key| strictness == Strictness::Exact || given_keys.contains(key));
    if let Some((option, key)) = unmatched.first()
        && strictness != Strictness::Lenient
    {
        if let Some(AgentPins { field, .. }) =
            agent_pins.filter(|_| !given_keys.contains(&(option, key.clone())))
        {
            return Err(field.fault(format!("pins `{key}`, which matches no argument of the Agent's tools")));
        }
        let (what, near) = match *option {
            "tools" => ("no tool", suggest::did_you_mean(key, names)),
            _ => ("no argument of any tool", String::new()),
        };
        return Err(Error::option(format!(
            "`{key}` in `{}` matches {what}{near}",
            caller.language.option(option)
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
    // One refresh token may be given to several AgentTools, and only one of them may spend it.
    let tokens = TokenCache::default();
    for api in all.distinct_apis() {
        api.tokens.join(&tokens);
    }
    let excluded = all.tools().iter().zip(excluded).filter(|(_, is_excluded)| *is_excluded);
    filters.exclude_operations.extend(excluded.map(|(tool, _)| tool.name().to_owned()));
    let mut tools = all.select(&filters).or_else(|error| match strictness {
        Strictness::Exact | Strictness::Incomplete => Err(error),
        Strictness::Lenient => {
            all.select(&Filters { exclude_paths: vec![String::new()], ..Filters::default() })
        }
    })?;
    tools.agent = agent.map(|agent| agent.name.as_str().into());
    tools.instructions = agent.and_then(agent::instructions);
    Ok(tools.without_hidden(filters.operations.as_ref()))
}

/// `keys` have matched a tool of one API, and now one of another.
fn refuse_shared_secrets<'a>(caller: &Options, keys: impl Iterator<Item = &'a Key>) -> Result<()> {
    for (_, key) in keys.filter(|(option, _)| *option == "tools") {
        if let Some((name, _)) =
            caller.tools[key].headers.iter().find(|(name, value)| is_for_one_api(name, value))
        {
            return Err(Error::option(format!(
                "`{key}` names tools of several APIs, so the header `{name}` would go to all. Give one tool's whole name"
            )));
        }
    }
    Ok(())
}

fn keys_of(caller: &Options) -> BTreeSet<Key> {
    let pins = caller.pins.keys().map(|key| ("pins", key));
    let contextual = caller.from_context.keys().map(|key| ("from_context", key));
    let slashes = caller.keep_slashes.iter().map(|key| ("keep_slashes", key));
    let tools = caller.tools.keys().map(|key| ("tools", key));
    pins.chain(contextual).chain(slashes).chain(tools).map(|(option, key)| (option, key.clone())).collect()
}

impl<'a> ConfiguredApi<'a> {
    pub fn new(
        member: Member<'a>,
        resources: &Resources,
        caller: &Options,
        auth: Option<Auth>,
    ) -> Result<Self> {
        let (overrides, provenance) = options::overrides(&member, resources, caller, auth)?;
        Ok(Self { member, overrides, provenance })
    }

    pub fn settings(&self) -> Result<Settings> {
        self.settings_under(self.overrides.clone())
    }

    fn settings_under(&self, overrides: Options) -> Result<Settings> {
        let options = overrides.over(self.member.declaration.options.clone());
        Settings::with_provenance(options, self.provenance.clone())
    }
}

impl LoadedApi<'_> {
    /// With the tools that its spec hides, which the caller may yet ask for.
    pub fn build(&self, settings: Settings) -> Result<ToolList> {
        ToolList::with_hidden(self.documents.copy(), settings)
    }

    fn tools_under(&self, overrides: Options) -> Result<ToolList> {
        self.build(self.api.settings_under(overrides)?)
    }

    /// The manifest knows its tools by the names that it gives them, which the caller's renaming would take away.
    fn refer_to_tools_by_route(&mut self) {
        let own = &self.api.member.declaration.options;
        if own.operations.is_none() && own.exclude_operations.is_empty() && own.tools.is_empty() {
            return;
        }
        let naming = Options { names: own.names.clone(), prefix: own.prefix.clone(), ..Options::default() };
        // `plain` meets the same error, and says whose it is.
        let Ok(tools) = Settings::new(naming).and_then(|settings| self.build(settings)) else { return };
        let route_of = |name: &str| tools.find(name).map(|tool| tool.operation.to_string());
        let own = &mut self.api.member.declaration.options;
        let ids: HashSet<&str> = tools.tools().iter().map(|tool| tool.id()).collect();
        for filter in own.operations.iter_mut().chain([&mut own.exclude_operations]) {
            let routes: Vec<String> = filter.iter().filter_map(|name| route_of(name)).collect();
            // An id outlasts any renaming, and may be that of several operations.
            filter.retain(|name| tools.find(name).is_none() || ids.contains(name.as_str()));
            filter.extend(routes);
        }
        for name in own.tools.keys().cloned().collect::<Vec<_>>() {
            if let Some(route) = route_of(&name)
                && !own.tools.contains_key(&route)
                && let Some(settings) = own.tools.remove(&name)
            {
                own.tools.insert(route, settings);
            }
        }
    }

    /// Its tools. An error is the manifest's if its own options fail too.
    pub fn plain(&self) -> Result<ToolList> {
        let error = match self.tools_under(self.api.overrides.clone()) {
            Ok(tools) => return Ok(tools),
            Err(error) => error,
        };
        let declaration = &self.api.member.declaration;
        let Err(own) = Settings::new(declaration.options.clone()).and_then(|own| self.build(own)) else {
            return Err(Error::new(error.kind(), error.to_string()).about(declaration.field.resource));
        };
        Err(match (own.kind(), declaration.field.get("toolspan")) {
            (ErrorKind::InvalidOption | ErrorKind::NameClash, Some(extras)) => {
                extras.blame(ErrorKind::InvalidManifest, &own)
            }
            (kind, _) => declaration.source_field.blame(kind, &own),
        })
    }

    /// The overrides with those of the caller's keys that match something in `tools`, and those keys.
    fn with_callers(&self, tools: &ToolList, caller: &Options) -> Result<(Options, Vec<Key>)> {
        let (mut overrides, mut matched) = (self.api.overrides.clone(), Vec::new());
        for (option, key) in keys_of(caller) {
            let mut tried = overrides.clone();
            let fits = if option == "tools" {
                self.add_tool(&mut tried, tools, caller, &key)
            } else {
                add_argument(&mut tried, caller, option, &key);
                // What a pin matches is for the tools to say, and they refuse one that matches nothing.
                match self.tools_under(tried.clone()) {
                    Err(error) if error.kind() == ErrorKind::OrphanedPin => return Err(error),
                    outcome => outcome.is_ok(),
                }
            };
            if fits {
                overrides = tried;
                matched.push((option, key));
            }
        }
        Ok((overrides, matched))
    }

    /// The caller's settings go under the key that the manifest has for the same tool, so that the two meet.
    fn add_tool(&self, overrides: &mut Options, tools: &ToolList, caller: &Options, key: &str) -> bool {
        let Member { names, declaration } = &self.api.member;
        let qualified = |tool: &Tool| ToolList::qualified(names.qualifier(), tool.name());
        let by_name = tools.tools().iter().find(|tool| tool.name() == key || qualified(tool) == key);
        let Some(tool) = by_name.or_else(|| tools.tools().iter().find(|tool| is_key_of(key, tool))) else {
            return false;
        };
        let own_key = declaration.options.tools.keys().find(|own| is_key_of(own, tool)).cloned();
        let entry = overrides.tools.entry(own_key.unwrap_or_else(|| tool.operation.to_string())).or_default();
        // Two of the caller's keys may name one tool.
        *entry = caller.tools[key].clone().over(std::mem::take(entry), Rules::default());
        true
    }
}

fn add_argument(overrides: &mut Options, caller: &Options, option: &str, key: &str) {
    if option == "keep_slashes" {
        overrides.keep_slashes.push(key.to_owned());
        return;
    }
    if let Some(value) = caller.pins.get(key) {
        overrides.pins.insert(key.to_owned(), value.clone());
    }
    if let Some(source) = caller.from_context.get(key) {
        overrides.from_context.insert(key.to_owned(), source.clone());
    }
}

fn is_key_of(key: &str, tool: &Tool) -> bool {
    let is_route = |(method, path): (&str, &str)| {
        method.eq_ignore_ascii_case(tool.method()) && path.trim_start() == tool.path()
    };
    key == tool.name() || key == tool.id() || key.trim().split_once(' ').is_some_and(is_route)
}
