//! What an AgentTool's `spec`, or a `template` in an Agent, declares.

use std::collections::BTreeMap;

use serde_json::json;
use url::form_urlencoded;

use super::field::ManifestField;
use super::target::Target;
use crate::auth::{NameOf, is_surely_secret};
use crate::document::Document;
use crate::options::{read, try_read};
use crate::tool::Settings;
use crate::transport::headers::check_configured_headers;
use crate::{Effect, ErrorKind, Language, Options, Result, placeholder};

const LONGEST_TIMEOUT: u16 = 300;

/// The options that a manifest may set. None of them names an address, a file or a credential.
const EXTRAS: [&str; 24] = [
    "overlays",
    "operations",
    "tags",
    "paths",
    "methods",
    "excludeOperations",
    "excludeTags",
    "excludePaths",
    "excludeMethods",
    "names",
    "prefix",
    "pins",
    "fromContext",
    "requireApproval",
    "requireScopes",
    "requireClaims",
    "tools",
    "keepSlashes",
    "detail",
    "loopResponses",
    "retries",
    "maxResultChars",
    "queries",
    "perUser",
];

pub(super) struct Declaration<'a> {
    pub field: ManifestField<'a>,
    pub description: String,
    pub target: Target<'a>,
    pub source: SpecSource,
    /// The field that `source` was read from.
    pub source_field: ManifestField<'a>,
    pub overlays: Vec<Document>,
    /// With the headers and the timeout.
    pub options: Options,
}

pub(super) enum SpecSource {
    /// A path under the target.
    Endpoint(String),
    Inline,
    ConfigMap {
        name: String,
        key: String,
        is_optional: bool,
    },
    /// An optional ConfigMap that turned out to be missing.
    Absent,
}

impl<'a> Declaration<'a> {
    pub fn read(field: ManifestField<'a>) -> Result<Self> {
        // A tool of another type has other fields, which are not the cause.
        if let Some(kind) = field.get("type").filter(|kind| kind.text().ok().as_deref() != Some("openapi")) {
            return Err(kind.fault("must be `openapi`, the only type that toolspan serves"));
        }
        let field = field.only(&["type", "description", "openApi", "toolspan"])?;
        field.need("type")?;
        let description = field.need("description")?.text()?;
        let api = field.need("openApi")?.only(&[
            "url",
            "serviceRef",
            "headers",
            "timeoutSeconds",
            "openApiSchema",
        ])?;
        let target = Target::read(&api)?;
        let (source, source_field) = SpecSource::read(api.need("openApiSchema")?)?;
        let timeout = api.get("timeoutSeconds").map(|it| it.number_up_to(LONGEST_TIMEOUT)).transpose()?;
        let mut options = Options {
            headers: api.get("headers").map(|it| headers(&it)).transpose()?.unwrap_or_default(),
            timeout: timeout.map(f64::from),
            overlays: Vec::new(),
            ..field.get("toolspan").map(extras).transpose()?.unwrap_or_default()
        };
        if !field.resource.is_trusted {
            // A spec cannot waive approval, and these manifests may have been handed in as one.
            for tool in options.tools.values_mut() {
                tool.effect.take_if(|effect| *effect == Effect::Read);
            }
        }
        check_trust(&field, &options)?;
        let overlays = overlays(&field)?;
        Ok(Self { field, description, target, source, source_field, overlays, options })
    }
}

impl SpecSource {
    fn read(schema: ManifestField<'_>) -> Result<(Self, ManifestField<'_>)> {
        let choices = ["endpointPath", "value", "valueFrom"];
        let (choice, field) = schema.only(&choices)?.one_of(&choices)?;
        let source = match choice {
            "endpointPath" => match field.text()? {
                path if path.contains("://") || path.starts_with("//") => {
                    return Err(
                        field.fault("must be a path on the target, such as /openapi.json, and not a URL")
                    );
                }
                path => {
                    let query = path.split_once('?').unwrap_or_default().1;
                    refuse_credentials(&field, NameOf::UrlPart, form_urlencoded::parse(query.as_bytes()))?;
                    Self::Endpoint(path)
                }
            },
            "value" if field.node().as_object().is_none() => {
                return Err(field.fault("must be the spec as a mapping. Its text can stand in a ConfigMap"));
            }
            "value" => Self::Inline,
            _ => {
                let from = field.clone().only(&["name", "key", "optional"])?;
                let is_optional = from.get("optional").map_or(Ok(false), |it| it.flag())?;
                Self::ConfigMap {
                    name: from.need("name")?.name()?,
                    key: from.need("key")?.text()?,
                    is_optional,
                }
            }
        };
        Ok((source, field))
    }
}

/// Each stands in the manifest itself. A path or a URL would have the operator read what its author may not.
fn overlays(tool: &ManifestField<'_>) -> Result<Vec<Document>> {
    let Some(list) = tool.get("toolspan").and_then(|extras| extras.get("overlays")) else {
        return Ok(Vec::new());
    };
    let inline = |item: &ManifestField<'_>| match item.node().as_object() {
        Some(_) => Ok(tool.resource.document.part(item.node())),
        None => {
            Err(item.fault("must be the overlay itself, as a mapping, since a manifest names no file or URL"))
        }
    };
    list.items()?.iter().map(inline).collect()
}

/// The context may hold a user's token, which a spec has no way to ask for.
pub(super) fn check_trust(field: &ManifestField<'_>, options: &Options) -> Result<()> {
    if !field.resource.is_trusted && reads_context(options) {
        return Err(field.fault(
            "reads a call's context, through `fromContext` or `{{key}}` in a header. Only manifests in a local file or a cluster may",
        ));
    }
    Ok(())
}

fn reads_context(options: &Options) -> bool {
    let of_tools = options.tools.values().flat_map(|tool| tool.headers.values());
    options.headers.values().chain(of_tools).any(|value| placeholder::has_any(value))
        || !options.from_context.is_empty()
        || options.tools.values().any(|tool| !tool.from_context.is_empty())
}

fn headers(field: &ManifestField<'_>) -> Result<BTreeMap<String, String>> {
    let mut headers = BTreeMap::new();
    for (name, field) in field.entries()? {
        let value = field.node().spelling().ok_or_else(|| field.fault("must be a string"))?;
        if !placeholder::has_any(&value) {
            refuse_credentials(&field, NameOf::Header, [(name.as_str(), value.as_str())])?;
        }
        let mut header = BTreeMap::from([(name.to_string(), value.to_string())]);
        check_configured_headers(&header).map_err(|error| field.blame(ErrorKind::InvalidManifest, &error))?;
        headers.append(&mut header);
    }
    Ok(headers)
}

pub(super) const NO_CREDENTIALS: &str =
    "holds a credential, which must not stand in a manifest. The agent attaches it, through `auth`";

/// `pairs` are the headers or query parameters in `field`. What is stored has passed the test of the
/// release that stored it, and must still open when that test grows stricter.
pub(super) fn refuse_credentials<T: AsRef<str>>(
    field: &ManifestField<'_>,
    place: NameOf,
    pairs: impl IntoIterator<Item = (T, T)>,
) -> Result<()> {
    let is_secret = |(name, value): (T, T)| is_surely_secret(place, name.as_ref(), value.as_ref());
    if !field.resource.is_stored && pairs.into_iter().any(is_secret) {
        return Err(field.fault(NO_CREDENTIALS));
    }
    Ok(())
}

pub(super) fn extras(field: ManifestField<'_>) -> Result<Options> {
    // Kubernetes spells its fields as JavaScript does.
    let language = Language::JavaScript;
    let field = field.only(&EXTRAS)?;
    for (key, extra) in field.entries()? {
        try_read::<Options>(&json!({ key.as_str(): extra.node().to_value() }), language, &field.path)
            .map_err(|fault| {
                extra.error(format!("`{}` {}", fault.path.unwrap_or_default(), fault.complaint))
            })?;
    }
    for (_, tool) in field.get("tools").map(|tools| tools.entries()).transpose()?.unwrap_or_default() {
        tool.get("headers").map(|it| headers(&it)).transpose()?;
    }
    let options = Options { language, ..read(&field.node().to_value(), language, &field.path)? };
    Ok(Settings::new(options).map_err(|error| field.blame(ErrorKind::InvalidManifest, &error))?.options)
}
