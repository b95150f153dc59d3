//! Records as JSON: our own keys in a language's spelling, and the user's keys as they are.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::options::read;
use crate::{Error, Language, Result};

/// Values whose keys the user chose.
const USER_KEYED: [&str; 11] = [
    "headers",
    "pins",
    "from_context",
    "from_agent",
    "require_claims",
    "server_variables",
    "params",
    "authorization_params",
    "arguments",
    "rejected",
    "overlays",
];

/// With every key, for a program to read.
pub(super) fn whole(record: &impl Serialize, language: Language) -> Value {
    respell(serde_json::to_value(record).unwrap_or_default(), language, false)
}

/// With only the keys that say something, for the file.
pub(super) fn brief(record: &impl Serialize, language: Language) -> Value {
    respell(serde_json::to_value(record).unwrap_or_default(), language, true)
}

fn respell(value: Value, language: Language, is_brief: bool) -> Value {
    let member = |(key, value): (String, Value)| {
        let value =
            if USER_KEYED.contains(&key.as_str()) { value } else { respell(value, language, is_brief) };
        let is_idle = match &value {
            Value::Null => true,
            Value::Bool(flag) => !flag && key == "required",
            Value::String(text) => text.is_empty() && key != "body",
            Value::Array(items) => items.is_empty(),
            // An empty `loop_responses` turns paging on.
            Value::Object(members) => members.is_empty() && key != "loop_responses",
            Value::Number(_) => false,
        };
        if is_brief && is_idle {
            return None;
        }
        Some((language.spell(&key).into_owned(), value))
    };
    match value {
        Value::Object(members) => Value::Object(members.into_iter().filter_map(member).collect()),
        Value::Array(items) => items.into_iter().map(|item| respell(item, language, is_brief)).collect(),
        other => other,
    }
}

/// `record` with each of `changes` in place of its own value. Null resets one. Of a mapping with the user's keys,
/// only the entries that are given change.
pub(super) fn patched<T: Serialize + DeserializeOwned>(
    record: &T,
    changes: &Value,
    language: Language,
) -> Result<T> {
    let mut merged = brief(record, language);
    for (key, change) in members(changes)? {
        match change.as_object() {
            Some(entries) if USER_KEYED.iter().any(|known| language.spell(known) == *key) => {
                let mut all = merged[key].as_object().cloned().unwrap_or_default();
                for (name, value) in entries {
                    all.retain(|known, _| {
                        known != name && !(key == "headers" && known.eq_ignore_ascii_case(name))
                    });
                    if !value.is_null() {
                        all.insert(name.clone(), value.clone());
                    }
                }
                merged[key] = all.into();
            }
            _ => merged[key] = change.clone(),
        }
    }
    read(&merged, language, "")
}

pub(super) fn members(changes: &Value) -> Result<&Map<String, Value>> {
    changes.as_object().ok_or_else(|| Error::option("The options must be a mapping"))
}
