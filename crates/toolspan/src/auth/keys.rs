//! Tokens, API keys and logins that are sent as they were given.

use super::credentials::basic;
use super::scheme::{AuthScheme, Endpoint};
use crate::model::ArgumentLocation as In;
use crate::options::{Credential, CredentialType as Type, Language};
use crate::transport::{Attachment, headers};

#[derive(Default)]
pub(super) struct StaticKeys {
    /// Those whose place the program has stated.
    pub placed: Vec<Attachment>,
    /// Those that the spec places.
    pub unplaced: Vec<UnplacedKey>,
    /// Another scheme gives a bearer token, so no key is needed for that.
    pub has_bearer_beside: bool,
}

pub(super) struct UnplacedKey {
    pub kind: KeyKind,
    /// For a login, in the base64 form that Basic sends.
    pub secret: String,
    /// The only security scheme that it is for.
    pub scheme: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyKind {
    Token,
    Login,
    ApiKey,
    /// Said to be a key for this location, with its name left to the spec.
    ApiKeyIn(In),
}

impl AuthScheme for StaticKeys {
    fn plan(&self, endpoint: &Endpoint<'_>) -> Vec<Attachment> {
        self.place(endpoint.security, endpoint.schemes)
    }
}

impl StaticKeys {
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty() && self.unplaced.is_empty()
    }

    /// With no `type`, one credential may hold several keys. The error completes "The option `auth` …".
    pub fn add(
        &mut self,
        credential: &Credential,
        only_for: Option<&str>,
        language: Language,
    ) -> Result<(), String> {
        let Credential { kind, token, value, header, param, username, password, headers, .. } = credential;
        let has = |types: &[Type], is_given: bool| kind.map_or(is_given, |kind| types.contains(&kind));
        let has_token = has(&[Type::Bearer], token.is_some());
        let has_login = has(&[Type::Basic], username.is_some() || password.is_some());
        let has_api_key = has(&[Type::ApiKey, Type::ApiKeyQuery], value.is_some());
        let has_headers = has(&[Type::Custom], headers.is_some());
        if !(has_token || has_login || has_api_key || has_headers) {
            let [token, value, username, headers] =
                ["token", "value", "username", "headers"].map(|field| language.option(field));
            return Err(format!("has no `{token}`, `{value}`, `{username}` or `{headers}`"));
        }
        let unplaced = |kind, secret: &str| UnplacedKey {
            kind,
            secret: secret.to_owned(),
            scheme: only_for.map(str::to_owned),
        };
        if has_token {
            let token = sendable(token.as_deref(), "token", language)?;
            let token = token.strip_prefix("Bearer ").unwrap_or(token);
            match kind {
                Some(_) => self.placed.push(Attachment::authorization("Bearer", token)),
                None => self.unplaced.push(unplaced(KeyKind::Token, token)),
            }
        }
        if has_login {
            let username =
                username.as_deref().ok_or_else(|| format!("needs `{}`", language.option("username")))?;
            let login = basic(username, password.as_deref().unwrap_or_default());
            match kind {
                Some(_) => self.placed.push(Attachment::authorization("Basic", &login)),
                None => self.unplaced.push(unplaced(KeyKind::Login, &login)),
            }
        }
        if has_api_key {
            let key = sendable(value.as_deref(), "value", language)?;
            match (kind, header, param) {
                (None | Some(Type::ApiKey), Some(header), _) => self.placed.push(in_header(header, key)?),
                (_, _, Some(param)) => self.placed.push(Attachment::new(In::Query, param, key)),
                (Some(Type::ApiKey), ..) => self.unplaced.push(unplaced(KeyKind::ApiKeyIn(In::Header), key)),
                (Some(_), ..) => self.unplaced.push(unplaced(KeyKind::ApiKeyIn(In::Query), key)),
                (None, ..) => self.unplaced.push(unplaced(KeyKind::ApiKey, key)),
            }
        }
        if has_headers {
            for (name, value) in headers.as_ref().ok_or("needs `headers`")? {
                self.placed.push(in_header(name, sendable(Some(value), name, language.without_flags())?)?);
            }
        }
        Ok(())
    }
}

pub(super) fn sendable<'a>(
    field: Option<&'a str>,
    name: &str,
    language: Language,
) -> Result<&'a str, String> {
    let text = field.unwrap_or_default().trim();
    if text.is_empty() {
        Err(format!("needs `{}`, which is missing or empty", language.option(name)))
    } else if !headers::is_sendable(text) {
        Err(format!("has a line break or control character in `{}`", language.option(name)))
    } else {
        Ok(text)
    }
}

pub(super) fn in_header(name: &str, value: &str) -> Result<Attachment, String> {
    headers::check_name(name).map_err(|error| format!("is not valid: {error}"))?;
    Ok(Attachment::new(In::Header, name, value))
}
