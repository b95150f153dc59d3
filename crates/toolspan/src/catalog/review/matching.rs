//! Which endpoint of a new spec is which of the old.

use foldhash::HashMap;

use crate::model::template_parts;

/// Where the endpoints of one shape stand, on each side.
#[derive(Default)]
struct Alike {
    known: Vec<usize>,
    offered: Vec<usize>,
}

/// For each of `offered`, where it stands among `known`. All are "METHOD /path". Exact paths match first, and then
/// those that differ only in the names of their placeholders, if that leaves one on each side.
pub(super) fn pair(known: &[String], offered: &[String]) -> Vec<Option<usize>> {
    let mut unmatched: HashMap<&str, usize> =
        known.iter().enumerate().rev().map(|(at, key)| (key.as_str(), at)).collect();
    let mut found: Vec<Option<usize>> = offered.iter().map(|key| unmatched.remove(key.as_str())).collect();
    let mut alike: HashMap<String, Alike> = HashMap::default();
    for (key, at) in unmatched {
        alike.entry(shape(key)).or_default().known.push(at);
    }
    for at in (0..offered.len()).filter(|at| found[*at].is_none()) {
        alike.entry(shape(&offered[at])).or_default().offered.push(at);
    }
    for group in alike.values() {
        if let ([old], [new]) = (&group.known[..], &group.offered[..]) {
            found[*new] = Some(*old);
        }
    }
    found
}

fn shape(endpoint: &str) -> String {
    template_parts(endpoint).flat_map(|(literal, name)| [literal, name.map_or("", |_| "{}")]).collect()
}
