//! The `fields` option: only the named paths of a result.

use crate::call::pages::steps;
use crate::json::{Node, Text};

/// Paths pass through lists. One that the top of the body lacks is looked for in the items at `list`.
pub(super) fn keep(body: &Node, fields: &[String], list: Option<&[Text]>) -> Node {
    let path = |field: &String| match (steps(field), list) {
        _ if body.get(field).is_some() => vec![field.as_str().into()],
        (path, Some(list)) if path.first().is_some_and(|key| body.get(key).is_none()) => {
            [list, &path].concat()
        }
        (path, _) => path,
    };
    let paths: Vec<Vec<Text>> = fields.iter().map(path).collect();
    select(body, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

fn select(node: &Node, paths: &[&[Text]]) -> Node {
    match node.read() {
        _ if paths.iter().any(|path| path.is_empty()) => node.clone(),
        Node::Array(items) => Node::Array(items.iter().map(|item| select(item, paths)).collect()),
        Node::Object(entries) => {
            let kept = entries.iter().filter_map(|(key, value)| {
                let inner: Vec<&[Text]> =
                    paths.iter().filter(|path| path[0] == *key).map(|path| &path[1..]).collect();
                (!inner.is_empty()).then(|| (key.clone(), select(value, &inner)))
            });
            Node::Object(kept.collect())
        }
        other => other.clone(),
    }
}
