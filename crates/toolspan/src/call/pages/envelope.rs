//! What an answer says about its list, in the members around it and in its headers.

use super::link::relation_in_header;
use super::path::descend;
use super::words::{self, fold, fold_header, is_among};
use crate::json::{Node, Text};
use crate::machine::Response;

/// Holders inside holders, as in `paging.next.after`.
const HOLDER_LEVELS: usize = 2;

/// Both lists are by folded name.
#[derive(Default)]
pub(super) struct Envelope {
    members: Vec<(String, Node)>,
    headers: Vec<(String, Node)>,
    /// The `Link` headers, if they say anything about pages.
    pub links: Option<String>,
}

impl Envelope {
    pub fn read(response: &Response, body: &Node, list: &[Text]) -> Self {
        let mut envelope = Self::default();
        envelope.add_members(body, HOLDER_LEVELS);
        if let Some((_, parents @ [_, ..])) = list.split_last() {
            envelope.add_members(descend(body, parents).unwrap_or(&Node::Null), HOLDER_LEVELS);
        }
        let mut links = String::new();
        for (name, value) in &response.headers {
            let (name, value) = (fold_header(name), value.trim());
            match name.as_str() {
                "link" => links.extend([value, ", "]),
                // As in `items 0-24/319`.
                "contentrange" if !value.starts_with("bytes") => {
                    envelope
                        .headers
                        .extend(value.split_once('/').map(|(_, all)| ("total".into(), all.into())));
                }
                _ => envelope.headers.push((name, value.into())),
            }
        }
        let relations = ["next", "prev", "previous", "first", "last"];
        if !links.is_empty() && relations.iter().any(|name| relation_in_header(&links, name).is_some()) {
            envelope.links = Some(links);
        }
        envelope
    }

    fn add_members(&mut self, owner: &Node, levels: usize) {
        self.members.extend(owner.entries().iter().map(|(key, value)| (fold(key), value.clone())));
        for (key, value) in owner.entries() {
            if levels > 0 && value.as_object().is_some() && is_among(key, words::HOLDERS) {
                self.add_members(value, levels - 1);
            }
            // As in `"links": [{"rel": "next", "href": "…"}]`.
            let is_next = |link: &&Node| {
                link.get("rel").or(link.get("relation")).and_then(Node::as_str) == Some("next")
            };
            if value.as_array().is_some() && fold(key).trim_end_matches('s').ends_with("link") {
                self.members
                    .extend(value.items().iter().find(is_next).map(|link| ("nextlink".into(), link.clone())));
            }
        }
    }

    /// What goes by `names`, in their order.
    pub fn fields<'a>(&'a self, names: &[&str]) -> impl Iterator<Item = &'a Node> {
        names.iter().flat_map(move |name| {
            let all = self.members.iter().chain(&self.headers);
            all.filter(move |(key, _)| key == name).map(|(_, value)| value)
        })
    }

    /// A header that has one of `names` after its vendor's own.
    pub fn header_ending_in(&self, names: &[&str]) -> Option<&Node> {
        let found = self.headers.iter().find(|(key, _)| names.iter().any(|name| key.ends_with(name)));
        found.map(|(_, value)| value)
    }

    pub fn number(&self, names: &[&str]) -> Option<u64> {
        self.fields(names).find_map(whole)
    }

    pub fn says_more(&self) -> Option<bool> {
        let flag = |names| self.fields(names).find_map(Node::as_flag);
        // What is not `truncated` may be a text, beside a list that goes on.
        let has_next = || {
            self.has_cursor()
                || self.fields(words::NEXT).chain(self.fields(words::NEXT_URLS)).any(|next| !is_blank(next))
        };
        let is_truncated = || flag(&["truncated"]).filter(|is_truncated| *is_truncated || !has_next());
        flag(words::HAS_MORE).or_else(|| flag(words::IS_LAST).map(|is_last| !is_last)).or_else(is_truncated)
    }

    pub fn total_in_header(&self) -> Option<u64> {
        self.headers.iter().filter(|(name, _)| words::is_total(name)).find_map(|(_, value)| whole(value))
    }

    /// Whether it names a next page, though no argument may take that.
    pub fn has_cursor(&self) -> bool {
        self.fields(words::NEXT_CURSORS).any(|cursor| !is_blank(cursor))
    }

    /// Whether a member looks like a cursor, though none is known by its name.
    pub fn hints_at_cursor(&self) -> bool {
        let hints = ["next", "cursor", "continu", "scroll", "bookmark"];
        let is_token = |value: &Node| value.as_str().is_some_and(|text| !text.is_empty());
        let is_hint = |name: &str| hints.iter().any(|hint| name.contains(hint)) && !name.contains("sync");
        self.members.iter().any(|(name, value)| is_token(value) && is_hint(name))
    }
}

pub(super) fn whole(node: &Node) -> Option<u64> {
    // Elasticsearch's total is `{"value": 150, "relation": "eq"}`.
    node.get("value").unwrap_or(node).spelling()?.parse().ok()
}

/// Whether a pointer to the next page says that there is none. Twitter and Redis write 0 for that.
pub(super) fn is_blank(node: &Node) -> bool {
    matches!(node, Node::Null | Node::Bool(false))
        || matches!(node.spelling().as_deref(), Some("" | "0" | "-1"))
}
