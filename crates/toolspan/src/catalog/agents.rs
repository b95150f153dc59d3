//! Changes to agents, and to how they use their tools.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::agent_pins::PinChanges;
use super::change::Editor;
use super::lookup::{check_label, named, named_mut};
use super::records::{Agent, Binding, Contents, Held, ToolRecord, record};
use super::spelling::{members, patched};
use crate::options::read;
use crate::tool::{Pin, Requirement};
use crate::{Approval, Effect, Error, LoopResponses, Result};

record! {
    /// What to change about how an agent uses a tool. No pin goes unless `unpin` names it.
    pub struct BindingChanges {
        /// More arguments to fix to a value.
        pub pins: BTreeMap<String, Value>,
        /// More arguments to fix to a key of the call's context.
        pub from_context: BTreeMap<String, String>,
        /// Arguments to give back to the model.
        pub unpin: Vec<String>,
        /// Whether its calls wait for approval.
        pub require_approval: Option<Approval>,
        /// Scopes that a caller must have, all of them, to see or call it.
        pub require_scopes: Option<Vec<String>>,
        /// Claims that a caller must have to see or call it. Only those that are given change, and null removes one.
        pub require_claims: Option<BTreeMap<String, Value>>,
        /// Whether to follow its pages, and how.
        pub loop_responses: Option<LoopResponses>,
        /// The only paths of its results that the model reads.
        pub fields: Option<Vec<String>>,
        /// Whether it reads or writes, which decides approval, hints, retries and paging. By default, its method tells.
        pub effect: Option<Effect>,
        /// The media type that its body is sent as: one that the spec offers, or another.
        pub media_type: Option<String>,
        /// Sent with its calls alone. Only those that are given change, and null removes one.
        pub headers: BTreeMap<String, Option<String>>,
        /// False sends what the schema would refuse, unknown members of the body too. Pins and escaping still hold.
        pub validate: Option<bool>,
    }
}

/// An entry of the `tools` that an agent is given.
struct Wanted {
    /// A tool's name, id or "METHOD /path".
    key: String,
    /// None keeps the one that it has.
    binding: Option<Binding>,
}

impl Editor<'_> {
    pub fn set_agent(
        &mut self,
        name: &str,
        instructions: Option<String>,
        tools: Option<Value>,
    ) -> Result<()> {
        check_label("an agent", name)?;
        let mut agent = self.contents.agents.remove(name).unwrap_or_default();
        if let Some(instructions) = instructions {
            agent.instructions = instructions;
        }
        if let Some(tools) = tools {
            agent.tools = self.hold(name, agent.tools, self.wanted(&tools)?)?;
        }
        self.contents.agents.insert(name.to_owned(), agent);
        Ok(())
    }

    pub fn pin_agent(&mut self, name: &str, mut changes: PinChanges) -> Result<()> {
        Pin::list(&changes.pins, &changes.from_context, false, self.language)?;
        // After a merge a pin may have two values, and then the agent has neither.
        changes.unpin.retain(|key| !self.contents.forget_repeated_pin(&["agents", name], key));
        for key in changes.pins.keys().chain(changes.from_context.keys()) {
            self.contents.forget_repeated_pin(&["agents", name], key);
        }
        let agent = named_mut(&mut self.contents.agents, "agent", name)?;
        if !changes.pins.is_empty() || !changes.from_context.is_empty() {
            self.touched_tools.extend(agent.tools.iter().map(|held| held.id.clone()));
        }
        let mut gone = changes.unpin.clone();
        changes.make(&mut agent.pins, &mut agent.from_context, self.language)?;
        gone.retain(|key| !agent.has_pin(key));
        for held in &mut agent.tools {
            held.binding.from_agent.retain(|_, key| !gone.contains(key));
        }
        Ok(())
    }

    /// `scopes` replace the agent's. Of its claims only those that are given change, and null removes one.
    pub fn require_of_callers(
        &mut self,
        name: &str,
        scopes: Option<Vec<String>>,
        claims: BTreeMap<String, Value>,
    ) -> Result<()> {
        if scopes.is_some() {
            self.contents.forget_repeated_keys(&["agents", name, "require_scopes"]);
        }
        for claim in claims.keys() {
            self.contents.forget_repeated_keys(&["agents", name, "require_claims", claim]);
        }
        let agent = named_mut(&mut self.contents.agents, "agent", name)?;
        if let Some(scopes) = scopes {
            agent.require_scopes = scopes;
        }
        for (claim, value) in claims {
            match value {
                Value::Null => agent.require_claims.remove(&claim),
                value => agent.require_claims.insert(claim, value),
            };
        }
        Requirement::new(&agent.require_scopes, &agent.require_claims.clone().into()).check(self.language)
    }

    fn wanted(&self, tools: &Value) -> Result<Vec<Wanted>> {
        let Value::Object(bound) = tools else {
            let keys: Vec<String> = read(tools, self.language, "tools")?;
            return Ok(keys.into_iter().map(|key| Wanted { key, binding: None }).collect());
        };
        let mut wanted = Vec::new();
        for (key, binding) in bound {
            wanted.push(Wanted {
                key: key.clone(),
                binding: read(binding, self.language, &format!("tools.{key}"))?,
            });
        }
        Ok(wanted)
    }

    /// What an agent holds in place of `earlier`.
    fn hold(&mut self, agent: &str, earlier: Vec<Held>, wanted: Vec<Wanted>) -> Result<Vec<Held>> {
        // After a merge a tool may have two bindings, and neither is to be lost without a word.
        let mut bindings: HashMap<String, Vec<Held>> = HashMap::default();
        for held in earlier {
            bindings.entry(held.id.clone()).or_default().push(held);
        }
        let ids = self.contents.ids_of(wanted.iter().map(|wanted| wanted.key.as_str()))?;
        let (mut tools, mut chosen) = (Vec::new(), HashSet::default());
        for (id, Wanted { binding, .. }) in ids.into_iter().zip(wanted) {
            if !chosen.insert(id.clone()) {
                return Err(Error::option(format!(
                    "`{}` has two entries for `{id}`",
                    self.language.option("tools")
                )));
            }
            match binding {
                None if bindings.contains_key(&id) => tools.extend(bindings.remove(&id).unwrap_or_default()),
                binding => {
                    let mut binding = binding.unwrap_or_default();
                    // A pin that has moved is still the agent's, and goes only if `unpin` names it.
                    let earlier = bindings.get(&id).into_iter().flatten();
                    for (argument, key) in earlier.flat_map(|held| held.binding.from_agent.clone()) {
                        binding.from_agent.entry(argument).or_insert(key);
                    }
                    if !binding.headers.is_empty() {
                        let record = &self.contents.tools[self.contents.find(&id)?];
                        self.vault.binding(
                            record,
                            &mut binding,
                            self.contents.spec_of(record.provider.as_deref()),
                        )?;
                    }
                    tools.push(Held { id, binding });
                }
            }
        }
        // These are the ones that have gone or have been stated anew.
        for id in bindings.keys() {
            self.contents.forget_repeated_keys(&["agents", agent, "tools", id]);
        }
        self.touched_tools.extend(chosen);
        Ok(tools)
    }

    pub fn remove_agent(&mut self, name: &str) -> Result<()> {
        if !self.contents.forget_repeated_keys(&["agents", name]) {
            named(&self.contents.agents, "agent", name)?;
        }
        self.contents.agents.remove(name);
        Ok(())
    }

    pub fn bind(&mut self, agent: &str, tool: &str, given: &Value) -> Result<()> {
        let changes: BindingChanges = read(given, self.language, "")?;
        let record = &self.contents.tools[self.contents.find(tool)?].clone();
        let (id, spec) = (record.id.clone(), self.contents.spec_of(record.provider.as_deref()).clone());
        // After a merge a pin may have two values, and then the binding has neither.
        let mut unpin = changes.unpin;
        unpin.retain(|key| {
            !self.contents.forget_repeated_pin(&["agents", agent, "tools", &id, "binding"], key)
        });
        let owner = named_mut(&mut self.contents.agents, "agent", agent)?;
        if let Some(Held { binding, .. }) = owner.tools.iter_mut().find(|held| held.id == id) {
            // A pin that the binding states goes first, and uncovers the one that it follows.
            unpin.retain(|key| binding.has_pin(key) || binding.from_agent.remove(key).is_none());
        }
        let own = owner.tools.iter().find(|held| held.id == id).map(|held| &held.binding);
        let is_own = |key: &String| own.is_some_and(|own| own.has_pin(key));
        if let Some(key) = owner.pinned_keys().find(|key| unpin.contains(key) && !is_own(key)) {
            return Err(Error::option(format!(
                "`{key}` is pinned for all tools of the agent `{agent}`, so only the agent itself can unpin it"
            )));
        }
        let tools = &mut owner.tools;
        if tools.iter().filter(|held| held.id == id).count() > 1 {
            return Err(Error::option(format!("The agent `{agent}` holds `{id}` twice; unbind it first")));
        }
        let at = tools.iter().position(|held| held.id == id).unwrap_or(tools.len());
        if at == tools.len() {
            tools.push(Held { id: id.clone(), ..Held::default() });
        }
        let binding = &mut tools[at].binding;
        PinChanges { pins: changes.pins, from_context: changes.from_context, unpin }.make(
            &mut binding.pins,
            &mut binding.from_context,
            self.language,
        )?;
        let mut settings = members(given)?.clone();
        for key in ["pins", "from_context", "unpin"] {
            settings.remove(self.language.spell(key).as_ref());
        }
        *binding = patched(binding, &settings.into(), self.language)?;
        if !changes.headers.is_empty() {
            self.vault.binding(record, binding, &spec)?;
        }
        self.touched_tools.insert(id);
        Ok(())
    }

    pub fn unbind(&mut self, agent: &str, tool: &str) -> Result<()> {
        let held = &named(&self.contents.agents, "agent", agent)?.tools;
        let id = match self.contents.find(tool) {
            Ok(at) => self.contents.tools[at].id.clone(),
            // After a merge it may hold a tool that is gone. That has only its id, which holds its first name.
            Err(error) => {
                let by_id = self.contents.by_id();
                let mut gone = held.iter().map(|held| &held.id).filter(|id| !by_id.contains_key(id.as_str()));
                gone.find(|id| *id == tool || id.split(':').nth(1) == Some(tool)).ok_or(error)?.clone()
            }
        };
        if !held.iter().any(|held| held.id == id) {
            return Err(Error::option(format!("The agent `{agent}` does not hold `{tool}`")));
        }
        named_mut(&mut self.contents.agents, "agent", agent)?.tools.retain(|held| held.id != id);
        self.contents.forget_repeated_keys(&["agents", agent, "tools", &id]);
        Ok(())
    }
}

impl Contents {
    /// False if that pin of the agent or the binding at `owner` does not have two values.
    fn forget_repeated_pin(&mut self, owner: &[&str], key: &str) -> bool {
        let kinds = ["pins", "from_context", "from_agent"];
        kinds.map(|kind| self.forget_repeated_keys(&[owner, &[kind, key]].concat())).contains(&true)
    }

    pub fn held_by<'a>(&'a self, agent: &'a Agent) -> Vec<(&'a ToolRecord, &'a Binding)> {
        let by_id = self.by_id();
        agent.tools.iter().filter_map(|held| Some((*by_id.get(held.id.as_str())?, &held.binding))).collect()
    }
}
