//! The spec of one API, from wherever its manifest says.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use url::Url;

use super::declaration::{Declaration, SpecSource};
use super::resources::{Resource, ResourceKind, Resources};
use super::{stored, target};
use crate::document::{Document, Documents};
use crate::json::Node;
use crate::load::{Loader, unpacked};
use crate::openapi::Version;
use crate::{Content, Error, ErrorKind, Options, Result, suggest};

/// Bytes that the operator reads for one AgentTool. Its memory is shared by all of them.
pub(super) const OPERATOR_BYTES: usize = 64 << 20;

/// What an `optional` ConfigMap that is not there stands for.
const NO_OPERATIONS: &str = r#"{"openapi":"3.1.0","info":{"title":"None","version":"0"},"paths":{}}"#;

/// Where an `optional` ConfigMap or key is missing, the API has no operations, and so none for its options to match.
pub(super) fn stand_in_if_absent(declaration: &mut Declaration<'_>, resources: &Resources) {
    let SpecSource::ConfigMap { name, key, is_optional: true } = &declaration.source else { return };
    let map = resources.get(ResourceKind::ConfigMap, &declaration.field.resource.namespace, name);
    if map.and_then(|map| entry(map, key)).is_none() {
        (declaration.source, declaration.options) = (SpecSource::Absent, Options::default());
    }
}

pub(super) async fn documents(
    declaration: &Declaration<'_>,
    resources: &Resources,
    loader: Loader<'_>,
) -> Result<Documents> {
    let field = &declaration.source_field;
    let manifest = &field.resource.document;
    let is_operator = loader.is_for_others;
    let overlays = [declaration.overlays.clone(), loader.read_overlays(None).await?].concat();
    let loader = Loader { overlays: &overlays, ..loader };
    let documents = match &declaration.source {
        // A look for references goes through the whole file, which may have thousands of specs.
        SpecSource::Inline if overlays.is_empty() && !refers_elsewhere(field.node()) => {
            Ok(stored::inline_spec(field))
        }
        SpecSource::Inline => loader.with_referenced(manifest.part(field.node())).await,
        SpecSource::Absent => Document::read(NO_OPERATIONS.into(), None).map(Documents::new),
        SpecSource::Endpoint(path) => fetched(loader, path, field.resource).await,
        SpecSource::ConfigMap { name, key, .. } => {
            let namespace = &field.resource.namespace;
            let map = resources.need(ResourceKind::ConfigMap, namespace, name, field)?;
            if entry(map, key).is_none() {
                let keys = ["data", "binaryData"].into_iter().filter_map(|part| map.document.root.get(part));
                let keys = keys.flat_map(Node::entries).map(|(key, _)| key).filter(|_| !is_operator);
                let near = suggest::did_you_mean(key, keys);
                return Err(field.need("key")?.fault(format!("is no key of {map}{near}")));
            }
            in_config_map(loader, map, key).await
        }
    };
    let checked = documents.and_then(|documents| Version::of(&documents).map(|_| documents));
    checked.map_err(|error| {
        if is_operator && !matches!(declaration.source, SpecSource::Inline) {
            field.blame(error.kind(), &without_content(error))
        } else {
            field.blame(error.kind(), &error)
        }
    })
}

async fn fetched(loader: Loader<'_>, path: &str, tool: &Resource) -> Result<Documents> {
    let Some(base) = &loader.settings.transport.origins.base_url else {
        return Err(Error::new(ErrorKind::Internal, "An AgentTool has no target"));
    };
    let url = target::endpoint(base, path);
    // Where there is no I/O, that is the cause to name.
    if !tool.is_trusted && loader.host.is_some() {
        loader.may_read(&url, tool.document.url.as_ref())?;
    }
    let within = (!tool.is_trusted || loader.is_for_others).then_some(&url);
    let loader = Loader { public_only: loader.settings.provenance.is_base_url_public, ..loader };
    let root = loader.source(url.clone(), within).await?.unless_folder()?;
    loader.with_referenced(root.single()?).await
}

/// The keys are documents side by side, as the files were from which `kubectl create configmap` made them.
async fn in_config_map(loader: Loader<'_>, map: &Resource, key: &str) -> Result<Documents> {
    let read = |url: &Url| {
        let key = percent_decode_str(url.path().rsplit('/').next().unwrap_or_default()).decode_utf8_lossy();
        let unreadable = |cause: &str| Error::new(ErrorKind::Unreadable, format!("`{key}` in {map} {cause}"));
        let (value, is_binary) = entry(map, &key).ok_or_else(|| unreadable("was not found"))?;
        let text = value.as_str().ok_or_else(|| unreadable("is not text; write it as a block, after `|`"))?;
        if !is_binary {
            return Document::read(Content::Text(text), Some(url.clone()));
        }
        let bytes = BASE64_STANDARD
            .decode(text.replace(['\r', '\n'], ""))
            .map_err(|_| unreadable("is not base64"))?;
        Document::read(Content::Bytes(&unpacked(&bytes, loader.limit, Some(url))?), Some(url.clone()))
    };
    let url = Url::parse(&format!("configmap://{}/{}/{key}", map.namespace, map.name))
        .map_err(|error| Error::new(ErrorKind::InvalidManifest, error.to_string()))?;
    Loader { keys: Some(&read), ..loader }.with_referenced(read(&url)?).await
}

/// The value of a key, and whether it is in base64.
fn entry<'a>(map: &'a Resource, key: &str) -> Option<(&'a Node, bool)> {
    let under = |part| map.document.root.get(part)?.get(key);
    under("data").map(|value| (value, false)).or_else(|| Some((under("binaryData")?, true)))
}

fn refers_elsewhere(node: &Node) -> bool {
    let is_outside = |value: &Node| value.as_str().is_some_and(|reference| !reference.starts_with('#'));
    node.entries().iter().any(|(key, value)| key == "$ref" && is_outside(value) || refers_elsewhere(value))
        || node.items().iter().any(refers_elsewhere)
}

/// A parser's messages quote the text, which may be any page or ConfigMap that the operator can read.
fn without_content(error: Error) -> Error {
    let message = match (error.kind(), error.location()) {
        (ErrorKind::Syntax, Some(at)) => {
            format!("The document is not valid JSON or YAML, at line {}, column {}", at.line, at.column)
        }
        (ErrorKind::NotOpenapi, _) => {
            "The document is not OpenAPI 3 or Swagger 2. `toolspan check` on it says more".to_owned()
        }
        (ErrorKind::LimitExceeded, None) => {
            format!(
                "The spec is past the operator's limit of {} MiB, or has too many files",
                OPERATOR_BYTES >> 20
            )
        }
        _ => return error,
    };
    Error::new(error.kind(), message)
}
