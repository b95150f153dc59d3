//! From a catalog's records to tools.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::Catalog;
use super::api::ApiInputs;
use super::cache::{Built, CacheKey};
use super::records::{Binding, ToolRecord, ToolStatus};
use crate::document::{Located, Place};
use crate::json::Text;
use crate::options::Rules;
use crate::tool::{Api, ToolList, ToolSettings, prefixed};
use crate::{Options, Result, Tool, ToolOptions};

/// Makes tools under one set of options. Those of one provider share their API.
pub(super) struct Builder<'a> {
    catalog: &'a Catalog,
    options: &'a Options,
    /// What may be used again. Without it, no keys are worked out.
    earlier: Option<Built>,
    built: Built,
    apis: IndexMap<&'a str, SharedApi<'a>, RandomState>,
}

struct SharedApi<'a> {
    inputs: ApiInputs<'a>,
    key: Option<CacheKey>,
    /// Made with the first of its tools.
    api: Option<Arc<Api>>,
}

impl<'a> Builder<'a> {
    pub fn new(catalog: &'a Catalog, options: &'a Options, earlier: Option<Built>) -> Self {
        Self { catalog, options, earlier, built: Built::default(), apis: IndexMap::default() }
    }

    /// What a call's `auth` is keyed by, for this tool.
    pub fn label(&mut self, record: &'a ToolRecord) -> Result<String> {
        let at = self.place_of_api(record)?;
        Ok(self.apis[at].inputs.label.clone())
    }

    pub fn tool(&mut self, record: &'a ToolRecord, binding: Option<&Binding>) -> Result<Arc<Tool>> {
        let at = self.place_of_api(record)?;
        let api = self.api(at)?;
        let SharedApi { inputs, key, .. } = &self.apis[at];
        let (Some(earlier), Some(api_key)) = (&self.earlier, *key) else {
            return make_tool(&api, inputs, record, binding, Rules::of(self.options)).map(Arc::new);
        };
        let key = (api_key, CacheKey::of(&(record, binding), &record.spec.0));
        let tool = match earlier.tools.get(&key) {
            Some(tool) => tool.clone(),
            None => {
                self.built.has_new = true;
                Arc::new(make_tool(&api, inputs, record, binding, Rules::of(self.options))?)
            }
        };
        self.built.tools.insert(key, tool.clone());
        Ok(tool)
    }

    /// These tools as a list, and what a later version may use again.
    pub fn finish(self, tools: Vec<Arc<Tool>>) -> (ToolList, Built) {
        let apis = self.apis.into_values().filter_map(|shared| shared.api).collect();
        (ToolList::of_parts(apis, tools), self.built)
    }

    fn place_of_api(&mut self, record: &'a ToolRecord) -> Result<usize> {
        // Imported tools share their provider's API, and a hand-written one has its own.
        let owner = match (&record.provider, &record.written) {
            (Some(provider), None) => provider,
            _ => &record.id,
        };
        let entry = self.apis.entry(owner);
        let at = entry.index();
        if let Entry::Vacant(entry) = entry {
            let inputs = self.catalog.tool_inputs(record)?;
            let key = self.earlier.is_some().then(|| self.catalog.cache_key(&inputs).under(self.options));
            entry.insert(SharedApi { inputs, key, api: None });
        }
        Ok(at)
    }

    fn api(&mut self, at: usize) -> Result<Arc<Api>> {
        let shared = &mut self.apis[at];
        if let Some(api) = &shared.api {
            return Ok(api.clone());
        }
        let known = shared.key.and_then(|key| self.earlier.as_ref()?.apis.get(&key));
        let api = match known {
            Some(api) => api.clone(),
            None => Arc::new(self.catalog.api(&shared.inputs, self.options)?),
        };
        if let Some(key) = shared.key {
            self.built.apis.insert(key, api.clone());
        }
        shared.api = Some(api.clone());
        Ok(api)
    }
}

pub(super) fn make_tool(
    api: &Arc<Api>,
    inputs: &ApiInputs<'_>,
    record: &ToolRecord,
    binding: Option<&Binding>,
    rules: Rules<'_>,
) -> Result<Tool> {
    let (method, path, node) = match (&record.written, &inputs.lowered) {
        (Some(written), Some(lowered)) => (&written.method, &lowered.path, &lowered.operation),
        _ => (&record.method, &record.path, &record.spec.0),
    };
    let place = Place { document: 0, offset: record.offset };
    let (mut operation, source) = api.spec.lone_operation(method, path, Located { node, place });
    operation.tags =
        record.edits.tags(operation.tags.iter().map(Text::as_str)).into_iter().map(Text::from).collect();
    operation.deprecated |= record.status == Some(ToolStatus::Deprecated);
    let mark = if operation.deprecated { "Deprecated. " } else { "" };
    let description = record.own_description().map(|own| format!("{mark}{}", own.trim_start_matches(mark)));
    let bound = ToolOptions { description, ..binding.cloned().unwrap_or_default().into() };
    let options = ToolOptions::default().over(bound, rules);
    let own = ToolSettings {
        descriptions: record.edits.arguments.clone(),
        is_chosen: binding.is_some(),
        credentials: (!options.headers.is_empty())
            .then(|| api.credentials.under_headers(&options.headers).into()),
        ..ToolSettings::new(options, api.options.language)?
    };
    let name = prefixed(record.shown_name(), api.options.prefix.as_deref());
    let tool = Tool::new(api.clone(), operation, source, name.into(), Some(own));
    tool.check_media_type()?;
    Ok(tool)
}

impl From<Binding> for ToolOptions {
    fn from(binding: Binding) -> Self {
        let Binding {
            pins,
            from_context,
            from_agent: _,
            require_approval,
            require_scopes,
            require_claims,
            loop_responses,
            fields,
            effect,
            media_type,
            headers,
            validate,
        } = binding;
        Self {
            name: None,
            description: None,
            pins,
            from_context,
            require_approval,
            require_scopes,
            require_claims: require_claims.into(),
            loop_responses,
            fields,
            effect,
            media_type,
            headers,
            validate,
        }
    }
}
