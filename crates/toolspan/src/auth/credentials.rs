//! An `auth` value, checked and taken apart into the secrets that it holds.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::OAuth;
use crate::model::{ArgumentLocation as In, Scheme};
use crate::options::{Auth, Credential, CredentialType as Type, Language, Options, Provenance, read};
use crate::redact::Secrets;
use crate::transport::{Attachment, headers};
use crate::{Error, Result, suggest};

#[derive(Default)]
pub(crate) struct Credentials {
    /// Those whose place the program has stated.
    pub(super) fixed: Vec<Attachment>,
    /// Those that the spec places.
    pub loose: Vec<Loose>,
    /// The security schemes that `auth` is keyed by.
    named: Vec<String>,
    pub oauth: Option<Arc<OAuth>>,
    pub secrets: Secrets,
}

pub(crate) struct Loose {
    pub kind: Kind,
    /// For a login, in the base64 form that Basic sends.
    pub secret: String,
    /// The only security scheme that it is for.
    pub scheme: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Token,
    Login,
    Key,
    /// Said to be a key for this location, with its name left to the spec.
    KeyIn(In),
}

pub(crate) fn basic(username: &str, password: &str) -> String {
    BASE64_STANDARD.encode(format!("{username}:{password}"))
}

impl Credentials {
    pub fn read(auth: &Value, language: Language) -> Result<Self> {
        let mut credentials = Self::default();
        credentials.gather(auth, None, "auth", language)?;
        Ok(credentials)
    }

    /// An API's own: its `auth`, which may be a catalog's, or else the `login` of its base URL.
    pub fn of_api(options: &Options, provenance: &Provenance, login: Option<&Auth>) -> Result<Self> {
        let Some(auth) = options.auth.as_ref().or(login) else { return Ok(Self::default()) };
        let credentials = Self::read(auth.for_api(provenance.auth_keys(options)), options.language)?;
        if options.is_auth_null && !credentials.is_empty() {
            return Err(null_auth(options.language));
        }
        Ok(credentials)
    }

    pub fn is_empty(&self) -> bool {
        self.fixed.is_empty() && self.loose.is_empty() && self.oauth.is_none()
    }

    pub fn check_scheme_names(&self, schemes: &[Arc<Scheme>]) -> Result<()> {
        let names = || schemes.iter().map(|scheme| scheme.name.as_str());
        match self.named.iter().find(|name| !names().any(|known| known == *name)) {
            Some(name) => {
                let near = suggest::did_you_mean(name, names());
                Err(Error::option(format!(
                    "`{name}` in `auth` is neither this API's `prefix` nor one of its security schemes{near}"
                )))
            }
            None => Ok(()),
        }
    }

    fn gather(&mut self, auth: &Value, scheme: Option<&str>, path: &str, language: Language) -> Result<()> {
        match (auth, Auth::keyed(auth)) {
            (Value::Null, _) => Ok(()),
            (Value::Array(list), _) => {
                list.iter().try_for_each(|auth| self.gather(auth, scheme, path, language))
            }
            (_, Some(keyed)) => keyed
                .iter()
                .try_for_each(|(key, auth)| self.gather(auth, Some(key), &format!("{path}.{key}"), language)),
            _ => {
                let fault = |complaint: String| Error::option(format!("The option `{path}` {complaint}"));
                let credential = read(auth, language, path)?;
                self.named.extend(scheme.map(str::to_owned));
                self.add(credential, scheme, language).map_err(fault)
            }
        }
    }

    fn add(
        &mut self,
        credential: Credential,
        scheme: Option<&str>,
        language: Language,
    ) -> Result<(), String> {
        let Credential { kind, token, value, header, param, username, password, .. } = &credential;
        let need = |field: &Option<String>, name: &str| match field.as_deref().map(str::trim) {
            Some(text) if !headers::is_sendable(text) => {
                Err(format!("has a line break or control character in `{name}`"))
            }
            Some(text) if !text.is_empty() => Ok(text.to_owned()),
            _ => Err(format!("needs `{}`, which is missing or empty", language.spell(name))),
        };
        let bearer =
            || need(token, "token").map(|token| token.strip_prefix("Bearer ").unwrap_or(&token).to_owned());
        let mut loose =
            |kind, secret| self.loose.push(Loose { kind, secret, scheme: scheme.map(str::to_owned) });
        let is_oauth = credential.grant.is_some()
            || credential.client_id.is_some()
            || credential.refresh_token.is_some();
        let has = |wanted: Type, field: &Option<String>| kind.map_or(field.is_some(), |kind| kind == wanted);
        if *kind == Some(Type::None) {
            return Ok(());
        } else if kind.map_or(is_oauth, |kind| kind == Type::Oauth2) {
            return self.add_oauth(credential, scheme, language);
        } else if kind.is_none()
            && [token, value, username, password].iter().all(|field| field.is_none())
            && credential.headers.is_none()
        {
            return Err("has no `token`, `value`, `username` or `headers`".to_owned());
        }
        if has(Type::Bearer, token) {
            let token = bearer()?;
            self.secrets.add(&token);
            if kind.is_some() {
                self.fixed.push(Attachment::authorization("Bearer", &token))
            } else {
                loose(Kind::Token, token)
            }
        }
        if has(Type::Basic, &username.clone().or(password.clone())) {
            let (username, password) =
                (username.as_deref().ok_or("needs `username`")?, password.as_deref().unwrap_or_default());
            let login = basic(username, password);
            // With no real password, as at Stripe, the name is the key.
            [login.as_str(), if password.len() > 2 { password } else { username }]
                .into_iter()
                .for_each(|secret| self.secrets.add(secret));
            if kind.is_some() {
                self.fixed.push(Attachment::authorization("Basic", &login))
            } else {
                loose(Kind::Login, login)
            }
        }
        if has(Type::ApiKey, value) || has(Type::ApiKeyQuery, value) {
            let value = need(value, "value")?;
            self.secrets.add_header(&value);
            match (kind, header, param) {
                (None | Some(Type::ApiKey), Some(header), _) => {
                    self.fixed.push(header_attachment(header, &value)?)
                }
                (_, _, Some(param)) => self.fixed.push(Attachment::new(In::Query, param, &value)),
                (Some(Type::ApiKey), ..) => loose(Kind::KeyIn(In::Header), value),
                (Some(_), ..) => loose(Kind::KeyIn(In::Query), value),
                (None, ..) => loose(Kind::Key, value),
            }
        }
        if kind.map_or(credential.headers.is_some(), |kind| kind == Type::Custom) {
            for (name, value) in credential.headers.as_ref().ok_or("needs `headers`")? {
                let value = need(&Some(value.clone()), name)?;
                self.secrets.add_header(&value);
                self.fixed.push(header_attachment(name, &value)?);
            }
        }
        Ok(())
    }

    fn add_oauth(
        &mut self,
        credential: Credential,
        scheme: Option<&str>,
        language: Language,
    ) -> Result<(), String> {
        let mut oauth = OAuth::new(credential, language)?;
        let credential = &oauth.credential;
        let Credential { client_secret, refresh_token, password, .. } = credential;
        if self.oauth.is_some() {
            return Err("has two OAuth 2 credentials, but a request has one `Authorization`".to_owned());
        }
        let is_secret =
            |name: &str| ["assertion", "token", "secret", "key"].iter().any(|end| name.ends_with(end));
        let params = credential.params.iter().filter(|(name, _)| is_secret(name)).map(|(_, value)| value);
        for secret in [client_secret, refresh_token, password].into_iter().flatten().chain(params) {
            self.secrets.add(secret);
        }
        oauth.scheme = scheme.map(str::to_owned);
        self.oauth = Some(Arc::new(oauth));
        Ok(())
    }
}

pub(crate) fn null_auth(language: Language) -> Error {
    let null = match language {
        Language::Rust => "null",
        Language::Python => "None",
        Language::JavaScript => "null or undefined",
    };
    Error::option(format!(
        "The `auth` that was passed is {null}, and the toolset has a credential of its own. Leave `auth` out to use that one, or give the type `none` to send none"
    ))
}

fn header_attachment(name: &str, value: &str) -> Result<Attachment, String> {
    headers::check_name(name).map_err(|error| format!("is not valid: {error}"))?;
    Ok(Attachment::new(In::Header, name, value))
}
