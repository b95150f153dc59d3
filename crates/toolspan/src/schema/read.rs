//! One level of a written schema, in any version's spelling, to a [`Schema`].

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::discriminator::{Discriminator, RESOLVED};
use super::store::Origin;
use super::{
    Fact, Member, Others, Pattern, Rule, Schema, SchemaId, Schemas, Types, UNEVALUATED, json_patch, merge,
    read_only,
};
use crate::document::Located;
use crate::json::{Node, Text};
use crate::prose::Prose;
use crate::{DiagnosticCode, limits};

const RULES: [&str; 6] = ["not", "if", "then", "else", "contains", "propertyNames"];

/// What is taken from beside a `$ref` even where the standard ignores it, since it cannot refuse a value.
pub(super) const HARMLESS_SIBLINGS: [&str; 8] =
    ["description", "title", "default", "nullable", "x-nullable", "readOnly", "writeOnly", "deprecated"];

/// A port, say, may be a number or a name.
pub(super) const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
/// A custom resource may have any member beside those that it lists.
pub(super) const KEEPS_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

pub(super) struct Reader<'a> {
    schemas: &'a Schemas,
    /// The schemas whose conversion is waiting for this one.
    chain: SmallVec<[SchemaId; 8]>,
}

/// One level as it is written, before its parts are merged in.
#[derive(Default)]
struct Level {
    own: Schema,
    parts: Vec<SchemaId>,
    nullable: bool,
    /// The types that the branches of its unions state.
    branch_types: Types,
    is_int_or_string: bool,
    has_discriminator: bool,
}

impl<'a> Reader<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        Self { schemas, chain: SmallVec::new() }
    }

    pub fn convert(&mut self, id: SchemaId) -> &'a Arc<Schema> {
        let schemas = self.schemas;
        if let Some(schema) = schemas.converted(id) {
            return schema;
        }
        if self.chain.contains(&id) || self.chain.len() > 2 * limits::REFERENCE_CHAIN {
            if let Origin::Written(bookmark) = schemas.origin(id) {
                schemas.documents.note_endless_chain(bookmark.place);
            }
            return self.convert(SchemaId::ANY);
        }
        self.chain.push(id);
        let schema = match schemas.origin(id) {
            Origin::Written(bookmark) => self.written(bookmark.located()),
            Origin::All(parts) => Arc::new(self.finish(Level { parts: parts.to_vec(), ..Level::default() })),
            Origin::View(view) => Arc::new(view.of(schemas, self.convert(view.original))),
            Origin::Made => Arc::default(),
        };
        self.chain.pop();
        schemas.keep(id, schema)
    }

    fn written(&mut self, located: Located<'_>) -> Arc<Schema> {
        match located.node.read() {
            Node::Object(entries) if entries.len() == 1 && located.str("$ref").is_some() => {
                self.convert(self.schemas.referenced(located).unwrap_or(SchemaId::ANY)).clone()
            }
            Node::Object(_) => Arc::new(self.object(located)),
            Node::Bool(false) => self.convert(SchemaId::NEVER).clone(),
            Node::Bool(true) | Node::Null => Arc::default(),
            other => Arc::new(Schema::of(other.as_str().and_then(Types::named).unwrap_or_else(|| {
                self.loosen(located, "A schema must be an object");
                Types::empty()
            }))),
        }
    }

    fn object(&mut self, located: Located<'_>) -> Schema {
        let level = self.level(located);
        let (has_discriminator, branches) = (level.has_discriminator, level.own.any_of.len());
        let mut schema = self.finish(level);
        schema.polymorphic |= names_members_by_condition(located, &schema);
        if (has_discriminator || schema.discriminator.is_some())
            && let Some(own) = Discriminator::read(self.schemas, located)
        {
            // A union of one branch has been merged in.
            let has_its_union = own.branches.len() == branches;
            schema.discriminator = Some(Arc::new(if has_its_union { own } else { own.without_branches() }));
        }
        schema
    }

    fn finish(&mut self, Level { mut own, parts, mut nullable, .. }: Level) -> Schema {
        for part in parts {
            let part = self.convert(part);
            // A subtype that builds on the union of its siblings is not that union again.
            let keep_union = !part.any_of.iter().any(|branch| self.is_being_read(*branch));
            nullable |= part.nullable;
            merge::absorb(self.schemas, &mut own, part, keep_union);
        }
        merge::settle(self.schemas, &mut own, nullable);
        own
    }

    fn is_being_read(&self, branch: SchemaId) -> bool {
        let Origin::Written(bookmark) = self.schemas.origin(branch) else { return false };
        self.schemas.referenced(bookmark.located()).is_some_and(|target| self.chain.contains(&target))
    }

    fn level(&mut self, located: Located<'_>) -> Level {
        let mut level = Level::default();
        let constraints_apply = self.schemas.ref_siblings_apply || located.str("$ref").is_none();
        level.parts.extend(self.schemas.referenced(located));
        for (keyword, value) in located.entries() {
            if constraints_apply || HARMLESS_SIBLINGS.contains(&keyword.as_str()) {
                self.keyword(&mut level, located, keyword, value);
            }
        }
        if level.is_int_or_string && (level.own.any_of.is_empty() || !level.own.types.is_empty()) {
            level.own.types |= Types::INTEGER | Types::STRING;
        }
        // Beside a union, a type that would rule a branch out was not meant to.
        if !level.own.types.is_empty() {
            level.own.types |= level.branch_types;
        }
        if constraints_apply {
            level.own.members = self.members(located, level.own.others);
            json_patch::free_value(self.schemas, located, &mut level.own);
            if level.own.members.is_some() && !level.own.any_of.is_empty() {
                read_only::spare_across_union(self.schemas, located, &mut level.own);
            }
            for (bound, exclusive) in
                [(Fact::Minimum, Fact::ExclusiveMinimum), (Fact::Maximum, Fact::ExclusiveMaximum)]
            {
                if let Some(fact) = level.own.facts.iter_mut().find(|(fact, _)| *fact == bound)
                    && located.is_set(exclusive.keyword())
                {
                    fact.0 = exclusive;
                }
            }
        }
        level
    }

    fn keyword(&mut self, level: &mut Level, parent: Located<'_>, keyword: &str, value: Located<'_>) {
        let (schemas, own) = (self.schemas, &mut level.own);
        let is_set = || value.node.as_flag() == Some(true);
        let each = || value.items().map(|item| schemas.written(item)).collect::<Vec<_>>();
        match keyword {
            "type" => {
                own.types = self.types(value);
                own.binary |= value.node.as_str() == Some("file");
            }
            "description" => own.description = Prose::new(value.node.spelling().unwrap_or_default()),
            "title" => own.title = value.node.spelling(),
            "enum" if let (None, Node::Array(values)) = (&own.values, value.node.read()) => {
                own.values = Some(values.clone()).filter(|values| !values.is_empty())
            }
            "const" => own.values = Some([value.node.clone()].into()),
            "nullable" | "x-nullable" => level.nullable |= is_set(),
            "readOnly" => own.read_only = is_set(),
            "writeOnly" => own.write_only = is_set(),
            "deprecated" => own.deprecated = is_set(),
            "format" if matches!(value.node.as_str(), Some("binary" | "file")) => own.binary = true,
            "format" if value.node.as_str() == Some("int-or-string") => level.is_int_or_string = true,
            INT_OR_STRING => level.is_int_or_string |= is_set(),
            "contentMediaType" => {
                let is_text = value
                    .node
                    .as_str()
                    .is_none_or(|media| media.starts_with("text/") || media.contains("json"));
                own.binary |= !is_text && parent.get("contentEncoding").is_none();
            }
            "contentEncoding" => match value.node.as_str().map(str::to_ascii_lowercase).as_deref() {
                Some("base64") => set(own, Fact::Format, "byte".into()),
                Some("base64url") => set(own, Fact::Format, "base64url".into()),
                _ => {}
            },
            "examples" => {
                own.facts.extend(value.node.items().first().map(|first| (Fact::Example, first.clone())))
            }
            "pattern" => {
                own.pattern = value.node.spelling().as_ref().and_then(Pattern::read);
                if own.pattern.is_none() {
                    self.loosen(value, "This `pattern` is too long, or in another dialect than ECMA-262");
                }
            }
            "items" if value.node.as_array().is_some() => match each()[..] {
                // A list of one is nearly always a slip for the schema of every item.
                [only] => own.items = Some(only),
                ref tuple => own.prefix_items = tuple.to_vec(),
            },
            "items" => own.items = Some(schemas.written(value)),
            "prefixItems" => own.prefix_items = each(),
            "additionalProperties" => {
                own.others = match value.node.as_flag() {
                    Some(false) => Others::Forbidden,
                    Some(true) => Others::Allowed(SchemaId::ANY),
                    None if value.is_object() => Others::Allowed(schemas.written(value)),
                    None => Others::Unstated,
                };
            }
            "unevaluatedProperties" | KEEPS_UNKNOWN if is_set() => {
                if own.others == Others::Unstated {
                    own.others = Others::Allowed(SchemaId::ANY);
                }
            }
            "unevaluatedProperties" => self.unevaluated(own, "unevaluatedProperties", value),
            "unevaluatedItems" => self.unevaluated(own, "unevaluatedItems", value),
            "$dynamicRef" => leave_nothing_unevaluated(schemas, own),
            "allOf" => level.parts.extend(value.items().map(|part| schemas.written(part))),
            "anyOf" | "oneOf" => self.union(level, value),
            "discriminator" => (own.polymorphic, level.has_discriminator) = (true, true),
            RESOLVED => level.has_discriminator = true,
            "patternProperties" | "dependentSchemas" | "dependentRequired" => {
                own.rules.extend(self.keyed_rules(keyword, value))
            }
            "exclusiveMinimum" | "exclusiveMaximum" if value.node.as_flag().is_some() => {}
            _ => {
                if let Some(fact) = Fact::named(keyword) {
                    match fact.read(value.node) {
                        Some(node) => set(own, fact, node),
                        None => self.loosen(value, &format!("`{keyword}` cannot be {}", value.node)),
                    }
                } else if let Some(keyword) = RULES.into_iter().find(|rule| *rule == keyword) {
                    match self.rule(keyword, parent, value) {
                        Some(rule) => own.rules.push(rule),
                        None if keyword == "if" => leave_nothing_unevaluated(schemas, own),
                        None => {}
                    }
                }
            }
        }
    }

    fn types(&self, value: Located<'_>) -> Types {
        let names = value.node.as_array().unwrap_or(std::slice::from_ref(value.node));
        // YAML reads an unquoted `null` in a list of types as the value.
        let named = |name: &Node| match name {
            Node::Null if names.len() > 1 => Some(Types::NULL),
            _ => name.as_str().and_then(Types::named),
        };
        names.iter().map(named).collect::<Option<Types>>().unwrap_or_else(|| {
            self.loosen(value, &format!("{} is not a type", value.node));
            Types::empty()
        })
    }

    fn union(&self, level: &mut Level, value: Located<'_>) {
        let (nulls, others): (Vec<_>, Vec<_>) =
            value.items().partition(|branch| branch.str("type") == Some("null"));
        level.own.polymorphic = true;
        // "This or null" is one schema, and far shorter to show as one.
        if let [only] = others[..]
            && only.str("$ref").is_none_or(|_| !nulls.is_empty())
        {
            level.parts.push(self.schemas.written(only));
            level.nullable |= !nulls.is_empty();
            return;
        }
        let any_of = value.items().map(|branch| self.schemas.written(branch)).collect();
        level.branch_types.extend(value.items().filter_map(|branch| Types::named(branch.str("type")?)));
        if level.own.any_of.is_empty() {
            level.own.any_of = any_of;
        } else {
            level.own.all_of.push(self.schemas.add(Schema { any_of, ..Schema::default() }));
        }
    }

    fn members(&self, located: Located<'_>, others: Others) -> Option<Arc<[Member]>> {
        let (properties, required) =
            (located.get("properties"), located.node.get("required").map_or(&[][..], Node::items));
        if properties.is_none() && required.is_empty() {
            return None;
        }
        let size = properties.map_or(0, |properties| properties.node.entries().len());
        let mut members: IndexMap<Text, Member, RandomState> =
            IndexMap::with_capacity_and_hasher(size, <_>::default());
        for (name, value) in properties.into_iter().flat_map(Located::entries) {
            // Draft 3 marked a member as required in its own schema, and many specs still do.
            let (schema, required) = (self.schemas.written(value), value.is_set("required"));
            members.insert(name.clone(), Member { name: name.clone(), schema, required, declared: true });
        }
        for name in required.iter().filter_map(Node::spelling) {
            let schema = if let Others::Allowed(schema) = others { schema } else { SchemaId::ANY };
            members
                .entry(name.clone())
                .or_insert(Member { name, schema, required: true, declared: false })
                .required = true;
        }
        (!members.is_empty()).then(|| members.into_values().collect())
    }

    fn rule(&self, keyword: &'static str, parent: Located<'_>, value: Located<'_>) -> Option<Rule> {
        let condition = if matches!(keyword, "then" | "else") { parent.get("if")? } else { value };
        // Under a negation, a part that is loosened or cut would refuse good values.
        if matches!(keyword, "not" | "if" | "then" | "else")
            && let Some(what) = inexact_part(condition.node)
        {
            self.loosen(condition, &format!("This condition holds {what}"));
            return None;
        }
        Some(Rule { keyword, key: None, schema: self.schemas.written(value) })
    }

    fn unevaluated(&self, own: &mut Schema, keyword: &'static str, value: Located<'_>) {
        let schema = match value.node.as_flag() {
            Some(false) => SchemaId::NEVER,
            None if value.is_object() => self.schemas.written(value),
            _ => SchemaId::ANY,
        };
        merge::absorb_rule(self.schemas, own, &Rule { keyword, key: None, schema });
    }

    fn keyed_rules(&self, keyword: &str, value: Located<'_>) -> Vec<Rule> {
        let rule = |(key, value): (&Text, Located<'_>)| {
            let (keyword, schema) = match keyword {
                "patternProperties" => ("patternProperties", self.schemas.written(value)),
                "dependentSchemas" => ("dependentSchemas", self.schemas.written(value)),
                _ => {
                    let names = value.node.items().iter().filter_map(Node::spelling);
                    let members = names.map(|name| Member {
                        name,
                        schema: SchemaId::ANY,
                        required: true,
                        declared: false,
                    });
                    (
                        "dependentSchemas",
                        self.schemas.add(Schema { members: Some(members.collect()), ..Schema::default() }),
                    )
                }
            };
            Rule { keyword, key: Some(key.clone()), schema }
        };
        value.entries().map(rule).collect()
    }

    fn loosen(&self, located: Located<'_>, flaw: &str) {
        self.schemas.documents.note(
            located.place,
            DiagnosticCode::LoosenedSchema,
            format!("{flaw}, so it is not enforced"),
        );
    }
}

/// For a schema with a part that is not read, which may have been the one to name a member or an item.
fn leave_nothing_unevaluated(schemas: &Schemas, schema: &mut Schema) {
    for keyword in UNEVALUATED {
        merge::absorb_rule(schemas, schema, &Rule { keyword, key: None, schema: SchemaId::ANY });
    }
}

/// Whether an object that is closed by `unevaluatedProperties` has members that only a condition names.
fn names_members_by_condition(located: Located<'_>, schema: &Schema) -> bool {
    if schema.rule("unevaluatedProperties").is_none() || located.get("unevaluatedProperties").is_none() {
        return false;
    }
    let conditions = ["if", "then", "else"].into_iter().filter_map(|keyword| located.get(keyword));
    let dependents = located.entries_of("dependentSchemas").map(|(_, dependent)| dependent);
    conditions.chain(dependents).any(|conditional| {
        conditional.get("$ref").is_some()
            || conditional.entries_of("properties").any(|(name, _)| schema.member(name).is_none())
    })
}

fn set(schema: &mut Schema, fact: Fact, value: Node) {
    schema.facts.retain(|(known, _)| *known != fact);
    schema.facts.push((fact, value));
}

/// What in a written schema may not be enforced to the letter.
fn inexact_part(node: &Node) -> Option<&'static str> {
    for (key, value) in node.entries() {
        match (key.as_str(), value.as_text()) {
            ("$ref" | "$dynamicRef", _) => return Some("a reference"),
            ("pattern", Some(pattern)) if Pattern::read(pattern).is_none() => {
                return Some("a pattern that cannot be read");
            }
            _ if let Some(part) = inexact_part(value) => return Some(part),
            _ => {}
        }
    }
    node.items().iter().find_map(inexact_part)
}
