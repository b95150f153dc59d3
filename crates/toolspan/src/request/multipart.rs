//! Multipart bodies (RFC 7578).

use serde::de::IgnoredAny;
use serde_json::Value;

use super::file::{File, OCTET_STREAM};
use super::headers::is_sendable;
use super::style::{self, Escape, plain};
use crate::media;
use crate::model::{Body, Field};
use crate::openapi::Spec;
use crate::schema::SchemaId;

struct Part {
    name: String,
    filename: Option<String>,
    media_type: Option<String>,
    content: Vec<u8>,
}

/// The media type with its boundary, and the bytes. The error is a complaint about the value.
pub(super) fn write(
    spec: &Spec,
    body: &Body,
    fields: &[Field],
    value: &Value,
) -> Result<(String, Vec<u8>), String> {
    let schema = spec.schemas.get(body.schema);
    let mut parts = Vec::new();
    for (name, member) in
        value.as_object().ok_or("must be an object")?.iter().filter(|(_, member)| !member.is_null())
    {
        let field = fields.iter().find(|field| field.name == *name);
        let stated = field
            .and_then(|field| field.media_type.as_deref())
            .and_then(|listed| listed.split(',').next())
            .map(str::trim);
        let stated = stated.filter(|media_type| !media_type.contains('*') && is_sendable(media_type));
        let owners = [schema].into_iter().chain(schema.any_of.iter().map(|branch| spec.schemas.get(*branch)));
        let declared: Vec<SchemaId> = owners.map(|owner| owner.member_schema(name)).collect();
        let is_file = declared.iter().any(|id| spec.holds_file(*id));
        let is_untyped = declared.iter().all(|id| spec.schemas.get(*id).evident_types().is_empty());
        let is_json = stated.is_some_and(|media_type| media::is_json(&media::essence(media_type)));
        if let Some(style) = field.and_then(|field| field.style).filter(|_| !is_file) {
            let pairs = style::pairs(name, member, style, Escape::Nothing).into_iter();
            parts.extend(pairs.map(|(name, text)| Part {
                name,
                filename: None,
                media_type: None,
                content: text.into(),
            }));
            continue;
        }
        let items = member
            .as_array()
            .filter(|_| is_file || !is_json)
            .map_or(std::slice::from_ref(member), Vec::as_slice);
        for item in items.iter().filter(|item| !item.is_null()) {
            parts.push(match item.as_str() {
                Some(text)
                    if is_file
                        || text.starts_with(media::BYTES)
                        || (is_untyped && text.starts_with("data:")) =>
                {
                    let file = File::read(text)
                        .map_err(|complaint| format!("has a member `{name}` that {complaint}"))?;
                    let media_type = file.media_type.as_deref().or(stated).unwrap_or(OCTET_STREAM).to_owned();
                    Part {
                        name: name.clone(),
                        filename: Some(file.name_or(name, &media_type)),
                        media_type: Some(media_type),
                        content: file.bytes,
                    }
                }
                _ => {
                    let is_structured = item.is_object() || item.is_array();

                    let fits =
                        |media_type: &&str| !is_structured || media::takes_json(&media::essence(media_type));
                    let media_type = stated.filter(fits).or(is_structured.then_some("application/json"));
                    // Text for a JSON part is most often that JSON itself.
                    let needs_quotes = is_json
                        && item
                            .as_str()
                            .is_some_and(|text| serde_json::from_str::<IgnoredAny>(text).is_err());
                    let content = if needs_quotes { item.to_string() } else { plain(item).into_owned() };
                    Part {
                        name: name.clone(),
                        filename: None,
                        media_type: media_type.map(str::to_owned),
                        content: content.into(),
                    }
                }
            });
        }
    }
    let boundary = boundary(&parts);
    Ok((format!("{}; boundary={boundary}", body.media_type), join(&parts, &boundary)))
}

/// One that no part holds. It depends on the content alone, so an approved request is the one that is sent.
fn boundary(parts: &[Part]) -> String {
    const STEM: &str = "toolspan-boundary-";
    let after_stems = parts.iter().flat_map(|part| {
        memchr::memmem::find_iter(&part.content, STEM).map(|at| &part.content[at + STEM.len()..])
    });
    let taken: foldhash::HashSet<&[u8]> = after_stems.filter_map(|rest| rest.get(..8)).collect();
    let free =
        (0..u32::MAX).map(|number| format!("{number:08x}")).find(|digits| !taken.contains(digits.as_bytes()));
    format!("{STEM}{}", free.unwrap_or_default())
}

fn join(parts: &[Part], boundary: &str) -> Vec<u8> {
    // As browsers do it, with the backslash too, which many parsers would take to escape the closing quote.
    let quoted =
        |name: &str| name.replace('"', "%22").replace('\\', "%5C").replace('\r', "%0D").replace('\n', "%0A");
    let mut out = Vec::new();
    for part in parts {
        let filename = part
            .filename
            .as_ref()
            .map(|filename| format!("; filename=\"{}\"", quoted(filename)))
            .unwrap_or_default();
        let media_type = part
            .media_type
            .as_ref()
            .map(|media_type| format!("Content-Type: {media_type}\r\n"))
            .unwrap_or_default();
        let name = quoted(&part.name);
        out.extend(format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"{filename}\r\n{media_type}\r\n").bytes());
        out.extend_from_slice(&part.content);
        out.extend(b"\r\n");
    }
    out.extend(format!("--{boundary}--\r\n").bytes());
    out
}
