//! Security schemes, and which of them an operation asks for.

use std::sync::Arc;

use super::key_prefix::{PREFIX, stated_prefix};
use super::{OperationSource, Spec};
use crate::DiagnosticCode;
use crate::document::{Bookmark, Documents, Located};
use crate::json::Text;
use crate::model::{ArgumentLocation as In, Flow, Scheme, SchemeKind, Security};
use crate::options::Grant;

pub(super) fn schemes(documents: &Documents) -> Vec<Arc<Scheme>> {
    let root = documents.root();
    let components = root.entries().filter(|(key, _)| *key == "components");
    let declared = components.flat_map(|(_, section)| section.entries_of("securitySchemes"));
    let scheme = |(name, located): (&Text, _)| {
        Some(Arc::new(Scheme { name: name.clone(), kind: kind(documents.follow(located)?)? }))
    };
    declared.chain(root.entries_of("securityDefinitions")).filter_map(scheme).collect()
}

fn kind(located: Located<'_>) -> Option<SchemeKind> {
    let lower = |key| located.str(key).unwrap_or_default().to_ascii_lowercase();
    Some(match (lower("type").as_str(), lower("scheme").as_str()) {
        ("apikey", _) => {
            let location = [In::Query, In::Cookie]
                .into_iter()
                .find(|known| known.as_str() == lower("in"))
                .unwrap_or(In::Header);
            let name = located.text("name")?;
            let in_prose = || stated_prefix(&name, located.str("description")?).map(Text::from);
            let is_allowed =
                |prefix: &Text| location == In::Header && http::HeaderValue::from_str(prefix).is_ok();
            let prefix = located.text(PREFIX).or_else(in_prose).filter(is_allowed);
            SchemeKind::ApiKey { location, name, prefix }
        }
        ("basic", _) | ("http", "basic") => SchemeKind::Basic,
        ("http", "digest") | ("mutualtls", _) => SchemeKind::Elsewhere,
        ("openidconnect", _) => {
            SchemeKind::OAuth2 { flows: Vec::new(), metadata_url: url(located, "openIdConnectUrl") }
        }
        ("bearer", _) | ("http", "bearer" | "oauth" | "oauth2" | "jwt" | "") => {
            SchemeKind::Token("Bearer".into())
        }
        ("http", _) => SchemeKind::Token(located.text("scheme")?),
        ("oauth2", _) => {
            let flows = located.entries_of("flows").map(|(name, flow)| (name.clone(), flow));
            let flows = flows.chain(located.text("flow").map(|name| (name, located)));
            SchemeKind::OAuth2 {
                flows: flows.filter_map(|(name, located)| flow(&name, located)).collect(),
                metadata_url: url(located, "oauth2MetadataUrl"),
            }
        }
        _ => return None,
    })
}

fn flow(name: &str, located: Located<'_>) -> Option<Flow> {
    let (grant, start) = match name {
        "clientCredentials" | "application" => (Grant::ClientCredentials, None),
        "password" => (Grant::Password, None),
        "deviceAuthorization" => (Grant::DeviceCode, url(located, "deviceAuthorizationUrl")),
        _ => (Grant::AuthorizationCode, url(located, "authorizationUrl")),
    };
    let scopes = located.entries_of("scopes").filter(|_| start.is_some());
    Some(Flow {
        grant,
        scopes: scopes.map(|(scope, _)| scope.clone()).collect(),
        authorization_url: start,
        token_url: located.text("tokenUrl")?,
        refresh_url: url(located, "refreshUrl"),
    })
}

/// Generators write an empty one where there is none.
fn url(owner: Located<'_>, key: &str) -> Option<Text> {
    owner.text(key).filter(|url| !url.trim().is_empty())
}

/// None where `owner` says nothing about security.
pub(super) fn requirements(
    documents: &Documents,
    schemes: &[Arc<Scheme>],
    owner: Located<'_>,
) -> Option<Security> {
    let listed = owner.get("security").filter(|security| security.node.as_array().is_some())?;
    let scheme = |(name, located): (&Text, Located<'_>)| {
        // OpenAPI 3.2 may name a scheme by a reference.
        let own_name = name.strip_prefix("#/components/securitySchemes/").unwrap_or(name);
        let found = schemes.iter().rev().find(|scheme| scheme.name == own_name).cloned();
        if found.is_none() {
            let message = format!("The security scheme `{name}` is not declared, or lacks its type or name");
            documents.note(located.place, DiagnosticCode::UndeclaredSecurityScheme, message);
        }
        found
    };
    let alternatives =
        listed.items().map(|requirement| requirement.entries().filter_map(scheme).collect()).collect();
    Some(Security { alternatives, waived: listed.node.items().is_empty() })
}

impl Spec {
    /// Whether an operation lists `Authorization` as a header that is required, or that has a default.
    pub fn asks_for_authorization(&self, source: &OperationSource) -> bool {
        let of_path = source.path_parameters.iter().map(Bookmark::located);
        let written = of_path.chain(source.operation.located().get("parameters")).flat_map(Located::items);
        written.filter_map(|parameter| self.peek(parameter)).any(|parameter| {
            let is = |key, wanted| parameter.str(key).is_some_and(|text| text.eq_ignore_ascii_case(wanted));
            let has_default = || parameter.get("schema").unwrap_or(parameter).str("default").is_some();
            is("in", "header")
                && is("name", "authorization")
                && (parameter.is_set("required") || has_default())
        })
    }
}
