//! One response, with the request that it answers.

use serde_json::Value;
use url::Url;

use super::next::link;
use super::words::{self, descend};
use crate::call::Arrival;
use crate::json::{Node, Text};
use crate::options::PagingStyle;
use crate::tool::Slot;

pub(super) struct Page {
    pub body: Node,
    pub bytes: usize,
    pub url: Url,
    pub is_home: bool,
    /// The `Link` headers, if they say anything about pages.
    pub links: Option<String>,
    total_header: Option<u64>,
    /// The values of the call that would give this page.
    pub values: Value,
    /// The keys that lead to its items.
    pub list: Option<Vec<Text>>,
    pub reached_by: Option<PagingStyle>,
}

impl Page {
    /// With no `list` given, it is inferred.
    pub fn new(
        Arrival { response, url, is_home, .. }: Arrival,
        body: Node,
        values: Value,
        list: Option<Vec<Text>>,
    ) -> Self {
        let links = response.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("link"));
        let links = links.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(", ");
        let relations = ["next", "prev", "previous", "first", "last"];
        let links = relations.iter().any(|relation| link(&links, relation).is_some()).then_some(links);
        let total = response.header("x-total-count").or(response.header("x-total"));
        let total_header = total.and_then(|total| total.parse().ok());
        let list = list.or_else(|| words::list_path(&body));
        Self {
            body,
            bytes: response.body.len(),
            url,
            is_home,
            links,
            total_header,
            values,
            list,
            reached_by: None,
        }
    }

    pub fn items(&self) -> &[Node] {
        self.list.as_ref().and_then(|path| descend(&self.body, path)).map_or(&[], Node::items)
    }

    pub fn value(&self, slot: &Slot) -> Option<&Value> {
        slot.path()
            .iter()
            .try_fold(&self.values, |value, key| value.get(key))
            .filter(|value| !value.is_null())
    }

    pub fn fields(&self, names: &[&str]) -> impl Iterator<Item = &Node> {
        words::fields(&self.body, self.list.as_deref().unwrap_or_default(), names)
    }

    pub fn says_more(&self) -> Option<bool> {
        let flag = |names| self.fields(names).find_map(Node::as_flag);
        flag(&words::HAS_MORE).or_else(|| flag(&words::IS_LAST).map(|is_last| !is_last))
    }

    pub fn total(&self) -> Option<u64> {
        self.fields(&words::TOTALS).find_map(words::whole).or(self.total_header)
    }

    pub fn echoed_size(&self) -> Option<u64> {
        self.fields(&words::SIZES[..words::ECHOED_SIZES]).find_map(words::whole)
    }

    /// Whether its items stand elsewhere than those of `earlier`, so that it is not a page of the same list.
    pub fn differs_from(&self, earlier: &Page) -> bool {
        let is_foreign = |path: Vec<Text>| path.is_empty() || descend(&earlier.body, &path).is_none();
        let lacks_list = self
            .list
            .as_ref()
            .is_some_and(|path| descend(&self.body, path).is_none_or(|list| list.as_array().is_none()));
        lacks_list && words::list_path(&self.body).is_some_and(is_foreign)
    }
}
