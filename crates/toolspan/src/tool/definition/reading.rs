//! `_query` and `_pages` as a definition shows them. Each token here is paid for on every list of every request.

use serde_json::{Value, json};

use super::writer::CountingWriter;
use crate::tool::{QUERY, Tool};

const BRIEF_QUERY: &str = "JMESPath";

pub(super) fn write(writer: &mut CountingWriter, name: &str, is_brief: bool) {
    let (kind, description) = match (name, is_brief) {
        (QUERY, false) => ("string", Some("JMESPath on the answer; also count_by, group_by, lower")),
        (QUERY, true) => ("string", Some(BRIEF_QUERY)),
        (_, false) => ("integer", Some("How many pages to merge")),
        (_, true) => ("integer", None),
    };
    writer.key(name);
    writer.open('{');
    writer.keyword("type");
    writer.term(kind);
    if let Some(description) = description {
        writer.keyword("description");
        writer.prose(description);
    }
    writer.close('}');
}

/// Those of the two that a strict schema has.
#[derive(Clone, Copy)]
pub(super) enum Reading<'a> {
    Optional(&'a [&'static str]),
    /// For a request that has no room for another optional argument.
    RequiredQuery,
}

impl Reading<'_> {
    /// `schema` is the one that `tool` shows outside strict mode.
    pub fn put_in(self, schema: &mut Value, tool: &Tool) {
        let (names, description) = match self {
            Self::Optional(names) => (names, BRIEF_QUERY),
            Self::RequiredQuery => (&[][..], "JMESPath, or empty for the whole answer"),
        };
        let Some(arguments) = schema["properties"].as_object_mut() else { return };
        arguments.retain(|name, _| !tool.reserves(name) || names.contains(&name.as_str()));
        let is_required = matches!(self, Self::RequiredQuery);
        if is_required || names.contains(&QUERY) {
            arguments.entry(QUERY).or_insert(json!({ "type": "string", "description": description }));
        }
        if is_required {
            let others = schema["required"].as_array().into_iter().flatten().cloned();
            schema["required"] = others.chain([QUERY.into()]).collect();
        }
    }
}
