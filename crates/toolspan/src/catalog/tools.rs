//! Changes to tools.

use std::collections::BTreeMap;

use foldhash::HashSet;
use heck::ToSnakeCase;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::builder::Builder;
use super::change::Editor;
use super::lookup::{named, new_id};
use super::mentions;
use super::records::{CredentialChoice, ToolRecord, WrittenParameter, WrittenTool, record};
use super::spelling::{members, patched};
use crate::options::read;
use crate::tool::tool_name;
use crate::{Error, Result, Tool, suggest};

record! {
    /// What to change about a tool. Null gives a field back to the spec.
    pub struct ToolChanges {
        /// What the model calls it.
        pub name: Option<String>,
        /// A name for people.
        pub title: Option<String>,
        /// The URL of its icon.
        pub icon: Option<String>,
        /// What the model is told about it.
        pub description: Option<String>,
        /// All its tags.
        pub tags: Option<Vec<String>>,
        /// The descriptions of some arguments, by name.
        pub arguments: BTreeMap<String, Option<String>>,
        /// For a hand-written tool: the HTTP method.
        pub method: Option<String>,
        /// For a hand-written tool: its URL.
        pub url: Option<String>,
        /// For a hand-written tool: some headers. Null removes one.
        pub headers: BTreeMap<String, Option<String>>,
        /// For a hand-written tool: its credential.
        pub credential: Option<CredentialChoice>,
        /// For a hand-written tool: all its parameters.
        pub parameters: Option<Vec<WrittenParameter>>,
        /// For a hand-written tool: the template of its body.
        pub body: Option<String>,
    }
}

impl Editor<'_> {
    pub fn add_tool(&mut self, provider: Option<&str>, tool: &Value) -> Result<()> {
        provider.map(|name| named(&self.contents.providers, "provider", name)).transpose()?;
        let mut written: WrittenTool = read(tool, self.language, "")?;
        if written.name.is_empty() {
            let title = written.title.as_deref().map(str::to_snake_case).filter(|title| !title.is_empty());
            written.name =
                tool_name(&title.ok_or_else(|| Error::option("A tool needs a `name` or a `title`"))?).into();
        }
        let id = new_id(provider, &written.name, |id| self.contents.ids_in_use().any(|known| known == id));
        let written = Some(self.settle_written(written, &id, provider)?);
        self.contents.tools.push(ToolRecord {
            id,
            provider: provider.map(str::to_owned),
            written,
            ..<_>::default()
        });
        Ok(())
    }

    fn settle_written(
        &mut self,
        mut written: WrittenTool,
        id: &str,
        provider: Option<&str>,
    ) -> Result<WrittenTool> {
        self.contents.check_name(&written.name, id)?;
        check_icon(&written.icon)?;
        written.method =
            if written.method.is_empty() { "GET".into() } else { written.method.to_ascii_uppercase() };
        written.url = written.url.trim().to_owned();
        let earlier =
            self.contents.tools.iter().find(|tool| tool.id == id).and_then(|tool| tool.written.as_ref());
        self.vault.tool(
            &mut written,
            earlier.map(|earlier| earlier.url.as_str()),
            self.contents.spec_of(provider),
        )?;
        self.name_credential(&mut written.credential, &written.name, id)?;
        self.touched_tools.insert(id.to_owned());
        Ok(written)
    }

    pub fn edit_tool(&mut self, key: &str, given: &Value) -> Result<()> {
        let changes: ToolChanges = read(given, self.language, "")?;
        let at = self.contents.find(key)?;
        let mut record = self.contents.tools[at].clone();
        let mut given = members(given)?.clone();
        let mut described = Vec::new();
        if !changes.arguments.is_empty() {
            let draft = self.before.draft(self.contents.clone());
            let tool = Builder::new(&draft, &draft.no_options(), None).tool(&record, None)?;
            described = by_place(&tool, changes.arguments.clone())?;
        }
        if let Some(written) = &record.written {
            given.shift_remove("arguments");
            let mut written = patched(written, &given.into(), self.language)?;
            for (place, text) in described {
                let Some((_, key)) = place.split_once(':') else { continue };
                if let Some(parameter) =
                    written.parameters.iter_mut().find(|own| key.eq_ignore_ascii_case(&own.key))
                {
                    parameter.description = text;
                }
            }
            record.written = Some(self.settle_written(written, &record.id, record.provider.as_deref())?);
        } else {
            for (place, text) in described {
                record.edits.arguments.remove(&place);
                record.edits.arguments.extend(text.map(|text| (place, text)));
            }
            given.keys().try_for_each(|key| record.edit(key, &changes))?;
            self.contents.check_name(record.shown_name(), &record.id)?;
        }
        let is_renamed = record.shown_name() != self.contents.tools[at].shown_name();
        let before = is_renamed.then(|| self.contents.clone());
        self.contents.tools[at] = record;
        if let Some(before) = before {
            mentions::follow_renames(&before, &mut self.contents);
        }
        Ok(())
    }

    pub fn remove_tool(&mut self, key: &str) -> Result<()> {
        let record = self.contents.tools.remove(self.contents.find(key)?);
        self.forget_tools(&HashSet::from_iter([record.id.as_str()]));
        let Some(name) = record.provider.as_ref().filter(|_| record.written.is_none()) else { return Ok(()) };
        let endpoint = record.endpoint();
        let has_twin = self.contents.tools.iter().any(|tool| {
            tool.is_imported_by(name) && tool.path == record.path && tool.method == record.method
        });
        if !has_twin && let Some(provider) = self.contents.providers.get_mut(name) {
            provider.ignored.push(endpoint);
        }
        self.thinned_providers.insert(name.clone());
        Ok(())
    }

    /// Takes tools that have been removed from their agents.
    pub fn forget_tools(&mut self, ids: &HashSet<&str>) {
        for agent in self.contents.agents.values_mut() {
            agent.tools.retain(|held| !ids.contains(held.id.as_str()));
        }
        self.contents.repeated_keys.retain(|key| key.tool().is_none_or(|id| !ids.contains(id)));
    }
}

impl ToolRecord {
    /// Makes one of the changes to an imported tool.
    pub fn edit(&mut self, field: &str, changes: &ToolChanges) -> Result<()> {
        let text = |given: &Option<String>| given.clone().filter(|text| !text.trim().is_empty());
        match field {
            "name" => self.edits.name = changes.name.clone().filter(|name| *name != self.name),
            "title" => self.edits.title = text(&changes.title),
            "icon" => self.edits.icon = check_icon(&changes.icon).map(|()| text(&changes.icon))?,
            "description" => self.edits.description = text(&changes.description),
            "tags" => match &changes.tags {
                Some(wanted) => self.edits.set_tags(&self.spec_tags(), wanted),
                None => (self.edits.added_tags, self.edits.removed_tags) = Default::default(),
            },
            "arguments" => {}
            _ => {
                return Err(Error::option(format!(
                    "`{}` is imported, so its `{field}` is the spec's",
                    self.shown_name()
                )));
            }
        }
        Ok(())
    }

    pub fn spec_tags(&self) -> Vec<String> {
        let tags = self.spec.0.get("tags").map_or(&[][..], |tags| tags.items());
        tags.iter().filter_map(|tag| Some(tag.as_str()?.to_owned())).collect()
    }
}

/// Descriptions are kept by the argument's place, since its name can change with its neighbours.
fn by_place<T>(tool: &Tool, by_name: BTreeMap<String, T>) -> Result<Vec<(String, T)>> {
    let slots = tool.every_slot();
    let place = |(name, value): (String, T)| match slots
        .iter()
        .find(|slot| slot.name == name || slot.place() == name)
    {
        Some(slot) => Ok((slot.place(), value)),
        None => {
            let near = suggest::did_you_mean(&name, slots.iter().map(|slot| &slot.name));
            Err(Error::option(format!("`{name}` is no argument of `{}`{near}", tool.name())))
        }
    };
    by_name.into_iter().map(place).collect()
}

/// It ends up in a page, where another scheme could run as a script.
fn check_icon(icon: &Option<String>) -> Result<()> {
    let is_image = |url: &str| {
        url.is_empty() || ["https://", "http://", "data:image/"].iter().any(|start| url.starts_with(start))
    };
    if icon.as_deref().is_none_or(is_image) {
        Ok(())
    } else {
        Err(Error::option("A tool's icon takes an http(s) URL, or the data URL of an image"))
    }
}
