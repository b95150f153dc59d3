//! A [`Schema`] as the JSON Schema that arguments are validated against.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use super::{Others, Schema, SchemaId, Schemas, Types};

/// Unions directly inside unions. Each level is one more frame of the validator's stack, at every depth.
pub(super) const IN_PLACE_LEVELS: usize = 12;

/// The part of a schema that one value can reach: no deeper than it is, and through no name that it lacks.
pub(super) struct Reach<'a> {
    pub names: HashSet<&'a str>,
    pub depth: usize,
}

pub(super) struct Export<'a> {
    schemas: &'a Schemas,
    reach: Option<&'a Reach<'a>>,
    keeps_pattern: &'a dyn Fn(&str) -> bool,
    allowance: usize,
    numbers: HashMap<*const Schema, usize>,
    pending: VecDeque<(&'a Schema, usize)>,
    in_place: Vec<*const Schema>,
}

impl<'a> Export<'a> {
    pub fn new(
        schemas: &'a Schemas,
        reach: Option<&'a Reach<'a>>,
        keeps_pattern: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let (numbers, pending, in_place) = Default::default();
        Self { schemas, reach, keeps_pattern, allowance: 0, numbers, pending, in_place }
    }

    /// None if it takes more than `allowance` subschemas.
    pub fn run(mut self, root: &'a Schema, allowance: usize) -> Option<Value> {
        self.allowance = allowance;
        let mut root = self.schema(root, root.types, 0)?;
        let mut definitions = Map::new();
        while let Some((schema, depth)) = self.pending.pop_front() {
            definitions
                .insert(definitions.len().to_string(), self.schema(schema, schema.evident_types(), depth)?);
        }
        root["$defs"] = definitions.into();
        Some(root)
    }

    /// A subschema for a part of the value. It is shared through `$defs`, which is also what ends a cycle.
    fn part(&mut self, id: SchemaId, depth: usize) -> Option<Value> {
        if self.reach.is_some_and(|reach| depth > reach.depth) {
            return Some(json!({}));
        }
        let schema = self.schemas.get(id);
        if schema.children().next().is_none() {
            return self.schema(schema, schema.evident_types(), depth);
        }
        let next = self.numbers.len();
        let number = *self.numbers.entry(schema).or_insert(next);
        if number == next {
            self.pending.push_back((schema, depth));
        }
        Some(json!({ "$ref": format!("#/$defs/{number}") }))
    }

    /// A subschema for the same value. One that leads back to itself says nothing more.
    fn alongside(&mut self, id: SchemaId, depth: usize, types: fn(&Schema) -> Types) -> Option<Value> {
        let schema = self.schemas.get(id);
        if self.in_place.len() > IN_PLACE_LEVELS || self.in_place.contains(&std::ptr::from_ref(schema)) {
            return Some(json!({}));
        }
        self.schema(schema, types(schema), depth)
    }

    fn schema(&mut self, schema: &'a Schema, types: Types, depth: usize) -> Option<Value> {
        self.allowance = self.allowance.checked_sub(1)?;
        self.in_place.push(schema);
        let mut out = Map::new();
        if !types.is_empty() {
            out.insert("type".into(), types.names().collect());
        }
        if let Some(values) = &schema.values {
            out.insert("enum".into(), values.iter().map(|value| value.to_value()).collect());
        }
        for (fact, value) in schema.facts.iter().filter(|(fact, _)| !fact.is_annotation() && !schema.binary) {
            out.insert(fact.keyword().into(), value.to_value());
        }
        if let Some(pattern) = schema.pattern.as_ref().filter(|pattern| (self.keeps_pattern)(&pattern.source))
        {
            out.insert("pattern".into(), pattern.source.as_str().into());
        }
        self.object(schema, depth, &mut out)?;
        if let Some(items) = schema.items {
            out.insert("items".into(), self.part(items, depth + 1)?);
        }
        let stated: fn(&Schema) -> Types = |schema| schema.types;
        let lists = [
            (
                "prefixItems",
                schema.prefix_items.iter().map(|id| self.part(*id, depth + 1)).collect::<Option<Vec<_>>>()?,
            ),
            (
                "anyOf",
                schema
                    .any_of
                    .iter()
                    .map(|id| self.alongside(*id, depth, Schema::evident_types))
                    .collect::<Option<_>>()?,
            ),
            (
                "allOf",
                schema.all_of.iter().map(|id| self.alongside(*id, depth, stated)).collect::<Option<_>>()?,
            ),
        ];
        out.extend(
            lists
                .into_iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(key, list)| (key.into(), list.into())),
        );
        for rule in &schema.rules {
            let value = if rule.is_in_place() {
                self.alongside(rule.schema, depth, stated)
            } else {
                self.part(rule.schema, depth + 1)
            }?;
            match &rule.key {
                Some(key) if rule.is_in_place() || (self.keeps_pattern)(key) => {
                    out.entry(rule.keyword).or_insert(Value::Null)[key.as_str()] = value;
                }
                Some(_) => drop(out.shift_remove("additionalProperties")),
                None => drop(out.insert(rule.keyword.into(), value)),
            }
        }
        self.in_place.pop();
        Some(out.into())
    }

    fn object(&mut self, schema: &'a Schema, depth: usize, out: &mut Map<String, Value>) -> Option<()> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for member in schema.members() {
            let name = member.name.as_str();
            if self.reach.is_none_or(|reach| reach.names.contains(name)) {
                properties.insert(name.into(), self.part(member.schema, depth + 1)?);
            }
            if member.required && !self.schemas.get(member.schema).read_only {
                required.push(name);
            }
        }
        if !properties.is_empty() {
            out.insert("properties".into(), properties.into());
        }
        if !required.is_empty() {
            out.insert("required".into(), required.into());
        }
        match schema.others {
            // A closed union was meant to be closed to all but the members of its branches.
            Others::Forbidden if schema.any_of.is_empty() => {
                // With `properties` beside it, the validator names the members that it did not expect.
                out.entry("properties").or_insert_with(|| json!({}));
                out.insert("additionalProperties".into(), false.into())
            }
            Others::Allowed(others) => {
                out.insert("additionalProperties".into(), self.part(others, depth + 1)?)
            }
            _ => None,
        };
        Some(())
    }
}
