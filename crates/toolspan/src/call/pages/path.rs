//! Places in an answer.

use url::Url;

use super::words::{self, is_among};
pub(in crate::call) use crate::json::steps;
use crate::json::{Node, Text};

/// The ways in which a JSONPath names a list's last item.
const LAST_ITEM: [&str; 4] = ["[-1]", "[-1:]", "[(@length-1)]", "[(@.length-1)]"];

pub(in crate::call) fn descend<'a>(node: &'a Node, path: &[Text]) -> Option<&'a Node> {
    path.iter().try_fold(node, |node, key| node.get(key))
}

/// What stands at `path`. A key such as `@odata.nextLink` has a dot of its own.
pub(super) fn at<'a>(body: &'a Node, path: &str) -> Option<&'a Node> {
    match LAST_ITEM.iter().find_map(|last| path.split_once(last)) {
        Some((list, rest)) => descend(descend(body, &steps(list))?.items().last()?, &steps(rest)),
        None => body.get(path).or_else(|| descend(body, &steps(path))),
    }
}

/// The keys that lead to the list of items in an answer from `url`. It is at most two levels below any wrappers.
pub(super) fn find_list(body: &Node, url: &Url) -> Option<Vec<Text>> {
    if body.as_array().is_some() {
        return Some(Vec::new());
    }
    let mut lists = Vec::new();
    for (key, value) in body.entries() {
        lists.extend(value.as_array().map(|items| (vec![key.clone()], items)));
        for (inner_key, inner) in value.entries() {
            lists.extend(inner.as_array().map(|items| (vec![key.clone(), inner_key.clone()], items)));
        }
    }
    lists.retain(|(path, _)| !path.iter().any(|key| is_among(key, words::NOT_LISTS)));
    if let ([], [(wrapper, inside)]) = (&lists[..], body.entries()) {
        return find_list(inside, url)
            .filter(|path| !path.is_empty())
            .map(|path| [vec![wrapper.clone()], path].concat());
    }
    let asked = url.query_pairs().find(|(name, _)| is_among(name, words::SIZE_ARGUMENTS));
    let size = asked.and_then(|(_, size)| size.parse().ok()).unwrap_or(usize::MAX);
    // What is sent along with the items, such as their authors, may be the longer list.
    let likelihood = |(path, items): &(Vec<Text>, &[Node])| {
        let name = path.last().map_or("", Text::as_str);
        let holds_records = items.first().is_some_and(|item| item.as_object().is_some());
        (
            is_among(name, words::LISTS),
            path.len() == 1 && is_resource(name, url),
            holds_records,
            items.len() <= size,
            path.len() == 1,
            items.len(),
        )
    };
    lists.into_iter().rev().max_by_key(likelihood).map(|(path, _)| path)
}

/// Whether `name` is the one that the path of `url` ends in.
fn is_resource(name: &str, url: &Url) -> bool {
    let last = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    !name.is_empty() && is_among(last.trim_end_matches(".json"), &[&words::fold(name)])
}
