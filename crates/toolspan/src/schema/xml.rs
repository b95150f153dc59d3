//! What a schema says about its XML. It is read from the schema as written, and only for a body that is XML.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use percent_encoding::percent_decode_str;

use super::store::Origin;
use super::{Member, SchemaId, Schemas, unversioned};
use crate::document::Located;
use crate::json::{Node, Text, pointer};
use crate::limits;

/// Our own keyword, in a shared schema that is stored under another name than its own: that name, or null for none.
pub(super) const COMPONENT: &str = "x-toolspan-component";

/// An XML Object of any version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Xml {
    pub name: Option<Text>,
    pub namespace: Option<Text>,
    pub prefix: Option<Text>,
    pub node_type: Option<NodeType>,
    pub wrapped: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NodeType {
    Element,
    Attribute,
    Text,
    Cdata,
    /// What it holds goes directly into its parent.
    None,
}

const NODE_TYPES: [(&str, NodeType); 5] = [
    ("element", NodeType::Element),
    ("attribute", NodeType::Attribute),
    ("text", NodeType::Text),
    ("cdata", NodeType::Cdata),
    ("none", NodeType::None),
];

/// All that bears on the node of one schema, from the schema itself and from those that it builds on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct XmlHints {
    pub xml: Xml,
    /// The component that it refers to, or else the only one that it builds on.
    pub component: Option<Text>,
    /// It refers to that component, and is no element of its own.
    pub is_reference: bool,
    /// For a reference that says `nodeType: element`, what that element holds.
    pub content: Option<Box<XmlHints>>,
}

impl Xml {
    pub fn read(xml: Located<'_>) -> Self {
        let text =
            |key| xml.text(key).map(|text| text.substr_using(str::trim)).filter(|text| !text.is_empty());
        let node_type = match NODE_TYPES.into_iter().find(|(name, _)| xml.str("nodeType") == Some(name)) {
            Some((_, stated)) => Some(stated),
            None if xml.is_set("attribute") => Some(NodeType::Attribute),
            // Azure's way to say it in Swagger 2.
            None if xml.is_set("x-ms-text") => Some(NodeType::Text),
            None => None,
        };
        let (name, namespace, prefix) = (text("name"), text("namespace"), text("prefix"));
        Self { name, namespace, prefix, node_type, wrapped: xml.flag("wrapped") }
    }

    pub fn write(&self) -> Node {
        let node_type = NODE_TYPES.into_iter().find(|(_, known)| self.node_type == Some(*known));
        Node::object([
            ("name", self.name.as_ref().map(Node::from)),
            ("namespace", self.namespace.as_ref().map(Node::from)),
            ("prefix", self.prefix.as_ref().map(Node::from)),
            ("nodeType", node_type.map(|(name, _)| name.into())),
            ("wrapped", self.wrapped.map(Node::Bool)),
        ])
    }

    /// With each field that it lacks taken from `lower`.
    pub fn over(self, lower: Self) -> Self {
        Self {
            name: self.name.or(lower.name),
            namespace: self.namespace.or(lower.namespace),
            prefix: self.prefix.or(lower.prefix),
            node_type: self.node_type.or(lower.node_type),
            wrapped: self.wrapped.or(lower.wrapped),
        }
    }
}

impl XmlHints {
    /// At the top of a document, a component's name holds in every version.
    pub fn of_root(self) -> Xml {
        Xml { name: self.xml.name.or(self.component), ..self.xml }
    }

    /// Those of several schemas that all apply. A later one overrides an earlier.
    fn of_parts(parts: Vec<Self>) -> Self {
        let mut components = parts.iter().filter_map(|part| part.component.clone());
        let component = components.next().filter(|_| components.next().is_none());
        let xml = parts.into_iter().fold(Xml::default(), |lower, part| part.xml.over(lower));
        Self { xml, component, ..Self::default() }
    }
}

impl Schemas {
    pub fn xml_hints(&self, id: SchemaId) -> XmlHints {
        Walk::new(self, None).schema(id)
    }

    /// Its members in the order that they are declared, with those of a base first, as in an XML Schema's sequence.
    pub fn members_in_order(&self, id: SchemaId) -> Vec<&Member> {
        let mut walk = Walk::new(self, Some(IndexSet::default()));
        walk.schema(id);
        let declared = walk.declared.unwrap_or_default();
        let mut members: Vec<&Member> = self.get(id).members().iter().collect();
        members.sort_by_key(|member| declared.get_index_of(&member.name).unwrap_or(usize::MAX));
        members
    }
}

/// A walk through a schema and all that is merged into it.
struct Walk<'a> {
    schemas: &'a Schemas,
    seen: HashSet<usize>,
    /// The names of members, if they are wanted.
    declared: Option<IndexSet<Text, RandomState>>,
}

impl<'a> Walk<'a> {
    fn new(schemas: &'a Schemas, declared: Option<IndexSet<Text, RandomState>>) -> Self {
        Self { schemas, seen: HashSet::default(), declared }
    }

    fn schema(&mut self, id: SchemaId) -> XmlHints {
        match self.schemas.origin(id) {
            Origin::Written(bookmark) => self.written(bookmark.located(), 0),
            Origin::All(parts) => XmlHints::of_parts(parts.iter().map(|part| self.schema(*part)).collect()),
            Origin::View(view) => self.schema(view.original),
            Origin::Made => XmlHints::default(),
        }
    }

    fn written(&mut self, located: Located<'_>, depth: usize) -> XmlHints {
        let is_new = located.node.identity().is_some_and(|identity| self.seen.insert(identity));
        if !is_new || depth > 2 * limits::REFERENCE_CHAIN {
            return XmlHints::default();
        }
        let referred = self.referred(located, depth);
        let parts = merged_parts(located).map(|part| self.written(part, depth + 1)).collect();
        if let Some(declared) = &mut self.declared {
            declared.extend(located.entries_of("properties").map(|(name, _)| name.clone()));
        }
        let parts = XmlHints::of_parts(parts);
        let own = located.get("xml").map(Xml::read).unwrap_or_default().over(parts.xml);
        match referred {
            None => XmlHints { xml: own, ..parts },
            Some(target) if own.node_type == Some(NodeType::Element) => {
                XmlHints { xml: own, content: Some(target.into()), ..XmlHints::default() }
            }
            Some(target) => {
                // On a reference, `none` is the default, and says nothing about what it refers to.
                let node_type = own.node_type.filter(|own| *own != NodeType::None);
                XmlHints { xml: Xml { node_type, ..own }.over(target.xml), is_reference: true, ..target }
            }
        }
    }

    fn referred(&mut self, located: Located<'_>, depth: usize) -> Option<XmlHints> {
        let reference = located.str("$ref")?;
        let target = self.schemas.documents.lookup(reference, located.place).ok()?;
        let hints = self.written(target, depth + 1);
        if hints.is_reference {
            return Some(hints);
        }
        Some(XmlHints { component: component_name(reference, target), is_reference: true, ..hints })
    }
}

/// Those of its `allOf`, and the only branch of a union that is not null.
fn merged_parts(schema: Located<'_>) -> impl Iterator<Item = Located<'_>> {
    let only_branch = move |keyword| {
        let mut branches = schema.get(keyword)?.items().filter(|branch| branch.str("type") != Some("null"));
        branches.next().filter(|_| branches.next().is_none())
    };
    let all = schema.get("allOf").into_iter().flat_map(Located::items);
    all.chain(["anyOf", "oneOf"].into_iter().filter_map(only_branch))
}

/// None if `reference`, which leads to `target`, is not that of a component.
pub(super) fn component_name(reference: &str, target: Located<'_>) -> Option<Text> {
    if let Some(stored) = target.get(COMPONENT) {
        return stored.node.as_text().cloned();
    }
    let (_, fragment) = reference.split_once('#')?;
    let path = fragment.strip_prefix("/components/schemas").or(fragment.strip_prefix("/definitions"))?;
    let path = percent_decode_str(path).decode_utf8_lossy();
    match &pointer::segments(&path).collect::<Vec<_>>()[..] {
        [name] => Some(unversioned(name).into()),
        _ => None,
    }
}
