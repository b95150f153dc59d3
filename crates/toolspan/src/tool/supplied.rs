//! Inputs that the model is not asked for, since the program or the spec supplies them.

use super::Tool;
use super::api::Api;
use super::arguments::{Slot, Target};
use crate::json::Text;
use crate::model::{ArgumentLocation as In, Format, Inputs, Operation, Parameter, Scheme, SchemeKind};
use crate::options::has_header;
use crate::schema::{Fact, Schemas};
use crate::spelling::{is_among, words};

const TOKEN_NAMES: [&str; 9] = [
    "token",
    "accesstoken",
    "authtoken",
    "oauthtoken",
    "apitoken",
    "bearertoken",
    "xaccesstoken",
    "xauthtoken",
    "xapitoken",
];
const KEY_NAMES: [&str; 3] = ["key", "apikey", "xapikey"];
/// What an AWS signature fills, or makes needless.
const AWS_SIGNATURE_HEADERS: [&str; 7] = [
    "xamzalgorithm",
    "xamzcontentsha256",
    "xamzcredential",
    "xamzdate",
    "xamzsecuritytoken",
    "xamzsignature",
    "xamzsignedheaders",
];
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
/// After "your key", one of these goes on to say that it is for something else.
const QUALIFYING: [&str; 8] = ["of", "for", "to", "from", "at", "that", "issued", "returned"];
/// What has a version and is not the API.
const OTHER_VERSIONS: [&str; 32] = [
    "app",
    "client",
    "sdk",
    "os",
    "device",
    "build",
    "resource",
    "object",
    "entity",
    "document",
    "record",
    "file",
    "item",
    "content",
    "data",
    "match",
    "expected",
    "current",
    "base",
    "if",
    "row",
    "entry",
    "secret",
    "key",
    "config",
    "schema",
    "model",
    "package",
    "lock",
    "locking",
    "updating",
    "concurrency",
];

/// Whether a credential or a configured header fills this place, or makes it needless. A call may bring its own
/// credential, so the spec's word is enough.
pub(super) fn is_credential(tool: &Tool, inputs: &Inputs, slot: &Slot) -> bool {
    let Tool { api, operation, .. } = tool;
    let Some(key) = slot.key.as_deref().filter(|_| slot.location != In::Path) else { return false };
    let is_here = |there: In, name: &str| there == slot.location && there.same_name(name, key);
    let in_scheme = |scheme: &Scheme| matches!(&scheme.kind, SchemeKind::ApiKey { location, name, .. } if is_here(*location, name));
    let is_filled = slot.location != In::Body
        && (inputs.security.schemes().any(in_scheme)
            || (slot.location == In::Header && has_header(&tool.headers(), key))
            || api.credentials.fills(&inputs.security, &api.spec.schemes, is_here));
    let is_of_signature = slot.location == In::Header
        && is_among(key, &AWS_SIGNATURE_HEADERS)
        && takes_aws_signature(api, inputs);
    is_filled || is_of_signature || repeats_a_scheme(api, operation, inputs, slot, key)
}

/// OpenAPI has no scheme for it, so specs describe it as a key in `Authorization`.
fn takes_aws_signature(api: &Api, inputs: &Inputs) -> bool {
    let may_be_one = |scheme: &Scheme| matches!(&scheme.kind, SchemeKind::ApiKey { name, .. } if name.eq_ignore_ascii_case("authorization"));
    api.credentials.has_aws_signature() || inputs.security.schemes().any(may_be_one)
}

/// Slack lists its bearer token again as a `token` in a header, in the query or in a form.
fn repeats_a_scheme(api: &Api, operation: &Operation, inputs: &Inputs, slot: &Slot, key: &str) -> bool {
    let is_token = is_among(key, &TOKEN_NAMES);
    if !is_token && !is_among(key, &KEY_NAMES) {
        return false;
    }
    let takes_the_same = |scheme: &Scheme| match &scheme.kind {
        SchemeKind::Token(_) | SchemeKind::OAuth2 { .. } => is_token,
        SchemeKind::ApiKey { name, .. } if is_among(name, &KEY_NAMES) => !is_token,
        SchemeKind::ApiKey { name, .. } => is_token && is_among(name, &TOKEN_NAMES),
        SchemeKind::Basic | SchemeKind::Elsewhere => false,
    };
    let is_document =
        || inputs.body.as_ref().is_some_and(|body| matches!(body.format, Format::Json | Format::Xml(_)));
    if !inputs.security.schemes().any(takes_the_same) || (slot.location == In::Body && is_document()) {
        return false;
    }
    let description = match slot.target {
        Target::Parameter(at) => inputs.parameters[at].description.plain(),
        _ => api.spec.schemas.get(slot.schema).description.plain(),
    };
    let sentence = first_sentence(description);
    let words = words_of(&sentence);
    if is_about_credentials(operation, &words) {
        return false;
    }
    match slot.location {
        // No operation's subject is in a header.
        In::Header if words.is_empty() => true,
        // RFC 6750 gives `access_token` this meaning.
        In::Query if words.is_empty() => key == "access_token" || has_name_of_scheme(inputs, key),
        // A form is also where another service's token is handed in.
        In::Body => describes_own_credential(&words) && words.iter().any(|word| word.starts_with("auth")),
        _ => describes_own_credential(&words),
    }
}

/// In lower case.
fn first_sentence(description: &str) -> String {
    description.split(". ").next().unwrap_or_default().to_ascii_lowercase()
}

fn words_of(sentence: &str) -> Vec<&str> {
    sentence.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect()
}

/// A bare `key` or `token` may be anything.
fn has_name_of_scheme(inputs: &Inputs, key: &str) -> bool {
    let is_namesake = |scheme: &Scheme| matches!(&scheme.kind, SchemeKind::ApiKey { name, .. } if name.eq_ignore_ascii_case(key));
    !is_among(key, &["key", "token"]) && inputs.security.schemes().any(is_namesake)
}

fn describes_own_credential(words: &[&str]) -> bool {
    let is_plain = |words: &[&str]| {
        words.iter().any(|word| TELLING.contains(word))
            && words.iter().all(|word| TELLING.contains(word) || PLAIN.contains(word))
    };
    if is_plain(words) {
        return true;
    }
    // "Your API key" and "Authentication token" leave no doubt, so a remark may follow them.
    let Some(noun) = words.iter().position(|word| matches!(*word, "token" | "key")) else { return false };
    let (subject, remark) = words.split_at(noun + 1);
    is_plain(subject)
        && subject.iter().any(|word| matches!(*word, "your" | "authentication"))
        && !remark.first().is_some_and(|word| QUALIFYING.contains(word))
}

/// Whether the operation looks at or revokes a credential, which need not be the caller's.
fn is_about_credentials(operation: &Operation, description: &[&str]) -> bool {
    let names = words(&format!("{} {}", operation.path, operation.id.as_deref().unwrap_or_default()));
    let is_callers = description.contains(&"authentication");
    names.iter().any(|word| match word.as_str() {
        "token" | "tokens" | "tokeninfo" | "introspect" => true,
        "revoke" | "key" | "keys" => !is_callers,
        _ => false,
    })
}

/// The default of a header that picks the API's version. Unlike other defaults it is sent, since without it a
/// server refuses the call, or answers in another version than the spec describes.
pub(crate) fn default_version(parameter: &Parameter, schemas: &Schemas) -> Option<Text> {
    if parameter.location != In::Header || !parameter.name.to_ascii_lowercase().ends_with("version") {
        return None;
    }
    let default = schemas.get(parameter.schema).fact(Fact::Default)?.spelling()?;
    let is_sendable = !default.is_empty() && http::HeaderValue::from_str(&default).is_ok();
    (is_sendable && is_version_of_api(parameter, &default)).then_some(default)
}

fn is_version_of_api(parameter: &Parameter, default: &str) -> bool {
    let name = words(&parameter.name);
    let owner: Vec<&str> =
        name.iter().map(String::as_str).filter(|word| !matches!(*word, "x" | "version")).collect();
    let is_other = |words: &[&str]| words.iter().any(|word| OTHER_VERSIONS.contains(word));
    if owner.last() == Some(&"api") {
        return true;
    }
    if is_other(&owner) {
        return false;
    }
    let sentence = first_sentence(parameter.description.plain());
    let described = words_of(&sentence);
    if described.contains(&"api") {
        return true;
    }
    // With no more to go by, `X-Thing-Version: 1` counts the changes to a thing.
    let is_counter =
        name.first().is_some_and(|first| first == "x") && !owner.is_empty() && default.parse::<u8>().is_ok();
    !is_counter && !is_other(&described)
}
