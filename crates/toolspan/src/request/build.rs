//! A tool's request, from values that have been checked.

use serde_json::Value;

use super::{body, headers, target};
use crate::tool::{Context, Signature, Target, Tool, default_version};
use crate::transport::Draft;
use crate::transport::headers::set as set_header;
use crate::{Result, media};

pub(crate) fn draft(
    tool: &Tool,
    signature: &Signature,
    values: &Value,
    configured: &[(String, String)],
    context: &Context,
) -> Result<Draft> {
    let (all, template) = (values, tool.api.template());
    let to_send = template.map(|template| template.to_send(all));
    let values = to_send.as_ref().unwrap_or(all);
    target::check_required_lists(signature, values)?;
    let url = target::url(tool, signature, values)?;
    let mut headers: Vec<_> = tool
        .route()
        .responses
        .accept
        .iter()
        .map(|accept| ("accept".to_owned(), accept.to_string()))
        .collect();
    add_default_versions(&mut headers, tool, signature);
    for (name, value) in configured {
        set_header(&mut headers, name, value.clone());
    }
    headers::add_parameters(&mut headers, signature, values)?;
    let body = body::write(tool, signature, values)?.map(|(media_type, bytes)| {
        // One kind of JSON may be configured for another. Any other label would be untrue of the bytes.
        let is_json = |media_type: &str| media::is_json(&media::essence(media_type));
        let names_json =
            |(name, value): &(String, String)| name.eq_ignore_ascii_case("content-type") && is_json(value);
        let is_relabelled = configured.iter().any(names_json) && is_json(&media_type);
        if !is_relabelled || tool.media_type().is_some() {
            set_header(&mut headers, "content-type", media_type);
        }
        bytes.into()
    });
    let mut draft = Draft { method: tool.method().to_owned(), url, headers, body, files: None };
    if let Some(template) = template {
        template.write_body(&mut draft, template.scope(signature, all, context)?)?;
    }
    Ok(draft)
}

/// For the headers that are the model's to give. One that is pinned or configured is the program's.
fn add_default_versions(headers: &mut Vec<(String, String)>, tool: &Tool, signature: &Signature) {
    for slot in &signature.slots {
        let Target::Parameter(at) = slot.target else { continue };
        let parameter = &signature.inputs.parameters[at];
        if let Some(version) = default_version(parameter, &tool.api.spec.schemas) {
            set_header(headers, &parameter.name, version.to_string());
        }
    }
}
