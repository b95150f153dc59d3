//! Inputs that the model is not asked for, since the program or the spec supplies them.

use heck::ToSnakeCase;

use super::api::Api;
use super::arguments::{Slot, Target};
use crate::json::Text;
use crate::model::{ArgumentLocation as In, Format, Inputs, Operation, Parameter, Scheme, SchemeKind};
use crate::schema::{Fact, Schemas};

const TOKEN_NAMES: [&str; 6] = ["token", "accesstoken", "authtoken", "oauthtoken", "apitoken", "bearertoken"];
const KEY_NAMES: [&str; 3] = ["key", "apikey", "xapikey"];
/// The caller's own credential is described with one of these words,
const TELLING: [&str; 7] = ["authentication", "authorization", "auth", "oauth", "access", "bearer", "api"];
/// and with no others but these. Any other token needs more words, to say whose it is or what is done with it.
const PLAIN: [&str; 24] = [
    "token",
    "key",
    "the",
    "a",
    "an",
    "your",
    "valid",
    "unique",
    "personal",
    "required",
    "for",
    "current",
    "user",
    "to",
    "use",
    "used",
    "if",
    "unable",
    "set",
    "header",
    "this",
    "request",
    "authenticate",
    "as",
];
/// What has a version and is not the API.
const OTHER_VERSIONS: [&str; 20] = [
    "app", "client", "sdk", "os", "device", "build", "resource", "object", "entity", "document", "record",
    "file", "item", "content", "data", "match", "expected", "current", "base", "if",
];

/// Whether a credential or a configured header fills this place, or makes it needless. A call may bring its own
/// credential, so the spec's word is enough.
pub(super) fn is_credential(api: &Api, operation: &Operation, inputs: &Inputs, slot: &Slot) -> bool {
    let Some(key) = slot.key.as_deref().filter(|_| slot.location != In::Path) else { return false };
    let is_here = |there: In, name: &str| there == slot.location && there.same_name(name, key);
    let in_scheme = |scheme: &Scheme| matches!(&scheme.kind, SchemeKind::ApiKey { location, name, .. } if is_here(*location, name));
    let is_filled = slot.location != In::Body
        && (inputs.security.schemes().any(in_scheme)
            || api.options.headers.keys().any(|name| is_here(In::Header, name))
            || api.credentials.fills(&inputs.security, &api.spec.schemes, is_here));
    is_filled || repeats_a_scheme(api, operation, inputs, slot, key)
}

/// Slack lists its bearer token again as a `token` in a header, in the query or in a form.
fn repeats_a_scheme(api: &Api, operation: &Operation, inputs: &Inputs, slot: &Slot, key: &str) -> bool {
    let is_token = is_named(key, &TOKEN_NAMES);
    if !is_token && !is_named(key, &KEY_NAMES) {
        return false;
    }
    let takes_the_same = |scheme: &Scheme| match &scheme.kind {
        SchemeKind::Token(_) | SchemeKind::OAuth2 { .. } => is_token,
        SchemeKind::ApiKey { name, .. } if is_named(name, &KEY_NAMES) => !is_token,
        SchemeKind::ApiKey { name, .. } => is_token && is_named(name, &TOKEN_NAMES),
        SchemeKind::Basic | SchemeKind::Elsewhere => false,
    };
    let is_json = || inputs.body.as_ref().is_some_and(|body| matches!(body.format, Format::Json));
    if !inputs.security.schemes().any(takes_the_same) || (slot.location == In::Body && is_json()) {
        return false;
    }
    let description = match slot.target {
        Target::Parameter(at) => inputs.parameters[at].description.plain(),
        _ => api.spec.schemas.get(slot.schema).description.plain(),
    };
    let sentence = description.split(". ").next().unwrap_or_default().to_ascii_lowercase();
    let words: Vec<&str> =
        sentence.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    if is_about_credentials(operation, &words) {
        return false;
    }
    if words.is_empty() {
        // RFC 6750 gives `access_token` this meaning, and no operation's subject is in a header.
        return slot.location == In::Header || (slot.location == In::Query && key == "access_token");
    }
    words.iter().any(|word| TELLING.contains(word))
        && words.iter().all(|word| TELLING.contains(word) || PLAIN.contains(word))
}

/// Whether the operation looks at or revokes a credential, which need not be the caller's.
fn is_about_credentials(operation: &Operation, description: &[&str]) -> bool {
    let names = format!("{} {}", operation.path, operation.id.as_deref().unwrap_or_default()).to_snake_case();
    let is_callers = description.contains(&"authentication");
    names.split('_').any(|word| match word {
        "token" | "tokens" | "tokeninfo" | "introspect" => true,
        "revoke" | "key" | "keys" => !is_callers,
        _ => false,
    })
}

/// In any letter case, and with any punctuation.
fn is_named(name: &str, known: &[&str]) -> bool {
    let letters = || name.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase());
    known.iter().any(|known| letters().eq(known.bytes()))
}

/// The default of a header that picks the API's version. Unlike other defaults it is sent, since without it a
/// server refuses the call, or answers in another version than the spec describes.
pub(crate) fn default_version(parameter: &Parameter, schemas: &Schemas) -> Option<Text> {
    if parameter.location != In::Header || !parameter.name.to_ascii_lowercase().ends_with("version") {
        return None;
    }
    let name = parameter.name.to_snake_case();
    let words: Vec<&str> = name.split('_').filter(|word| !matches!(*word, "x" | "version")).collect();
    let is_of_api = words.last() == Some(&"api") || !words.iter().any(|word| OTHER_VERSIONS.contains(word));
    let default = schemas.get(parameter.schema).fact(Fact::Default)?.spelling()?;
    (is_of_api && !default.is_empty() && http::HeaderValue::from_str(&default).is_ok()).then_some(default)
}
