//! Several pages as one answer.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::page::Page;
use super::path::descend;
use super::words::is_about_paging;
use crate::json::{Node, Text};

/// The last page, whose cursor is the one to go on with, holding at `list` the first `most` items of all.
pub(super) fn merge(pages: &[Page], list: &[Text], most: usize) -> Node {
    let items = pages.iter().flat_map(Page::items).take(most).cloned().collect();
    let last = &pages[pages.len() - 1].body;
    let Some((name, parent)) = list.split_last() else { return Node::Array(items) };
    // Lists beside the items, such as JSON:API's `included`, belong with them.
    let mut lists: IndexMap<&Text, Vec<&[Node]>> = IndexMap::new();
    for (key, value) in pages.iter().filter_map(|page| descend(&page.body, parent)).flat_map(Node::entries) {
        if let Some(entries) = value.as_array()
            && key != name
            && !is_about_paging(key)
        {
            lists.entry(key).or_default().push(entries);
        }
    }
    let mut members: IndexMap<Text, Node> =
        descend(last, parent).map_or(&[][..], Node::entries).iter().cloned().collect();
    members.insert(name.clone(), Node::Array(items));
    members.extend(lists.into_iter().map(|(key, lists)| (key.clone(), union(&lists))));
    replaced(last, parent, members.into_iter().collect())
}

/// `body` with only the first `count` of the items at `list`.
pub(in crate::call) fn truncated(body: &Node, list: &[Text], count: usize) -> Node {
    let items = descend(body, list).map_or(&[][..], Node::items);
    replaced(body, list, items.iter().take(count).cloned().collect())
}

/// The entries of each list, less those that an earlier one had.
fn union(lists: &[&[Node]]) -> Node {
    let (mut all, mut seen) = (Vec::new(), HashSet::default());
    for list in lists {
        all.extend(list.iter().filter(|entry| !seen.contains(&entry.to_json())).cloned());
        seen.extend(list.iter().map(Node::to_json));
    }
    Node::Array(all.into())
}

fn replaced(node: &Node, path: &[Text], new: Node) -> Node {
    let Some((key, rest)) = path.split_first() else { return new };
    let mut entries = node.entries().to_vec();
    // An empty last page often has no list at all.
    match entries.iter_mut().rev().find(|(name, _)| name == key) {
        Some((_, value)) => *value = replaced(value, rest, new),
        None => entries.push((key.clone(), replaced(&Node::Null, rest, new))),
    }
    Node::Object(entries.into())
}
