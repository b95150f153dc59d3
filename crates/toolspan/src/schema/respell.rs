//! Rewrites what is valid, but which a server would not read as it was meant: `5.0` or `1e3` where the schema has
//! an integer, the program's own bytes where it has base64, and a null that only passed as another branch's extra.

use foldhash::HashSet;
use serde_json::Value;

use super::{Fact, Others, Schema, SchemaId, Schemas, Types};
use crate::json::Node;
use crate::media::BYTES;

pub(crate) fn respell(schemas: &Schemas, schema: &Schema, value: &mut Value) {
    if may_change(value) {
        visit(schemas, &[schema], value);
    }
}

/// Most values hold nothing to respell, whatever their schema, which then need not be looked up.
fn may_change(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(_) => false,
        Value::Number(number) => !number.is_u64(),
        Value::String(text) => text.starts_with(BYTES),
        Value::Array(items) => items.iter().any(may_change),
        Value::Object(members) => members.values().any(may_change),
    }
}

/// `candidates` are the schemas that may have been meant for `value`.
fn visit(schemas: &Schemas, candidates: &[&Schema], value: &mut Value) {
    match value {
        Value::Number(number) => {
            let numeric: Types = candidates.iter().map(|schema| schema.types & Types::NUMBER).collect();
            if numeric == Types::INTEGER {
                *number = in_plain_digits(number.as_str())
                    .and_then(|digits| digits.parse().ok())
                    .unwrap_or_else(|| number.clone());
            }
        }
        Value::String(text) if text.starts_with(BYTES) && candidates.iter().copied().any(is_base64) => {
            text.drain(..BYTES.len());
        }
        Value::Array(items) => {
            for (at, item) in items.iter_mut().enumerate().filter(|(_, item)| may_change(item)) {
                let here = candidates
                    .iter()
                    .filter_map(|schema| schema.prefix_items.get(at).copied().or(schema.items));
                visit(schemas, &with_branches(schemas, here), item);
            }
        }
        Value::Object(members) => members.retain(|name, member| {
            if !may_change(member) {
                return true;
            }
            let inner =
                with_branches(schemas, candidates.iter().filter_map(|schema| stated_for(schema, name)));
            visit(schemas, &inner, member);
            !member.is_null() || inner.is_empty() || inner.into_iter().any(admits_null)
        }),
        _ => {}
    }
}

fn with_branches(schemas: &Schemas, ids: impl Iterator<Item = SchemaId>) -> Vec<&Schema> {
    let mut found: Vec<&Schema> = ids.map(|id| schemas.get(id)).collect();
    if matches!(found[..], [only] if only.any_of.is_empty()) {
        return found;
    }
    let (mut pending, mut seen) = (std::mem::take(&mut found), HashSet::default());
    while let Some(schema) = pending.pop() {
        if seen.insert(std::ptr::from_ref(schema)) {
            pending.extend(schema.any_of.iter().map(|id| schemas.get(*id)));
            found.push(schema);
        }
    }
    found
}

fn stated_for(schema: &Schema, name: &str) -> Option<SchemaId> {
    let is_stated = matches!(schema.others, Others::Allowed(_))
        || schema.members().iter().any(|member| member.name == name);
    is_stated.then(|| schema.member_schema(name))
}

fn admits_null(schema: &Schema) -> bool {
    schema.nullable
        || schema.types.contains(Types::NULL)
        || (schema.types.is_empty() && schema.any_of.is_empty())
}

fn is_base64(schema: &Schema) -> bool {
    matches!(schema.fact(Fact::Format).and_then(Node::as_str), Some("byte" | "base64"))
}

/// A whole number that has a point or an exponent, without them.
fn in_plain_digits(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let shift = usize::from(exponent.parse::<u8>().ok()?);
    Some(format!("{whole}{fraction:0<shift$.shift$}").parse::<i128>().ok()?.to_string())
}
