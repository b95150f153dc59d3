//! Which of the media types that an operation offers are sent: a usual one, and those that some calls need.

use super::Spec;
use crate::media;
use crate::model::{Body, Format, PatchFormat};
use crate::schema::{SchemaId, Types};

/// The best comes first. JSON keeps types best, but only multipart can carry a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// It merges the items of a list, where any other patch would drop those that it does not give.
    StrategicPatch,
    MergePatch,
    Json,
    OtherJson,
    JsonPatch,
    Upload,
    Form,
    Parts,
    Text,
    /// `*/*`, where a named type takes the same text.
    AnyText,
    Binary,
}

impl Spec {
    pub(super) fn choose(&self, method: &str, mut offered: Vec<Body>) -> Option<Body> {
        if offered.len() < 2 {
            return offered.pop();
        }
        let is_patch = method == "PATCH";
        let offers_text = offered.iter().any(|body| self.is_plain_text(body));
        offered.sort_by_cached_key(|body| self.rank(body, is_patch, offers_text));
        let mut usual = self.with_alternatives(offered[0].clone(), &offered[1..], is_patch);
        let chosen: Vec<_> = [&usual].into_iter().chain(usual.alternatives()).collect();
        offered.retain(|body| chosen.iter().all(|own| own.stated_type != body.stated_type));
        usual.unchosen = offered;
        Some(usual)
    }

    fn with_alternatives(&self, mut usual: Body, offered: &[Body], is_patch: bool) -> Body {
        if matches!(usual.format, Format::Binary) {
            // Files rank last, so all the rest are files too.
            usual.other_files =
                offered.iter().map(|file| Body { schema: usual.schema, ..file.clone() }).collect();
            return usual;
        }
        if !matches!(usual.format, Format::Json) {
            return usual;
        }
        let json_patch = offered.iter().find(|body| is_patch && body.patch == Some(PatchFormat::Json));
        if let Some(json_patch) = json_patch {
            // ASP.NET lists this type for every JSON body, so the type alone does not tell.
            let has_operations = self.lists_operations(json_patch.schema);
            if self.types_of(&usual).contains(Types::ARRAY) {
                if has_operations && self.lists_operations(usual.schema) {
                    return json_patch.clone();
                }
            } else if has_operations {
                usual.json_patch = Some(Box::new(json_patch.clone()));
            } else if usual.is_merged() {
                usual.json_patch = Some(Box::new(Body { schema: SchemaId::ANY, ..json_patch.clone() }));
            }
        }
        if let Some(mut upload) = offered.iter().find(|body| self.is_upload(body)).cloned() {
            if self.schemas.get(upload.schema).identity() == self.schemas.get(usual.schema).identity() {
                upload.schema = usual.schema;
            }
            usual.upload = Some(Box::new(upload));
        }
        usual
    }

    fn rank(&self, body: &Body, is_patch: bool, offers_text: bool) -> Rank {
        match (&body.format, body.patch) {
            (_, Some(PatchFormat::Strategic)) if is_patch => Rank::StrategicPatch,
            (_, Some(PatchFormat::Merge)) if is_patch => Rank::MergePatch,
            (_, Some(PatchFormat::Json)) => Rank::JsonPatch,
            (Format::Json, _) if offers_text && body.is_untyped() && self.may_be_text(body) => Rank::AnyText,
            (Format::Json, _) if media::essence(&body.media_type) == "application/json" => Rank::Json,
            (Format::Json, _) => Rank::OtherJson,
            (Format::Multipart(_), _) if self.is_upload(body) => Rank::Upload,
            (Format::Form(_), _) => Rank::Form,
            (Format::Multipart(_) | Format::JsonLines(_), _) => Rank::Parts,
            (Format::Xml(_) | Format::Text, _) => Rank::Text,
            (Format::Binary, _) => Rank::Binary,
        }
    }

    fn types_of(&self, body: &Body) -> Types {
        self.schemas.get(body.schema).evident_types() - Types::NULL
    }

    fn may_be_text(&self, body: &Body) -> bool {
        Types::STRING.contains(self.types_of(body))
    }

    /// Text by its own schema, unlike CSV that the model must write in place of an object.
    fn is_plain_text(&self, body: &Body) -> bool {
        matches!(body.format, Format::Text) && body.schema != SchemaId::STRING && self.may_be_text(body)
    }

    fn is_upload(&self, body: &Body) -> bool {
        matches!(body.format, Format::Multipart(_))
            && self.schemas.get(body.schema).members().iter().any(|member| self.holds_file(member.schema))
    }

    /// Whether the schema is that of a list whose items may be the operations of a JSON Patch.
    fn lists_operations(&self, id: SchemaId) -> bool {
        let schema = self.schemas.get(id);
        let item = self.schemas.get(schema.items.unwrap_or(SchemaId::ANY));
        let (types, members) = (item.evident_types(), item.members());
        schema.evident_types().contains(Types::ARRAY)
            && (types.is_empty() || types.contains(Types::OBJECT))
            && (members.is_empty() || members.iter().any(|member| member.name == "op"))
    }
}
