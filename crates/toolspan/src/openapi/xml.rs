//! Whether an XML body can be made from its schema, and by which convention.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Spec, Version};
use crate::document::Located;
use crate::json::Node;
use crate::model::{Body, Format, Operation, XmlConvention, XmlLayout};
use crate::prose::{Prose, shorten};
use crate::schema::{NodeType, Others, Schema, SchemaId, Types, Xml};
use crate::{DiagnosticCode, suggest, xml};

/// Our own keyword, for the layout that was worked out from the version or the rest of the original spec.
pub(crate) const LAYOUT: &str = "x-toolspan-xml";

const CONVENTIONS: [(&str, XmlConvention); 3] = [
    ("members", XmlConvention::Members),
    ("components", XmlConvention::Components),
    ("amazon", XmlConvention::Amazon),
];

/// Unions inside unions that the root is looked for in.
const UNION_LEVELS: usize = 4;
const LISTED_MEMBERS: usize = 30;

impl Spec {
    /// That of a Media Type Object or an Encoding Object.
    pub(super) fn xml_layout(&self, owner: Located<'_>) -> Arc<XmlLayout> {
        let stored = owner.get(LAYOUT);
        let stated = CONVENTIONS
            .into_iter()
            .find(|(name, _)| stored.and_then(|own| own.str("convention")) == Some(name));
        let convention = match stated {
            Some((_, convention)) => convention,
            // A catalog's spec has no paths, and says 3.2 whatever it was made from.
            None if self.version == Version::V3_2 && self.documents().root().get("paths").is_some() => {
                XmlConvention::Components
            }
            None => XmlConvention::Members,
        };
        Arc::new(XmlLayout { convention, root: stored.map(Xml::read).unwrap_or_default() })
    }

    /// Whether the schema says what a document holds, unlike that of a string.
    pub(super) fn describes_xml(&self, id: SchemaId) -> bool {
        let has_structure = |schema: &Schema| {
            let types = schema.evident_types() - Types::NULL;
            let has_members = schema.members().iter().any(|member| member.declared)
                || matches!(schema.others, Others::Allowed(_));
            (has_members && Types::OBJECT.contains(types)) || types == Types::ARRAY
        };
        let schema = self.schemas.get(id);
        has_structure(schema) || schema.any_of.iter().any(|branch| has_structure(self.schemas.get(*branch)))
    }

    /// An XML body with its final layout, or else as text. Any other stays as it is.
    pub(super) fn with_xml_root(&self, operation: &Operation, body: Body) -> Body {
        if !body.is_xml() {
            return body;
        }
        if self.is_from_amazon() {
            return match self.amazon_layout(operation, body.schema) {
                Some(layout) => Body { format: Format::Xml(layout.into()), ..body },
                None => body.into_text(),
            };
        }
        let Some(flaw) = self.flaw_of_xml(&body) else { return body };
        let message = format!("{operation} takes its XML as text, since {flaw}");
        self.documents().note(operation.place, DiagnosticCode::XmlAsText, message);
        let members = self.schemas.get(body.schema).members();
        let body = Body { schema_of_text: Some(body.schema), ..body.into_text() };
        if members.is_empty() {
            return body;
        }
        let names =
            suggest::listed(members.iter().take(LISTED_MEMBERS).map(|member| shorten(&member.name, 100)));
        let description = Prose::new(format!("An XML document with {names}.").into());
        Body { schema: self.schemas.add(Schema { description, ..Schema::of(Types::STRING) }), ..body }
    }

    /// The names that the elements at the top of its documents take from their schemas or components.
    #[cfg(feature = "catalog")]
    pub fn xml_roots(&self, body: &Body) -> Vec<String> {
        let mut tops = match body.format {
            Format::Xml(_) => vec![body.schema],
            _ if body.xml_convention().is_some() => self.schemas.get(body.schema).children().collect(),
            _ => Vec::new(),
        };
        for top in tops.clone().into_iter().map(|id| self.schemas.get(id)) {
            tops.extend(top.any_of.iter().chain(&top.items).chain(&top.prefix_items));
        }
        tops.into_iter()
            .filter_map(|id| Some(self.schemas.xml_hints(id).of_root().name?.to_string()))
            .collect()
    }

    /// Why no document can be made for an XML body.
    pub(super) fn flaw_of_xml(&self, body: &Body) -> Option<String> {
        let Format::Xml(layout) = &body.format else { return None };
        self.flaw_of_root(body.schema, &layout.root, UNION_LEVELS, &mut HashSet::default())
    }

    /// `outer` are the hints that override the schema's.
    fn flaw_of_root(
        &self,
        id: SchemaId,
        outer: &Xml,
        unions: usize,
        seen: &mut HashSet<SchemaId>,
    ) -> Option<String> {
        if !seen.insert(id) {
            return None;
        }
        let (schema, root) = (self.schemas.get(id), outer.clone().over(self.schemas.xml_hints(id).of_root()));
        if !schema.any_of.is_empty() && unions > 0 {
            let mut branches =
                schema.any_of.iter().filter(|branch| self.schemas.get(**branch).types != Types::NULL);
            return branches.find_map(|branch| self.flaw_of_root(*branch, &root, unions - 1, seen));
        }
        let is_list = schema.evident_types().contains(Types::ARRAY);
        let is_allowed = |name: &str| xml::Name::new(name, None, None).is_some();
        match (XmlConvention::Members.resolve(root.clone(), is_list, !is_list).node_type, &root.name) {
            (Some(NodeType::None), _) if is_list => {
                return Some("its schema is a list that is not `xml.wrapped`".to_owned());
            }
            (Some(NodeType::None), _) if schema.members().len() == 1 => {}
            (Some(NodeType::Element) | None, Some(name)) if is_allowed(name) => {}
            (Some(NodeType::Element) | None, Some(name)) => return Some(not_allowed(name)),
            (Some(NodeType::Element) | None, None) => {
                return Some("its schema has no `xml.name` for the root".to_owned());
            }
            _ => return Some("its schema is not one element".to_owned()),
        }
        schema.members().iter().filter(|member| !self.schemas.get(member.schema).read_only).find_map(
            |member| {
                let own = self.schemas.xml_hints(member.schema).xml;
                let name = own.name.as_ref().unwrap_or(&member.name);
                let is_named = matches!(own.node_type, None | Some(NodeType::Element | NodeType::Attribute));
                (is_named && !is_allowed(name)).then(|| not_allowed(name))
            },
        )
    }
}

fn not_allowed(name: &str) -> String {
    format!("`{}` cannot be a name in XML", shorten(name, 100))
}

pub(super) fn write_layout(layout: &XmlLayout) -> Node {
    let convention = CONVENTIONS.into_iter().find(|(_, known)| *known == layout.convention);
    layout.root.write().with("convention", convention.map(|(name, _)| name.into()))
}
