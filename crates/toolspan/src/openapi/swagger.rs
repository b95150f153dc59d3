//! What only Swagger 2.0 has: bodies written as parameters, and `collectionFormat`.

use super::Spec;
use super::body::{FORM, MULTIPART, described};
use crate::document::Located;
use crate::json::Text;
use crate::media;
use crate::model::{ArgumentLocation, Body, Encoding, Encodings, Style};
use crate::schema::{Member, Schema, SchemaId, Types};

impl Spec {
    /// `parameters` are those `in: body` or `in: formData`, the path's before the operation's.
    pub(super) fn swagger_body(
        &self,
        method: &str,
        operation: Located<'_>,
        parameters: &[Located<'_>],
    ) -> Option<Body> {
        let last = parameters.last()?;
        let mut consumes = self.inherited(operation, "consumes");
        let is_form_data = |located: &Located<'_>| {
            located.str("in").is_some_and(|place| place.eq_ignore_ascii_case("formData"))
        };
        if is_form_data(last) {
            return Some(self.form_body(&consumes, parameters.iter().copied().filter(is_form_data)));
        }
        let schema = last.get("schema").map_or(SchemaId::ANY, |schema| self.schemas.written(schema));
        if consumes.is_empty() {
            // With no type stated, a string is JSON like any other value. Under `*/*` it would go as text.
            let stated = self.schemas.get(schema);
            let is_string = stated.types == Types::STRING && !stated.binary;
            consumes.push(if is_string { "application/json" } else { "*/*" }.into());
        }
        let offered =
            consumes.iter().map(|media_type| self.body_in(media_type, schema, Encodings::default()));
        Some(described(self.choose(method, offered.collect())?, *last))
    }

    fn form_body<'a>(&self, consumes: &[Text], parameters: impl Iterator<Item = Located<'a>>) -> Body {
        let (mut members, mut encodings) = (Vec::<Member>::new(), Encodings::default());
        for located in parameters {
            let Some(name) = located.text("name") else { continue };
            members.retain(|member| member.name != name);
            encodings.by_name.retain(|(known, _)| *known != name);
            let schema = self
                .schemas
                .written(located.get("schema").filter(|_| located.get("type").is_none()).unwrap_or(located));
            members.push(Member {
                name: name.clone(),
                schema,
                required: located.is_set("required"),
                declared: true,
            });
            let style = (located.str("type") == Some("array"))
                .then(|| collection_format(located, ArgumentLocation::Body));
            encodings.by_name.push((name, Encoding { style, ..Encoding::default() }));
        }
        let offers = |wanted| consumes.iter().any(|media_type| media::essence(media_type) == wanted);
        let is_multipart = members.iter().any(|member| self.holds_file(member.schema))
            || (offers(MULTIPART) && !offers(FORM));
        let required = members.iter().any(|member| member.required);
        let schema = self.schemas.add(Schema { members: Some(members.into()), ..Schema::of(Types::OBJECT) });
        Body {
            required,
            ..self.body_in(&if is_multipart { MULTIPART } else { FORM }.into(), schema, encodings)
        }
    }
}

pub(super) fn collection_format(located: Located<'_>, location: ArgumentLocation) -> Style {
    let usual = Style::usual(location);
    let delimiter = |list: Located<'_>| match list.str("collectionFormat").unwrap_or_default() {
        "ssv" => ' ',
        "tsv" => '\t',
        "pipes" => '|',
        _ => ',',
    };
    Style {
        explode: usual.explode && located.str("collectionFormat") == Some("multi"),
        delimiter: delimiter(located),
        inner_delimiter: located
            .get("items")
            .filter(|items| items.str("type") == Some("array"))
            .map(delimiter),
        ..usual
    }
}
