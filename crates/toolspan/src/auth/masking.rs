//! Which parts of a header's value or of a URL are masked.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use url::Url;

use super::fields::add_secrets;
use super::names::{NameOf, Secrecy, is_label, secrecy};
use crate::options::Credential;
use crate::redact::{DISTINCTIVE, Secrets};
use crate::spelling::fold;

/// Adds what may be a secret under this name, unless it is only a [label](is_label).
pub(crate) fn add_named_secret(secrets: &mut Secrets, name: &str, value: &str) {
    if !is_label(name, value) {
        add_with_parts(secrets, name, value);
    }
}

/// Adds a secret, and the keys in it, as in "Bearer KEY" or "theme=dark; sid=KEY".
pub(super) fn add_with_parts(secrets: &mut Secrets, name: &str, value: &str) {
    let value = value.trim();
    secrets.add(value);
    // One word of a passphrase, or of PEM, is no secret.
    if fold(name).contains("pass") || value.contains("-----BEGIN ") {
        return;
    }
    if let Some((scheme, rest)) = value.split_once(' ') {
        let rest = rest.trim_start();
        secrets.add(rest);
        if scheme.eq_ignore_ascii_case("basic")
            && let Some(login) = decoded_login(rest)
        {
            add_secrets(&login, secrets);
        }
    }
    for (key, part) in value.split([';', ',']).filter_map(|pair| pair.split_once('=')) {
        let part = part.trim().trim_matches('"');
        if part.len() >= DISTINCTIVE && !is_label(key, part) {
            secrets.add(part);
        }
    }
}

fn decoded_login(base64: &str) -> Option<Credential> {
    let text = String::from_utf8(BASE64_STANDARD.decode(base64).ok()?).ok()?;
    let (username, password) = text.split_once(':')?;
    Some(Credential { username: Some(username.into()), password: Some(password.into()), ..<_>::default() })
}

/// Adds the values in a URL's query that may be secrets.
pub(crate) fn add_query_secrets(secrets: &mut Secrets, url: &Url) {
    for (name, value) in url.query_pairs() {
        if secrecy(NameOf::UrlPart, &name, &value) >= Secrecy::Sensitive && !is_label(&name, &value) {
            secrets.add(&value);
        }
    }
}
