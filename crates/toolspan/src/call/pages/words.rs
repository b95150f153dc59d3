//! What APIs call the parts of paging. Names are compared in lower case, with letters and digits alone.

use serde_json::Value;

use crate::json::{Node, Text};

pub(super) const CURSOR_ARGUMENTS: [&str; 19] = [
    "cursor",
    "pagetoken",
    "nextpagetoken",
    "nexttoken",
    "continuationtoken",
    "startcursor",
    "nextcursor",
    "pagecursor",
    "paginationtoken",
    "continue",
    "skiptoken",
    "marker",
    "pageafter",
    "startingafter",
    "after",
    "next",
    "page",
    "offset",
    "start",
];
/// The rest of `CURSOR_ARGUMENTS` often mean something else.
pub(super) const SURE_CURSORS: usize = 14;
pub(super) const AFTER_ID_ARGUMENTS: [&str; 3] = ["startingafter", "afterid", "after"];
pub(super) const OFFSET_ARGUMENTS: [&str; 6] =
    ["offset", "startat", "skip", "startindex", "pageoffset", "start"];
pub(super) const PAGE_ARGUMENTS: [&str; 5] = ["page", "pagenumber", "pagenum", "pageno", "pageindex"];
pub(super) const SIZES: [&str; 11] = [
    "limit",
    "perpage",
    "pagesize",
    "maxresults",
    "pagelimit",
    "maxitems",
    "top",
    "count",
    "size",
    "take",
    "first",
];
/// In a response, the rest of `SIZES` mean something else.
pub(super) const ECHOED_SIZES: usize = 4;

pub(super) const NEXT_URLS: [&str; 9] = [
    "nextpageurl",
    "nextpageuri",
    "odatanextlink",
    "nextlink",
    "nexturl",
    "nexthref",
    "nextpagelink",
    "nextpage",
    "next",
];
pub(super) const CURSORS: [&str; 9] = [
    "nextcursor",
    "nextpagetoken",
    "nexttoken",
    "nextcontinuationtoken",
    "nextpagecursor",
    "nextmarker",
    "endcursor",
    "nextpage",
    "next",
];
pub(super) const HAS_MORE: [&str; 5] = ["hasmore", "hasnextpage", "hasnext", "moreresults", "more"];
pub(super) const IS_LAST: [&str; 2] = ["islast", "islastpage"];
pub(super) const TOTALS: [&str; 7] =
    ["total", "totalcount", "totalresults", "totalitems", "totalelements", "totalentries", "odatacount"];
pub(super) const PAGE_COUNTS: [&str; 4] = ["totalpages", "pagecount", "lastpage", "pages"];

/// Where a response keeps such fields, if not at its top.
const HOLDERS: [&str; 11] = [
    "meta",
    "metadata",
    "responsemetadata",
    "paging",
    "pagination",
    "pageinfo",
    "page",
    "pages",
    "links",
    "cursors",
    "next",
];
const LISTS: [&str; 9] =
    ["data", "items", "results", "values", "value", "records", "entries", "hits", "content"];
const NOT_LISTS: [&str; 6] = ["errors", "warnings", "warningmessages", "links", "included", "includes"];

pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

fn is_called(key: &str, name: &str) -> bool {
    key.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()).eq(name.bytes())
}

/// Whether a member helps to go on from a response, and so must survive its being cut.
pub(in crate::call) fn is_about_paging(key: &str) -> bool {
    let lists =
        [&NEXT_URLS[..], &CURSORS, &CURSOR_ARGUMENTS, &HAS_MORE, &IS_LAST, &TOTALS, &HOLDERS, &["count"]];
    lists.into_iter().flatten().any(|name| is_called(key, name))
}

/// The members that go by `names`, in the order of `names`: of `body`, of the object that has its list, and
/// of their holders.
pub(super) fn fields<'a>(body: &'a Node, list: &[Text], names: &[&str]) -> impl Iterator<Item = &'a Node> {
    let around_list =
        list.split_last().filter(|(_, path)| !path.is_empty()).and_then(|(_, path)| descend(body, path));
    let holders = |node: &'a Node| {
        node.entries()
            .iter()
            .filter(|(key, _)| HOLDERS.iter().any(|name| is_called(key, name)))
            .map(|(_, holder)| holder)
    };
    let with_holders = |node| [node].into_iter().chain(holders(node)).chain(holders(node).flat_map(holders));
    let owners: Vec<&Node> = [body].into_iter().chain(around_list).flat_map(with_holders).collect();
    let named = move |name: &&str| -> Vec<&'a Node> {
        owners
            .iter()
            .flat_map(|owner| owner.entries())
            .filter(|(key, _)| is_called(key, name))
            .map(|(_, value)| value)
            .collect()
    };
    names.iter().flat_map(named)
}

pub(in crate::call) fn descend<'a>(node: &'a Node, path: &[Text]) -> Option<&'a Node> {
    path.iter().try_fold(node, |node, key| node.get(key))
}

/// The keys of a path such as `meta.next`, `/meta/next` or `items[].id`.
pub(in crate::call) fn steps(path: &str) -> Vec<Text> {
    let keys: Vec<String> = match path.starts_with('/') {
        true => crate::json::pointer::segments(path).map(String::from).collect(),
        false => path
            .trim_start_matches("$.")
            .replace("[]", "")
            .replace("[*]", "")
            .split('.')
            .map(String::from)
            .collect(),
    };
    keys.into_iter().filter(|key| !key.is_empty() && key != "*").map(Text::from).collect()
}

/// What stands at `path`. A key such as `@odata.nextLink` has a dot of its own.
pub(super) fn at<'a>(body: &'a Node, path: &str) -> Option<&'a Node> {
    body.get(path).or_else(|| descend(body, &steps(path)))
}

/// The keys that lead to a response's list of items, at most two levels down.
pub(super) fn list_path(body: &Node) -> Option<Vec<Text>> {
    if body.as_array().is_some() {
        return Some(Vec::new());
    }
    let members = |node: &'_ Node, path: &[Text]| -> Vec<(Vec<Text>, Node)> {
        let kept =
            node.entries().iter().filter(|(key, _)| !NOT_LISTS.iter().any(|name| is_called(key, name)));
        kept.map(|(key, value)| ([path, std::slice::from_ref(key)].concat(), value.clone())).collect()
    };
    let top = members(body, &[]);
    let nested: Vec<_> = top.iter().flat_map(|(path, node)| members(node, path)).collect();
    let lists = top.into_iter().chain(nested).filter(|(_, node)| node.as_array().is_some());
    let rank = |(path, list): &(Vec<Text>, Node)| {
        let is_usual = path.last().is_some_and(|key| LISTS.iter().any(|name| is_called(key, name)));
        (
            is_usual,
            list.items().first().is_some_and(|item| item.as_object().is_some()),
            path.len() == 1,
            list.items().len(),
        )
    };
    lists.rev().max_by_key(rank).map(|(path, _)| path)
}

pub(super) fn is_blank(node: &Node) -> bool {
    matches!(node, Node::Null | Node::Bool(false)) || node.as_str() == Some("")
}

pub(super) fn whole(node: &Node) -> Option<u64> {
    node.spelling()?.parse().ok()
}

pub(super) fn whole_value(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
