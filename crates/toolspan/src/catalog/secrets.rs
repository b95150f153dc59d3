//! Keeps literal secrets out of a catalog: each one is swapped for a reference to the vault.

use std::collections::BTreeMap;

use serde_json::Value;
use url::Url;

use super::records::{ProviderSettings, WrittenTool};
use super::spelling::brief;
use crate::auth::{Credentials, VAULT, is_secret_reference, names_a_secret};
use crate::options::read;
use crate::{Auth, Credential, Error, Language, Result, placeholder};

const SHORTEST_ISSUED: usize = 20;

pub(super) struct Vault<'a> {
    /// Makes each reference new, since all of a user's projects share one vault. With none, a literal is an error.
    nonce: Option<&'a str>,
    /// Each reference with the secret that the host must store under it.
    pub secrets: Vec<(String, String)>,
}

impl<'a> Vault<'a> {
    pub fn new(nonce: &'a str) -> Self {
        Self { nonce: Some(nonce), secrets: Vec::new() }
    }

    pub fn closed() -> Self {
        Self { nonce: None, secrets: Vec::new() }
    }

    /// A checked credential in the file's spelling.
    pub fn credential(&mut self, name: &str, auth: &Value, language: Language) -> Result<Auth> {
        Credentials::read(auth, language)?;
        let kept = map_credentials(auth, &mut |given| {
            let mut credential: Credential = read(given, language, "auth")?;
            let Credential {
                token,
                value,
                username,
                password,
                client_secret,
                refresh_token,
                headers,
                params,
                ..
            } = &mut credential;
            // At some APIs the name is the key, with no password or a fixed one.
            let has_password = password.as_ref().is_some_and(|password| password.len() > 2);
            let name_is_key = !has_password || username.as_deref().is_some_and(looks_issued);
            let fields = [
                ("token", token),
                ("value", value),
                ("client_secret", client_secret),
                ("refresh_token", refresh_token),
            ];
            let login = [
                name_is_key.then_some(("username", username)),
                has_password.then_some(("password", password)),
            ];
            let fields = fields.into_iter().chain(login.into_iter().flatten());
            let fields = fields.filter_map(|(field, secret)| Some((field, secret.as_mut()?)));
            let headers = headers.iter_mut().flatten();
            let params = params.iter_mut().filter(|(key, _)| is_secret_parameter(key));
            for (field, secret) in
                fields.chain(headers.chain(params).map(|(key, secret)| (key.as_str(), secret)))
            {
                self.keep(name, field, secret)?;
            }
            credential.token_url.iter().try_for_each(|url| check_url("token_url", url, language))?;
            Ok(brief(&credential, Language::Rust))
        });
        kept.map(Auth)
    }

    pub fn settings(&mut self, name: &str, settings: &mut ProviderSettings) -> Result<()> {
        settings.base_url.iter().try_for_each(|url| check_url("base_url", url, Language::Rust))?;
        settings.source.iter().try_for_each(|url| check_url("source", url, Language::Rust))?;
        let is_secret =
            |(key, value): &(&String, &String)| is_secret_reference(value) || is_secret_value(key, value);
        if let Some((key, _)) = settings.server_variables.iter().find(is_secret) {
            return Err(Error::option(format!(
                "The server variable `{key}` cannot be a secret here; give it to `toolset`"
            )));
        }
        self.headers(name, &mut settings.headers)
    }

    pub fn tool(&mut self, tool: &mut WrittenTool) -> Result<()> {
        check_url("url", &tool.url, Language::Rust)?;
        self.headers(&tool.name, &mut tool.headers)
    }

    fn headers(&mut self, owner: &str, headers: &mut BTreeMap<String, String>) -> Result<()> {
        for (name, value) in headers {
            if !is_secret_reference(value) && value.split(' ').any(is_secret_reference) {
                return Err(Error::option(format!(
                    "A reference must be all of the header `{name}`; or give it as the `credential`"
                )));
            } else if is_secret_header(name) && !placeholder::has_any(value) {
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

/// Fails if a field that is a secret in every credential holds one. Unlike the guesses below, this never changes,
/// so it may decide whether a file opens.
pub(super) fn check_references(name: &str, auth: &Auth) -> Result<()> {
    let check = &mut |given: &Value| {
        let Credential { token, value, password, client_secret, refresh_token, .. } =
            read(given, Language::Rust, name)?;
        let password = password.filter(|password| password.len() > 2);
        let fields = [
            ("token", token),
            ("value", value),
            ("password", password),
            ("client_secret", client_secret),
            ("refresh_token", refresh_token),
        ];
        let mut secrets = fields.into_iter().filter_map(|(field, secret)| Some((field, secret?)));
        secrets
            .try_for_each(|(field, mut secret)| Vault::closed().keep(name, field, &mut secret))
            .map(|()| Value::Null)
    };
    map_credentials(&auth.0, check).map(drop)
}

/// A false alarm would keep a plain value from the rest of a team.
fn is_secret_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace("authoriz", "auth");
    names_a_secret(&name)
        && !["author", "partition", "routing", "keyword", "cache", "shard"]
            .iter()
            .any(|word| name.contains(word))
}

fn is_secret_parameter(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '-'], "");
    let ends = ["token", "secret", "password", "assertion", "signature", "credential", "apikey", "accesskey"];
    matches!(name.as_str(), "key" | "auth" | "sig" | "appid" | "jwt")
        || ends.iter().any(|end| name.ends_with(end))
}

fn looks_issued(value: &str) -> bool {
    value.len() >= SHORTEST_ISSUED && !value.contains(['@', ' '])
}

/// `keyword`, `author` and `code` are common in a query, so for such names the value must look the part too.
fn is_secret_value(name: &str, value: &str) -> bool {
    let is_suspect = (names_a_secret(name) || name == "code") && looks_issued(value);
    (is_secret_parameter(name) || is_suspect) && !value.is_empty() && !value.contains('{')
}

fn is_secret_pair(pair: &str) -> bool {
    pair.split_once('=').is_some_and(|(name, value)| is_secret_value(name, value))
}

fn check_url(option: &str, url: &str, language: Language) -> Result<()> {
    let has_login = Url::parse(url).is_ok_and(|url| !url.username().is_empty() || url.password().is_some());
    let in_query = url.split_once('?').is_some_and(|(_, query)| query.split('&').any(is_secret_pair));
    if has_login || in_query {
        let option = language.spell(option);
        return Err(Error::option(format!(
            "`{option}` holds a login or a key; give that as the `credential`"
        )));
    }
    Ok(())
}

/// An `auth` value with `change` applied to each of its credentials.
fn map_credentials(auth: &Value, change: &mut dyn FnMut(&Value) -> Result<Value>) -> Result<Value> {
    match (auth, Auth::keyed(auth)) {
        (Value::Array(list), _) => list.iter().map(|auth| map_credentials(auth, change)).collect(),
        (_, Some(keyed)) => {
            keyed.iter().map(|(key, auth)| Ok((key.clone(), map_credentials(auth, change)?))).collect()
        }
        _ => change(auth),
    }
}
