//! Keys that stand twice in one mapping, as they do after a careless paste or merge.

use foldhash::HashMap;

use super::{Documents, SCANNED_ENTRIES, Spot};
use crate::DiagnosticCode;
use crate::json::pointer;

/// Finds what `path` names in an earlier copy of a repeated section, such as a second `components`.
pub(super) fn descend<'a>(root: Spot<'a>, path: &str) -> Option<Spot<'a>> {
    let copies = pointer::segments(path).fold(vec![root], |spots, segment| {
        // Alone on the way so far, a large object has been searched through its index already.
        let searched = spots.len() == 1 && spots[0].node.entries().len() > SCANNED_ENTRIES;
        let entries = spots.into_iter().filter(|_| !searched).flat_map(Spot::entries);
        entries.filter(|(key, _)| key.as_str() == segment).map(|(_, value)| value).collect()
    });
    copies.last().copied()
}

/// Notes each repeated key whose values differ, since only its author knows which was meant.
pub(super) fn note(documents: &Documents, spot: Spot<'_>) {
    let mut seen = HashMap::default();
    for (key, value) in spot.entries() {
        if seen.insert(key, value.node).is_some_and(|earlier| earlier != value.node) {
            let message =
                format!("The key `{key}` is a duplicate with another value; where they clash, the last wins");
            documents.note(value.place, DiagnosticCode::DuplicateKey, message);
        }
        if !matches!(key.as_str(), "responses" | "example" | "examples") && !key.starts_with("x-") {
            note(documents, value);
        }
    }
    spot.items().for_each(|item| note(documents, item));
}
