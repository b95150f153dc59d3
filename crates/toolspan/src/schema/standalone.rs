//! The schema of an answer as JSON Schema 2020-12 that refers to nothing outside itself.
//!
//! What is used once stands in place. What is used again, as in a cycle, stands under `$defs`, so the size follows
//! that of the spec.

use foldhash::{HashMap, HashSet};

use super::store::Origin;
use super::write::{level_with, name_for};
use super::{Fact, Member, Others, Schema, SchemaId, Schemas, Types, unversioned};
use crate::json::{Node, Text};

/// Schemas inside each other. Those past it go under `$defs` too, since parsers limit nesting.
const DEEPEST: usize = 16;

/// The same for the schemas that can share one definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(usize, Others, u8);

#[derive(Default)]
struct Usage {
    count: usize,
    component: Option<String>,
    /// Its name under `$defs`, once it has one.
    name: Option<Text>,
}

struct Bundler<'a> {
    schemas: &'a Schemas,
    usages: HashMap<Key, Usage>,
    taken: HashSet<Text>,
    pending: Vec<(Text, Schema)>,
}

impl Schemas {
    /// Without examples, and without the `writeOnly` members, which no answer has.
    pub fn standalone(&self, root: SchemaId) -> Node {
        let (usages, taken, pending) = Default::default();
        let mut bundler = Bundler { schemas: self, usages, taken, pending };
        bundler.count_uses(root);
        let top = bundler.in_place(self.get(root), 0);
        let mut definitions = Vec::new();
        while let Some((name, schema)) = bundler.pending.pop() {
            definitions.push((name, bundler.in_place(&schema, 0)));
        }
        definitions.sort_by(|(a, _), (b, _)| a.cmp(b));
        top.with("$defs", Node::from_iter(definitions).if_any())
    }

    /// The members that an answer may have.
    pub fn readable<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = &'a Member> {
        schema.members().iter().filter(|member| !self.get(member.schema).write_only)
    }

    /// The name of the component that `id` refers to, by itself or as its first part.
    fn component_of(&self, id: SchemaId) -> Option<String> {
        let Origin::Written(bookmark) = self.origin(id) else { return None };
        let own = bookmark.located();
        let parts = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|keyword| own.get(keyword));
        let mut candidates = [own].into_iter().chain(parts.flat_map(|listed| listed.items()));
        Some(unversioned(&name_for(candidates.find_map(|located| located.str("$ref"))?)).to_owned())
    }
}

impl Bundler<'_> {
    fn count_uses(&mut self, root: SchemaId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let schema = self.schemas.get(id);
            if let Some(key) = self.key(schema) {
                let usage = self.usages.entry(key).or_default();
                usage.count += 1;
                usage.component = usage.component.take().or_else(|| self.schemas.component_of(id));
                if usage.count > 1 {
                    continue;
                }
            }
            pending.extend(self.as_answered(schema).children());
        }
    }

    /// None for one that is about as short as a reference: a scalar, or a list or map of scalars or of records.
    fn key(&self, schema: &Schema) -> Option<Key> {
        if is_plain_record(schema) {
            return Some(Key(schema.identity(), schema.others, (schema.types - Types::NULL).bits()));
        }
        let is_short = |child: &Schema| child.members.is_some() || child.children().next().is_none();
        let is_thin = schema.members.is_none()
            && schema.children().nth(1).is_none()
            && schema.children().all(|child| is_short(self.schemas.get(child)));
        (!is_thin).then(|| Key(std::ptr::from_ref(schema).addr(), Others::Unstated, 0))
    }

    fn as_answered(&self, schema: &Schema) -> Schema {
        let mut answered = Schema { nullable: false, discriminator: None, ..schema.clone() };
        answered.members = Some(self.schemas.readable(schema).cloned().collect());
        answered.facts.retain(|(fact, _)| *fact != Fact::Example);
        // It would forbid the members of its branches, or those of its subtypes.
        if answered.polymorphic && answered.others == Others::Forbidden {
            answered.others = Others::Unstated;
        }
        answered
    }

    fn in_place(&mut self, schema: &Schema, depth: usize) -> Node {
        level_with(&self.as_answered(schema), &mut |id| self.subschema(id, depth + 1))
    }

    fn subschema(&mut self, id: SchemaId, depth: usize) -> Node {
        let schema = self.schemas.get(id);
        let is_apart = |key: &Key| depth > DEEPEST || self.usages.get(key).is_some_and(|own| own.count > 1);
        let Some(key) = self.key(schema).filter(is_apart) else { return self.in_place(schema, depth) };
        if !is_plain_record(schema) {
            return self.reference(key, || schema.clone());
        }
        // Each use of a record has its own description, and may allow null.
        let (members, others, types) = (schema.members.clone(), schema.others, schema.types - Types::NULL);
        let polymorphic = schema.polymorphic;
        let reference = self.reference(key, || Schema { members, others, polymorphic, ..Schema::of(types) });
        let rest =
            Schema { members: None, others: Others::Unstated, types: Types::empty(), ..schema.clone() };
        let rest = self.in_place(&rest, depth);
        if schema.types.contains(Types::NULL) {
            let null = self.subschema(SchemaId::NULL, depth);
            rest.with("anyOf", Some([reference, null].into_iter().collect()))
        } else {
            rest.with("$ref", reference.get("$ref").cloned())
        }
    }

    fn reference(&mut self, key: Key, definition: impl FnOnce() -> Schema) -> Node {
        let usage = self.usages.entry(key).or_default();
        let name = usage.name.get_or_insert_with(|| {
            let wanted = usage.component.as_deref().unwrap_or("Schema");
            let (mut name, mut number) = (Text::from(wanted), self.taken.len());
            while !self.taken.insert(name.clone()) {
                name = format!("{wanted}_{number}").into();
                number += 1;
            }
            self.pending.push((name.clone(), definition()));
            name
        });
        Node::object([("$ref", Some(format!("#/$defs/{name}").as_str().into()))])
    }
}

/// Whether its members are all the structure that it has.
fn is_plain_record(schema: &Schema) -> bool {
    schema.members.is_some()
        && schema.values.is_none()
        && schema.item_schema(0).is_none()
        && schema.rules.is_empty()
        && !schema.has_subschemas_in_place()
}
