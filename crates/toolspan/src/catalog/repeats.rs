//! Keys that stand twice in a catalog's text, as a merge can leave them.
//!
//! Two mappings are joined, and two equal values are one. Of two values that differ, neither is used: both are set aside,
//! and written back with each save until a change has set that key anew or has removed what it belongs to.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::document::Located;
use crate::json::{Entry, Node, Text, entry_offset};

/// A key whose values disagree.
#[derive(Clone)]
pub(super) struct RepeatedKey {
    /// The keys from the root to this one, with a tool's id for its place in a list.
    pub path: Vec<String>,
    /// Where it stands in the catalog's text.
    pub offset: u32,
    values: Vec<Node>,
}

impl RepeatedKey {
    /// The id of the tool that it is in, or in a binding of.
    pub fn tool(&self) -> Option<&str> {
        let path: Vec<&str> = self.path.iter().map(String::as_str).collect();
        match path[..] {
            ["tools", id, ..] | ["agents", _, "tools", id, ..] => Some(id),
            _ => None,
        }
    }
}

/// The catalog with each key once, and the keys that had to be left out for that.
pub(super) fn separate(root: Located<'_>) -> (Node, Vec<RepeatedKey>) {
    if !is_any_repeated(root.node) {
        return (root.node.clone(), Vec::new());
    }
    let mut walk = Walk { path: Vec::new(), repeated: Vec::new() };
    (walk.mapping(root.node.entries()), walk.repeated)
}

/// `root` with the key back in its place, unless that place has a value now or is gone.
pub(super) fn restore(root: &Node, key: &RepeatedKey) -> Node {
    restored(root, &key.path, &key.values)
}

fn restored(node: &Node, path: &[String], values: &[Node]) -> Node {
    let Some((key, below)) = path.split_first() else { return node.clone() };
    if let Some(items) = node.as_array() {
        let restore =
            |item: &Node| if id_of(item) == key { restored(item, below, values) } else { item.clone() };
        return items.iter().map(restore).collect();
    }
    match node.get(key) {
        Some(_) if below.is_empty() => node.clone(),
        Some(child) => node.with(key, Some(restored(child, below, values))),
        None if below.is_empty() => {
            let repeats = values.iter().map(|value| (Text::from(key), value.clone()));
            node.entries().iter().cloned().chain(repeats).collect()
        }
        // The file leaves out a mapping that has nothing in it.
        None => node.with(key, Some(restored(&Node::object([]), below, values))),
    }
}

fn id_of(item: &Node) -> &str {
    item.get("id").and_then(Node::as_str).unwrap_or_default()
}

struct Walk {
    path: Vec<String>,
    repeated: Vec<RepeatedKey>,
}

impl Walk {
    fn mapping(&mut self, entries: &[Entry]) -> Node {
        let mut by_key: IndexMap<&Text, Vec<&Entry>, RandomState> = IndexMap::default();
        for entry in entries {
            by_key.entry(&entry.0).or_default().push(entry);
        }
        let mut single = Vec::new();
        for (key, entries) in by_key {
            self.path.push(key.to_string());
            let values: Vec<Node> = entries.iter().map(|(_, value)| value.clone()).collect();
            match self.one_of(&values) {
                Some(value) => single.push((key.clone(), value)),
                None => {
                    let offset = entries.last().and_then(|entry| entry_offset(entry)).unwrap_or_default();
                    self.repeated.push(RepeatedKey { path: self.path.clone(), offset, values });
                }
            }
            self.path.pop();
        }
        single.into_iter().collect()
    }

    /// The one value that those of a key come to, if there is one.
    fn one_of(&mut self, values: &[Node]) -> Option<Node> {
        let (first, others) = values.split_first()?;
        let is_agreed = others.iter().all(|other| other == first);
        let path: Vec<&str> = self.path.iter().map(String::as_str).collect();
        match path[..] {
            ["tools" | "providers", _, "spec"] => is_agreed.then(|| first.clone()),
            ["tools"] | ["agents", _, "tools"] if is_agreed && first.as_array().is_some() => {
                Some(first.items().iter().map(|item| self.item(item)).collect())
            }
            // Two that were made apart do not become one: a credential could end up with another's URL.
            ["agents" | "providers", _] if !is_agreed => None,
            ["credentials", _] | [.., "pins", _] => (is_agreed && !has_repeats(first)).then(|| first.clone()),
            _ if values.iter().all(|value| value.as_object().is_some()) => {
                let entries: Vec<Entry> = values.iter().flat_map(Node::entries).cloned().collect();
                Some(self.mapping(&entries))
            }
            _ => (is_agreed && !has_repeats(first)).then(|| first.clone()),
        }
    }

    fn item(&mut self, item: &Node) -> Node {
        let Some(entries) = item.as_object() else { return item.clone() };
        self.path.push(id_of(item).to_owned());
        let item = self.mapping(entries);
        self.path.pop();
        item
    }
}

/// In a whole catalog, less its pieces of OpenAPI, which stay unread.
fn is_any_repeated(root: &Node) -> bool {
    let in_record = |record: &Node| {
        has_repeated_key(record)
            || record.entries().iter().any(|(key, value)| key != "spec" && has_repeats(value))
    };
    let in_section = |(name, section): &Entry| match name.as_str() {
        "tools" => section.items().iter().any(in_record),
        "providers" => {
            has_repeated_key(section) || section.entries().iter().any(|(_, provider)| in_record(provider))
        }
        _ => has_repeats(section),
    };
    has_repeated_key(root) || root.entries().iter().any(in_section)
}

/// At any depth.
fn has_repeats(node: &Node) -> bool {
    has_repeated_key(node)
        || node.entries().iter().any(|(_, value)| has_repeats(value))
        || node.items().iter().any(has_repeats)
}

fn has_repeated_key(node: &Node) -> bool {
    let entries = node.entries();
    entries.len() > 1
        && entries.iter().map(|(key, _)| key.as_str()).collect::<HashSet<_>>().len() < entries.len()
}
