//! Links to other pages. A server writes them, so they may lack the call's pins, or show them.

use url::Url;

use super::page::{Changes, Page};
use super::pager::Pager;
use super::words::{self, is_among};
use crate::address::same_origin;
use crate::call::Call;
use crate::json::{Entry, Node, Text};
use crate::model::ArgumentLocation as In;
use crate::request::{name_in, plain};
use crate::schema::Types;
use crate::tool::Slot;

/// The target of the link with this relation in a `Link` header (RFC 8288).
pub(super) fn relation_in_header<'a>(header: &'a str, relation: &str) -> Option<&'a str> {
    let is_relation = |parameter: &str| {
        let (name, value) = parameter.split_once('=').unwrap_or_default();
        name.trim().eq_ignore_ascii_case("rel")
            && value.split(['"', ' ', ',']).any(|word| word.eq_ignore_ascii_case(relation))
    };
    for link in header.split('<') {
        let Some((target, parameters)) = link.split_once('>') else { continue };
        // Sentry links a next page always, and says there whether it has anything.
        if parameters.split(';').any(is_relation) && !parameters.contains(r#"results="false""#) {
            return Some(target);
        }
    }
    None
}

/// Some APIs write a link's path from their base URL on, so that `/items?page=2` is for `/api/v1/items`.
pub(super) fn from_base<'a>(reference: &'a str, page: &Page) -> &'a str {
    let Some(at) = reference.find('?') else { return reference };
    let (path, query) = reference.split_at(at);
    let is_own_path = path.len() > 1 && path.starts_with('/') && page.url.path().ends_with(path);
    if is_own_path { query } else { reference }
}

impl Pager<'_> {
    /// The arguments that would give the page at `reference`. None if something else in it says where that starts.
    pub fn changes_in_link(&self, page: &Page, reference: &str) -> Option<Changes> {
        let url = page.url.join(from_base(reference, page)).ok()?;
        let mut changes = page.changes.clone();
        let (mut moves_on, mut has_other_change, mut has_unknown) = (false, false, false);
        for (key, text) in url.query_pairs() {
            if page.url.query_pairs().any(|(own_key, own_text)| own_key == key && own_text == text) {
                continue;
            }
            match self.slot_in_query(&key) {
                Some(slot) if self.takes_list(slot) => {}
                Some(slot) => {
                    moves_on |= words::is_position(&key);
                    has_other_change |= !is_among(&key, words::SIZE_ARGUMENTS);
                    changes.insert(slot.name.to_string(), self.as_argument(slot, text.into()));
                }
                None if words::is_position(&key) || is_among(&key, &["token"]) => return None,
                None => has_unknown = true,
            }
        }
        // GitHub moves on by `since`. But beside a name that no argument has, such a change may be a mere default.
        (moves_on || (has_other_change && !has_unknown)).then_some(changes)
    }

    /// The arguments that `link` has another value for than the call, whether or not they say all of it.
    pub fn arguments_in_link(&self, link: &Url) -> Changes {
        let changed = link.query_pairs().filter_map(|(key, text)| {
            let slot = self.slot_in_query(&key).filter(|slot| !self.takes_list(slot))?;
            let is_same = slot.value_in(self.values).is_some_and(|given| plain(given) == text);
            (!is_same).then(|| (slot.name.to_string(), self.as_argument(slot, text.into())))
        });
        changed.collect()
    }

    fn slot_in_query(&self, key: &str) -> Option<&Slot> {
        let is_named = |own: &Text| own.eq_ignore_ascii_case(key);
        self.signature
            .slots
            .iter()
            .find(|slot| slot.location == In::Query && slot.key.as_ref().is_some_and(is_named))
    }

    /// A server may only have spelled the call's own list in another way.
    fn takes_list(&self, slot: &Slot) -> bool {
        self.schema(slot).evident_types() == Types::ARRAY
    }
}

impl Call {
    /// Puts the pins in the query of a link, since they are the scope of the call. A link that only counts on cannot
    /// hold the other arguments in a cursor, so it gets those too.
    pub(super) fn restore_query(&self, link: &mut Url) {
        let (written, own) = (pairs(link), pairs(&self.prepared.draft.url));
        let only_counts = self.only_counts(link);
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

    /// Whether `link` asks for the same as the call, but for the number or size of the page.
    pub(super) fn only_counts(&self, link: &Url) -> bool {
        let asked = &self.prepared.draft.url;
        let counts = |pair: &&str| {
            let lists = [words::PAGE_ARGUMENTS, words::OFFSET_ARGUMENTS, words::SIZE_ARGUMENTS];
            let value = pair.split_once('=').unwrap_or_default().1;
            value.parse::<u64>().is_ok() && lists.iter().any(|names| is_among(&name_in(pair), names))
        };
        let own = pairs(asked);
        link.path() == asked.path() && pairs(link).iter().all(|pair| counts(pair) || own.contains(pair))
    }

    /// `answer` with no pinned value in the links to the pages of its list. None if there are no pins.
    pub(in crate::call) fn without_pins(&self, answer: &Node) -> Option<Node> {
        let has_pins = self.pinned().next().is_some();
        has_pins.then(|| self.links_without_pins(answer, "", false))
    }

    /// `node` is the member `key`, at any depth. Only a list among the paging members is looked into.
    fn links_without_pins(&self, node: &Node, key: &str, is_about_paging: bool) -> Node {
        let is_about_paging = is_about_paging || words::is_about_paging(key);
        match node.read() {
            Node::Array(items) if is_about_paging => {
                items.iter().map(|item| self.links_without_pins(item, key, true)).collect()
            }
            Node::Object(entries) => {
                let member = |(name, value): &Entry| {
                    // As in `"next": {"href": "…"}`.
                    let role = if words::is_neighbour(key) { key } else { name };
                    (name.clone(), self.links_without_pins(value, role, is_about_paging))
                };
                entries.iter().map(member).collect()
            }
            Node::String(text) if self.is_page_link(text, key, is_about_paging) => {
                self.link_without_pins(text).as_str().into()
            }
            other => other.clone(),
        }
    }

    fn is_page_link(&self, text: &str, key: &str, is_about_paging: bool) -> bool {
        let asked = &self.prepared.draft.url;
        let looks_like_link = text.starts_with(['/', '?']) || text.contains("://") || text.contains('=');
        let is_same_list = |link: Url| {
            // Either may lack a prefix that a gateway adds.
            let [own, other] = [asked, &link].map(|url| url.path().trim_end_matches('/'));
            let is_same_path = !other.is_empty() && (own.ends_with(other) || other.ends_with(own));
            let has_pin = same_origin(&link, asked) && pairs(&link).iter().any(|pair| self.is_pinned(pair));
            if is_about_paging { is_same_path || has_pin } else { is_same_path && link.query().is_some() }
        };
        looks_like_link && (words::is_neighbour(key) || asked.join(text).is_ok_and(is_same_list))
    }
}

/// As they are written, since a server may have signed them.
fn pairs(url: &Url) -> Vec<&str> {
    url.query().unwrap_or_default().split_terminator('&').collect()
}
