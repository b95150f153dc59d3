//! Whose part of the folder a call uses. It follows from the call alone, so every replica finds the same one.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::name::made_safe;
use crate::options::CallOptions;
use crate::placeholder::value_of;

/// The key of the context that names the caller.
const CALLER: &str = "caller";
pub(super) const PARTS: &str = ".callers";

/// A path from the top of the folder, which is empty for a call that is nobody's in particular.
pub(super) fn part_of(CallOptions { auth, context, .. }: &CallOptions) -> Result<String, &'static str> {
    let auth = auth.as_ref().map(|auth| &auth.0);
    let name = match context.get(CALLER) {
        Some(Value::String(name)) if !name.is_empty() => named(name),
        Some(Value::Number(id)) => named(id.as_str()),
        Some(Value::Bool(false)) if auth.is_none() => return Ok(String::new()),
        Some(Value::Bool(false)) => digest(json!([auth, {}])),
        Some(_) => return Err("the context's `caller` must be a name, a number or false"),
        None if auth.is_none() && context.is_empty() => return Ok(String::new()),
        None if auth.is_none() && context.values().any(is_opaque) => {
            return Err(
                "the context does not show whose files these are, so the program must give it a `caller`",
            );
        }
        None => digest(json!([auth, context])),
    };
    // Two issuers may each have a user of one name.
    let issuer = value_of(context, "claims.iss").map(|issuer| digest(issuer.clone())).unwrap_or_default();
    Ok(format!("{PARTS}/{name}{issuer}/"))
}

/// A name stays readable if no file system could take it for another, so that a person can put files there.
fn named(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_.@".contains(&byte);
    if name.bytes().all(is_plain) && made_safe(name).as_deref() == Some(name) {
        name.to_owned()
    } else {
        digest(name.into())
    }
}

/// No plain name starts as this does.
fn digest(mut identity: Value) -> String {
    identity.sort_all_objects();
    let hash = Sha256::digest(identity.to_string());
    hash.iter().take(16).fold("+".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}

/// A program's own object comes as null, or with no members. It may be all that tells two users apart.
fn is_opaque(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Object(members) => members.is_empty() || members.values().any(is_opaque),
        _ => false,
    }
}
