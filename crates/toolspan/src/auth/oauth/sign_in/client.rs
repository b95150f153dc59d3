//! The OAuth client within an `auth` value.

use serde_json::Value;

use crate::auth::bearer::OAuthBearer;
use crate::auth::{Credentials, Stored};
use crate::machine::Host;
use crate::options::{Auth, Credential, Language, read};
use crate::{Error, Result};

pub(crate) fn is_oauth(credential: &Value, language: Language) -> bool {
    Credential::read(credential, language, "auth").is_ok_and(|credential| OAuthBearer::takes(&credential))
}

/// The credential for OAuth in `auth`, and the security scheme that it is keyed by.
pub(crate) fn oauth_part(auth: &Value, language: Language) -> Option<(&Value, Option<&str>)> {
    match (auth, Auth::keyed(auth)) {
        (Value::Array(list), _) => list.iter().find_map(|auth| oauth_part(auth, language)),
        (_, Some(keyed)) => {
            keyed.iter().find_map(|(key, auth)| Some((oauth_part(auth, language)?.0, Some(key.as_str()))))
        }
        _ => is_oauth(auth, language).then_some((auth, None)),
    }
}

/// `credential`, less all that belongs to whoever has signed in before.
pub(crate) fn without_user(credential: Credential) -> Credential {
    Credential {
        token: None,
        refresh_token: None,
        subject_token: None,
        username: None,
        password: None,
        ..credential
    }
}

impl Credentials {
    /// `client` is one of these credentials. If they are a catalog's, its references give way to their secrets.
    pub async fn resolve_client(&self, host: &Host, client: Credential) -> Result<Credential> {
        let Some(stored) = self.stored.as_ref().filter(|stored| !stored.auth.is_null()) else {
            return Ok(client);
        };
        let auth = serde_json::to_value(client).map_err(|error| Error::option(error.to_string()))?;
        let stored = Stored { auth, headers: Default::default(), ..stored.clone() };
        read(&stored.auth(&stored.resolve(host).await)?, Language::Rust, "auth")
    }
}

/// With only the fields that are set.
pub(super) fn spelled(credential: &Credential, language: Language) -> Auth {
    let is_set = |value: &Value| match value {
        Value::Null => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        _ => true,
    };
    let whole = serde_json::to_value(credential).unwrap_or_default();
    let fields = whole.as_object().into_iter().flatten().filter(|(_, value)| is_set(value));
    Auth(fields.map(|(name, value)| (language.spell(name), value.clone())).collect())
}
