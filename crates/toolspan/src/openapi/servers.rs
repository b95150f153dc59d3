//! The servers that a document or an operation names.

use url::{Position, Url};

use super::Version;
use crate::address;
use crate::document::{Documents, Located};
use crate::json::Text;
use crate::model::{Server, ServerVariable};

/// Never empty: a document that names no server is served from `/`, as the standard says.
pub(super) fn of_document(version: Version, root: Located<'_>, own_url: Option<&Url>) -> Vec<Server> {
    let listed = root.get("servers").map(list).unwrap_or_default();
    if !listed.is_empty() {
        listed
    } else if version == Version::Swagger2 || root.get("host").is_some() {
        swagger(root, root.texts("schemes"), own_url)
    } else {
        vec![at("/".into())]
    }
}

pub(super) fn of_operation(version: Version, operation: Located<'_>, documents: &Documents) -> Vec<Server> {
    match version {
        Version::Swagger2 if operation.get("schemes").is_some() => {
            swagger(documents.root(), operation.texts("schemes"), documents.url())
        }
        _ => operation.get("servers").map(list).unwrap_or_default(),
    }
}

pub(super) fn list(servers: Located<'_>) -> Vec<Server> {
    let variable = |(name, located): (&Text, Located<'_>)| ServerVariable {
        name: name.clone(),
        default: located.text("default"),
        allowed: located.texts("enum"),
    };
    let server = |located: Located<'_>| {
        Some(Server {
            url: located.text("url").or_else(|| located.node.as_text().cloned())?,
            labels: located.text("name").into_iter().chain(located.text("description")).collect(),
            variables: located.entries_of("variables").map(variable).collect(),
        })
    };
    servers.items().filter_map(server).collect()
}

fn swagger(root: Located<'_>, mut schemes: Vec<Text>, own_url: Option<&Url>) -> Vec<Server> {
    let base_path = root.text("basePath").unwrap_or_default();
    let base_path = base_path.trim_start_matches('/');
    let Some(host) = root.text("host").filter(|host| !host.is_empty()) else {
        return vec![at(format!("/{base_path}"))];
    };
    let host = host.trim_end_matches('/');
    if host.contains("://") {
        return vec![at(format!("{host}/{base_path}"))];
    }
    schemes.retain(|scheme| matches!(scheme.as_str(), "http" | "https"));
    if schemes.is_empty() {
        // The standard takes the scheme that served the spec. For another host, that is no reason to go without TLS.
        let own = own_url
            .filter(|url| address::is_http(url) && url[Position::BeforeHost..Position::AfterPort] == *host);
        schemes.push(own.map_or("https", Url::scheme).into());
    }
    schemes.iter().map(|scheme| at(format!("{scheme}://{host}/{base_path}"))).collect()
}

fn at(url: String) -> Server {
    Server { url: url.into(), ..Server::default() }
}
