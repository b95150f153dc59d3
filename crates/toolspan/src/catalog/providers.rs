//! Changes to providers, and to the credentials that they use.

use serde_json::Value;

use super::change::Editor;
use super::lookup::{check_label, named};
use super::records::{Contents, CredentialChoice, Provider};
use super::spelling::{brief, patched};
use crate::json::Node;
use crate::{Error, Result, suggest};

impl Editor<'_> {
    pub fn check_new_provider(&self, name: &str) -> Result<()> {
        if self.contents.providers.contains_key(name) {
            return Err(Error::option(format!("The catalog already has a provider named `{name}`")));
        }
        Ok(())
    }

    pub fn edit_provider(&mut self, name: &str, mut changes: Value) -> Result<()> {
        let known = &named(&self.contents.providers, "provider", name)?.settings.filters;
        if let Some(filters) = changes.get_mut("filters").filter(|filters| filters.is_object()) {
            *filters = brief(&patched(known, filters, self.language)?, self.language);
        }
        self.set_provider(name, &changes)
    }

    pub fn remove_provider(&mut self, name: &str) -> Result<()> {
        let tools: Vec<_> =
            self.contents.tools.extract_if(.., |tool| tool.provider.as_deref() == Some(name)).collect();
        // After a merge, only its tools may be left of it.
        if !self.contents.forget_repeated_keys(&["providers", name]) && tools.is_empty() {
            named(&self.contents.providers, "provider", name)?;
        }
        self.contents.providers.remove(name);
        self.forget_tools(&tools.iter().map(|tool| tool.id.as_str()).collect());
        Ok(())
    }

    pub fn set_credential(&mut self, name: &str, credential: &Value) -> Result<()> {
        check_label("a credential", name)?;
        let kept = self.vault.credential(name, credential, self.language)?;
        self.contents.credentials.insert(name.to_owned(), kept);
        let users = self.contents.users_of(name);
        self.touched_providers.extend(users.providers);
        self.touched_tools.extend(users.tools);
        Ok(())
    }

    pub fn remove_credential(&mut self, name: &str) -> Result<()> {
        if !self.contents.forget_repeated_keys(&["credentials", name]) {
            named(&self.contents.credentials, "credential", name)?;
        }
        let users = self.contents.users_of(name);
        if users.all().next().is_some() {
            return Err(Error::option(format!(
                "The credential `{name}` is used by {}",
                suggest::listed(users.all())
            )));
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
            self.check_only_user(name, user)?;
            self.set_credential(name, &auth.0)?;
            *choice = Some(CredentialChoice::Named(name.to_owned()));
        }
        // What was taken for a name may be a secret, so it is not repeated.
        match CredentialChoice::name(choice) {
            Some(name) if !self.contents.credentials.contains_key(name) => {
                let known = suggest::listed(self.contents.credentials.keys());
                let known = if known.is_empty() { "none".to_owned() } else { known };
                let option = self.language.option("credential");
                Err(Error::option(format!("`{option}` names none of the catalog's credentials ({known})")))
            }
            _ => Ok(()),
        }
    }

    /// Whether `user` may replace the credential of this name. One that nothing uses, such as what a removed provider has
    /// left, makes way.
    pub fn check_only_user(&self, name: &str, user: &str) -> Result<()> {
        if self.contents.users_of(name).all().all(|other| other == user) {
            return Ok(());
        }
        Err(Error::option(format!(
            "The credential `{name}` is not only `{user}`'s; set one by name, and give that name"
        )))
    }

    pub fn set_provider(&mut self, name: &str, changes: &Value) -> Result<()> {
        check_label("a provider", name)?;
        let provider: &Provider = self.contents.providers.entry(name.to_owned()).or_default();
        let mut settings = patched(&provider.settings, changes, self.language)?;
        self.vault.settings(name, &mut settings, &provider.spec.0, |setting| {
            changes.get(&*self.language.spell(setting)).is_some()
        })?;
        settings.verify_ssl = self.before.ca_file_to_keep(settings.verify_ssl)?;
        settings.client_cert =
            settings.client_cert.map(|files| files.map(|file| self.before.file_to_keep(file)));
        let overlays = settings.overlays.into_iter().map(|overlay| self.before.overlay_to_keep(overlay));
        settings.overlays = overlays.collect::<Result<_>>()?;
        self.name_credential(&mut settings.credential, name, name)?;
        self.contents.providers.entry(name.to_owned()).or_default().settings = settings;
        self.touched_providers.insert(name.to_owned());
        Ok(())
    }
}

/// What names a credential.
pub(super) struct Users {
    providers: Vec<String>,
    /// By their ids.
    tools: Vec<String>,
}

impl Users {
    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.providers.iter().chain(&self.tools)
    }
}

impl Contents {
    /// What the tools of a provider share, or null.
    pub fn spec_of(&self, provider: Option<&str>) -> &Node {
        provider.and_then(|name| self.providers.get(name)).map_or(&Node::Null, |provider| &provider.spec.0)
    }

    pub fn users_of(&self, credential: &str) -> Users {
        let is_it = |choice| CredentialChoice::name(choice).is_some_and(|name| name == credential);
        let providers = self.providers.iter().filter(|(_, provider)| is_it(&provider.settings.credential));
        let tools =
            self.tools.iter().filter(|tool| tool.written.as_ref().is_some_and(|own| is_it(&own.credential)));
        Users {
            providers: providers.map(|(name, _)| name.clone()).collect(),
            tools: tools.map(|tool| tool.id.clone()).collect(),
        }
    }
}
