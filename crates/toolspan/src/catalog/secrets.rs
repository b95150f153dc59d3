//! Keeps literal secrets out of a catalog: each one is swapped for a reference to the vault.

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;

use super::records::{Binding, ProviderSettings, ToolRecord, WrittenTool};
use super::schemas;
use super::spelling::brief;
use crate::auth::{
    Credentials, GivenBy, NameOf, Role, Secrecy, SecretField, VAULT, is_secret_reference, looks_issued,
    map_credentials, secrecy, secret_fields,
};
use crate::json::Node;
use crate::{Auth, Credential, Error, Grant, Language, Result, placeholder};

pub(super) struct Vault<'a> {
    /// Makes each reference new, since all of a user's projects share one vault. With none, a literal is an error.
    nonce: Option<&'a str>,
    language: Language,
    /// Each reference with the secret that the host must store under it.
    pub secrets: Vec<(String, String)>,
}

impl<'a> Vault<'a> {
    pub fn new(nonce: &'a str, language: Language) -> Self {
        Self { nonce: Some(nonce), language, secrets: Vec::new() }
    }

    pub fn closed() -> Self {
        Self { nonce: None, language: Language::Rust, secrets: Vec::new() }
    }

    /// A checked credential in the file's spelling.
    pub fn credential(&mut self, name: &str, auth: &Value, language: Language) -> Result<Auth> {
        let auth = &map_credentials(auth, &mut |given| Ok(with_implied_grant(given, language)))?;
        Credentials::read(auth, GivenBy::Program, language)?;
        let kept = map_credentials(auth, &mut |given| {
            let mut credential = Credential::read(given, language, "auth")?;
            for SecretField { name: field, value, .. } in secret_fields(&mut credential) {
                self.keep(name, field, value)?;
            }
            for (field, url) in credential.server_urls() {
                check_url(field, url, &Node::Null, language)?;
            }
            Ok(brief(&credential, Language::Rust))
        });
        kept.map(Auth)
    }

    /// Looks only at the settings that are given now. An earlier release may have let in what counts as a secret
    /// today, and that must not stand in the way of other changes.
    pub fn settings(
        &mut self,
        name: &str,
        settings: &mut ProviderSettings,
        spec: &Node,
        is_given: impl Fn(&str) -> bool,
    ) -> Result<()> {
        for (setting, url) in [("base_url", &settings.base_url), ("source", &settings.source)] {
            if let Some(url) = url
                && is_given(setting)
            {
                check_url(setting, url, spec, self.language)?;
            }
        }
        if is_given("allowed_origins") {
            for origin in &settings.allowed_origins {
                check_url("allowed_origins", origin, spec, self.language)?;
            }
        }
        let is_secret =
            |(key, value): &(&String, &String)| is_secret_reference(value) || is_secret_value(key, value);
        if is_given("server_variables")
            && let Some((key, _)) = settings.server_variables.iter().find(is_secret)
        {
            return Err(Error::option(format!(
                "The server variable `{key}` cannot be a secret here; give it where the tools are used"
            )));
        }
        if is_given("headers") {
            self.headers(name, &mut settings.headers, spec)?;
        }
        Ok(())
    }

    /// For the same reason, a URL that the tool already had passes.
    pub fn tool(&mut self, tool: &mut WrittenTool, earlier_url: Option<&str>, spec: &Node) -> Result<()> {
        if earlier_url != Some(&tool.url) {
            check_url("url", &tool.url, spec, self.language)?;
        }
        self.headers(&tool.name, &mut tool.headers, spec)
    }

    pub fn binding(&mut self, tool: &ToolRecord, binding: &mut Binding, spec: &Node) -> Result<()> {
        self.headers(tool.shown_name(), &mut binding.headers, spec)
    }

    /// `spec` is that of their provider, or null.
    fn headers(&mut self, owner: &str, headers: &mut BTreeMap<String, String>, spec: &Node) -> Result<()> {
        for (name, value) in headers {
            if !is_secret_reference(value) && value.split(' ').any(is_secret_reference) {
                return Err(Error::option(format!(
                    "A reference must be all of the header `{name}`; or give it as the credential"
                )));
            }
            let is_secret = secrecy(NameOf::Header, name, value) == Secrecy::Secret
                || is_key_of_scheme(spec, name, value);
            if is_secret && !placeholder::has_any(value) {
                self.keep(owner, name, value)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, owner: &str, field: &str, secret: &mut String) -> Result<()> {
        if is_secret_reference(secret) || secret.is_empty() {
            return Ok(());
        }
        let Some(nonce) = self.nonce else {
            let advice = "write env:NAME, file:PATH or keyring:NAME in its place";
            return Err(Error::option(format!("`{field}` of `{owner}` is a literal secret; {advice}")));
        };
        let reference = format!("{VAULT}{owner}.{field}.{nonce}{}", self.secrets.len());
        self.secrets.push((reference.clone(), std::mem::replace(secret, reference)));
        Ok(())
    }
}

/// A client with no secret of any kind can only wait for `toolspan login`.
fn with_implied_grant(given: &Value, language: Language) -> Value {
    let mut completed = given.clone();
    if let Ok(mut credential) = Credential::read(given, language, "auth")
        && credential.client_id.is_some()
        && (credential.grant.is_none() && credential.client_auth.is_none())
        && secret_fields(&mut credential).is_empty()
        && given.get(&*language.spell("client_secret")).is_none()
    {
        completed["grant"] = Grant::AuthorizationCode.name().into();
    }
    completed
}

/// A stored credential in the spelling of `language`.
pub(super) fn spelled(auth: &Auth, language: Language) -> Auth {
    Auth(map_credentials(&auth.0, &mut |credential| Ok(brief(credential, language))).unwrap_or_default())
}

/// The URL without a login, and without what its query holds that is named like a secret.
pub(super) fn without_secrets(url: &Url) -> Url {
    let mut url = url.clone();
    crate::transport::take_login(&mut url);
    let kept: Vec<&str> = url
        .query()
        .into_iter()
        .flat_map(|query| query.split('&'))
        .filter(|pair| !is_secret_pair(pair))
        .collect();
    let query = kept.join("&");
    url.set_query((!query.is_empty()).then_some(&query));
    url
}

/// Fails if a field that is a secret in every credential holds one. Unlike a guess, this never grows stricter,
/// so it may decide whether a file opens.
pub(super) fn check_references(name: &str, auth: &Auth) -> Result<()> {
    let check = &mut |given: &Value| {
        let mut credential = Credential::read(given, Language::Rust, name)?;
        for field in secret_fields(&mut credential).into_iter().filter(|field| field.role == Role::Secret) {
            Vault::closed().keep(name, field.name, field.value)?;
        }
        Ok(Value::Null)
    };
    map_credentials(&auth.0, check).map(drop)
}

/// Whether this is a key in a header or a parameter that a security scheme names, whatever that is called.
fn is_key_of_scheme(spec: &Node, name: &str, value: &str) -> bool {
    let mut schemes = schemas::section(spec, "securitySchemes").entries().iter();
    looks_issued(value)
        && schemes.any(|(_, scheme)| {
            scheme.get("name").and_then(Node::as_str).is_some_and(|key| key.eq_ignore_ascii_case(name))
        })
}

fn is_secret_value(name: &str, value: &str) -> bool {
    secrecy(NameOf::UrlPart, name, value) == Secrecy::Secret && !value.is_empty() && !value.contains('{')
}

fn is_secret_pair(pair: &str) -> bool {
    pair.split_once('=').is_some_and(|(name, value)| is_secret_value(name, value))
}

fn check_url(option: &str, url: &str, spec: &Node, language: Language) -> Result<()> {
    let has_login = Url::parse(url).is_ok_and(|url| !url.username().is_empty() || url.password().is_some());
    let query = url.split_once('?').unwrap_or_default().1;
    let mut pairs = query.split(['&', ';']).filter_map(|pair| pair.split_once('='));
    let in_query = pairs.any(|(name, value)| {
        is_secret_value(name, value) || (is_key_of_scheme(spec, name, value) && !value.contains('{'))
    });
    if has_login || in_query {
        let option = language.option(option);
        return Err(Error::option(format!("`{option}` holds a login or a key; give that as the credential")));
    }
    Ok(())
}
