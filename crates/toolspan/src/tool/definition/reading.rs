//! `_query` and `_pages` as a definition shows them. Each token here is paid for on every list of every request.

use super::writer::CountingWriter;
use crate::tool::QUERY;

pub(super) fn write(writer: &mut CountingWriter, name: &str, is_brief: bool) {
    let (kind, description) = match (name, is_brief) {
        (QUERY, false) => ("string", Some("JMESPath on the answer; also count_by, group_by, lower")),
        (QUERY, true) => ("string", Some("JMESPath")),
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
