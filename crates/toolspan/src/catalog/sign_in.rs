//! Signing in to a provider: which client does it, and where its tokens are kept.

use serde_json::{Value, json};

use super::lookup::named;
use super::records::CredentialChoice;
use super::spelling::{brief, patched};
use super::{Catalog, Change};
use crate::auth::map_credentials;
use crate::auth::sign_in::{is_oauth, is_writable, oauth_part, replace_token, without_user};
use crate::options::read;
use crate::sign_in::{OAuthClient, SignedIn};
use crate::{ClientAuth, Credential, Error, Grant, Language, Machine, Result};

/// A sign-in to one provider. The catalog does not change until it is [kept](Self::keep).
#[derive(Clone)]
pub struct ProviderSignIn {
    catalog: Catalog,
    provider: String,
    /// To the provider's settings.
    changes: Value,
    credential_name: String,
    /// That credential as it is, if it is for OAuth. It may hold keys beside the client.
    earlier: Option<Value>,
    /// With references in place of its secrets.
    client: Credential,
    /// The reference that holds this client's token from an earlier sign-in.
    place: Option<String>,
}

impl Catalog {
    /// Prepares a sign-in to `provider`. `client` has fields of a [`Credential`], with references in place of secrets,
    /// which are laid over those of the provider's own. `allowed_origins` are added to the provider's.
    pub fn sign_in(
        &self,
        provider: &str,
        client: &Value,
        allowed_origins: &[String],
    ) -> Result<ProviderSignIn> {
        let settings = &named(&self.contents.providers, "provider", provider)?.settings;
        if settings.per_user == Some(true) {
            return Err(Error::option(format!(
                "`{provider}` is per user, so no call would use your sign-in. Each user signs in for themselves"
            )));
        }
        let own_name = CredentialChoice::name(&settings.credential);
        let own = own_name.and_then(|name| self.contents.credentials.get(name)).map(|auth| &auth.0);
        let earlier_client = own.and_then(|auth| oauth_part(auth, Language::Rust));
        let known: Credential =
            read(earlier_client.map_or(&json!({}), |(client, _)| client), Language::Rust, "")?;
        let is_another = is_another_client(&known, &patched(&known, client, self.language)?);
        // Another client's own access, such as a service account's, stays for the providers that share it.
        let is_replaced = !is_another || known.grant.as_ref().is_some_and(Grant::needs_sign_in);
        let credential_name = match own_name {
            Some(name) if earlier_client.is_some() && is_replaced => name.to_owned(),
            _ => self.name_for_credential_of(provider),
        };
        let known = if is_another { without_client(known) } else { known };
        let place =
            known.refresh_token.clone().or(known.token.clone()).filter(|reference| is_writable(reference));
        let client: Credential = patched(&without_user(known), client, self.language)?;
        if client.client_id.is_none() {
            let option = self.language.option("client_id");
            return Err(Error::option(format!(
                "`{provider}` has no OAuth client yet. Register an application with the API, and give its `{option}`"
            )));
        }
        let mut changes = json!({ "credential": credential_name });
        let added = allowed_origins.iter().filter(|origin| !settings.allowed_origins.contains(origin));
        let all: Vec<&String> = settings.allowed_origins.iter().chain(added).collect();
        if !allowed_origins.is_empty() {
            changes[&*self.language.spell("allowed_origins")] = json!(all);
        }
        let earlier = own.filter(|_| earlier_client.is_some()).cloned();
        let (catalog, provider) = (self.clone(), provider.to_owned());
        Ok(ProviderSignIn { catalog, provider, changes, credential_name, earlier, client, place })
    }

    /// One that no credential has, so that a key which the provider had before is not lost.
    fn name_for_credential_of(&self, provider: &str) -> String {
        let numbered = (2..).map(|number| format!("{provider}-oauth-{number}"));
        let mut names = [provider.to_owned(), format!("{provider}-oauth")].into_iter().chain(numbered);
        names.find(|name| !self.contents.credentials.contains_key(name)).unwrap_or_default()
    }
}

/// A service account is a client too, though it has only a key.
fn is_another_client(known: &Credential, wanted: &Credential) -> bool {
    (known.client_id.is_some() || known.private_key.is_some()) && known.client_id != wanted.client_id
}

/// What `known` says of the server, which holds for any client of it.
fn without_client(known: Credential) -> Credential {
    Credential {
        client_secret: None,
        client_auth: None,
        private_key: None,
        key_id: None,
        algorithm: None,
        subject: None,
        claims: Default::default(),
        ..without_user(known)
    }
}

impl ProviderSignIn {
    /// The client that takes the steps of the sign-in.
    pub fn client(&self) -> Result<OAuthClient> {
        let client = Credential { grant: Some(Grant::AuthorizationCode), ..self.client.clone() };
        let draft = self.catalog.change_all(&self.changes_for(&client)?, "")?;
        if !draft.secrets.is_empty() {
            return Err(Error::option(
                "Give the client's secrets as references: env:NAME, file:PATH or keyring:NAME",
            ));
        }
        let catalog = draft.catalog;
        OAuthClient::of_api(
            catalog.api(&catalog.provider_inputs(&self.provider)?, &catalog.no_options())?.into(),
            None,
        )
    }

    /// The client's settings, with references in place of its secrets.
    pub fn settings(&self) -> &Credential {
        &self.client
    }

    /// The credential that the tokens go to. Other providers may share it.
    pub fn credential_name(&self) -> &str {
        &self.credential_name
    }

    /// Stores the token, and saves the catalog with a reference to it. A second sign-in keeps the first one's
    /// reference, so a catalog that a team shares stays as it is.
    pub fn keep(&self, signed_in: SignedIn) -> Machine<Catalog> {
        let this = self.clone();
        Machine::new(|host| async move {
            let SignedIn { tokens, grant, client_auth, .. } = signed_in;
            let is_renewable = tokens.refresh_token.is_some();
            let mut token = tokens.refresh_token.unwrap_or(tokens.access_token);
            if let Some(reference) = &this.place {
                replace_token(&host, reference, &token).await?;
                token.clone_from(reference);
            }
            let client = this.client.clone();
            let credential = Credential {
                // Both grants refresh alike, and one who signs in by the other should not change the file.
                grant: client.grant.clone().filter(Grant::needs_sign_in).or(Some(grant)),
                client_auth: client.client_auth.or(client_auth.filter(|way| *way != ClientAuth::Basic)),
                token: (!is_renewable).then(|| token.clone()),
                refresh_token: is_renewable.then_some(token),
                ..client
            };
            let changes = this.changes_for(&credential)?;
            // The file may be one that this user can only read.
            if this.catalog.change_all(&changes, "")?.catalog.text() == this.catalog.text() {
                return Ok(this.catalog);
            }
            this.catalog.save_with(&host, changes).await
        })
    }

    fn changes_for(&self, client: &Credential) -> Result<Vec<Change>> {
        let language = self.catalog.language;
        let client = brief(client, language);
        let in_place = &mut |part: &Value| {
            Ok(if is_oauth(part, Language::Rust) { client.clone() } else { brief(part, language) })
        };
        let credential = match &self.earlier {
            Some(earlier) => map_credentials(earlier, in_place)?,
            None => client,
        };
        Ok(vec![
            Change::SetCredential { name: self.credential_name.clone(), credential },
            Change::EditProvider { name: self.provider.clone(), changes: self.changes.clone() },
        ])
    }
}
