//! One answer, with the request that it answers and its place in the list.

use foldhash::HashSet;
use serde_json::{Map, Value};
use url::Url;

use super::envelope::{Envelope, is_blank};
use super::path::{descend, find_list};
use super::words::{self, is_among};
use crate::address::Zone;
use crate::json::{Entry, Node, Text};
use crate::options::PagingStyle;
use crate::transport::Arrival;

/// Arguments, by name, that differ from those of the call.
pub(super) type Changes = Map<String, Value>;

pub(super) struct Page {
    pub body: Node,
    pub bytes: usize,
    pub url: Url,
    pub zone: Zone,
    pub stayed_on_origin: bool,
    pub envelope: Envelope,
    /// The keys that lead to its items.
    pub list: Option<Vec<Text>>,
    /// What a call would have to change to get this page, as far as arguments can say.
    pub changes: Changes,
    pub reached_by: Option<PagingStyle>,
    pub position: Position,
    /// How many of its first items the page before had too.
    pub repeats: usize,
}

/// What is sure to come before a page. Too little costs a request, and too much would lose items.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub pages_before: u64,
    pub items_before: u64,
    /// The call began at the start of the list, so these numbers are exact.
    pub is_exact: bool,
}

impl Page {
    /// Where nothing stands at `list`, the items are looked for.
    pub fn new(arrival: &Arrival, body: Node, list: Option<Vec<Text>>) -> Self {
        let is_list = |path: &Vec<Text>| descend(&body, path).is_some_and(|list| list.as_array().is_some());
        let list =
            if list.as_ref().is_some_and(is_list) { list } else { find_list(&body, &arrival.url).or(list) };
        Self {
            envelope: Envelope::read(&arrival.response, &body, list.as_deref().unwrap_or_default()),
            body,
            bytes: arrival.response.body.len(),
            url: arrival.url.clone(),
            zone: arrival.zone,
            stayed_on_origin: arrival.stayed_on_origin,
            list,
            changes: Changes::new(),
            reached_by: None,
            position: Position::default(),
            repeats: 0,
        }
    }

    /// As the API gave them, repeats included.
    pub fn all_items(&self) -> &[Node] {
        self.list.as_ref().and_then(|path| descend(&self.body, path)).map_or(&[], Node::items)
    }

    pub fn items(&self) -> &[Node] {
        &self.all_items()[self.repeats..]
    }

    /// How many items are sure to lie up to its end.
    pub fn items_to_end(&self) -> u64 {
        self.position.items_before.saturating_add(self.items().len() as u64)
    }

    /// Whether it is one thing that happens to hold a list, such as an order with its lines.
    pub fn is_record(&self) -> bool {
        id(&self.body).is_some()
    }

    /// Whether it may hold items as the members of an object, as in `{"data": {"7": {…}}}`.
    pub fn has_keyed_items(&self) -> bool {
        let is_holder = |(key, value): &Entry| {
            !words::is_about_paging(key) && value.as_object().is_some_and(|members| !members.is_empty())
        };
        !self.is_record() && self.body.entries().iter().any(is_holder)
    }

    pub fn is_odata(&self) -> bool {
        self.body.get("@odata.context").is_some()
    }

    /// Whether its next link leads to another thing, such as the next chapter or order, and not to more of its list.
    pub fn links_to_another_thing(&self, reference: &str) -> bool {
        let Some(list) = &self.list else { return true };
        let is_elsewhere = |next: Url| !next.path().starts_with(self.url.path()) && next.query().is_none();
        self.is_record() && list.len() == 1 && self.url.join(reference).is_ok_and(is_elsewhere)
    }

    /// Places it after `earlier`. False if its items stand elsewhere, so that it is no page of the same list.
    pub fn follow_on(&mut self, earlier: &Page) -> bool {
        if let Some(list) = earlier.list.as_ref().filter(|list| Some(*list) != self.list.as_ref()) {
            // An empty page often has no list at all, and then another member has been taken for it.
            let is_known = |path: &Vec<Text>| !path.is_empty() && descend(&earlier.body, path).is_some();
            if !self.list.as_ref().is_none_or(is_known) {
                return false;
            }
            self.list = Some(list.clone());
        }
        if self.is_error_message(earlier) {
            return false;
        }
        let Position { pages_before, is_exact, .. } = earlier.position;
        let pages_before = pages_before.saturating_add(1);
        self.position = Position { pages_before, items_before: earlier.items_to_end(), is_exact };
        true
    }

    /// Whether it has a new message in the place of its list, and so is no empty page.
    fn is_error_message(&self, earlier: &Page) -> bool {
        let list = self.list.as_ref().and_then(|path| descend(&self.body, path));
        let is_new = |(key, value): &Entry| {
            is_among(key, words::REMARKS) && !is_blank(value) && earlier.body.get(key) != Some(value)
        };
        list.is_none_or(|list| list.as_array().is_none()) && self.body.entries().iter().any(is_new)
    }

    /// A list that grows at its start pushes the last items of one page onto the next.
    pub fn skip_repeats(&mut self, earlier: &Page) {
        let has_ids = self.all_items().first().and_then(id).is_some();
        let last = earlier.all_items().last().filter(|_| has_ids);
        let overlap = self.all_items().iter().position(|item| Some(item) == last).map_or(0, |at| at + 1);
        if earlier.all_items().ends_with(&self.all_items()[..overlap]) {
            self.repeats = overlap;
        }
    }

    /// Items with ids are the same though a counter or a time in them has moved on.
    pub fn has_same_items(&self, other: &Page) -> bool {
        let (ours, theirs) = (self.all_items(), other.all_items());
        if ours.is_empty() || ours.len() != theirs.len() || !is_same_item(&ours[0], &theirs[0]) {
            return false;
        }
        let ids: HashSet<Text> = ours.iter().filter_map(id).collect();
        ours == theirs || (ids.len() == ours.len() && ours.iter().map(id).eq(theirs.iter().map(id)))
    }
}

pub(super) fn is_same_item(a: &Node, b: &Node) -> bool {
    a == b || id(a).is_some_and(|own| Some(own) == id(b))
}

fn id(item: &Node) -> Option<Text> {
    words::IDS.iter().find_map(|key| item.get(key)?.spelling())
}
