//! A tool beside its new version, and the rows that say how they differ.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;

use super::Row;
use super::compare::Comparer;
use crate::catalog::Catalog;
use crate::catalog::api::ApiInputs;
use crate::catalog::builder::make_tool;
use crate::catalog::records::{Binding, Contents, Edits, ToolRecord, ToolStatus};
use crate::json::Node;
use crate::model::{Operation, template_parts};
use crate::openapi::write_hints;
use crate::options::Rules;
use crate::tool::{Api, describe};
use crate::{Detail, Result, Tool};

/// One version of a provider, with none of its settings.
pub(super) struct Side {
    pub api: Arc<Api>,
    pub contents: Arc<Contents>,
    inputs: ApiInputs<'static>,
    /// For a tool's id, those that its bindings have chosen.
    media_types: HashMap<String, BTreeSet<String>>,
}

impl Side {
    pub fn of(catalog: &Catalog, provider: &str) -> Result<Self> {
        let spec = catalog.contents.providers.get(provider).map_or(&Node::Null, |provider| &provider.spec.0);
        let inputs = ApiInputs::new(provider, <_>::default(), spec);
        let mut media_types = HashMap::<_, BTreeSet<_>>::default();
        for held in catalog.contents.agents.values().flat_map(|agent| &agent.tools) {
            if let Some(media_type) = &held.binding.media_type {
                media_types.entry(held.id.clone()).or_default().insert(media_type.clone());
            }
        }
        let api = catalog.api(&inputs, &catalog.no_options())?.into();
        Ok(Self { api, contents: catalog.contents.clone(), inputs, media_types })
    }

    /// As the spec has it, without the user's edits.
    pub fn tool(&self, record: &ToolRecord) -> Result<Tool> {
        self.tool_sent_as(record, None)
    }

    /// With its body in the media type that a binding has chosen.
    pub fn tool_sent_as(&self, record: &ToolRecord, media_type: Option<&String>) -> Result<Tool> {
        let bare = ToolRecord { edits: Edits::default(), status: None, ..record.clone() };
        let binding = Binding { media_type: media_type.cloned(), ..Binding::default() };
        make_tool(&self.api, &self.inputs, &bare, Some(&binding), Rules::default())
    }
}

pub(super) struct Pair<'a> {
    pub old: &'a ToolRecord,
    pub new: &'a ToolRecord,
    pub before: Tool,
    pub after: Tool,
    /// The new name of each placeholder in the path.
    pub placeholders: HashMap<&'a str, &'a str>,
    pub sides: (&'a Side, &'a Side),
}

/// The rows that stand for one key of the operation, with that key.
pub(super) const KEYED: [(&str, &str); 3] =
    [("servers", "servers"), ("security", "security"), ("accept", "responses")];

impl<'a> Pair<'a> {
    pub fn new(old: &'a ToolRecord, new: &'a ToolRecord, sides: (&'a Side, &'a Side)) -> Result<Self> {
        let names =
            |path: &'a str| template_parts(path).filter_map(|(_, name)| Some(name?.trim_matches(['+', '*'])));
        let placeholders = names(&old.path).zip(names(&new.path)).collect();
        Ok(Self { old, new, before: sides.0.tool(old)?, after: sides.1.tool(new)?, placeholders, sides })
    }

    /// The two versions as a binding with this media type sends them.
    pub fn sent_as(&self, media_type: &String) -> Result<Self> {
        Ok(Self {
            before: self.sides.0.tool_sent_as(self.old, Some(media_type))?,
            after: self.sides.1.tool_sent_as(self.new, Some(media_type))?,
            placeholders: self.placeholders.clone(),
            ..*self
        })
    }

    /// The media types that agents have chosen for this tool.
    pub fn chosen_media_types(&self) -> impl Iterator<Item = &String> {
        self.sides.0.media_types.get(&self.old.id).into_iter().flatten()
    }

    pub fn rows(&self, comparer: &mut Comparer<'_>) -> Vec<Row> {
        let Self { old, new, before, after, .. } = self;
        let tags = |tool: &Tool| old.edits.tags(tool.tags());
        let as_set = |tool: &Tool| tags(tool).into_iter().collect::<BTreeSet<_>>();
        let is_deprecated = before.is_deprecated() || old.status == Some(ToolStatus::Deprecated);
        let keyed = KEYED.map(|(field, key)| {
            let value = |tool: &Tool, record: &ToolRecord| match field {
                "accept" => {
                    tool.api.spec.responses(&tool.source).accept.map(|accept| accept.to_string()).into()
                }
                _ => record.spec.0.get(key).map_or(Value::Null, Node::to_value),
            };
            Row::between(field, value(before, old), value(after, new))
        });
        let (was, is) = (before.operation.guidance(), after.operation.guidance());
        let own = [
            edited("name", &old.name, &new.name, old.edits.name.as_ref()),
            edited("description", &wording(before), &wording(after), old.edits.description.as_ref()),
            Row::between("tags", tags(before), tags(after)).filter(|_| as_set(before) != as_set(after)),
            Row::between("deprecated", is_deprecated, after.is_deprecated()),
            Row::between("path", old.path.as_str(), new.path.as_str()),
            Row::between("title", was.title.as_deref(), is.title.as_deref()),
            Row::between("hidden", was.hidden_by.is_some(), is.hidden_by.is_some()),
            Row::between("confirm", was.caution.confirms, is.caution.confirms),
            Row::between("hints", write_hints(was.caution).to_value(), write_hints(is.caution).to_value()),
        ];
        own.into_iter().chain(keyed).flatten().chain(self.argument_rows(comparer)).collect()
    }
}

/// The row of a text that the user may have edited too. There is none if they and the spec now agree.
pub(super) fn edited(field: &str, old: &str, new: &str, own: Option<&String>) -> Option<Row> {
    let row = Row::between(field, own.map_or(old, String::as_str), new).filter(|_| old != new)?;
    Some(Row { conflict: own.is_some(), ..row })
}

/// Without what other rows say: that it is deprecated, or its path for want of any words.
fn wording(tool: &Tool) -> String {
    let operation = Operation { deprecated: false, ..tool.operation.clone() };
    Some(describe(&operation, Detail::Full)).filter(|text| *text != operation.to_string()).unwrap_or_default()
}
