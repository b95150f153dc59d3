//! One agent as a small catalog of its own.

use foldhash::HashSet;

use super::records::Contents;
use super::{Catalog, file, schemas};
use crate::{Filters, Result};

impl Catalog {
    /// The text of a catalog with this agent and only what it needs. The agent is meant wherever none is named, so
    /// its pins cannot be left behind by mistake.
    pub fn export(&self, agent: &str) -> Result<String> {
        if let Some(fault) = self.select(Some(agent))?.withheld.first() {
            return Err(self.refusal(fault));
        }
        let mut small = Contents { repeated_keys: Vec::new(), ..Contents::clone(&self.contents) };
        let held: HashSet<_> = self.agent(agent)?.tools.iter().map(|held| &held.id).collect();
        small.agent = Some(agent.to_owned());
        small.agents.retain(|name, _| name == agent);
        small.tools.retain(|tool| held.contains(&tool.id));
        for tool in &mut small.tools {
            tool.rejected.clear();
        }
        small.providers.retain(|name, _| small.tools.iter().any(|tool| tool.provider.as_ref() == Some(name)));
        for provider in small.providers.values_mut() {
            provider.ignored.clear();
            provider.rejected.clear();
            provider.settings.source = None;
            provider.settings.overlays.clear();
            provider.settings.filters = Filters::default();
        }
        for name in self.contents.providers.keys() {
            schemas::drop_unused(&mut small, name);
        }
        for name in self.contents.credentials.keys() {
            if small.users_of(name).all().next().is_none() {
                small.credentials.remove(name);
            }
        }
        file::write(&small)
    }
}
