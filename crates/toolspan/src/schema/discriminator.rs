//! The values by which a discriminator tells types apart. They are shown to the model, and never enforced.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::Schemas;
use super::write::SHARED;
use crate::document::{Documents, Located};
use crate::json::{Node, Text, pointer};

/// Where a catalog keeps the values, since it renames schemas and drops the subtypes that nothing refers to.
pub(super) const RESOLVED: &str = "x-toolspan-discriminator";

/// How Swagger 2 specs, which have no `mapping`, give a subtype another value than its name.
const OWN_VALUE: [&str; 2] = ["x-ms-discriminator-value", "x-discriminator-value"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Discriminator {
    pub property: Text,
    /// Those that stand for this schema or for a subtype of it.
    pub values: Vec<Text>,
    /// The values for each branch of the schema's union, in order.
    pub branches: Vec<Vec<Text>>,
}

/// A value, with the identity of the schema that it stands for, if that was found.
type Mapping = Arc<[(Text, Option<usize>)]>;

/// What one spec says about its types. Only a discriminator makes anything of it be read.
#[derive(Default)]
pub(super) struct Hierarchy {
    /// By the identity of the schema that they build on.
    subtypes: OnceLock<HashMap<usize, Vec<Subtype>>>,
    /// By the identity of the schema that has the discriminator.
    mappings: Mutex<HashMap<usize, Mapping>>,
}

struct Subtype {
    value: Text,
    identity: usize,
}

impl Discriminator {
    /// The discriminator that the schema at `located` has, or that it inherits and is named by.
    pub(super) fn read(schemas: &Schemas, located: Located<'_>) -> Option<Self> {
        if let Some(resolved) = located.get(RESOLVED) {
            return Self::from_resolved(resolved);
        }
        if !schemas.ref_siblings_apply && located.str("$ref").is_some() {
            return None;
        }
        Self::own(schemas, located).or_else(|| Self::inherited(schemas, located))
    }

    fn own(schemas: &Schemas, located: Located<'_>) -> Option<Self> {
        let property = property_of(located)?;
        let mapping = schemas.hierarchy.mapping(&schemas.documents, located)?;
        let mut by_target: HashMap<usize, Vec<Text>> = HashMap::default();
        for (value, target) in mapping.iter() {
            by_target.entry(target.unwrap_or_default()).or_default().push(value.clone());
        }
        let values_for =
            |branch| by_target.get(&referred(&schemas.documents, branch)?.node.identity()?).cloned();
        let branches = branches_of(located).map(|branch| values_for(branch).unwrap_or_default()).collect();
        let values: Vec<Text> = mapping.iter().map(|(value, _)| value.clone()).collect();
        (!values.is_empty()).then_some(Self { property, values, branches })
    }

    fn inherited(schemas: &Schemas, located: Located<'_>) -> Option<Self> {
        let (documents, hierarchy) = (&schemas.documents, &schemas.hierarchy);
        let (base, property) = nearest_base(documents, located)?;
        // In a catalog, each subtype that has values says so itself.
        if base.get(RESOLVED).is_some() {
            return None;
        }
        let identity = located.node.identity()?;
        let descendants = hierarchy.descendants(documents, identity);
        let family: HashSet<usize> =
            descendants.iter().map(|subtype| subtype.identity).chain([identity]).collect();
        let mut values = Vec::new();
        for (value, target) in hierarchy.mapping(documents, base)?.iter() {
            if target.is_some_and(|target| family.contains(&target)) {
                values.push(value.clone());
            }
        }
        (!values.is_empty()).then_some(Self { property, values, branches: Vec::new() })
    }

    fn from_resolved(resolved: Located<'_>) -> Option<Self> {
        let texts = |list: &Node| list.items().iter().filter_map(Node::spelling).collect();
        let branches = resolved.node.get("branches").map_or(&[][..], Node::items);
        Some(Self {
            property: resolved.text("propertyName")?,
            values: resolved.texts("values"),
            branches: branches.iter().map(texts).collect(),
        })
    }

    pub(super) fn to_resolved(&self) -> Node {
        let list = |values: &Vec<Text>| values.iter().map(Node::from).collect::<Node>();
        Node::object([
            ("propertyName", Some(Node::from(&self.property))),
            ("values", Some(list(&self.values))),
            ("branches", self.branches.iter().map(list).collect::<Node>().if_any()),
        ])
    }

    /// For a schema whose union, if it has one, is not the one that the discriminator stands beside.
    pub(super) fn without_branches(&self) -> Self {
        Self { branches: Vec::new(), ..self.clone() }
    }
}

impl Hierarchy {
    /// The `mapping` of the discriminator in `base`, with the schemas' own names where it leaves them to stand.
    fn mapping(&self, documents: &Documents, base: Located<'_>) -> Option<Mapping> {
        let identity = base.node.identity()?;
        if let Some(known) = self.mappings.lock().get(&identity) {
            return Some(known.clone());
        }
        let mut mapping = Vec::new();
        for (value, target) in base.get("discriminator")?.entries_of("mapping") {
            mapping
                .push((value.clone(), mapped(documents, target).and_then(|target| target.node.identity())));
        }
        if branches_of(base).next().is_some() {
            // An entry that leads nowhere may have been meant for any branch.
            let targets: Option<HashSet<usize>> = mapping.iter().map(|(_, target)| *target).collect();
            for branch in branches_of(base).filter_map(|branch| named_branch(documents, branch)) {
                if targets.as_ref().is_some_and(|targets| !targets.contains(&branch.identity)) {
                    mapping.push((branch.value, Some(branch.identity)));
                }
            }
        } else if mapping.is_empty() {
            let subtypes = self.descendants(documents, identity);
            mapping
                .extend(subtypes.into_iter().map(|subtype| (subtype.value.clone(), Some(subtype.identity))));
        }
        Some(self.mappings.lock().entry(identity).or_insert(mapping.into()).clone())
    }

    fn descendants(&self, documents: &Documents, identity: usize) -> Vec<&Subtype> {
        let subtypes = self.subtypes.get_or_init(|| index_subtypes(documents));
        let (mut found, mut pending) = (Vec::new(), vec![identity]);
        let mut seen = HashSet::from_iter([identity]);
        while let Some(parent) = pending.pop() {
            for subtype in subtypes.get(&parent).into_iter().flatten() {
                if seen.insert(subtype.identity) {
                    found.push(subtype);
                    pending.push(subtype.identity);
                }
            }
        }
        found
    }
}

fn index_subtypes(documents: &Documents) -> HashMap<usize, Vec<Subtype>> {
    let mut subtypes: HashMap<usize, Vec<Subtype>> = HashMap::default();
    for root in documents.roots() {
        let components = root.get("components").into_iter().flat_map(|all| all.entries_of("schemas"));
        for (name, schema) in components.chain(root.entries_of("definitions")) {
            for parent in parents_of(documents, schema).filter_map(|parent| parent.node.identity()) {
                subtypes.entry(parent).or_default().extend(subtype(name, schema));
            }
        }
    }
    subtypes
}

fn subtype(name: &str, schema: Located<'_>) -> Option<Subtype> {
    let value = OWN_VALUE.into_iter().find_map(|key| schema.text(key)).unwrap_or_else(|| name.into());
    Some(Subtype { value, identity: schema.node.identity()? })
}

/// None for a branch that is written in place, and so has no name.
fn named_branch(documents: &Documents, branch: Located<'_>) -> Option<Subtype> {
    let (_, fragment) = branch.str("$ref")?.split_once('#')?;
    let path = fragment.strip_prefix("/components/schemas").or(fragment.strip_prefix("/definitions"))?;
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    match &pointer::segments(&path).collect::<Vec<_>>()[..] {
        [name] => subtype(name, referred(documents, branch)?),
        _ => None,
    }
}

/// The closest schema with a discriminator that `located` builds on, and the name of its property.
fn nearest_base<'a>(documents: &'a Documents, located: Located<'a>) -> Option<(Located<'a>, Text)> {
    let mut ancestors: Vec<Located<'_>> = parents_of(documents, located).collect();
    let (mut seen, mut at) = (HashSet::default(), 0);
    while let Some(&ancestor) = ancestors.get(at) {
        if let Some(property) = property_of(ancestor) {
            return Some((ancestor, property));
        }
        if seen.insert(ancestor.node.identity()) {
            ancestors.extend(parents_of(documents, ancestor));
        }
        at += 1;
    }
    None
}

/// Swagger 2 gives only the name.
fn property_of(schema: Located<'_>) -> Option<Text> {
    let discriminator = schema.get("discriminator")?;
    discriminator.node.as_text().cloned().or_else(|| discriminator.text("propertyName"))
}

fn branches_of(schema: Located<'_>) -> impl Iterator<Item = Located<'_>> {
    let union = schema.entries().find(|(keyword, _)| matches!(keyword.as_str(), "oneOf" | "anyOf"));
    union.into_iter().flat_map(|(_, branches)| branches.items())
}

fn parents_of<'a>(documents: &'a Documents, schema: Located<'a>) -> impl Iterator<Item = Located<'a>> {
    schema.get("allOf").into_iter().flat_map(Located::items).filter_map(|part| referred(documents, part))
}

fn referred<'a>(documents: &'a Documents, located: Located<'_>) -> Option<Located<'a>> {
    documents.lookup(located.str("$ref")?, located.place).ok()
}

/// An entry of a `mapping` is a component's name, or a reference.
fn mapped<'a>(documents: &'a Documents, entry: Located<'_>) -> Option<Located<'a>> {
    let target = entry.node.as_str()?;
    let lookup = |reference: &str| documents.lookup(reference, entry.place).ok();
    if target.contains(['/', '#']) {
        lookup(target)
    } else {
        lookup(&format!("{SHARED}{target}")).or(lookup(target))
    }
}
