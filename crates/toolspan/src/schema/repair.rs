//! Lossless repairs of values that fail validation only for the way they are written.

use foldhash::{HashMap, HashSet};
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{JsonType, JsonTypeSet, ValidationError};
use serde_json::Value;

use super::validate::expected_types;
use crate::json::{is_number, pointer};

pub(crate) struct Repair {
    pointer: String,
    /// None to leave the member out.
    value: Option<Value>,
}

impl Repair {
    pub fn apply_all(repairs: Vec<Self>, root: &mut Value) {
        // Removing members one by one would take quadratic time.
        let mut removals: HashMap<String, HashSet<String>> = HashMap::default();
        for Self { pointer, value } in repairs {
            match (value, pointer.rfind('/')) {
                (Some(value), _) => {
                    root.pointer_mut(&pointer).into_iter().for_each(|place| place.clone_from(&value))
                }
                (None, at) => {
                    let (parent, name) = pointer.split_at(at.unwrap_or_default());
                    removals
                        .entry(parent.to_owned())
                        .or_default()
                        .extend(pointer::segments(name).map(String::from));
                }
            }
        }
        for (parent, names) in removals {
            if let Some(Value::Object(members)) = root.pointer_mut(&parent) {
                members.retain(|name, _| !names.contains(name));
            }
        }
    }
}

/// The repairs that would clear `error` in `root`. None if it is a fault of substance.
pub(crate) fn repairs(error: &ValidationError<'_>, root: &Value) -> Option<Vec<Repair>> {
    let (pointer, value) = (error.instance_path().as_str(), error.instance().as_ref());
    let repair = |value| Some(vec![Repair { pointer: pointer.to_owned(), value }]);
    if value.is_null() {
        // Null stands for a named member that is left out. In a map it was written on purpose, often to delete.
        let (parent, name) = pointer.split_at(pointer.rfind('/')?);
        let is_named = error.evaluation_path().as_str().contains(&format!("/properties{name}/"));
        return if is_named && root.pointer(parent)?.is_object() { repair(None) } else { None };
    }
    match error.kind() {
        Kind::Type { kind } => {
            repair(Some(reading(value).filter(|reading| fits(expected_types(kind), reading))?))
        }
        Kind::Enum { options } => repair(Some(
            reading(value)
                .filter(|reading| options.as_array().is_some_and(|values| values.contains(reading)))?,
        )),
        Kind::AnyOf { context } => {
            let of_branch = |errors: &Vec<ValidationError<'_>>| {
                let each: Vec<_> = errors.iter().map(|error| repairs(error, root)).collect::<Option<_>>()?;
                Some(each.into_iter().flatten().collect::<Vec<_>>())
            };
            context.iter().filter_map(of_branch).min_by_key(Vec::len)
        }
        _ => None,
    }
}

/// The other value that `value` may stand for.
fn reading(value: &Value) -> Option<Value> {
    match value {
        Value::Number(_) | Value::Bool(_) => Some(Value::String(value.to_string())),
        Value::String(text) if text.eq_ignore_ascii_case("true") => Some(Value::Bool(true)),
        Value::String(text) if text.eq_ignore_ascii_case("false") => Some(Value::Bool(false)),
        Value::String(text) if is_number(text) || text.trim_start().starts_with(['{', '[']) => {
            serde_json::from_str(text).ok()
        }
        _ => None,
    }
}

fn fits(types: JsonTypeSet, value: &Value) -> bool {
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    types.contains(JsonType::from(value)) || (is_whole && types.contains(JsonType::Integer))
}
