//! The body of a request.

use std::borrow::Cow;

use data_url::mime::Mime;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::file::{File, OCTET_STREAM};
use super::mistaken_file::NAMES_A_FILE;
use super::multipart::Complaint;
use super::style::{self, Escape, GuardedPairs, SAFE_IN_QUERY, plain};
use super::values::unwritable;
use super::{choice, multipart, xml};
use crate::address::encode;
use crate::model::{ArgumentLocation, Body, Encodings, Format, Style};
use crate::openapi::Spec;
use crate::schema::Types;
use crate::tool::{BODY, PinValue, Signature};
use crate::{Error, ErrorKind, Result, Tool, media};

/// The media type and the bytes, if there is a body.
pub(super) fn write(tool: &Tool, signature: &Signature, values: &Value) -> Result<Option<(String, Vec<u8>)>> {
    let (Some(body), Some(value)) = (&signature.inputs.body, values.get(BODY)) else { return Ok(None) };
    if value.is_null() && !matches!(body.format, Format::Json) {
        return Ok(None);
    }
    let value = &*without_null_pins(&tool.api.spec, signature, body, value);
    let (body, value) = choice::choose(tool, signature, body, value)
        .map_err(|complaint| unwritable(signature, BODY, &complaint))?;
    let written = content(&tool.api.spec, body, value).map_err(|complaint| refusal(signature, &complaint));
    written.map(Some).map_err(|error| with_advice_on_references(tool, error))
}

fn with_advice_on_references(tool: &Tool, error: Error) -> Error {
    if tool.api.options.files.is_none() {
        return error;
    }
    let advice =
        "names a file; if that is in the folder of files, write `file:NAME`. If not, it cannot be read";
    Error::new(error.kind(), error.to_string().replace(NAMES_A_FILE, advice))
}

/// A member of a flat body goes by the name of its argument.
fn refusal(signature: &Signature, complaint: &Complaint) -> Error {
    if let Complaint::Member { name, text } = complaint
        && let Some(slot) = signature.slots.iter().find(|slot| slot.path() == [BODY, name])
    {
        return Error::new(ErrorKind::InvalidArguments, format!("Invalid arguments: `{}` {text}", slot.name));
    }
    unwritable(signature, BODY, &complaint.to_string())
}

/// A pin of null keeps a member from the model. Unless its schema has null, it must not delete it with every call.
fn without_null_pins<'a>(
    spec: &Spec,
    signature: &Signature,
    body: &Body,
    value: &'a Value,
) -> Cow<'a, Value> {
    let mut value = Cow::Borrowed(value);
    if !body.is_merged() {
        return value;
    }
    for preset in
        signature.presets.iter().filter(|preset| matches!(preset.value, PinValue::Value(Value::Null)))
    {
        let [root, parents @ .., name] = &preset.path[..] else { continue };
        let member_of = |id, key: &String| spec.schemas.get(id).member_schema(key);
        let types = spec.schemas.get(preset.path[1..].iter().fold(body.schema, member_of)).evident_types();
        if root != BODY || types.is_empty() || types.contains(Types::NULL) {
            continue;
        }
        if let Some(Value::Object(members)) =
            parents.iter().try_fold(value.to_mut(), |outer, key| outer.get_mut(key))
        {
            members.shift_remove(name);
        }
    }
    value
}

fn content(spec: &Spec, body: &Body, value: &Value) -> Result<(String, Vec<u8>), Complaint> {
    let bytes = match &body.format {
        Format::Multipart(encodings) => {
            return multipart::write(spec, &body.media_type, body.schema, encodings, value);
        }
        Format::Binary => {
            let file = File::upload(&plain(value), &body.stated_type)?;
            let is_any_type = body.is_range && body.media_type == OCTET_STREAM;
            return Ok((
                file.media_type.filter(|_| is_any_type).unwrap_or_else(|| body.media_type.to_string()),
                file.bytes,
            ));
        }
        Format::Json
            if body.is_untyped()
                && let Some(text) = value.as_str() =>
        {
            let file = File::read(text)?;
            let fallback = if File::is_data_url(text) {
                OCTET_STREAM
            } else if is_json_document(text) {
                "application/json"
            } else {
                "text/plain; charset=utf-8"
            };
            return Ok((file.media_type.unwrap_or_else(|| fallback.to_owned()), file.bytes));
        }
        Format::Json => value.to_string().into(),
        Format::JsonLines(prefix) => value
            .as_array()
            .into_iter()
            .flatten()
            .flat_map(|item| format!("{prefix}{item}\n").into_bytes())
            .collect(),
        Format::Form(encodings) => form(encodings, value)?.into(),
        Format::Xml(layout) if !value.as_str().is_some_and(crate::xml::is_document) => {
            xml::write(&spec.schemas, layout, body.schema, None, value, &body.media_type)?
        }
        Format::Xml(_) | Format::Text => match plain(value) {
            text if text.starts_with(media::BYTES) => File::read(&text)?.bytes,
            text => in_charset(&text, &body.media_type)?,
        },
    };
    Ok((body.media_type.to_string(), bytes))
}

/// A number or a word may be JSON too, but is more likely meant as text.
fn is_json_document(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub(super) fn charset_of(media_type: &str) -> Option<String> {
    media_type.parse::<Mime>().ok()?.get_parameter("charset").map(str::to_owned)
}

pub(super) fn in_charset(text: &str, media_type: &str) -> Result<Vec<u8>, String> {
    let charset = charset_of(media_type);
    // The web's encoders write the first two as windows-1252, and UTF-16 as UTF-8, which a server would misread.
    let last = match charset.as_deref().unwrap_or_default().to_ascii_lowercase().as_str() {
        "us-ascii" | "ascii" => '\u{7f}',
        "iso-8859-1" | "latin1" => '\u{ff}',
        "utf-16" | "utf-16le" | "utf-16be" => {
            return Err("cannot be written in UTF-16; the tool needs a `media_type` in UTF-8".to_owned());
        }
        _ => char::MAX,
    };
    crate::charset::encode(text, charset.as_deref())
        .filter(|_| text.chars().all(|character| character <= last))
        .ok_or_else(|| format!("has a character that `{media_type}` cannot hold"))
}

/// The error is a complaint about the value.
pub(super) fn form(encodings: &Encodings, value: &Value) -> Result<String, String> {
    let mut ledger = GuardedPairs::default();
    for (name, member) in value.as_object().ok_or("must be an object")? {
        let encoding = encodings.named(name);
        let is_json = encoding
            .and_then(|encoding| encoding.media_type.as_ref())
            .is_some_and(|media_type| media::is_json(&media::essence(media_type)));
        let pairs = match encoding.and_then(|encoding| encoding.style) {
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
        ledger.add(name, pairs, true)?;
    }
    Ok(ledger.to_form())
}
