//! Request bodies: which of the offered media types to send, and how.

use std::sync::Arc;

use super::{Spec, parameters};
use crate::document::Spot;
use crate::json::Text;
use crate::media;
use crate::model::{ArgumentLocation, Body, Field, Format};
use crate::prose::Prose;
use crate::schema::{Schema, SchemaId, Types};

pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";

impl Spec {
    pub(super) fn request_body(&self, spot: Spot<'_>) -> Option<Body> {
        let offered = spot.entries_of("content").map(|(media_type, media)| self.media(media_type, media));
        Some(described(self.preferred(offered)?, spot))
    }

    pub(super) fn media(&self, media_type: &Text, spot: Spot<'_>) -> Body {
        let spot = self.documents().follow(spot).unwrap_or(spot);
        let schema = match (spot.get("schema"), spot.get("itemSchema")) {
            (Some(schema), _) => self.schemas.written(schema),
            (_, Some(item)) => self
                .schemas
                .add(Schema { items: Some(self.schemas.written(item)), ..Schema::of(Types::ARRAY) }),
            _ => SchemaId::ANY,
        };
        let field = |(name, encoding): (&Text, Spot<'_>)| {
            let is_styled =
                ["style", "explode", "allowReserved"].iter().any(|key| encoding.get(key).is_some());
            let style = is_styled.then(|| parameters::style(encoding, ArgumentLocation::Body));
            Field { name: name.clone(), style, media_type: encoding.text("contentType") }
        };
        self.body_in(media_type, schema, spot.entries_of("encoding").map(field).collect())
    }

    pub(super) fn body_in(&self, media_type: &Text, schema: SchemaId, fields: Arc<[Field]>) -> Body {
        let essence = media::essence(media_type);
        let types = || self.schemas.get(schema).evident_types();
        let is_file = || self.schemas.get(schema).binary;
        let has_members = || types().is_empty() || types().contains(Types::OBJECT);
        let is_range = essence.contains('*') || !essence.contains('/');
        let (named, stated_type) = (|name: &str| Text::from(name), media_type.clone());
        let (media_type, format) = match essence.as_str() {
            FORM if has_members() => (media_type.clone(), Format::Form(fields)),
            // RFC 2387 requires its `type` parameter.
            "multipart/related" if has_members() && !media_type.contains("boundary") => {
                (media_type.clone(), Format::Multipart(fields))
            }
            _ if essence.starts_with("multipart/") && has_members() => {
                (named(if is_range { MULTIPART } else { &essence }), Format::Multipart(fields))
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
            _ if media::is_text(&essence) => (media_type.clone(), Format::Text),
            _ => (media_type.clone(), Format::Binary),
        };
        // For the rest, such as XML, the model writes the text itself.
        let takes_json = media::takes_json(&essence);
        let schema = match format {
            Format::Binary if !is_file() => {
                self.schemas.add(Schema { binary: true, ..Schema::of(Types::STRING) })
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
            stated_type,
            media_type,
            is_range,
            format,
            required: false,
            description: Prose::default(),
            schema,
        }
    }

    /// JSON keeps types best, but only multipart can carry a file.
    pub(super) fn preferred(&self, offered: impl Iterator<Item = Body>) -> Option<Body> {
        let offered: Vec<Body> = offered.collect();
        let is_choice = offered.len() > 1;
        let has_file = |body: &Body| {
            self.schemas.get(body.schema).members().iter().any(|member| self.holds_file(member.schema))
        };
        offered.into_iter().min_by_key(|body| match body.format {
            _ if !is_choice => 0,
            Format::Json if media::essence(&body.media_type) == "application/json" => 0,
            Format::Json if !body.media_type.contains("json-patch") => 1,
            Format::Json => 2,
            Format::Multipart(_) if has_file(body) => 3,
            Format::Form(_) => 4,
            Format::Multipart(_) | Format::JsonLines(_) => 5,
            Format::Text => 6,
            Format::Binary => 7,
        })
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

pub(super) fn described(body: Body, spot: Spot<'_>) -> Body {
    Body {
        required: spot.is_set("required"),
        description: Prose::new(spot.text("description").unwrap_or_default()),
        ..body
    }
}
