//! Multipart bodies: named parts from an object (RFC 7578), or parts in order from a list (RFC 2046).

use std::fmt;

use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use super::file::{File, OCTET_STREAM};
use super::style::{self, Escape, plain};
use super::xml;
use crate::json::{Node, Text};
use crate::media;
use crate::model::{Encoding, Encodings, Style, XmlLayout};
use crate::openapi::Spec;
use crate::schema::{Fact, NodeType, Schema, SchemaId, Types};
use crate::transport::headers::is_sendable;

const DISPOSITION: &str = "content-disposition";
const BOUNDARY_STEM: &str = "toolspan-boundary-";
/// How the marker of a file starts, whose content is not at hand when the boundary is chosen.
pub(super) const STREAMED: &str = "toolspan-boundary-streamed";

/// Why a value cannot be written.
pub(super) enum Complaint {
    Whole(String),
    Member { name: String, text: String },
}

impl From<String> for Complaint {
    fn from(text: String) -> Self {
        Self::Whole(text)
    }
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(text) => f.write_str(text),
            Self::Member { name, text } => write!(f, "has a member `{name}` that {text}"),
        }
    }
}

#[derive(Default)]
struct BodyPart {
    name: Option<String>,
    filename: Option<String>,
    media_type: Option<String>,
    /// Those that the spec fixes.
    headers: Vec<(Text, Text)>,
    content: Vec<u8>,
}

/// What the spec says about the parts that one member or item becomes.
struct Plan<'a> {
    spec: &'a Spec,
    /// None for an item of a body that is a list.
    member: Option<&'a str>,
    schema: SchemaId,
    encoding: Option<&'a Encoding>,
    is_file: bool,
    /// No schema gives it a type, so a data URL is a file.
    is_untyped: bool,
}

/// The media type with its boundary, and the bytes.
pub(super) fn write(
    spec: &Spec,
    media_type: &str,
    schema: SchemaId,
    encodings: &Encodings,
    value: &Value,
) -> Result<(String, Vec<u8>), Complaint> {
    let schema = spec.schemas.get(schema);
    let parts = match value {
        Value::Object(members) => named_parts(spec, schema, encodings, members)?,
        Value::Array(items) => {
            let is_form = media::essence(media_type) == "multipart/form-data";
            ordered_parts(spec, schema, encodings, items, is_form)?
        }
        _ => return Err("must be an object or a list".to_owned().into()),
    };
    let boundary = boundary(&parts);
    Ok((format!("{media_type}; boundary={boundary}"), join(&parts, &boundary)))
}

/// Whether any data URL at `path` in the body is sent as the file that it holds.
pub(super) fn takes_file(spec: &Spec, schema: SchemaId, encodings: &Encodings, path: &[String]) -> bool {
    let (Some((key, inner)), body) = (path.split_first(), spec.schemas.get(schema)) else { return false };
    let plan = match key.parse() {
        Ok(at) if body.evident_types().contains(Types::ARRAY) => {
            Plan::new(spec, None, &[body.item_schema(at).unwrap_or(SchemaId::ANY)], encodings.at(at))
        }
        _ => Plan::of_member(spec, body, encodings, key),
    };
    match (inner, plan.nested()) {
        ([], _) => plan.is_file || (plan.is_untyped && plan.style().is_none()),
        (_, Some(nested)) => takes_file(spec, plan.schema, nested, inner),
        ([index], None) => {
            let is_open = plan.is_untyped && plan.style().is_none() && !plan.takes_whole_list();
            index.parse::<usize>().is_ok() && (plan.is_file || is_open)
        }
        _ => false,
    }
}

fn named_parts(
    spec: &Spec,
    schema: &Schema,
    encodings: &Encodings,
    members: &Map<String, Value>,
) -> Result<Vec<BodyPart>, Complaint> {
    let mut parts = Vec::new();
    for (name, member) in members.iter().filter(|(_, member)| !member.is_null()) {
        let mut plan = Plan::of_member(spec, schema, encodings, name);
        if let Some(style) = plan.style() {
            for (name, text) in style::pairs(name, member, style, Escape::Nothing) {
                parts.push(BodyPart { name: Some(name), content: text.into(), ..BodyPart::default() });
            }
            continue;
        }
        let mut items = std::slice::from_ref(member);
        if let Some(each) = member.as_array()
            && (plan.is_file || !plan.takes_whole_list())
        {
            items = each;
            let item_schema = spec.schemas.get(plan.schema).items.unwrap_or(SchemaId::ANY);
            plan =
                Plan { is_file: plan.is_file, ..Plan::new(spec, Some(name), &[item_schema], plan.encoding) };
        }
        // Models fill an argument that they do not use with an empty string.
        let is_required = schema.members().iter().any(|own| own.required && own.name == *name);
        let is_unused = |item: &Value| item.is_null() || (plan.is_file && !is_required && item == "");
        for item in items.iter().filter(|item| !is_unused(item)) {
            let part = plan.part(item).map_err(|text| Complaint::Member { name: name.clone(), text })?;
            parts.push(BodyPart { name: Some(name.clone()), ..part });
        }
    }
    Ok(parts)
}

fn ordered_parts(
    spec: &Spec,
    schema: &Schema,
    encodings: &Encodings,
    items: &[Value],
    is_form: bool,
) -> Result<Vec<BodyPart>, String> {
    if items.is_empty() {
        return Err("must not be empty".to_owned());
    }
    let mut parts = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let declared = schema.prefix_items.get(at).copied().or(schema.items).unwrap_or(SchemaId::ANY);
        // Left out, it would move every later part to another's place.
        if item.is_null() {
            return Err(format!("has a null at [{at}], which cannot be a part"));
        }
        let plan = Plan::new(spec, None, &[declared], encodings.at(at));
        let part = plan.part(item).map_err(|complaint| format!("has an item [{at}] that {complaint}"))?;
        // Every part of a form needs a name.
        parts.push(BodyPart { name: is_form.then(|| at.to_string()), ..part });
    }
    Ok(parts)
}

impl<'a> Plan<'a> {
    /// `declared` are its schemas in the body and in each branch of the body's union.
    fn new(
        spec: &'a Spec,
        member: Option<&'a str>,
        declared: &[SchemaId],
        encoding: Option<&'a Encoding>,
    ) -> Self {
        let schema = declared.iter().copied().find(|id| *id != SchemaId::ANY).unwrap_or(SchemaId::ANY);
        let is_untyped = declared.iter().all(|id| spec.schemas.get(*id).evident_types().is_empty());
        let is_file = declared.iter().any(|id| spec.holds_file(*id));
        let mut plan = Self { spec, member, schema, encoding, is_file, is_untyped };
        plan.is_file |= is_untyped && media::is_binary(&media::essence(plan.allowed_types()));
        plan
    }

    fn of_member(spec: &'a Spec, body: &Schema, encodings: &'a Encodings, name: &'a str) -> Self {
        let owners = [body].into_iter().chain(body.any_of.iter().map(|branch| spec.schemas.get(*branch)));
        let declared: Vec<SchemaId> = owners.map(|owner| owner.member_schema(name)).collect();
        Self::new(spec, Some(name), &declared, encodings.named(name))
    }

    /// That in which it is written as a query would be. A file has none.
    fn style(&self) -> Option<Style> {
        self.encoding?.style.filter(|_| !self.is_file)
    }

    fn allowed_types(&self) -> &'a str {
        self.encoding.and_then(|encoding| encoding.media_type.as_deref()).unwrap_or_default()
    }

    /// The first of the allowed types, unless that is a range.
    fn stated_type(&self) -> Option<&'a str> {
        let first = self.allowed_types().split(',').next().unwrap_or_default().trim();
        Some(first).filter(|first| !first.is_empty() && !first.contains('*') && is_sendable(first))
    }

    fn is_json(&self) -> bool {
        self.stated_type().is_some_and(|media_type| media::is_json(&media::essence(media_type)))
    }

    /// With its media type, for a part that is XML.
    fn xml(&self) -> Option<(&'a XmlLayout, &'a str)> {
        self.encoding?.xml.as_deref().zip(self.stated_type())
    }

    fn nested(&self) -> Option<&'a Encodings> {
        self.encoding?.nested.as_deref()
    }

    fn takes_whole_list(&self) -> bool {
        let is_wrapped = |layout: &XmlLayout| {
            let stated = self.spec.schemas.xml_hints(self.schema).xml;
            layout.convention.resolve(stated, true, false).node_type != Some(NodeType::None)
        };
        self.is_json() || self.nested().is_some() || self.xml().is_some_and(|(layout, _)| is_wrapped(layout))
    }

    fn part(&self, value: &Value) -> Result<BodyPart, String> {
        let part = match (value, self.nested().zip(self.stated_type())) {
            (Value::String(text), _) if self.takes_as_file(text) => self.file(text)?,
            (Value::Array(_) | Value::Object(_), Some((nested, media_type))) => {
                let (media_type, content) = write(self.spec, media_type, self.schema, nested, value)
                    .map_err(|complaint| complaint.to_string())?;
                BodyPart { media_type: Some(media_type), content, ..BodyPart::default() }
            }
            (Value::Array(_) | Value::Object(_), _) if let Some((layout, media_type)) = self.xml() => {
                let content =
                    xml::write(&self.spec.schemas, layout, self.schema, self.member, value, media_type)
                        .map_err(|complaint| complaint.to_string())?;
                BodyPart { media_type: Some(media_type.to_owned()), content, ..BodyPart::default() }
            }
            _ => self.field(value),
        };
        Ok(BodyPart {
            headers: self.encoding.map(|encoding| encoding.headers.clone()).unwrap_or_default(),
            ..part
        })
    }

    fn takes_as_file(&self, text: &str) -> bool {
        self.is_file || text.starts_with(media::BYTES) || (self.is_untyped && text.starts_with("data:"))
    }

    fn file(&self, text: &str) -> Result<BodyPart, String> {
        let file = File::upload(text, self.allowed_types())?;
        let media_type = file.media_type.as_deref().or(self.stated_type()).unwrap_or(OCTET_STREAM).to_owned();
        Ok(BodyPart {
            filename: Some(file.name_or(self.member.unwrap_or("file"), &media_type)),
            media_type: Some(media_type),
            content: file.bytes,
            ..BodyPart::default()
        })
    }

    fn field(&self, value: &Value) -> BodyPart {
        let is_structured = value.is_object() || value.is_array();
        let fits = |media_type: &&str| !is_structured || media::takes_json(&media::essence(media_type));
        let media_type = self.stated_type().filter(fits).or_else(|| self.default_type(value));
        // Text for a JSON part is most often that JSON itself.
        let needs_quotes = self.is_json()
            && value.as_str().is_some_and(|text| serde_json::from_str::<IgnoredAny>(text).is_err());
        let content = if needs_quotes { value.to_string() } else { plain(value).into_owned() };
        BodyPart { media_type: media_type.map(str::to_owned), content: content.into(), ..BodyPart::default() }
    }

    /// By the table of OpenAPI 3.1. None for `text/plain`, which a part with no type is.
    fn default_type(&self, value: &Value) -> Option<&'static str> {
        let schema = self.spec.schemas.get(self.schema);
        let is_encoded = matches!(schema.fact(Fact::Format).and_then(Node::as_str), Some("byte" | "base64"));
        // A schema with a union, an example or a bound has merely left its type out.
        let is_raw = self.is_untyped
            && self.schema != SchemaId::ANY
            && schema.facts.is_empty()
            && schema.pattern.is_none()
            && schema.any_of.is_empty();
        match value {
            Value::Object(_) | Value::Array(_) => Some("application/json"),
            Value::String(_) if is_encoded || is_raw => Some(OCTET_STREAM),
            _ => None,
        }
    }
}

/// One that no part holds. It depends on the content alone, so an approved request is the one that is sent.
fn boundary(parts: &[BodyPart]) -> String {
    let after_stems = parts.iter().flat_map(|part| {
        memchr::memmem::find_iter(&part.content, BOUNDARY_STEM)
            .map(|at| &part.content[at + BOUNDARY_STEM.len()..])
    });
    let taken: foldhash::HashSet<&[u8]> = after_stems.filter_map(|rest| rest.get(..8)).collect();
    if taken.contains(&STREAMED.as_bytes()[BOUNDARY_STEM.len()..]) {
        // A marker is random, so whoever wrote the file could not have foreseen this.
        let digest =
            parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(&part.content)).finalize();
        return digest[..16].iter().fold(BOUNDARY_STEM.to_owned(), |text, byte| format!("{text}{byte:02x}"));
    }
    let free =
        (0..u32::MAX).map(|number| format!("{number:08x}")).find(|digits| !taken.contains(digits.as_bytes()));
    format!("{BOUNDARY_STEM}{}", free.unwrap_or_default())
}

fn join(parts: &[BodyPart], boundary: &str) -> Vec<u8> {
    let mut out = Vec::new();
    for part in parts {
        out.extend(format!("--{boundary}\r\n").bytes());
        if let Some(disposition) = disposition(part) {
            out.extend(format!("Content-Disposition: {disposition}\r\n").bytes());
        }
        for (name, value) in part.headers.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(DISPOSITION)) {
            out.extend(format!("{name}: {value}\r\n").bytes());
        }
        if let Some(media_type) = &part.media_type {
            out.extend(format!("Content-Type: {media_type}\r\n").bytes());
        }
        out.extend(b"\r\n");
        out.extend_from_slice(&part.content);
        out.extend(b"\r\n");
    }
    out.extend(format!("--{boundary}--\r\n").bytes());
    out
}

/// The spec's own, by which it names a part of a list, or else one with the part's name.
fn disposition(part: &BodyPart) -> Option<String> {
    // As browsers do it, with the backslash too, which many parsers would take to escape the closing quote.
    let quoted =
        |name: &str| name.replace('"', "%22").replace('\\', "%5C").replace('\r', "%0D").replace('\n', "%0A");
    let mut disposition = match part.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(DISPOSITION)) {
        Some((_, stated)) if stated.contains("filename=") => return Some(stated.to_string()),
        Some((_, stated)) => stated.to_string(),
        None => format!("form-data; name=\"{}\"", quoted(part.name.as_ref()?)),
    };
    if let Some(filename) = &part.filename {
        disposition.push_str(&format!("; filename=\"{}\"", quoted(filename)));
    }
    Some(disposition)
}
