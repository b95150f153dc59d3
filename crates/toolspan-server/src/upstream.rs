//! The credential that a caller brings for the API. No other header of an MCP request is ever passed on.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use toolspan::Auth;

use crate::Settings;

pub(crate) const HEADER: &str = "X-Upstream-Authorization";

pub(crate) struct Upstream {
    /// As it was sent. It tells one caller from another.
    pub header: String,
    credential: Credential,
}

enum Credential {
    Bearer(String),
    Basic { username: String, password: String },
    Key(String),
}

impl Upstream {
    /// None if it has no known form. A caller who meant to be someone must then not fall back to the server's credential.
    pub fn parse(header: &str) -> Option<Self> {
        let is_bearer = |word: &str| word.eq_ignore_ascii_case("bearer");
        let is_basic = |word: &str| word.eq_ignore_ascii_case("basic");
        let words: Vec<&str> = header.split_ascii_whitespace().collect();
        let credential = match words[..] {
            [scheme, token] if is_bearer(scheme) => Credential::Bearer(token.to_owned()),
            [scheme, encoded] if is_basic(scheme) => {
                let pair = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
                let (username, password) = pair.split_once(':')?;
                Credential::Basic { username: username.to_owned(), password: password.to_owned() }
            }
            [key] if !is_bearer(key) && !is_basic(key) => Credential::Key(key.to_owned()),
            _ => return None,
        };
        Some(Self { header: header.to_owned(), credential })
    }

    pub fn holds(&self, secret: &str) -> bool {
        match &self.credential {
            Credential::Bearer(value) | Credential::Key(value) => value == secret,
            Credential::Basic { username, password } => username == secret || password == secret,
        }
    }

    /// A caller's key goes where the server was told that keys go.
    pub fn auth(&self, settings: &Settings) -> Auth {
        Auth(match &self.credential {
            Credential::Bearer(token) => json!({ "token": token }),
            Credential::Basic { username, password } => json!({ "username": username, "password": password }),
            Credential::Key(key) => {
                json!({ "value": key, "header": settings.api_key_header, "param": settings.api_key_param })
            }
        })
    }
}
