//! The ways in which a catalog changes. Each is checked in full, and either happens or does not.

use serde::Deserialize;
use serde_json::Value;

use super::lookup::{check_label, named, named_mut};
use super::records::{Contents, CredentialChoice, Provider};
use super::secrets::Vault;
use super::spelling::{brief, patched};
use super::{Catalog, mentions};
use crate::{Error, Language, Result, suggest};

/// One change. Its values are JSON in the catalog's language, and a tool is given by its name, its id or as
/// "METHOD /path". In `changes`, null resets a field.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Change {
    /// Adds or rotates a credential: any value of the `auth` option.
    SetCredential { name: String, credential: Value },
    /// Removes a credential that nothing uses.
    RemoveCredential { name: String },
    /// Adds a provider with its [`ProviderSettings`](super::ProviderSettings), or with all that the
    /// [`Review`](super::Review) of its spec offers, and with some [`WrittenTool`](super::WrittenTool)s.
    AddProvider { name: String, settings: Value, review: Option<Value>, tools: Vec<Value> },
    /// Changes some [`ProviderSettings`](super::ProviderSettings).
    EditProvider { name: String, changes: Value },
    /// Removes a provider with its tools.
    RemoveProvider { name: String },
    /// Adds a [`WrittenTool`](super::WrittenTool).
    AddTool { provider: Option<String>, tool: Value },
    /// Makes some [`ToolChanges`](super::ToolChanges).
    EditTool { tool: String, changes: Value },
    /// Removes a tool, from its agents too. An imported one is then ignored.
    RemoveTool { tool: String },
    /// Adds or changes an agent. `tools` lists all that it holds, or maps each to its whole
    /// [`Binding`](super::Binding).
    SetAgent { name: String, instructions: Option<String>, tools: Option<Value> },
    /// Removes an agent.
    RemoveAgent { name: String },
    /// Gives an agent a tool, and makes some [`BindingChanges`](super::BindingChanges).
    Bind { agent: String, tool: String, changes: Value },
    /// Takes a tool from an agent.
    Unbind { agent: String, tool: String },
    /// Carries out the decisions in a [`Review`](super::Review).
    Apply { review: Value, accept_all: bool },
}

impl std::str::FromStr for Change {
    type Err = Error;

    /// The parser's own words are left out, since they may quote a secret.
    fn from_str(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|_| Error::option("An argument is missing, or has the wrong type"))
    }
}

/// What came of a [`Change`].
pub struct Changed {
    /// The new version.
    pub catalog: Catalog,
    /// Each `keyring:` reference with its secret. Store these before the catalog's text.
    pub secrets: Vec<(String, String)>,
}

/// A catalog in the middle of a change.
pub(super) struct Editor<'a> {
    pub before: &'a Catalog,
    pub contents: Contents,
    pub vault: Vault<'a>,
    pub language: Language,
    /// The ids of the tools that must be made again, with their bindings, to prove that they still can be.
    pub touched: Vec<String>,
    pub touched_providers: Vec<String>,
}

impl Catalog {
    /// The catalog after `change`. `nonce` is a few random letters, for the references that literal secrets leave.
    pub fn change(&self, change: Change, nonce: &str) -> Result<Changed> {
        let mut editor = Editor::new(self, nonce);
        editor.make(change)?;
        mentions::follow_renames(&self.contents, &mut editor.contents);
        let catalog = self.with(&editor.contents)?;
        catalog.prove(&editor.touched_providers, &editor.touched)?;
        Ok(Changed { catalog, secrets: editor.vault.secrets })
    }
}

impl<'a> Editor<'a> {
    pub fn new(before: &'a Catalog, nonce: &'a str) -> Self {
        let (contents, vault) = (Contents::clone(&before.contents), Vault::new(nonce));
        Self {
            before,
            contents,
            vault,
            language: before.language,
            touched: Vec::new(),
            touched_providers: Vec::new(),
        }
    }

    fn make(&mut self, change: Change) -> Result<()> {
        match change {
            Change::SetCredential { name, credential } => self.set_credential(&name, &credential),
            Change::RemoveCredential { name } => self.remove_credential(&name),
            Change::AddProvider { name, settings, review, tools } => {
                if self.contents.providers.contains_key(&name) {
                    return Err(Error::option(format!("The catalog already has a provider named `{name}`")));
                }
                match review {
                    Some(review) => self.import(&review)?,
                    None => self.set_provider(&name, &settings)?,
                }
                tools.iter().try_for_each(|tool| self.add_tool(Some(&name), tool))
            }
            Change::EditProvider { name, mut changes } => {
                let known = &named(&self.contents.providers, "provider", &name)?.settings.filters;
                if let Some(filters) = changes.get_mut("filters").filter(|filters| filters.is_object()) {
                    *filters = brief(&patched(known, filters, self.language)?, self.language);
                }
                self.set_provider(&name, &changes)
            }
            Change::RemoveProvider { name } => {
                named(&self.contents.providers, "provider", &name)?;
                self.contents.providers.remove(&name);
                self.remove_tools(|tool| tool.provider.as_ref() == Some(&name));
                Ok(())
            }
            Change::AddTool { provider, tool } => self.add_tool(provider.as_deref(), &tool),
            Change::EditTool { tool, changes } => self.edit_tool(&tool, &changes),
            Change::RemoveTool { tool } => self.remove_tool(&tool),
            Change::SetAgent { name, instructions, tools } => self.set_agent(&name, instructions, tools),
            Change::RemoveAgent { name } => {
                named_mut(&mut self.contents.agents, "agent", &name)?;
                self.contents.agents.remove(&name);
                Ok(())
            }
            Change::Bind { agent, tool, changes } => self.bind(&agent, &tool, &changes),
            Change::Unbind { agent, tool } => self.unbind(&agent, &tool),
            Change::Apply { review, accept_all } => self.apply(&review, accept_all),
        }
    }

    fn set_credential(&mut self, name: &str, credential: &Value) -> Result<()> {
        check_label("a credential", name)?;
        let kept = self.vault.credential(name, credential, self.language)?;
        self.contents.credentials.insert(name.to_owned(), kept);
        let (providers, tools) = self.contents.users_of(name);
        self.touched_providers.extend(providers);
        self.touched.extend(tools);
        Ok(())
    }

    fn remove_credential(&mut self, name: &str) -> Result<()> {
        named(&self.contents.credentials, "credential", name)?;
        let (providers, tools) = self.contents.users_of(name);
        if !providers.is_empty() || !tools.is_empty() {
            let users = suggest::listed(providers.iter().chain(&tools));
            return Err(Error::option(format!("The credential `{name}` is used by {users}")));
        }
        self.contents.credentials.remove(name);
        Ok(())
    }

    /// Turns a credential that is given in place into a named one. `user` is the provider or tool that gives it.
    pub fn name_credential(
        &mut self,
        choice: &mut Option<CredentialChoice>,
        name: &str,
        user: &str,
    ) -> Result<()> {
        if let Some(CredentialChoice::Given(auth)) = choice {
            let (providers, tools) = self.contents.users_of(name);
            let is_own = providers.iter().chain(&tools).map(String::as_str).eq([user]);
            if self.contents.credentials.contains_key(name) && !is_own {
                let message = format!(
                    "The credential `{name}` is not only `{user}`'s; set one by name, and give that name"
                );
                return Err(Error::option(message));
            }
            self.set_credential(name, &auth.0)?;
            *choice = Some(CredentialChoice::Named(name.to_owned()));
        }
        // What was taken for a name may be a secret, so it is not repeated.
        match CredentialChoice::name(choice) {
            Some(name) if !self.contents.credentials.contains_key(name) => {
                let known = suggest::listed(self.contents.credentials.keys());
                let known = if known.is_empty() { "none".to_owned() } else { known };
                Err(Error::option(format!("`credential` names none of the catalog's credentials ({known})")))
            }
            _ => Ok(()),
        }
    }

    pub fn set_provider(&mut self, name: &str, changes: &Value) -> Result<()> {
        check_label("a provider", name)?;
        let provider: &Provider = self.contents.providers.entry(name.to_owned()).or_default();
        let mut settings = patched(&provider.settings, changes, self.language)?;
        self.vault.settings(name, &mut settings)?;
        self.name_credential(&mut settings.credential, name, name)?;
        self.contents.providers.entry(name.to_owned()).or_default().settings = settings;
        self.touched_providers.push(name.to_owned());
        Ok(())
    }
}

impl Contents {
    /// The providers, and the ids of the tools, that name a credential.
    pub fn users_of(&self, credential: &str) -> (Vec<String>, Vec<String>) {
        let is_it = |choice| CredentialChoice::name(choice).is_some_and(|name| name == credential);
        let providers = self.providers.iter().filter(|(_, provider)| is_it(&provider.settings.credential));
        let tools =
            self.tools.iter().filter(|tool| tool.written.as_ref().is_some_and(|own| is_it(&own.credential)));
        (providers.map(|(name, _)| name.clone()).collect(), tools.map(|tool| tool.id.clone()).collect())
    }
}
