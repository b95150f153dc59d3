//! Several pages as one answer.

use foldhash::HashSet;

use super::page::Page;
use super::path::descend;
use super::words::is_about_paging;
use crate::json::{Node, Text};

/// The last page, whose cursor is the one to go on with, holding at `list` the first `most` items of all.
pub(super) fn merge(pages: &[Page], list: &[Text], most: usize) -> Node {
    let items = pages.iter().flat_map(Page::items).take(most).cloned().collect();
    let mut merged = replaced(&pages[pages.len() - 1].body, list, Node::Array(items));
    let Some((name, parent)) = list.split_last() else { return merged };
    // Lists beside the items, such as JSON:API's `included`, belong with them.
    let beside = pages.iter().filter_map(|page| descend(&page.body, parent)).flat_map(Node::entries);
    let mut done = HashSet::from_iter([name]);
    for (key, value) in beside {
        if value.as_array().is_some() && !is_about_paging(key) && done.insert(key) {
            let path = [parent, std::slice::from_ref(key)].concat();
            merged = replaced(&merged, &path, union(pages, &path));
        }
    }
    merged
}

/// The entries of each page's list at `path`, less those that an earlier page had.
fn union(pages: &[Page], path: &[Text]) -> Node {
    let (mut all, mut seen) = (Vec::new(), HashSet::default());
    for list in pages.iter().filter_map(|page| descend(&page.body, path)) {
        all.extend(list.items().iter().filter(|entry| !seen.contains(&entry.to_json())).cloned());
        seen.extend(list.items().iter().map(Node::to_json));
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
