//! Rewrites what is valid, but which a server would not read as it was meant: `5.0` or `1e3` where the schema has
//! an integer, the program's own bytes where it has base64, and a null that only passed as another branch's extra.

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::fault::Subject;
use super::judge::Judge;
use super::repair::{Change, Repairs};
use crate::json::Decimal;
use crate::media::BYTES;
use crate::schema::{Others, Schema, SchemaId, Types};

pub(super) fn plan<'a>(judge: &mut Judge<'a>, schema: &'a Schema, value: &'a Value) -> Repairs {
    let mut speller = Speller { judge, repairs: Repairs::default() };
    if may_change(value) {
        speller.visit(&[schema], value);
    }
    speller.repairs
}

/// Most values hold nothing to respell, whatever their schema, which then need not be looked up.
fn may_change(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(_) => false,
        Value::Number(number) => number.as_str().contains(['.', 'e', 'E']),
        Value::String(text) => text.starts_with(BYTES),
        Value::Array(items) => items.iter().any(may_change),
        Value::Object(members) => members.values().any(may_change),
    }
}

struct Speller<'j, 'a> {
    judge: &'j mut Judge<'a>,
    repairs: Repairs,
}

impl<'a> Speller<'_, 'a> {
    /// `candidates` are the schemas that may have been meant for `value`.
    fn visit(&mut self, candidates: &[&'a Schema], value: &'a Value) {
        match value {
            Value::Number(number) => {
                let numeric: Types = candidates.iter().map(|schema| schema.types & Types::NUMBER).collect();
                if numeric == Types::INTEGER
                    && let Some(whole) = Decimal::new(number.as_str()).to_integer()
                    && let Ok(plain) = whole.to_string().parse()
                {
                    self.repairs.add(value, Change::Replace(Value::Number(plain)));
                }
            }
            Value::String(text) => {
                if let Some(encoded) = text.strip_prefix(BYTES)
                    && candidates.iter().copied().any(Schema::is_base64)
                {
                    self.repairs.add(value, Change::Replace(encoded.into()));
                }
            }
            Value::Array(items) => {
                for (at, item) in items.iter().enumerate().filter(|(_, item)| may_change(item)) {
                    let inner = self.with_branches(candidates.iter().filter_map(|list| list.item_schema(at)));
                    self.visit(&inner, item);
                }
            }
            Value::Object(members) => self.object(candidates, value, members),
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn object(&mut self, candidates: &[&'a Schema], object: &'a Value, members: &'a Map<String, Value>) {
        let mut stray_nulls = Vec::new();
        for (name, member) in members.iter().filter(|(_, member)| may_change(member)) {
            let inner = self.with_branches(candidates.iter().filter_map(|schema| stated_for(schema, name)));
            self.visit(&inner, member);
            if member.is_null() && !inner.is_empty() && !inner.into_iter().any(admits_null) {
                stray_nulls.push(member);
            }
        }
        if !stray_nulls.is_empty()
            && candidates.iter().any(|branch| self.fits_but_for_nulls(branch, object, members))
        {
            for null in stray_nulls {
                self.repairs.add(null, Change::LeaveOut);
            }
        }
    }

    /// So a model in strict mode writes a branch: with null for each member that it does not use.
    fn fits_but_for_nulls(
        &mut self,
        branch: &'a Schema,
        object: &'a Value,
        members: &Map<String, Value>,
    ) -> bool {
        members.keys().all(|name| branch.member(name).is_some())
            && self
                .judge
                .faults(branch, Subject::new(object))
                .iter()
                .all(|fault| fault.subject.value.is_null())
    }

    fn with_branches(&self, ids: impl Iterator<Item = SchemaId>) -> Vec<&'a Schema> {
        let schemas = self.judge.schemas;
        let mut pending: Vec<&Schema> = ids.map(|id| schemas.get(id)).collect();
        if matches!(pending[..], [only] if only.any_of.is_empty()) {
            return pending;
        }
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        while let Some(schema) = pending.pop() {
            if seen.insert(std::ptr::from_ref(schema)) {
                pending.extend(schema.any_of.iter().map(|id| schemas.get(*id)));
                found.push(schema);
            }
        }
        found
    }
}

/// None if the schema only lets such a member pass, and has no place for it.
fn stated_for(schema: &Schema, name: &str) -> Option<SchemaId> {
    let types = schema.evident_types();
    let is_free_form = (types.is_empty() || types.contains(Types::OBJECT))
        && schema.members.is_none()
        && schema.any_of.is_empty()
        && schema.others == Others::Unstated;
    let is_open = is_free_form || matches!(schema.others, Others::Allowed(_)) || schema.has_pattern_members();
    (is_open || schema.member(name).is_some()).then(|| schema.member_schema(name))
}

fn admits_null(schema: &Schema) -> bool {
    schema.nullable
        || schema.types.contains(Types::NULL)
        || (schema.types.is_empty() && schema.any_of.is_empty())
}
