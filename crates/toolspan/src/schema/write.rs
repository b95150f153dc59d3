//! Schemas of any version and any number of documents, written so that one OpenAPI 3.2 document can hold them.
//!
//! A schema is copied as its author wrote it, and not as it was understood, so a later release reads it afresh.

use foldhash::{HashMap, HashSet};

use super::discriminator::{Discriminator, RESOLVED};
use super::read::{HARMLESS_SIBLINGS, INT_OR_STRING, KEEPS_UNKNOWN};
use super::store::Origin;
use super::xml::{COMPONENT, component_name};
use super::{Others, Schema, SchemaId, Schemas};
use crate::document::Located;
use crate::json::{Entry, Node, Text, pointer};

/// What the name of a shared schema follows in a reference.
pub(crate) const SHARED: &str = "#/components/schemas/";
/// What stands before the number of an earlier version of a shared schema, as in `Pet--2`.
pub(crate) const VERSION_MARK: &str = "--";

const HOLDS_SCHEMAS: [&str; 18] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "contentSchema",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "schema",
    "itemSchema",
];
const HOLDS_NAMED_SCHEMAS: [&str; 4] = ["properties", "patternProperties", "dependentSchemas", "content"];
/// Of no use to a tool, or only a way of finding a schema. `name` and `in` are those of a Swagger 2 parameter.
const LEFT_OUT: [&str; 9] =
    ["$id", "$anchor", "$schema", "$comment", "$defs", "definitions", "externalDocs", "name", "in"];

pub(crate) struct Writer<'a> {
    schemas: &'a Schemas,
    /// By the identity of what is referred to.
    names: HashMap<usize, Text>,
    taken: HashSet<Text>,
    pending: Vec<(Text, Option<Located<'a>>)>,
    shared: Vec<Entry>,
    copies: HashMap<usize, Node>,
    /// The shared schemas whose names are not those of their components, each with that name, if it has one.
    renamed: HashMap<Text, Option<Text>>,
    /// Whether an XML body has been written, for which the name of a component matters.
    pub has_xml: bool,
}

impl<'a> Writer<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        let (names, taken, pending, shared, copies, renamed) = Default::default();
        Self { schemas, names, taken, pending, shared, copies, renamed, has_xml: false }
    }

    pub fn schema(&mut self, id: SchemaId) -> Node {
        match self.schemas.origin(id) {
            Origin::Written(bookmark) => self.copy(bookmark.located()),
            Origin::All(parts) => Node::object([("allOf", list(parts, &mut |id| self.schema(id)))]),
            Origin::View(view) => self.schema(view.original),
            Origin::Made => self.level(self.schemas.get(id)),
        }
    }

    /// A schema as it was understood, with its subschemas as they were written.
    pub fn level(&mut self, schema: &Schema) -> Node {
        level_with(schema, &mut |id| self.schema(id))
    }

    /// Goes on with other schemas of the same documents. What has been met so far keeps its names.
    pub fn switch_to(&mut self, schemas: &'a Schemas) {
        self.copy_pending();
        self.schemas = schemas;
    }

    /// The schemas that those written so far refer to, sorted by name.
    pub fn finish(mut self) -> Node {
        self.copy_pending();
        self.shared.sort_by(|(a, _), (b, _)| a.cmp(b));
        self.shared.into_iter().collect()
    }

    fn copy_pending(&mut self) {
        while let Some((name, target)) = self.pending.pop() {
            let mut copy = target.map_or(Node::object([]), |target| self.copy(target));
            if let Some(component) =
                self.renamed.get(&name).filter(|_| self.has_xml && copy.as_object().is_some())
            {
                copy = copy.with(COMPONENT, Some(component.as_ref().map_or(Node::Null, Node::from)));
            }
            self.shared.push((name, copy));
        }
    }

    fn copy(&mut self, located: Located<'_>) -> Node {
        if located.node.as_array().is_some() {
            return located.items().map(|item| self.copy(item)).collect();
        }
        let Some(identity) = located.node.identity() else { return located.node.clone() };
        if let Some(copy) = self.copies.get(&identity) {
            return copy.clone();
        }
        let constraints_apply = self.schemas.ref_siblings_apply || located.str("$ref").is_none();
        let resolved =
            Discriminator::read(self.schemas, located).map(|found| (RESOLVED.into(), found.to_resolved()));
        let is_kept = |(key, value): &(&Text, Located<'_>)| match key.as_str() {
            "$ref" | "xml" => true,
            "required" if value.node.as_flag().is_some() => true,
            key if HARMLESS_SIBLINGS.contains(&key) => true,
            INT_OR_STRING | KEEPS_UNKNOWN => constraints_apply,
            key => constraints_apply && !key.starts_with("x-") && !LEFT_OUT.contains(&key),
        };
        let keyword = |(key, value): (&Text, Located<'_>)| {
            let value = match (key.as_str(), value.node.as_str()) {
                ("$ref", Some(reference)) => {
                    format!("{SHARED}{}", self.name(reference, located)).as_str().into()
                }
                (key, _) if HOLDS_SCHEMAS.contains(&key) => self.copy(value),
                (key, _) if HOLDS_NAMED_SCHEMAS.contains(&key) && value.is_object() => {
                    value.entries().map(|(name, schema)| (name.clone(), self.copy(schema))).collect()
                }
                _ => value.node.clone(),
            };
            (key.clone(), value)
        };
        let copy: Node = located.entries().filter(is_kept).map(keyword).chain(resolved).collect();
        self.copies.insert(identity, copy.clone());
        copy
    }

    /// A reference that leads nowhere gets an open schema to lead to, since under `not` it must stay a reference.
    fn name(&mut self, reference: &str, from: Located<'_>) -> Text {
        let target = self.schemas.documents.resolve(reference, from.place);
        let identity =
            |located: Located<'_>| located.node.identity().unwrap_or(std::ptr::from_ref(located.node).addr());
        let key = target.map_or(0, identity);
        if let Some(name) = self.names.get(&key) {
            return name.clone();
        }
        let wanted = if target.is_some() { name_for(reference) } else { "Unresolved".to_owned() };
        let (mut name, mut number) = (Text::from(wanted.as_str()), self.taken.len());
        while !self.taken.insert(name.clone()) {
            name = format!("{wanted}_{number}").into();
            number += 1;
        }
        let component = target.and_then(|target| component_name(reference, target));
        if component.as_deref() != Some(unversioned(&name)) {
            self.renamed.insert(name.clone(), component);
        }
        self.names.insert(key, name.clone());
        self.pending.push((name.clone(), target));
        name
    }
}

/// One level of a schema as it was understood, around what `subschema` makes of the next.
pub(super) fn level_with(schema: &Schema, subschema: &mut dyn FnMut(SchemaId) -> Node) -> Node {
    let types: Node = schema.types.names().map(Node::from).collect();
    let members = || schema.members().iter();
    let properties: Node =
        members().filter(|m| m.declared).map(|m| (m.name.clone(), subschema(m.schema))).collect();
    let required: Node = members().filter(|m| m.required).map(|m| Node::from(&m.name)).collect();
    let others = match schema.others {
        Others::Unstated => None,
        Others::Forbidden => Some(Node::Bool(false)),
        Others::Allowed(id) => Some(subschema(id)),
    };
    let mut node = Node::object([
        ("type", if let [only] = types.items() { Some(only.clone()) } else { types.if_any() }),
        ("title", schema.title.as_ref().map(Node::from)),
        ("description", Node::from(schema.description.markup()).if_any()),
        ("format", schema.binary.then(|| "binary".into())),
        ("enum", schema.values.clone().map(Node::Array)),
        ("pattern", schema.pattern.as_ref().map(|pattern| Node::from(&pattern.source))),
        ("properties", properties.if_any()),
        ("required", required.if_any()),
        ("additionalProperties", others),
        ("items", schema.items.map(&mut *subschema)),
        ("prefixItems", list(&schema.prefix_items, subschema)),
        ("anyOf", list(&schema.any_of, subschema)),
        ("allOf", list(&schema.all_of, subschema)),
        ("nullable", Node::Bool(schema.nullable).if_any()),
        ("readOnly", Node::Bool(schema.read_only).if_any()),
        ("deprecated", Node::Bool(schema.deprecated).if_any()),
        (RESOLVED, schema.discriminator.as_deref().map(Discriminator::to_resolved)),
    ]);
    for (fact, value) in &schema.facts {
        node = node.with(fact.keyword(), Some(value.clone()));
    }
    for rule in &schema.rules {
        let value = subschema(rule.schema);
        let keyed = |key: &Text| node.get(rule.keyword).unwrap_or(&Node::Null).with(key, Some(value.clone()));
        node = node.with(rule.keyword, Some(rule.key.as_ref().map_or(value.clone(), keyed)));
    }
    node
}

fn list(ids: &[SchemaId], subschema: &mut dyn FnMut(SchemaId) -> Node) -> Option<Node> {
    ids.iter().copied().map(subschema).collect::<Node>().if_any()
}

pub(crate) fn unversioned(name: &str) -> &str {
    name.rsplit_once(VERSION_MARK)
        .filter(|(_, version)| version.parse::<u32>().is_ok())
        .map_or(name, |(name, _)| name)
}

/// A component's own name, or one made of the file and the way into it.
pub(super) fn name_for(reference: &str) -> String {
    let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let component =
        ["/components/schemas", "/definitions", "/$defs"].iter().find_map(|at| fragment.strip_prefix(at));
    let file = address.rsplit('/').next().and_then(|file| file.split(['.', '?']).next());
    let file = file.filter(|file| !file.is_empty() && component.is_none());
    let way = component.unwrap_or(fragment);
    let parts: Vec<_> = file.map(Into::into).into_iter().chain(pointer::segments(way)).collect();
    let name = if parts.is_empty() { format!("Schema{way}") } else { parts.join(".") };
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '-'), "_")
}

/// A written operation or schema, with each shared schema's name passed through `rename`.
pub(crate) fn with_references(node: &Node, rename: &mut dyn FnMut(&str) -> Option<Text>) -> Node {
    if let Some(items) = node.as_array() {
        return items.iter().map(|item| with_references(item, rename)).collect();
    }
    let Some(entries) = node.as_object() else { return node.clone() };
    let keyword = |(key, value): &Entry| {
        let changed = match key.as_str() {
            "$ref" => value
                .as_str()
                .and_then(|reference| rename(reference.strip_prefix(SHARED)?))
                .map(|name| format!("{SHARED}{name}").as_str().into()),
            key if HOLDS_SCHEMAS.contains(&key) || matches!(key, "parameters" | "requestBody") => {
                Some(with_references(value, rename))
            }
            key if HOLDS_NAMED_SCHEMAS.contains(&key) || key == "responses" => {
                value.as_object().map(|named| {
                    named.iter().map(|(name, inner)| (name.clone(), with_references(inner, rename))).collect()
                })
            }
            _ => None,
        };
        (key.clone(), changed.unwrap_or_else(|| value.clone()))
    };
    entries.iter().map(keyword).collect()
}
