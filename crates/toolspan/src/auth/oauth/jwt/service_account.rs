//! The JSON file of a Google service account, as the fields of a credential.

use std::mem;

use serde::Deserialize;

use crate::options::{Credential, Grant};

const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
/// With this scope, the account's own roles decide what it may do.
const DEFAULT_SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

#[derive(Deserialize)]
struct KeyFile {
    client_email: String,
    private_key: String,
    private_key_id: Option<String>,
    token_uri: Option<String>,
}

/// If `private_key` is such a file, it fills in what the credential has left out. The error completes "The key …".
pub(super) fn unpack(credential: &mut Credential) -> Result<(), String> {
    let text = credential.private_key.as_deref().unwrap_or_default().trim_start_matches('\u{feff}').trim();
    if !text.starts_with('{') && !text.contains("\"client_email\"") {
        return Ok(());
    }
    // The parser's own message could quote the key.
    let file: KeyFile = serde_json::from_str(text)
        .map_err(|_| "is neither PEM nor a service account's JSON, with `client_email` and `private_key`")?;
    credential.private_key = Some(file.private_key);
    credential.key_id = credential.key_id.take().or(file.private_key_id);
    credential.grant.get_or_insert(Grant::JwtBearer);
    credential.token_url.get_or_insert(file.token_uri.unwrap_or(TOKEN_URL.to_owned()));

    // Google takes the scopes from the JWT, and a subject only for a user whom the account acts as.
    let scopes = mem::take(&mut credential.scopes);
    let scope = if scopes.is_empty() { DEFAULT_SCOPE.to_owned() } else { scopes.join(" ") };
    let subject = credential.subject.clone().unwrap_or_default();
    for (name, value) in [("iss", file.client_email), ("sub", subject), ("scope", scope)] {
        credential.claims.entry(name.to_owned()).or_insert(value);
    }
    Ok(())
}
