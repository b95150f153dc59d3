//! The parameters of an operation.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{OperationSource, Spec, Version, swagger};
use crate::DiagnosticCode;
use crate::document::{Bookmark, Located};
use crate::json::Text;
use crate::model::{
    ArgumentLocation as In, Layout, Operation, Parameter, Style, split_path_key, template_parts,
};
use crate::prose::Prose;
use crate::schema::SchemaId;

/// The standard has the first three ignored. The rest belong to the connection, which the host's stack runs.
const RESERVED_HEADERS: [&str; 7] =
    ["accept", "content-type", "authorization", "content-length", "host", "transfer-encoding", "connection"];

/// Our own keyword, for what Swagger 2's `collectionFormat` can say and OpenAPI 3's `style` cannot: the delimiter
/// of a list, then that of the lists inside it.
pub(super) const DELIMITERS: &str = "x-toolspan-delimiters";

/// How `allowEmptyValue` is written back, since the standard has that only for the query.
pub(super) const ALLOWS_EMPTY: &str = "x-allow-empty-value";

impl Spec {
    /// The parameters proper, and those of Swagger 2 that stand for a body.
    pub(super) fn parameters<'a>(
        &'a self,
        operation: &Operation,
        source: &'a OperationSource,
    ) -> (Vec<Arc<Parameter>>, Vec<Located<'a>>) {
        let lists = source
            .path_parameters
            .iter()
            .map(Bookmark::located)
            .chain(source.operation.located().get("parameters"));
        let mut parameters: IndexMap<(In, Text), Arc<Parameter>, RandomState> = IndexMap::default();
        let mut in_body = Vec::new();
        for written in lists.flat_map(Located::items) {
            let Some(located) = self.documents().follow(written) else { continue };
            if located.str("in").is_some_and(|place| {
                place.eq_ignore_ascii_case("body") || place.eq_ignore_ascii_case("formData")
            }) {
                in_body.push(located);
            } else if let Some(parameter) = self.shared_parameter(written, located) {
                let name = if parameter.location == In::Header {
                    parameter.name.to_ascii_lowercase().into()
                } else {
                    parameter.name.clone()
                };
                parameters.insert((parameter.location, name), parameter);
            }
        }
        let mut parameters: Vec<_> = parameters.into_values().collect();
        self.match_placeholders(operation, &mut parameters);
        (parameters, in_body)
    }

    fn shared_parameter(&self, written: Located<'_>, located: Located<'_>) -> Option<Arc<Parameter>> {
        if written.get("$ref").is_none() {
            return self.parameter(located).map(Arc::new);
        }
        let identity = located.node.identity()?;
        let known = self.shared_parameters.lock().get(&identity).cloned();
        let shared = match known {
            Some(shared) => shared,
            None => {
                let parameter = Arc::new(self.parameter(located)?);
                self.shared_parameters.lock().entry(identity).or_insert(parameter).clone()
            }
        };
        Some(match written.text("description") {
            Some(own) => Arc::new(Parameter { description: Prose::new(own), ..Parameter::clone(&shared) }),
            None => shared,
        })
    }

    fn parameter(&self, located: Located<'_>) -> Option<Parameter> {
        let skip = |flaw: &str| {
            self.documents().note(
                located.place,
                DiagnosticCode::SkippedParameter,
                format!("This parameter is left out: {flaw}"),
            );
            None
        };
        let Some(name) = located.text("name").filter(|name| !name.is_empty()) else {
            return skip("it has no `name`");
        };
        let locations = [In::Query, In::Path, In::Header, In::Cookie, In::Querystring];
        let stated = located.str("in").unwrap_or_default();
        let Some(location) = locations.into_iter().find(|known| known.as_str().eq_ignore_ascii_case(stated))
        else {
            return skip("its `in` is not path, query, header, cookie or querystring");
        };
        if location == In::Header && !is_header_parameter(&name) {
            return if is_reserved(&name) { None } else { skip("its name cannot be a header's") };
        }
        let content =
            located.entries_of("content").next().map(|(media_type, media)| self.media(media_type, media));
        let content = content.map(|content| if content.is_xml() { content.into_text() } else { content });
        let schema = match (&content, located.get("schema")) {
            (Some(content), _) => content.schema,
            (None, Some(schema)) if located.get("type").is_none() || self.version > Version::Swagger2 => {
                self.schemas.written(schema)
            }
            _ if located.get("type").or(located.get("enum")).is_some() => self.schemas.written(located),
            _ => SchemaId::ANY,
        };
        // A class with nothing to set, such as .NET's `Version`, stands in a path as its text.
        let is_opaque = || {
            let members = self.schemas.get(schema).members();
            !members.is_empty() && members.iter().all(|member| self.schemas.get(member.schema).read_only)
        };
        let schema = if location == In::Path && is_opaque() { SchemaId::STRING } else { schema };
        let style = match self.version {
            Version::Swagger2 => swagger::collection_format(located, location),
            _ => style(located, location),
        };
        let mut parameter = Parameter {
            name,
            location,
            required: location == In::Path || located.is_set("required"),
            deprecated: located.is_set("deprecated"),
            description: Prose::new(located.text("description").unwrap_or_default()),
            example: located.node.get("example").cloned(),
            schema,
            style,
            stated_type: content.as_ref().map(|content| content.stated_type.clone()).unwrap_or_default(),
            content: content.map(|content| content.format),
            spans_segments: location == In::Path
                && (style.allow_reserved
                    || located.is_set("x-multi-segment")
                    || located.is_set("x-ms-skip-url-encoding")),
            allows_empty: location == In::Path
                && (located.is_set("allowEmptyValue") || located.is_set(ALLOWS_EMPTY)),
        };
        // Each call makes its own. A model would repeat itself, and its second write would be dropped.
        parameter.required &= !parameter.is_idempotency_key();
        Some(parameter)
    }

    /// Makes the path parameters the same set as the placeholders, which are what a request really needs.
    fn match_placeholders(&self, operation: &Operation, parameters: &mut Vec<Arc<Parameter>>) {
        let (path, query) = split_path_key(&operation.path);
        let placeholders = |template| template_parts(template).filter_map(|(_, name)| name);
        let declared =
            |name: &str, location| parameters.iter().any(|p| p.location == location && p.name == name);
        let in_query = placeholders(query).filter(|name| !declared(name, In::Query));
        let wanted: Vec<&str> = placeholders(path).chain(in_query).collect();
        let mut added = 0;
        for placeholder in &wanted {
            // `{+name}`, `{name+}` and `{name*}` are how Google, AWS and others say "several segments".
            let bare = placeholder.trim_matches(['+', '*']);
            let is_it = |p: &&mut Arc<Parameter>| {
                p.location == In::Path && (p.name == *placeholder || p.name == bare)
            };
            match parameters.iter_mut().find(is_it) {
                Some(found) if bare != *placeholder => Arc::make_mut(found).spans_segments = true,
                Some(_) => {}
                None => {
                    let message = format!(
                        "{operation} declares no parameter for `{{{placeholder}}}`, so it is a text argument"
                    );
                    self.documents().note(operation.place, DiagnosticCode::UndeclaredPlaceholder, message);
                    let parameter = Parameter::plain(operation.path.substr_from(bare), In::Path);
                    parameters.insert(
                        added,
                        Arc::new(Parameter { spans_segments: bare != *placeholder, ..parameter }),
                    );
                    added += 1;
                }
            }
        }
        parameters.retain(|p| {
            let is_used = p.location != In::Path
                || wanted.iter().any(|name| p.name == *name || p.name == name.trim_matches(['+', '*']));
            if !is_used {
                let message =
                    format!("The path parameter `{}` is left out: {operation} has no place for it", p.name);
                self.documents().note(operation.place, DiagnosticCode::SkippedParameter, message);
            }
            is_used
        });
    }
}

/// Whether a parameter of this name can be sent as a header.
pub(crate) fn is_header_parameter(name: &str) -> bool {
    !is_reserved(name) && http::HeaderName::from_bytes(name.as_bytes()).is_ok()
}

fn is_reserved(header: &str) -> bool {
    RESERVED_HEADERS.iter().any(|reserved| reserved.eq_ignore_ascii_case(header))
}

/// The style of a parameter or of a form's field. One that its location cannot take gives way to the usual one.
pub(super) fn style(located: Located<'_>, location: In) -> Style {
    let usual = Style::usual(location);
    let in_query = matches!(location, In::Query | In::Body);
    let (layout, delimiter) = match located.str("style").unwrap_or_default() {
        "label" if location == In::Path => (Layout::Label, ','),
        "matrix" if location == In::Path => (Layout::Matrix, ','),
        "cookie" if location == In::Cookie => (Layout::Cookie, ','),
        "deepObject" if in_query => (Layout::DeepObject, ','),
        "spaceDelimited" if in_query => (Layout::Form, ' '),
        "pipeDelimited" if in_query => (Layout::Form, '|'),
        _ => (usual.layout, ','),
    };
    let mut own = located.str(DELIMITERS).unwrap_or_default().chars().filter(|own| ", \t|".contains(*own));
    let explodes_by_default = usual.explode && delimiter == ',' && located.str("style") != Some("simple");
    Style {
        layout,
        explode: located.flag("explode").unwrap_or(explodes_by_default),
        allow_reserved: located.is_set("allowReserved"),
        delimiter: own.next().unwrap_or(delimiter),
        inner_delimiter: own.next(),
    }
}
