//! Keys that stand twice in one mapping, as they do after a careless paste or merge.

use foldhash::HashMap;

use super::{Documents, Located, SCANNED_ENTRIES};
use crate::DiagnosticCode;
use crate::json::pointer;

/// Finds what `path` names in an earlier copy of a repeated section, such as a second `components`.
pub(super) fn descend<'a>(root: Located<'a>, path: &str) -> Option<Located<'a>> {
    let copies = pointer::segments(path).fold(vec![root], |nodes, segment| {
        // Alone on the way so far, a large object has been searched through its index already.
        let searched = nodes.len() == 1 && nodes[0].node.entries().len() > SCANNED_ENTRIES;
        let entries = nodes.into_iter().filter(|_| !searched).flat_map(Located::entries);
        entries.filter(|(key, _)| key.as_str() == segment).map(|(_, value)| value).collect()
    });
    copies.last().copied()
}

/// Notes each repeated key whose values differ, since only its author knows which was meant.
pub(super) fn note(documents: &Documents, located: Located<'_>) {
    let mut seen = HashMap::default();
    for (key, value) in located.entries() {
        if seen.insert(key, value.node).is_some_and(|earlier| earlier != value.node) {
            let message =
                format!("The key `{key}` is a duplicate with another value; where they clash, the last wins");
            documents.note(value.place, DiagnosticCode::DuplicateKey, message);
        }
        if !matches!(key.as_str(), "responses" | "example" | "examples") && !key.starts_with("x-") {
            note(documents, value);
        }
    }
    for item in located.items() {
        note(documents, item);
    }
}
