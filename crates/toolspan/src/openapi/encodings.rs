//! The Encoding Objects of a form or of a multipart body.

use std::sync::Arc;

use super::{Spec, parameters};
use crate::document::Located;
use crate::json::Text;
use crate::media;
use crate::model::{ArgumentLocation, Encoding, Encodings};
use crate::schema::Fact;

impl Spec {
    /// With the one level of nesting that the standard asks for.
    pub(super) fn encodings(&self, media: Located<'_>) -> Encodings {
        read_all(media, |located| {
            let is_multipart =
                located.str("contentType").is_some_and(|stated| stated.starts_with("multipart/"));
            let nested = is_multipart.then(|| Arc::new(read_all(located, |inner| self.encoding(inner))));
            Encoding { nested, ..self.encoding(located) }
        })
    }

    fn encoding(&self, located: Located<'_>) -> Encoding {
        let is_styled = ["style", "explode", "allowReserved"].iter().any(|key| located.get(key).is_some());
        let mut headers = Vec::new();
        for (name, header) in located.entries_of("headers") {
            let is_allowed = !name.eq_ignore_ascii_case("content-type")
                && http::HeaderName::from_bytes(name.as_bytes()).is_ok();
            if is_allowed && let Some(value) = self.fixed_value(header) {
                headers.push((name.clone(), value));
            }
        }
        let media_type = located.text("contentType");
        let is_xml = media_type.as_ref().is_some_and(|stated| media::is_xml(&media::essence(stated)));
        Encoding {
            style: is_styled.then(|| parameters::style(located, ArgumentLocation::Body)),
            media_type,
            xml: is_xml.then(|| self.xml_layout(located)),
            headers,
            nested: None,
        }
    }

    /// The only value that a part's header may have, or else the default of one that is required.
    fn fixed_value(&self, header: Located<'_>) -> Option<Text> {
        let header = self.peek(header)?;
        let holder = header.entries_of("content").next().map_or(header, |(_, media)| media);
        let schema = self.schemas.get(self.schemas.written(holder.get("schema")?));
        let value = match schema.values.as_deref() {
            Some([only]) => only,
            _ => schema.fact(Fact::Default).filter(|_| header.is_set("required"))?,
        };
        value.spelling().filter(|text| http::HeaderValue::from_bytes(text.as_bytes()).is_ok())
    }
}

fn read_all(owner: Located<'_>, read: impl Fn(Located<'_>) -> Encoding) -> Encodings {
    Encodings {
        by_name: owner.entries_of("encoding").map(|(name, located)| (name.clone(), read(located))).collect(),
        by_position: owner.get("prefixEncoding").into_iter().flat_map(Located::items).map(&read).collect(),
        of_items: owner.get("itemEncoding").map(&read),
    }
}
