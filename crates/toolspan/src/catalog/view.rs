//! A catalog as plain data, for a program or a person to read.

use serde::Serialize;
use serde_json::Value;

use super::lookup::named;
use super::records::{Binding, Edits, ProviderSettings, ToolStatus, WrittenTool};
use super::spelling::whole;
use super::{Catalog, secrets};
use crate::{Auth, Result};

/// Declares a struct that the core gives out.
macro_rules! view {
    ($($item:item)*) => {$(
        #[derive(Clone, Serialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        $item
    )*};
}

view! {
    /// A credential of a catalog.
    pub struct CredentialInfo {
        /// Its name.
        pub name: String,
        /// With references in place of its secrets.
        pub credential: Auth,
        /// The providers, and the ids of the tools, that use it.
        pub users: Vec<String>,
    }

    /// A provider of a catalog.
    pub struct ProviderInfo {
        /// Its name.
        pub name: String,
        /// How its calls are made, and how its spec is imported.
        pub settings: ProviderSettings,
        /// The URLs of the servers that its spec names.
        pub servers: Vec<String>,
        /// How many tools it has.
        pub tools: usize,
        /// The endpoints that are not wanted, each as "METHOD /path".
        pub ignored: Vec<String>,
    }

    /// A tool of a catalog, with the user's edits in place.
    pub struct ToolInfo {
        /// It never changes.
        pub id: String,
        /// The name of its provider.
        pub provider: Option<String>,
        /// What the model calls it.
        pub name: String,
        /// A name for people.
        pub title: Option<String>,
        /// The URL of its icon.
        pub icon: Option<String>,
        /// What the model is told about it.
        pub description: String,
        /// The HTTP method.
        pub method: String,
        /// As the spec spells it.
        pub path: String,
        /// Its tags.
        pub tags: Vec<String>,
        /// Whether the spec or the user has marked it so.
        pub deprecated: bool,
        /// Set while the spec no longer has it.
        pub status: Option<ToolStatus>,
        /// The agents that hold it.
        pub agents: Vec<String>,
        /// What the user has changed, if it is imported.
        pub edits: Edits,
        /// All of it, if it is hand-written.
        pub written: Option<WrittenTool>,
    }

    /// An agent of a catalog.
    pub struct AgentInfo {
        /// Its name.
        pub name: String,
        /// As they were written, with their mentions.
        pub instructions: String,
        /// The tools that it holds.
        pub tools: Vec<BoundTool>,
    }

    /// A tool that an agent holds.
    pub struct BoundTool {
        /// The tool's id.
        pub id: String,
        /// What the model calls it.
        pub name: String,
        /// How this agent uses it.
        pub binding: Binding,
    }
}

impl Catalog {
    /// Its credentials, by name.
    pub fn credentials(&self) -> Vec<CredentialInfo> {
        let info = |(name, auth): (&String, &Auth)| {
            let (providers, tools) = self.contents.users_of(name);
            CredentialInfo {
                name: name.clone(),
                credential: auth.clone(),
                users: [providers, tools].concat(),
            }
        };
        self.contents.credentials.iter().map(info).collect()
    }

    /// Its providers, by name.
    pub fn providers(&self) -> Vec<ProviderInfo> {
        let providers = self.contents.providers.iter().map(|(name, provider)| {
            let servers = provider.spec.0.get("servers").map_or(&[][..], |servers| servers.items());
            ProviderInfo {
                name: name.clone(),
                settings: provider.settings.clone(),
                servers: servers
                    .iter()
                    .filter_map(|server| Some(server.get("url")?.as_str()?.to_owned()))
                    .collect(),
                tools: self.contents.tools.iter().filter(|tool| tool.provider.as_ref() == Some(name)).count(),
                ignored: provider.ignored.clone(),
            }
        });
        providers.collect()
    }

    /// The tools of one provider, or of all.
    pub fn tools(&self, provider: Option<&str>) -> Result<Vec<ToolInfo>> {
        provider.map(|name| named(&self.contents.providers, "provider", name)).transpose()?;
        let is_wanted =
            |at: &usize| provider.is_none() || self.contents.tools[*at].provider.as_deref() == provider;
        self.infos((0..self.contents.tools.len()).filter(is_wanted))
    }

    /// The tool with this name, id or "METHOD /path".
    pub fn tool(&self, key: &str) -> Result<ToolInfo> {
        Ok(self.infos([self.contents.find(key)?].into_iter())?.remove(0))
    }

    fn infos(&self, which: impl Iterator<Item = usize>) -> Result<Vec<ToolInfo>> {
        let chosen: Vec<_> = which.map(|at| (&self.contents.tools[at], None)).collect();
        let (made, holders) =
            (self.build(chosen.clone(), &self.no_options(), None)?, self.contents.holders());
        let infos = chosen.iter().zip(made.tools()).map(|((record, _), tool)| {
            let (title, icon) = match &record.written {
                Some(written) => (written.title.clone(), written.icon.clone()),
                None => (record.edits.title.clone(), record.edits.icon.clone()),
            };
            let held = holders.get(record.id.as_str()).into_iter().flatten();
            ToolInfo {
                id: record.id.clone(),
                provider: record.provider.clone(),
                name: tool.name().to_owned(),
                title,
                icon,
                description: tool.purpose().into_owned(),
                method: tool.method().to_owned(),
                path: tool.path().to_owned(),
                tags: tool.tags().map(str::to_owned).collect(),
                deprecated: tool.is_deprecated(),
                status: record.status,
                agents: held.map(|(agent, _)| (*agent).to_owned()).collect(),
                edits: record.edits.clone(),
                written: record.written.clone(),
            }
        });
        Ok(infos.collect())
    }

    /// Its agents, by name.
    pub fn agents(&self) -> Vec<AgentInfo> {
        let agents = self.contents.agents.iter().map(|(name, agent)| {
            let tools = self.contents.held_by(agent).into_iter().map(|(tool, binding)| BoundTool {
                id: tool.id.clone(),
                name: tool.shown_name().to_owned(),
                binding: binding.clone(),
            });
            AgentInfo { name: name.clone(), instructions: agent.instructions.clone(), tools: tools.collect() }
        });
        agents.collect()
    }

    /// The JSON of one of the readings above, by its name, in the catalog's language. For
    /// bindings, which so need one function for all.
    pub fn show(&self, what: &str, subject: Option<&str>) -> Result<String> {
        let language = self.language;
        let shown = match what {
            "credentials" => {
                let spell = |info: CredentialInfo| CredentialInfo {
                    credential: secrets::spelled(&info.credential, language),
                    ..info
                };
                serde_json::to_value(self.credentials().into_iter().map(spell).collect::<Vec<_>>())
                    .unwrap_or_default()
            }
            "providers" => whole(&self.providers(), language),
            "tools" => whole(&self.tools(subject)?, language),
            "tool" => whole(&self.tool(subject.unwrap_or_default())?, language),
            "agents" => whole(&self.agents(), language),

            _ => Value::Null,
        };
        Ok(shown.to_string())
    }
}
