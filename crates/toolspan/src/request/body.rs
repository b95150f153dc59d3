//! The body of a request.

use std::borrow::Cow;

use serde_json::Value;

use super::file::{File, OCTET_STREAM};
use super::multipart;
use super::style::{self, Escape, Ledger, SAFE_IN_QUERY, encode, plain};
use super::values::unwritable;
use crate::model::{ArgumentLocation, Body, Field, Format, Style};
use crate::openapi::Spec;
use crate::schema::{Fact, SchemaId, Schemas};
use crate::tool::{BODY, Signature};
use crate::{Result, media};

/// The media type and the bytes, if there is a body.
pub(super) fn write(spec: &Spec, signature: &Signature, values: &Value) -> Result<Option<(String, Vec<u8>)>> {
    let (Some(body), Some(value)) = (&signature.inputs.body, values.get(BODY)) else { return Ok(None) };
    if value.is_null() && !matches!(body.format, Format::Json) {
        return Ok(None);
    }
    let mut value = Cow::Borrowed(value);
    if holds_bytes(&value) {
        bytes_as_base64(&spec.schemas, body.schema, value.to_mut());
    }
    content(spec, body, &value).map(Some).map_err(|complaint| unwritable(signature, BODY, &complaint))
}

fn content(spec: &Spec, body: &Body, value: &Value) -> Result<(String, Vec<u8>), String> {
    let bytes = match &body.format {
        Format::Multipart(fields) => return multipart::write(spec, body, fields, value),
        Format::Binary => {
            let file = File::read(&plain(value))?;
            let is_any_type = body.is_range && body.media_type == OCTET_STREAM;
            return Ok((
                file.media_type.filter(|_| is_any_type).unwrap_or_else(|| body.media_type.to_string()),
                file.bytes,
            ));
        }
        Format::Json => value.to_string().into(),
        Format::JsonLines(prefix) => value
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(|item| format!("{prefix}{item}\n").into_bytes())
            .collect(),
        Format::Form(fields) => form(fields, value)?.into(),
        Format::Text => match plain(value) {
            text if File::given_bytes(&text).is_some() => File::read(&text)?.bytes,
            text => text.into_owned().into(),
        },
    };
    Ok((body.media_type.to_string(), bytes))
}

/// The error is a complaint about the value.
pub(super) fn form(fields: &[Field], value: &Value) -> Result<String, String> {
    let mut ledger = Ledger::default();
    for (name, member) in value.as_object().ok_or("must be an object")? {
        let field = fields.iter().find(|field| field.name == *name);
        let is_json = field
            .and_then(|field| field.media_type.as_ref())
            .is_some_and(|media_type| media::is_json(&media::essence(media_type)));
        let pairs = match field.and_then(|field| field.style) {
            Some(style) => style::pairs(
                name,
                member,
                style,
                if style.allow_reserved { Escape::Reserved(SAFE_IN_QUERY) } else { Escape::Everything },
            ),
            // With no style, the standard writes a member by its media type, and an object's is JSON.
            None if member.is_object() || (is_json && !member.is_null()) => {
                vec![(name.clone(), encode(&member.to_string()).into_owned())]
            }
            None => style::pairs(name, member, Style::usual(ArgumentLocation::Body), Escape::Everything),
        };
        ledger.add(pairs, true)?;
    }
    Ok(ledger.to_form())
}

fn holds_bytes(value: &Value) -> bool {
    match value {
        Value::String(text) => File::given_bytes(text).is_some(),
        Value::Array(items) => items.iter().any(holds_bytes),
        Value::Object(members) => members.values().any(holds_bytes),
        _ => false,
    }
}

/// Where the schema asks for base64, the program's bytes go as that, and not as the data URL that they came in.
fn bytes_as_base64(schemas: &Schemas, id: SchemaId, value: &mut Value) {
    let schema = schemas.get(id);
    match value {
        Value::String(text)
            if matches!(
                schema.fact(Fact::Format).and_then(|format| format.as_str()),
                Some("byte" | "base64")
            ) =>
        {
            *text = File::given_bytes(text).unwrap_or(text).to_owned();
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| bytes_as_base64(schemas, schema.items.unwrap_or(SchemaId::ANY), item)),
        Value::Object(members) => {
            members
                .iter_mut()
                .for_each(|(name, member)| bytes_as_base64(schemas, schema.member_schema(name), member));
        }
        _ => {}
    }
}
