//! Pins for a whole agent, which hold for each of its tools that has the argument.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::Value;

use super::Catalog;
use super::builder::Builder;
use super::records::{Agent, Binding};
use crate::tool::{Pin, PinValue};
use crate::{Error, ErrorKind, Language, Options, Result, Tool, suggest};

/// What to change about the pins of an agent, or of one of its bindings.
pub(super) struct PinChanges {
    pub pins: BTreeMap<String, Value>,
    pub from_context: BTreeMap<String, String>,
    pub unpin: Vec<String>,
}

impl PinChanges {
    pub fn make(
        self,
        pins: &mut BTreeMap<String, Value>,
        from_context: &mut BTreeMap<String, String>,
        language: Language,
    ) -> Result<()> {
        for key in &self.unpin {
            let (had_value, had_context) = (pins.remove(key).is_some(), from_context.remove(key).is_some());
            if !had_value && !had_context {
                let near = suggest::did_you_mean(key, pins.keys().chain(from_context.keys()));
                return Err(Error::option(format!(
                    "`{key}` in `{}` is not pinned{near}",
                    language.option("unpin")
                )));
            }
        }
        pins.retain(|key, _| !self.from_context.contains_key(key));
        from_context.retain(|key, _| !self.pins.contains_key(key));
        pins.extend(self.pins);
        from_context.extend(self.from_context);
        Ok(())
    }
}

impl Agent {
    pub(super) fn pinned_keys(&self) -> impl Iterator<Item = &String> {
        self.pins.keys().chain(self.from_context.keys())
    }

    /// The program's options, with the agent's pins under its own, and with what the agent requires of a caller.
    pub(super) fn under(&self, options: &Options) -> Options {
        let mut options = options.clone().over_pins(self.pins.clone(), self.from_context.clone());
        options.require(&self.require_scopes, self.require_claims.clone().into());
        options
    }

    /// `own`, with those of the agent's pins that hold for `tool` as if the binding had stated them.
    pub(super) fn binding_for(&self, tool: &Tool, own: &Binding) -> Binding {
        let own = own.following(&self.pins, &self.from_context);
        let applies = |key: &String| !own.has_pin(key) && matches(key, tool);
        let mut binding = own.clone();
        binding.pins.extend(self.pins.clone().into_iter().filter(|(key, _)| applies(key)));
        binding.from_context.extend(self.from_context.clone().into_iter().filter(|(key, _)| applies(key)));
        binding
    }

    /// Fails if the binding follows a pin that the agent does not have, as after a merge.
    pub(super) fn check_followed_pins(&self, name: &str, tool: &str, binding: &Binding) -> Result<()> {
        let Some((argument, key)) = binding.from_agent.iter().find(|(_, key)| !self.has_pin(key)) else {
            return Ok(());
        };
        let message = format!(
            "`{argument}` of `{tool}` follows the pin `{key}`, which the agent `{name}` no longer has"
        );
        Err(Error::new(ErrorKind::OrphanedPin, message))
    }

    pub(super) fn has_pin(&self, key: &str) -> bool {
        self.pins.contains_key(key) || self.from_context.contains_key(key)
    }

    /// Whether its pin of this key has been moved to another argument in any of its tools.
    pub(super) fn has_moved(&self, key: &str) -> bool {
        self.tools.iter().flat_map(|held| held.binding.from_agent.values()).any(|moved| moved == key)
    }
}

impl Binding {
    /// With a pin for each argument that follows one of these. A pin that the binding states wins.
    pub(super) fn following(
        &self,
        pins: &BTreeMap<String, Value>,
        from_context: &BTreeMap<String, String>,
    ) -> Self {
        let mut binding = self.clone();
        for (argument, key) in self.from_agent.iter().filter(|(argument, _)| !self.has_pin(argument)) {
            if let Some(value) = pins.get(key) {
                binding.pins.insert(argument.clone(), value.clone());
            } else if let Some(source) = from_context.get(key) {
                binding.from_context.insert(argument.clone(), source.clone());
            }
        }
        binding
    }

    pub(super) fn has_pin(&self, key: &str) -> bool {
        self.pins.contains_key(key) || self.from_context.contains_key(key)
    }
}

/// Whether an agent's pin of this key fixes an argument of `tool`.
pub(super) fn matches(key: &str, tool: &Tool) -> bool {
    Pin { key: key.to_owned(), value: PinValue::Context(String::new()), is_own: false }.matches(tool)
}

impl Catalog {
    /// Fails if one of these hand-written tools has lost an argument that its agent pins, and has gained one that
    /// the model could choose, which may be the same under a new name. A review guards the imported ones.
    pub(super) fn check_edited_tools(&self, before: &Self, ids: &HashSet<String>) -> Result<()> {
        let earlier = before.contents.by_id();
        for (name, agent) in
            self.contents.agents.iter().filter(|(_, agent)| agent.pinned_keys().next().is_some())
        {
            let (bare, pinned) = (self.no_options(), agent.under(&self.no_options()));
            for (record, binding) in self.contents.held_by(agent) {
                let is_edited = record.written.is_some() && ids.contains(&record.id);
                let Some(old) = earlier.get(record.id.as_str()).filter(|_| is_edited) else { continue };
                let old = Builder::new(before, &bare, None).tool(old, None);
                let new = Builder::new(self, &pinned, None).tool(record, Some(binding));
                let (Ok(old), Ok(new)) = (old, new) else { continue };
                let known = old.every_slot();
                let lost = agent.pinned_keys().find(|key| matches(key, &old) && !matches(key, &new));
                let gained =
                    new.signature().slots.iter().find(|slot| known.iter().all(|own| own.name != slot.name));
                if let (Some(lost), Some(gained)) = (lost, gained) {
                    let (tool, gained) = (new.name(), &gained.name);
                    let message = format!(
                        "The agent `{name}` pins `{lost}`, which `{tool}` would lose, and `{gained}` may be its new name. \
                         Pin `{gained}` in the same batch, or add it in a later change"
                    );
                    return Err(Error::new(ErrorKind::OrphanedPin, message));
                }
            }
        }
        Ok(())
    }

    /// Fails for a new pin that no tool of the catalog has an argument for, which is most likely a slip. The agent
    /// need not hold that tool yet.
    pub(super) fn check_new_pins(&self, before: &Self) -> Result<()> {
        let options = self.no_options();
        let mut builder = Builder::new(self, &options, None);
        for (name, agent) in &self.contents.agents {
            let earlier = before.contents.agents.get(name);
            let is_new =
                |key: &&String| earlier.is_none_or(|earlier| !earlier.has_pin(key)) && !agent.has_moved(key);
            for key in agent.pinned_keys().filter(is_new) {
                let held = self.contents.held_by(agent).into_iter();
                let records = held.map(|(record, binding)| (record, Some(binding)));
                let records = records.chain(self.contents.tools.iter().map(|record| (record, None)));
                let mut tools = records.filter_map(|(record, binding)| builder.tool(record, binding).ok());
                let mut arguments = Vec::new();
                let is_matched = tools.any(|tool| {
                    arguments.extend(tool.every_slot().into_iter().map(|slot| slot.name));
                    matches(key, &tool)
                });
                if !is_matched && !self.contents.tools.is_empty() {
                    let near = suggest::did_you_mean(key, arguments);
                    let message = format!(
                        "The pin `{key}` of the agent `{name}` matches no argument of any tool{near}"
                    );
                    return Err(Error::new(ErrorKind::OrphanedPin, message));
                }
            }
        }
        Ok(())
    }
}
