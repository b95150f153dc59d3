//! How the schema of an XML body is to be read.

use crate::json::Text;
use crate::schema::{NodeType, Xml};

#[derive(Clone, Debug, Default)]
pub(crate) struct XmlLayout {
    pub convention: XmlConvention,
    /// Hints for the root that the spec gives elsewhere than in the schema.
    pub root: Xml,
}

/// What holds where a schema's XML Object is silent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum XmlConvention {
    /// Up to OpenAPI 3.1, a member that refers to a component is named after the member.
    #[default]
    Members,
    /// From OpenAPI 3.2, it is named after the component.
    Components,
    /// Specs made from Amazon's own models keep their defaults: a list is wrapped, and each item is a `member`.
    Amazon,
}

impl XmlConvention {
    /// The hints with their `node_type` worked out. It stays out for an element.
    pub fn resolve(self, xml: Xml, is_list: bool, is_object: bool) -> Xml {
        let is_amazon = self == Self::Amazon;
        // There, these are the hints of its member `xsi:type`, in the wrong place.
        if is_amazon && is_object && xml.node_type == Some(NodeType::Attribute) {
            return Xml::default();
        }
        let implied = if is_list && !xml.wrapped.unwrap_or(is_amazon) {
            Some(NodeType::None)
        } else {
            xml.name.as_ref().filter(|name| name.starts_with("xsi:")).map(|_| NodeType::Attribute)
        };
        Xml { node_type: xml.node_type.or(implied), ..xml }
    }

    /// That of an item in a wrapped list, where it is not the list's.
    pub fn item_name(self) -> Option<Text> {
        (self == Self::Amazon).then(|| "member".into())
    }

    /// What the hints of a list that is not wrapped say about its items. The standard ignores its name.
    pub fn for_unwrapped_items(self, list: &Xml) -> Xml {
        Xml { name: list.name.clone().filter(|_| self == Self::Amazon), ..Xml::default() }
    }

    /// Whether the lists in an object are wrapped, if the object's own hints say so.
    pub fn wrapping_of_members(self, object: &Xml) -> Option<bool> {
        object.wrapped.filter(|_| self == Self::Amazon)
    }
}
