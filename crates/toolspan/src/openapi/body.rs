//! Request bodies: how a value is sent in each media type.

use std::sync::Arc;

use super::Spec;
use super::partial::PARTIAL;
use crate::document::Located;
use crate::json::Text;
use crate::media;
use crate::model::{Body, Encodings, Format, PatchFormat};
use crate::prose::Prose;
use crate::schema::{Base64, Schema, SchemaId, Types};

pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";

impl Spec {
    pub(super) fn request_body(&self, method: &str, located: Located<'_>) -> Option<Body> {
        let offered = located.entries_of("content").map(|(media_type, media)| self.media(media_type, media));
        Some(described(self.choose(method, offered.collect())?, located))
    }

    pub(super) fn media(&self, media_type: &Text, located: Located<'_>) -> Body {
        let located = self.documents().follow(located).unwrap_or(located);
        let schema = match (located.get("schema"), located.get("itemSchema")) {
            (Some(schema), _) => self.schemas.written(schema),
            (_, Some(item)) => self
                .schemas
                .add(Schema { items: Some(self.schemas.written(item)), ..Schema::of(Types::ARRAY) }),
            _ => SchemaId::ANY,
        };
        let body = self.body_in(media_type, schema, self.encodings(located));
        if body.is_xml() { Body { format: Format::Xml(self.xml_layout(located)), ..body } } else { body }
    }

    pub(super) fn body_in(&self, media_type: &Text, schema: SchemaId, encodings: Encodings) -> Body {
        let essence = media::essence(media_type);
        let types = || self.schemas.get(schema).evident_types();
        let is_file = || self.schemas.get(schema).binary;
        let has_members = || types().is_empty() || types().contains(Types::OBJECT);
        let is_list = || types().contains(Types::ARRAY) || !self.schemas.get(schema).prefix_items.is_empty();
        let has_parts = || has_members() || is_list();
        let is_range = essence.contains('*') || !essence.contains('/');
        let (named, stated_type) = (|name: &str| Text::from(name), media_type.clone());
        let (media_type, format) = match essence.as_str() {
            FORM if has_members() => (media_type.clone(), Format::Form(Arc::new(encodings))),
            // RFC 2387 requires its `type` parameter.
            "multipart/related" if has_parts() && !media_type.contains("boundary") => {
                (media_type.clone(), Format::Multipart(Arc::new(encodings)))
            }
            _ if essence.starts_with("multipart/") && has_parts() => {
                (named(if is_range { MULTIPART } else { &essence }), Format::Multipart(Arc::new(encodings)))
            }
            "application/jsonl" | "application/x-ndjson" | "application/x-jsonlines"
                if types() == Types::ARRAY =>
            {
                (media_type.clone(), Format::JsonLines(""))
            }
            "application/json-seq" if types() == Types::ARRAY => {
                (media_type.clone(), Format::JsonLines("\u{1e}"))
            }
            "text/*" => (named("text/plain"), Format::Text),
            _ if is_range
                && (is_file()
                    || ["image/", "audio/", "video/"].iter().any(|kind| essence.starts_with(kind))) =>
            {
                (named("application/octet-stream"), Format::Binary)
            }
            _ if is_range => (named("application/json"), Format::Json),
            _ if is_file() => (media_type.clone(), Format::Binary),
            _ if media::is_json(&essence) => (media_type.clone(), Format::Json),
            _ if media::is_xml(&essence) && self.describes_xml(schema) => {
                (media_type.clone(), Format::Xml(Arc::default()))
            }
            _ if media::is_text(&essence) => (media_type.clone(), Format::Text),
            _ => (media_type.clone(), Format::Binary),
        };
        // For the rest, such as CSV, the model writes the text itself.
        let takes_json = media::takes_json(&essence);
        let schema = match format {
            Format::Binary if !is_file() => {
                // One that asks for base64 says how a file from the folder must be sent.
                let stated = &self.schemas.get(schema).description;
                let description =
                    Base64::described_by(stated.plain()).map(|_| stated.clone()).unwrap_or_default();
                self.schemas.add(Schema { binary: true, description, ..Schema::of(Types::STRING) })
            }
            Format::Multipart(_) if types().is_empty() && is_list() => {
                self.schemas.both(schema, self.schemas.add(Schema::of(Types::ARRAY)))
            }
            Format::Form(_) | Format::Multipart(_) if types().is_empty() => {
                self.schemas.both(schema, SchemaId::OBJECT)
            }
            Format::Text if !takes_json && (has_members() || types().contains(Types::ARRAY)) => {
                SchemaId::STRING
            }
            _ => schema,
        };
        Body {
            patch: patch_format(&essence).filter(|_| matches!(format, Format::Json)),
            schema_of_text: None,
            is_partial: false,
            json_patch: None,
            upload: None,
            other_files: Vec::new(),
            unchosen: Vec::new(),
            stated_type,
            media_type,
            is_range,
            format,
            required: false,
            description: Prose::default(),
            schema,
        }
    }

    /// Whether the schema is that of a file, of a list of files, or of a choice that includes one.
    pub fn holds_file(&self, id: SchemaId) -> bool {
        let and_branches = |id: SchemaId| {
            let schema = self.schemas.get(id);
            [schema].into_iter().chain(schema.any_of.iter().map(|branch| self.schemas.get(*branch)))
        };
        and_branches(id).any(|schema| {
            schema.binary || schema.items.into_iter().flat_map(and_branches).any(|item| item.binary)
        })
    }
}

fn patch_format(essence: &str) -> Option<PatchFormat> {
    match essence {
        "application/json-patch+json" => Some(PatchFormat::Json),
        "application/merge-patch+json" => Some(PatchFormat::Merge),
        "application/strategic-merge-patch+json" => Some(PatchFormat::Strategic),
        _ => None,
    }
}

pub(super) fn described(body: Body, located: Located<'_>) -> Body {
    Body {
        is_partial: located.is_set(PARTIAL),
        required: located.is_set("required"),
        description: Prose::new(located.text("description").unwrap_or_default()),
        ..body
    }
}
