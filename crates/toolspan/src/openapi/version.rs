//! Which version of the standard a document follows, if any.

use crate::document::{Documents, Located};
use crate::prose::shorten;
use crate::{Error, ErrorKind, Result, suggest};

/// The key that tells a catalog from a spec, and holds its version.
pub(crate) const CATALOG_MARKER: &str = "toolspan_catalog";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    Swagger2,
    V3_0,
    V3_1,
    V3_2,
}

impl Version {
    pub fn of(documents: &Documents) -> Result<Self> {
        let root = documents.root();
        let refuse = |located: Located<'_>, message: String| {
            Error::new(ErrorKind::NotOpenapi, message).at(documents.locate(located.place))
        };
        if root.get(CATALOG_MARKER).is_some() {
            return Err(Error::new(
                ErrorKind::CatalogAsSpec,
                "This is a toolspan catalog, not a spec; open it with `Catalog`, from a local file",
            ));
        }
        let Some(field) = root.get("openapi").or(root.get("swagger")).or(root.get("swaggerVersion")) else {
            return Err(refuse(
                root,
                format!("This is not an OpenAPI document: {}", what_it_is_instead(root, documents)),
            ));
        };
        let stated = field.node.spelling().unwrap_or_default();
        let mut numbers = stated.trim().split('.');
        let version = match (numbers.next(), numbers.next()) {
            (Some("2"), _) => Self::Swagger2,
            (Some("3"), None | Some("0")) => Self::V3_0,
            (Some("3"), Some("1")) => Self::V3_1,
            (Some("3"), Some(minor)) if minor.parse::<u8>().is_ok() => Self::V3_2,
            _ => {
                let stated = shorten(&stated, 40);
                let message = format!(
                    "Version `{stated}` is not supported; toolspan reads Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2"
                );
                return Err(refuse(field, message));
            }
        };
        match root.get("paths") {
            Some(paths) if paths.node.spelling().is_some() || !paths.node.items().is_empty() => {
                Err(refuse(paths, "`paths` must be a mapping from each path to its operations".to_owned()))
            }
            _ => Ok(version),
        }
    }
}

fn what_it_is_instead(root: Located<'_>, documents: &Documents) -> String {
    let keys = || root.entries().map(|(key, _)| shorten(key, 40)).take(6);
    if root.get("asyncapi").is_some() {
        "it is an AsyncAPI document".to_owned()
    } else if is_postman_collection(root) || root.get("collection").is_some_and(is_postman_collection) {
        "it is a Postman collection. Convert it with `npx postman-to-openapi collection.json -f openapi.yaml`"
            .to_owned()
    } else if root.str("kind").is_some_and(|kind| kind == "discovery#restDescription") {
        "it is a Google Discovery document. Convert it with \
         `npx api-spec-converter --from=google --to=swagger_2 discovery.json > openapi.json`"
            .to_owned()
    } else if root.is_object() && keys().next().is_some() {
        format!("it has no `openapi` or `swagger` field, only {}", suggest::listed(keys()))
    } else if root.node.as_array().is_some() {
        "it is a list".to_owned()
    } else if root.node.spelling().is_some() && documents.locate(root.place).file.is_some() {
        "it is plain text".to_owned()
    } else if root.node.spelling().is_some() {
        "it is plain text. To read a path or URL, use `load`".to_owned()
    } else {
        "it is empty".to_owned()
    }
}

/// Of format 2. Postman's API gives one inside `collection`.
fn is_postman_collection(located: Located<'_>) -> bool {
    located.get("item").is_some() && located.get("info").is_some()
}
