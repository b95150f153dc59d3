//! Links to other pages. A server writes them, so they may lack the call's pins, or show them.

use url::Url;

use super::page::{Changes, Page};
use super::pager::Pager;
use super::words::{self, is_among};
use crate::call::Call;
use crate::call::pinned::name_in;
use crate::json::{Node, Text};
use crate::model::ArgumentLocation as In;

/// The target of the link with this relation in a `Link` header (RFC 8288).
pub(super) fn relation_in_header<'a>(header: &'a str, relation: &str) -> Option<&'a str> {
    header.split('<').filter_map(|link| link.split_once('>')).find_map(|(target, parameters)| {
        let is_relation = |parameter: &str| {
            let (name, value) = parameter.split_once('=').unwrap_or_default();
            name.trim().eq_ignore_ascii_case("rel")
                && value.split(['"', ' ', ',']).any(|word| word.eq_ignore_ascii_case(relation))
        };
        // Sentry links a next page always, and says there whether it has anything.
        (parameters.split(';').any(is_relation) && !parameters.contains(r#"results="false""#))
            .then_some(target)
    })
}

/// Some APIs write a link's path from their base URL on, so that `/items?page=2` is for `/api/v1/items`.
pub(super) fn from_base<'a>(reference: &'a str, page: &Page) -> &'a str {
    match reference.find('?').map(|at| reference.split_at(at)) {
        Some((path, query)) if path.len() > 1 && path.starts_with('/') && page.url.path().ends_with(path) => {
            query
        }
        _ => reference,
    }
}

impl Pager<'_> {
    /// The arguments that would give the page at `reference`. None if something else in it says where that starts.
    pub fn changes_in_link(&self, page: &Page, reference: &str) -> Option<Changes> {
        let url = page.url.join(from_base(reference, page)).ok()?;
        let (mut changes, mut moves_on) = (page.changes.clone(), false);
        for (key, text) in url.query_pairs() {
            if page.url.query_pairs().any(|(own_key, own_text)| own_key == key && own_text == text) {
                continue;
            }
            let is_named = |own: &Text| own.eq_ignore_ascii_case(&key);
            let mut slots = self.signature.slots.iter();
            match slots.find(|slot| slot.location == In::Query && slot.key.as_ref().is_some_and(is_named)) {
                Some(slot) => {
                    moves_on |= !is_among(&key, words::SIZE_ARGUMENTS);
                    changes.insert(slot.name.to_string(), self.as_argument(slot, text.into()));
                }
                None if words::is_position(&key) || is_among(&key, &["token"]) => return None,
                None => {}
            }
        }
        moves_on.then_some(changes)
    }
}

impl Call {
    /// Puts the pins in the query of a link, since they are the scope of the call. A link that only counts on cannot
    /// hold the other arguments in a cursor, so it gets those too.
    pub(super) fn restore_query(&self, link: &mut Url) {
        let asked = &self.prepared.draft.url;
        let counts = |pair: &&str| {
            let lists = [words::PAGE_ARGUMENTS, words::OFFSET_ARGUMENTS, words::SIZE_ARGUMENTS];
            let value = pair.split_once('=').unwrap_or_default().1;
            value.parse::<u64>().is_ok() && lists.iter().any(|names| is_among(&name_in(pair), names))
        };
        let (written, own) = (pairs(link), pairs(asked));
        let only_counts =
            link.path() == asked.path() && written.iter().all(|pair| counts(pair) || own.contains(pair));
        let is_lost = |pair: &str| {
            let name = name_in(pair);
            only_counts && !words::is_position(&name) && !written.iter().any(|other| name_in(other) == name)
        };
        let kept = written.iter().filter(|pair| !self.is_pinned(pair) || own.contains(pair));
        let added =
            own.iter().filter(|pair| !written.contains(pair) && (self.is_pinned(pair) || is_lost(pair)));
        let query = kept.chain(added).copied().collect::<Vec<_>>().join("&");
        link.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    }

    /// `answer` with no pinned value in the links around its list. None if there are no pins.
    pub(in crate::call) fn without_pins(&self, answer: &Node) -> Option<Node> {
        self.pinned().next().map(|_| self.envelope_without_pins(answer))
    }

    fn envelope_without_pins(&self, answer: &Node) -> Node {
        if answer.as_object().is_none() {
            return answer.clone();
        }
        let member = |(key, value): &(Text, Node)| match words::is_about_paging(key) {
            true => (key.clone(), self.links_without_pins(value)),
            false => (key.clone(), self.envelope_without_pins(value)),
        };
        answer.entries().iter().map(member).collect()
    }

    fn links_without_pins(&self, node: &Node) -> Node {
        match node.read() {
            Node::Array(items) => items.iter().map(|item| self.links_without_pins(item)).collect(),
            Node::Object(entries) => {
                entries.iter().map(|(key, value)| (key.clone(), self.links_without_pins(value))).collect()
            }
            Node::String(text) if text.starts_with('/') || text.contains("://") || text.contains('?') => {
                self.link_without_pins(text).as_str().into()
            }
            other => other.clone(),
        }
    }
}

/// As they are written, since a server may have signed them.
fn pairs(url: &Url) -> Vec<&str> {
    url.query().unwrap_or_default().split_terminator('&').collect()
}
