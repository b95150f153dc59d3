//! Places in an answer.

use super::words::{self, is_among};
use crate::json::{Node, Text, pointer};

/// The ways in which a JSONPath names a list's last item.
const LAST_ITEM: [&str; 3] = ["[-1]", "[(@length-1)]", "[(@.length-1)]"];

pub(in crate::call) fn descend<'a>(node: &'a Node, path: &[Text]) -> Option<&'a Node> {
    path.iter().try_fold(node, |node, key| node.get(key))
}

/// The keys of a path such as `meta.next`, `$.meta.next`, `/meta/next` or `items[].id`.
pub(in crate::call) fn steps(path: &str) -> Vec<Text> {
    let keys: Vec<String> = if path.starts_with('/') {
        pointer::segments(path).map(String::from).collect()
    } else {
        path.replace("[]", "").replace("[*]", "").split('.').map(String::from).collect()
    };
    keys.into_iter().filter(|key| !matches!(key.as_str(), "" | "*" | "$")).map(Text::from).collect()
}

/// What stands at `path`. A key such as `@odata.nextLink` has a dot of its own.
pub(super) fn at<'a>(body: &'a Node, path: &str) -> Option<&'a Node> {
    match LAST_ITEM.iter().find_map(|last| path.split_once(last)) {
        Some((list, rest)) => descend(descend(body, &steps(list))?.items().last()?, &steps(rest)),
        None => body.get(path).or_else(|| descend(body, &steps(path))),
    }
}

/// The keys that lead to an answer's list of items, at most two levels down.
pub(super) fn find_list(body: &Node) -> Option<Vec<Text>> {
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
    let likelihood = |(path, items): &(Vec<Text>, &[Node])| {
        let has_usual_name = path.last().is_some_and(|key| is_among(key, words::LISTS));
        let holds_records = items.first().is_some_and(|item| item.as_object().is_some());
        (has_usual_name, holds_records, path.len() == 1, items.len())
    };
    lists.into_iter().rev().max_by_key(likelihood).map(|(path, _)| path)
}
