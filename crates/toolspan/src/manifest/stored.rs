//! What the operator stores for an AgentTool, and an Agent's toolset from that.
//!
//! It is an AgentTool again, with its target as a `url` and its spec inline, so any command can read it.

use serde_json::json;
use url::Url;

use super::agent::{self, Member};
use super::assemble::{self, ConfiguredApi, LoadedApi, Strictness};
use super::declaration::{Declaration, SpecSource};
use super::field::ManifestField;
use super::options;
use super::resources::{API_VERSION, Resource, ResourceKind, Resources};
use crate::document::{Document, Documents};
use crate::json::Node;
use crate::openapi::Answers;
use crate::tool::{Settings, ToolList};
use crate::{Error, ErrorKind, Options, Result, address};

/// Raise it when an older release would misread what is written, and go on reading every earlier one.
const FORMAT: &str = "1";
const FORMAT_KEY: &str = "toolspan/format";
/// Where the spec was fetched, since a relative server starts from there.
const SOURCE_KEY: &str = "toolspan/source";

/// Every operation is kept, because a tool's name must not depend on the filters.
pub(super) fn write(part: &LoadedApi<'_>, answers: Answers) -> Result<String> {
    let declaration = &part.api.member.declaration;
    let resource = declaration.field.resource;
    let mut annotations = json!({ FORMAT_KEY: FORMAT });
    if let Some(url) = part.documents.url().filter(|url| address::is_http(url)) {
        annotations[SOURCE_KEY] = address::display(url).into();
    }
    let extras =
        declaration.field.get("toolspan").filter(|_| !matches!(declaration.source, SpecSource::Absent));
    let head = json!({
        "apiVersion": API_VERSION,
        "kind": "AgentTool",
        "metadata": { "name": resource.name, "namespace": resource.namespace, "annotations": annotations },
        "spec": {
            "type": "openapi",
            "description": declaration.description,
            // The spec is stored as they have left it.
            "toolspan": extras.map(|extras| extras.node().with("overlays", None).to_value()),
            "openApi": {
                "url": part.api.overrides.base_url,
                "headers": declaration.options.headers,
                "timeoutSeconds": declaration.options.timeout.map(|seconds| seconds as u16),
                "openApiSchema": { "value": null },
            },
        },
    })
    .to_string();
    let (before, after) = head.rsplit_once("null").unwrap_or_default();
    let indented = part.build(Settings::new(Options::default())?)?.to_spec(answers)?;
    Ok([before, &Document::read(indented.as_str().into(), None)?.root.to_json(), after].concat())
}

/// See [`Toolset::from_cluster`](crate::Toolset::from_cluster).
pub(crate) fn open(
    agent: &str,
    stored: &[Option<&[u8]>],
    caller: &Options,
    is_reload: bool,
) -> Result<ToolList> {
    options::refuse_overlays(caller, "The operator has read the specs already")?;
    let agent = Resource::read(ResourceKind::Agent, agent.into())?;
    let mut tools = Vec::new();
    for (entry, stored) in agent::entries(&agent)?.into_iter().zip(stored) {
        if let Some(bytes) = stored {
            tools.push((entry.names, read(bytes)?));
        }
    }
    let mut members = Vec::new();
    for (names, tool) in &tools {
        members.push(Member { names: names.clone(), declaration: Declaration::read(agent::spec_of(tool)?)? });
    }
    let credentials = options::credentials(caller, &members, None)?;
    let mut parts = Vec::new();
    for (member, auth) in members.into_iter().zip(credentials) {
        let documents = inline_spec(&member.declaration.source_field);
        let api = ConfiguredApi::new(member, &Resources::default(), caller, auth)?;
        parts.push(LoadedApi { api, documents });
    }
    let strictness = if is_reload {
        Strictness::Lenient
    } else if stored.contains(&None) {
        Strictness::Incomplete
    } else {
        Strictness::Exact
    };
    assemble::toolset(&mut parts, Some(&agent), caller, strictness)
}

/// The spec in `value`, with nothing that it refers to. A stored one is again where it was fetched from.
pub(super) fn inline_spec(value: &ManifestField<'_>) -> Documents {
    let tool = &value.resource.document;
    let mut document = tool.part(value.node());
    let source = annotation(&tool.root, SOURCE_KEY).and_then(|url| Url::parse(url).ok());
    document.url = source.filter(address::is_http).or(document.url.take());
    Documents::new(document)
}

fn read(bytes: &[u8]) -> Result<Resource> {
    let tool = Resource::read(ResourceKind::AgentTool, bytes.into())?;
    if annotation(&tool.document.root, FORMAT_KEY) != Some(FORMAT) {
        let message = format!(
            "{tool} is not stored in format {FORMAT}, the one that this release reads; upgrade toolspan"
        );
        return Err(Error::new(ErrorKind::InvalidManifest, message));
    }
    Ok(Resource { is_stored: true, ..tool })
}

fn annotation<'a>(resource: &'a Node, key: &str) -> Option<&'a str> {
    resource.get("metadata")?.get("annotations")?.get(key)?.as_str()
}
