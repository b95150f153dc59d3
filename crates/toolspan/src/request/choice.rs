//! Which of an operation's media types one call goes as.

use serde_json::{Map, Value};

use super::file::File;
use crate::Tool;
use crate::model::{ArgumentLocation as In, Body, PatchFormat};
use crate::openapi::Spec;
use crate::prose::shorten;
use crate::tool::{Signature, patch_of};

/// Directives of a strategic merge patch that act on the whole object that they stand in.
const SWEEPING_DIRECTIVES: [&str; 2] = ["$patch", "$retainKeys"];

/// The body to send, and its value. The error is a complaint about the value.
pub(super) fn choose<'a>(
    tool: &Tool,
    signature: &Signature,
    usual: &'a Body,
    value: &'a Value,
) -> Result<(&'a Body, &'a Value), String> {
    let Some(members) = value.as_object() else {
        return Ok((usual.json_patch.as_deref().filter(|_| value.is_array()).unwrap_or(usual), value));
    };
    if let (Some(json_patch), Some(key)) = (&usual.json_patch, &signature.json_patch_key)
        && let Some(operations) = members.get(key.as_str())
    {
        if members.len() > 1 {
            return Err("cannot have both a JSON Patch and members; give one or the other".to_owned());
        }
        return Ok((json_patch, operations));
    }
    if usual.patch == Some(PatchFormat::Strategic) {
        check_directives(signature, value)?;
    }
    let Some(upload) = &usual.upload else { return Ok((usual, value)) };
    let spec = &tool.api.spec;
    let is_upload = members.iter().any(|(name, member)| needs_upload(spec, usual, upload, name, member));
    let chosen = if is_upload { upload } else { usual };
    if patch_of(&signature.inputs).is_none() {
        check_required(spec, signature, chosen, members)?;
    }
    // Multipart has no null, and in an update it is not the same as a member left out.
    if is_upload
        && tool.method() == "PATCH"
        && let Some((name, _)) = members.iter().find(|(_, member)| member.is_null())
    {
        let name = shorten(name, 100);
        return Err(format!("cannot clear `{name}` beside a file; give the file in a call of its own"));
    }
    Ok((chosen, value))
}

fn needs_upload(spec: &Spec, usual: &Body, upload: &Body, name: &str, value: &Value) -> bool {
    let schema_in = |body: &Body| {
        let members = spec.schemas.get(body.schema).members();
        members.iter().find(|member| member.name == name).map(|member| member.schema)
    };
    let Some(in_upload) = schema_in(upload) else { return false };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut texts = items.iter().filter_map(Value::as_str).filter(|text| !text.is_empty());
    match schema_in(usual) {
        None if spec.holds_file(in_upload) => texts.next().is_some(),
        None => !value.is_null() && !spec.schemas.get(usual.schema).members().is_empty(),
        Some(_) if !spec.holds_file(in_upload) => false,
        Some(in_json) if spec.holds_file(in_json) => texts.next().is_some(),
        Some(_) => texts.any(File::is_data_url),
    }
}

/// Validation has only demanded what both media types require.
fn check_required(
    spec: &Spec,
    signature: &Signature,
    chosen: &Body,
    members: &Map<String, Value>,
) -> Result<(), String> {
    let is_asked = |name: &str| {
        signature.slots.iter().any(|slot| slot.location == In::Body && slot.key.as_deref() == Some(name))
    };
    for member in spec.schemas.get(chosen.schema).members() {
        if member.required && !members.contains_key(member.name.as_str()) && is_asked(&member.name) {
            return Err(format!("needs `{}` when it is sent as {}", member.name, chosen.media_type));
        }
    }
    Ok(())
}

/// Such a directive would have the server drop a pinned member, although it is sent.
fn check_directives(signature: &Signature, value: &Value) -> Result<(), String> {
    for path in signature.pins_in_body() {
        let mut object = value;
        for key in path {
            if let Some(directive) = SWEEPING_DIRECTIVES.iter().find(|name| object.get(name).is_some()) {
                return Err(format!("cannot have `{directive}` around a value that is fixed"));
            }
            object = &object[key];
        }
    }
    Ok(())
}
