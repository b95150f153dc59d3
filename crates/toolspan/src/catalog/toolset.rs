//! From a catalog's records to tools. What has not changed since an earlier toolset is taken from that one.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Catalog;
use super::api::Part;
use super::lookup::named;
use super::records::{Binding, ToolRecord, ToolStatus};
use crate::auth::names_a_secret;
use crate::document::{Located, Place};
use crate::json::Text;
use crate::options::Rules;
use crate::request::check_pinned_values;
use crate::tool::{Api, Own, ToolList, check_keep_slashes, check_pins, check_server_options, tool_name};
use crate::{Auth, Error, ErrorKind, Options, Result, Tool, ToolOptions, Toolset, suggest};

type Chosen<'a> = Vec<(&'a ToolRecord, Option<&'a Binding>)>;

impl Catalog {
    /// The tools of `options.agent` with their bindings, or all tools with none. The other options win over the
    /// providers' settings. `earlier` is what an earlier version gave for the same options.
    pub fn toolset(&self, options: &Options, earlier: Option<&Toolset>) -> Result<Toolset> {
        let earlier = earlier.map(|earlier| &earlier.0);
        let chosen = match options.agent.as_ref().or(self.contents.agent.as_ref()) {
            Some(name) => {
                let held = self.contents.held_by(named(&self.contents.agents, "agent", name)?);
                held.into_iter().map(|(tool, binding)| (tool, Some(binding))).collect()
            }
            None => self.contents.tools.iter().map(|tool| (tool, None)).collect(),
        };
        // A prefix may cut two long names to the same, which combining finds.
        let tools =
            ToolList::combine([&self.build(chosen, options, earlier)?])?.select(&options.filters())?;
        check_pins(tools.tools().first().map_or(&[], |tool| &tool.api.pins), tools.tools())?;
        Ok(Toolset(tools))
    }

    /// One tool, as a developer has it.
    pub(super) fn unbound(&self, record: &ToolRecord) -> Result<Tool> {
        let part = self.part(record)?;
        let api = Arc::new(self.api(&part, &self.no_options())?);
        make(&api, &part, record, None)
    }

    /// Fails unless these providers, and these tools with every binding of theirs, can be made.
    pub(super) fn prove(&self, providers: &[String], tools: &[String]) -> Result<()> {
        for name in providers.iter().filter(|name| self.contents.providers.contains_key(*name)) {
            let api = self.api(&self.provider_part(name)?, &self.no_options())?;
            let of_it = self.contents.tools.iter().filter(|tool| tool.provider.as_ref() == Some(name));
            let made = self.build(of_it.map(|tool| (tool, None)).collect(), &self.no_options(), None)?;
            check_server_options(&api, made.tools().iter().map(|tool| &tool.operation))?;
            check_keep_slashes(&api, made.tools().iter().map(|tool| &**tool))?;
        }
        let (holders, by_id) = (self.contents.holders(), self.contents.by_id());
        let mut uses: Vec<(Option<&str>, _)> = Vec::new();
        for record in tools.iter().filter_map(|id| by_id.get(id.as_str()).copied()) {
            let held = holders.get(record.id.as_str()).into_iter().flatten();
            uses.extend(held.map(|(agent, held)| (Some(*agent), (record, Some(&held.binding)))));
            uses.extend(record.written.as_ref().map(|_| (None, (record, None))));
        }
        let made = self.build(uses.iter().map(|(_, chosen)| *chosen).collect(), &self.no_options(), None)?;
        uses.iter().zip(made.tools().chunks(1)).try_for_each(|((agent, _), tool)| {
            check_binding(tool).map_err(|error| {
                Error::new(
                    ErrorKind::OrphanedPin,
                    format!("For the agent `{}`: {error}", agent.unwrap_or_default()),
                )
            })
        })
    }

    pub(super) fn no_options(&self) -> Options {
        Options { language: self.language, ..Options::default() }
    }

    pub(super) fn build(
        &self,
        chosen: Chosen<'_>,
        options: &Options,
        earlier: Option<&ToolList>,
    ) -> Result<ToolList> {
        let mut parts: IndexMap<&str, Part<'_>, RandomState> = IndexMap::default();

        for (record, _) in &chosen {
            if !parts.contains_key(part_key(record)) {
                parts.insert(part_key(record), self.part(record)?);
            }
        }
        check_options(options, parts.values().map(|part| part.label.as_str()).collect())?;
        let known: HashMap<u64, &Arc<Api>> =
            earlier.iter().flat_map(|earlier| earlier.distinct_apis()).map(|api| (api.stamp, api)).collect();
        let api = |part: &Part<'_>| match known.get(&part.stamp) {
            Some(api) => Ok(Arc::clone(api)),
            None => self.api(part, options).map(Arc::new),
        };
        let apis = parts.values().map(api).collect::<Result<Vec<_>>>()?;
        let tool = |(record, binding): (&ToolRecord, Option<&Binding>)| {
            let at = parts.get_index_of(part_key(record)).unwrap_or_default();
            let tool = make(&apis[at], &parts[at], record, binding)?;
            let twin = earlier.and_then(|earlier| earlier.find(tool.name()));
            Ok(twin
                .filter(|twin| Arc::ptr_eq(&twin.api, &tool.api) && twin.stamp() == tool.stamp())
                .cloned()
                .unwrap_or_else(|| Arc::new(tool)))
        };
        let tools = chosen.iter().copied().map(tool).collect::<Result<_>>()?;
        Ok(ToolList::of_parts(apis, tools))
    }
}

/// `tool` is a list of one.
pub(super) fn check_binding(tool: &[Arc<Tool>]) -> Result<()> {
    check_pins(&[], tool)?;
    tool[0].options().map_or(Ok(()), |own| check_pinned_values(&tool[0], &own.pins))
}

/// Imported tools share their provider's part, and a hand-written one has its own.
fn part_key(record: &ToolRecord) -> &str {
    record.provider.as_ref().filter(|_| record.written.is_none()).unwrap_or(&record.id)
}

pub(super) fn make(
    api: &Arc<Api>,
    part: &Part<'_>,
    record: &ToolRecord,
    binding: Option<&Binding>,
) -> Result<Tool> {
    let (method, path, node) = match (&record.written, &part.lowered) {
        (Some(written), Some((path, operation))) => (&written.method, path, operation),
        _ => (&record.method, &record.path, &record.spec.0),
    };
    let place = Place { document: 0, offset: record.offset };
    let (mut operation, source) = api.spec.lone_operation(method, path, Located { node, place });
    operation.tags =
        record.edits.tags(operation.tags.iter().map(Text::as_str)).into_iter().map(Text::from).collect();
    operation.deprecated |= record.status == Some(ToolStatus::Deprecated);
    let own = record.written.as_ref().map_or(&record.edits.description, |written| &written.description);
    let mark = if operation.deprecated { "Deprecated. " } else { "" };
    let Binding { pins, from_context, require_approval, loop_responses, fields } =
        binding.cloned().unwrap_or_default();
    let description = own.as_ref().map(|own| format!("{mark}{}", own.trim_start_matches(mark)));
    let bound =
        ToolOptions { name: None, description, pins, from_context, require_approval, loop_responses, fields };
    let rules = Rules { upper: api.options.require_approval.as_ref(), lower: None };
    let options = ToolOptions::default().over(bound, rules);
    let own = Own {
        descriptions: record.edits.arguments.clone(),
        stamp: super::api::stamp(&(record, binding), &record.spec.0),
        ..Own::new(options, api.options.language)?
    };
    let name = prefixed(record.shown_name(), api.options.prefix.as_deref());
    Ok(Tool::new(api.clone(), operation, source, name.into(), Some(own)))
}

pub(super) fn prefixed(name: &str, prefix: Option<&str>) -> String {
    match prefix.filter(|prefix| !prefix.is_empty()) {
        Some(prefix) => tool_name(&format!("{prefix}_{name}")).into_owned(),
        None => name.to_owned(),
    }
}

/// What is meant for one API must not reach the others.
fn check_options(options: &Options, mut labels: Vec<&str>) -> Result<()> {
    if options.names.is_some() || !options.tools.is_empty() {
        return Err(Error::option(
            "`names` and `tools` do not apply to a catalog; edit its tools and agents instead",
        ));
    }
    labels.sort_unstable();
    labels.dedup();
    let is_keyed = |auth: &Auth| {
        Auth::keyed(&auth.0).is_some_and(|keyed| keyed.keys().all(|key| labels.contains(&key.as_str())))
    };
    let for_one = [
        ("base_url", options.base_url.is_some()),
        ("server", options.server.is_some()),
        ("headers", options.headers.keys().any(|name| names_a_secret(name))),
        ("auth", options.auth.as_ref().is_some_and(|auth| !is_keyed(auth))),
    ];
    match for_one.into_iter().find(|(_, is_given)| *is_given && labels.len() > 1) {
        Some((option, _)) => Err(Error::option(format!(
            "These tools are of several APIs ({}), so `{}` cannot apply to all; {}",
            suggest::listed(labels.iter().take(10)),
            options.language.spell(option),
            if option == "auth" { "key it by those names" } else { "edit one provider instead" }
        ))),
        None => Ok(()),
    }
}
