//! A body in the media type that the program has chosen for it.

use data_url::mime::Mime;

use super::Spec;
use crate::json::Text;
use crate::media;
use crate::model::{Body, Encodings, Format, Operation, PatchFormat};
use crate::schema::{SchemaId, Types};

impl Spec {
    /// The body that goes as `media_type` and as no other. The error says why there can be none.
    pub fn body_as(&self, operation: &Operation, usual: &Body, media_type: &str) -> Result<Body, String> {
        let (media_type, essence) = (media_type.trim(), media::essence(media_type));
        let is_one_type = !essence.contains('*') && http::HeaderValue::from_str(media_type).is_ok();
        let parsed = media_type.parse::<Mime>().ok().filter(|_| is_one_type);
        let parsed = parsed.ok_or("it must be one type and subtype, such as `application/json`")?;
        let is_exact = |body: &&Body| body.stated_type.eq_ignore_ascii_case(media_type);
        let body = match usual.offered().find(is_exact) {
            Some(body) => self.with_xml_root(operation, body.clone()),
            None => {
                let alike = usual.offered().find(|body| media::essence(&body.stated_type) == essence);
                let body = self.recast(alike.unwrap_or(usual), &media_type.into())?;
                let charset = parsed.get_parameter("charset").unwrap_or("utf-8");
                if !charset.eq_ignore_ascii_case("utf-8") && !is_opaque(&body) && !body.is_xml() {
                    return Err("such a body is written only in UTF-8".to_owned());
                }
                body
            }
        };
        Ok(Body {
            required: usual.required,
            description: usual.description.clone(),
            is_partial: usual.is_partial,
            json_patch: None,
            upload: None,
            other_files: Vec::new(),
            unchosen: Vec::new(),
            ..body
        })
    }

    /// The same value in another type.
    fn recast(&self, body: &Body, media_type: &Text) -> Result<Body, String> {
        let mut recast =
            self.body_in(media_type, body.schema, encodings_of(body).cloned().unwrap_or_default());
        if body.is_xml() && recast.is_xml() {
            recast.format = body.format.clone();
        }
        if let Some(flaw) = self.flaw_of_xml(&recast) {
            return Err(flaw);
        }
        let schema = self.schemas.get(body.schema);
        let types = schema.evident_types();
        let has_structure = types.intersects(Types::OBJECT | Types::ARRAY) || !schema.any_of.is_empty();
        if has_structure && is_opaque(&recast) && recast.schema != body.schema {
            return Err("its arguments cannot be written in that type".to_owned());
        }
        // A JSON Patch is a list of operations on the object that the spec describes.
        if recast.patch == Some(PatchFormat::Json)
            && body.patch != recast.patch
            && !types.contains(Types::ARRAY)
        {
            return Ok(Body { schema: SchemaId::ANY, ..recast });
        }
        Ok(recast)
    }

    /// Those of the unchosen bodies that [`Spec::body_as`] could not make from the usual one.
    pub fn distinct_unchosen<'a>(&'a self, usual: &'a Body) -> impl Iterator<Item = &'a Body> {
        let identity = |body: &Body| self.schemas.get(body.schema).identity();
        usual.unchosen.iter().filter(move |body| {
            identity(body) != identity(usual)
                || body.is_xml()
                || body.patch == Some(PatchFormat::Json)
                || encodings_of(body).is_some_and(|encodings| !encodings.by_name.is_empty())
        })
    }
}

/// Whether it is one text or file, which the model writes itself.
fn is_opaque(body: &Body) -> bool {
    matches!(body.format, Format::Text | Format::Binary)
}

fn encodings_of(body: &Body) -> Option<&Encodings> {
    match &body.format {
        Format::Form(encodings) | Format::Multipart(encodings) => Some(encodings),
        _ => None,
    }
}
