//! Changes to agents, and to how they use their tools.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::change::Editor;
use super::lookup::{check_label, named_mut};
use super::records::{Agent, Binding, Contents, Held, ToolRecord, record};
use super::spelling::members;
use crate::options::read;
use crate::{Approval, Error, LoopResponses, Result, suggest};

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
        /// Whether to follow its pages, and how.
        pub loop_responses: Option<LoopResponses>,
        /// The only paths of its results that the model reads.
        pub fields: Option<Vec<String>>,
    }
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
        agent.instructions = instructions.unwrap_or(agent.instructions);
        if let Some(tools) = tools {
            let wanted: Vec<(String, Option<Binding>)> = match &tools {
                Value::Object(bound) => {
                    let binding = |key: &str, value| read(value, self.language, &format!("tools.{key}"));
                    bound
                        .iter()
                        .map(|(key, value)| Ok((key.clone(), binding(key, value)?)))
                        .collect::<Result<_>>()?
                }
                keys => read::<Vec<String>>(keys, self.language, "tools")?
                    .into_iter()
                    .map(|key| (key, None))
                    .collect(),
            };
            let mut earlier: HashMap<_, _> =
                agent.tools.drain(..).map(|held| (held.id, held.binding)).collect();
            let tools = self.contents.tools.iter().enumerate();
            let index: HashMap<&str, usize> =
                tools.flat_map(|(at, tool)| [(tool.id.as_str(), at), (tool.shown_name(), at)]).collect();
            let mut chosen = HashSet::default();
            for (key, binding) in wanted {
                let at = index.get(key.as_str()).map_or_else(|| self.contents.find(&key), |at| Ok(*at))?;
                let id = self.contents.tools[at].id.clone();
                if !chosen.insert(at) {
                    return Err(Error::option(format!("`tools` has two entries for `{id}`")));
                }
                let binding = binding.or_else(|| earlier.remove(&id)).unwrap_or_default();
                self.touched.push(id.clone());
                agent.tools.push(Held { id, binding });
            }
        }
        self.contents.agents.insert(name.to_owned(), agent);
        Ok(())
    }

    pub fn bind(&mut self, agent: &str, tool: &str, given: &Value) -> Result<()> {
        let changes: BindingChanges = read(given, self.language, "")?;
        let id = self.contents.tools[self.contents.find(tool)?].id.clone();
        let tools = &mut named_mut(&mut self.contents.agents, "agent", agent)?.tools;
        let at = tools.iter().position(|held| held.id == id).unwrap_or(tools.len());
        if at == tools.len() {
            tools.push(Held { id: id.clone(), ..Held::default() });
        }
        let binding = &mut tools[at].binding;
        if let Some(key) = changes.unpin.iter().find(|key| !binding.unpin(key)) {
            let near = suggest::did_you_mean(key, binding.pins.keys().chain(binding.from_context.keys()));
            return Err(Error::option(format!("`{key}` in `unpin` is not pinned{near}")));
        }
        changes.pins.keys().chain(changes.from_context.keys()).for_each(|key| _ = binding.unpin(key));
        binding.pins.extend(changes.pins);
        binding.from_context.extend(changes.from_context);
        let given = members(given)?;
        let is_given = |key| given.contains_key(self.language.spell(key).as_ref());
        if is_given("require_approval") {
            binding.require_approval = changes.require_approval;
        }
        if is_given("loop_responses") {
            binding.loop_responses = changes.loop_responses;
        }
        if is_given("fields") {
            binding.fields = changes.fields;
        }
        self.touched.push(id);
        Ok(())
    }

    pub fn unbind(&mut self, agent: &str, tool: &str) -> Result<()> {
        let id = self.contents.tools[self.contents.find(tool)?].id.clone();
        let tools = &mut named_mut(&mut self.contents.agents, "agent", agent)?.tools;
        let at = tools.iter().position(|held| held.id == id);
        tools.remove(at.ok_or_else(|| Error::option(format!("The agent `{agent}` does not hold `{tool}`")))?);
        Ok(())
    }
}

impl Contents {
    pub fn held_by<'a>(&'a self, agent: &'a Agent) -> Vec<(&'a ToolRecord, &'a Binding)> {
        let by_id = self.by_id();
        agent.tools.iter().filter_map(|held| Some((*by_id.get(held.id.as_str())?, &held.binding))).collect()
    }
}
