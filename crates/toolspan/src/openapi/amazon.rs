//! The XML bodies of specs that aws2openapi has made from Amazon's own models.
//!
//! It labels every body `text/xml`, names no root, and drops most namespaces. What it leaves is enough to tell.

use super::Spec;
use crate::json::Text;
use crate::model::{Operation, XmlConvention, XmlLayout};
use crate::schema::{NodeType, SchemaId, Xml};

/// The services that take XML, each with what its namespace has before `/doc/VERSION/`. The others take forms.
const SERVICES: [(&str, &str); 4] = [
    ("cloudfront", "http://cloudfront.amazonaws.com"),
    ("route53", "https://route53.amazonaws.com"),
    ("s3", "http://s3.amazonaws.com"),
    ("s3control", "http://awss3control.amazonaws.com"),
];

impl Spec {
    pub(super) fn is_from_amazon(&self) -> bool {
        let origins = self.documents().root().get("info").and_then(|info| info.get("x-origin"));
        let mut converters =
            origins.into_iter().flat_map(|all| all.items()).filter_map(|origin| origin.get("converter"));
        converters.any(|converter| converter.str("url").is_some_and(|url| url.ends_with("/aws2openapi")))
    }

    /// None for a body that is not XML after all, such as an object's content or a policy.
    pub(super) fn amazon_layout(&self, operation: &Operation, schema: SchemaId) -> Option<XmlLayout> {
        let document = self.documents().root();
        let info = document.get("info")?;
        let (service, version) = (info.str("x-serviceName")?, info.text("version")?);
        let (_, site) = SERVICES.into_iter().find(|(known, _)| *known == service)?;
        // CloudFront's ids end in the version.
        let action = operation.id.as_ref()?.trim_end_matches(&version.replace('-', "_"));
        let request = Text::from(format!("{action}Request"));
        let shape = document.get("components")?.get("schemas")?.get(&request)?;

        let members = self.schemas.get(schema).members();
        let namespace = Some(format!("{site}/doc/{version}/").into());
        // A member that is the whole body has left its namespace on the shape of the request.
        let root = if members.len() == 1 && shape.get("xml").is_some_and(|xml| xml.get("namespace").is_some())
        {
            Xml { node_type: Some(NodeType::None), namespace, ..Xml::default() }
        } else if service == "s3"
            && members.iter().all(|member| self.schemas.get(member.schema).members.is_none())
        {
            return None;
        } else {
            Xml { name: Some(request), namespace, ..Xml::default() }
        };
        Some(XmlLayout { convention: XmlConvention::Amazon, root })
    }
}
