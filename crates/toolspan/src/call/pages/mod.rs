//! Following pages, and merging their items.

mod advice;
mod next;
mod words;

use std::sync::Arc;

pub(crate) use next::page_argument;
use next::{Next, Pager, link};
use serde_json::Value;
use url::Url;
pub(crate) use words::fold;
pub(super) use words::{is_about_paging, steps};

use super::result::{Body, describe_failure};
use super::{Arrival, Call, redirect};
use crate::json::{Node, Text};
use crate::options::{LoopResponses, Paging};
use crate::request::Draft;
use crate::tool::Slot;

const DEFAULT_PAGES: usize = 10;
const DEFAULT_BYTES: usize = 8 << 20;

/// One response, with the request that it answers.
pub(super) struct Page {
    body: Node,
    url: Url,
    is_home: bool,
    /// The `Link` headers, if they say anything about pages.
    links: Option<String>,
    total_header: Option<u64>,
    /// The values of the call that would give this page.
    values: Value,
    list: Option<Vec<Text>>,
}

impl Page {
    fn items(&self) -> &[Node] {
        self.list
            .as_ref()
            .and_then(|path| path.iter().try_fold(&self.body, |node, key| node.get(key)))
            .map_or(&[], Node::items)
    }

    fn value(&self, slot: &Slot) -> Option<&Value> {
        slot.path()
            .iter()
            .try_fold(&self.values, |value, key| value.get(key))
            .filter(|value| !value.is_null())
    }

    fn says_more(&self) -> Option<bool> {
        let flag = |names| words::fields(&self.body, names).find_map(Node::as_flag);
        flag(&words::HAS_MORE).or_else(|| flag(&words::IS_LAST).map(|is_last| !is_last))
    }

    fn total(&self) -> Option<u64> {
        words::fields(&self.body, &words::TOTALS).find_map(words::whole).or(self.total_header)
    }
}

/// The pages of one call, and why there are no more of them.
pub(super) struct Pages {
    pages: Vec<Page>,
    stated: Paging,
    next: Option<Next>,
    stopped: Option<String>,
}

impl Pages {
    /// The keys that lead to the items.
    pub fn list(&self) -> Option<&[Text]> {
        self.pages[0].list.as_deref()
    }

    fn count(&self) -> usize {
        self.pages.iter().map(|page| page.items().len()).sum()
    }

    pub fn is_single(&self) -> bool {
        self.pages.len() == 1 && self.stated.max_items.is_none_or(|most| self.count() <= most)
    }

    /// The last page, whose cursor is the one to go on with, holding the items of all.
    pub fn merged(&self) -> Node {
        fn replaced(node: &Node, path: &[Text], items: &Arc<[Node]>) -> Node {
            let Some((key, rest)) = path.split_first() else { return Node::Array(items.clone()) };
            let mut entries = node.entries().to_vec();
            // An empty last page often has no list at all.
            match entries.iter_mut().rev().find(|(name, _)| name == key) {
                Some((_, value)) => *value = replaced(value, rest, items),
                None => entries.push((key.clone(), replaced(&Node::Null, rest, items))),
            }
            Node::Object(entries.into())
        }
        let last = &self.pages[self.pages.len() - 1].body;
        let items = || {
            self.pages
                .iter()
                .flat_map(Page::items)
                .take(self.stated.max_items.unwrap_or(usize::MAX))
                .cloned()
                .collect()
        };
        self.list()
            .filter(|_| !self.is_single())
            .map_or_else(|| last.clone(), |path| replaced(last, path, &items()))
    }
}

impl Call {
    /// A write is never looped unless the program says so of that very tool: a search by POST, say.
    fn paging(&self) -> Option<Paging> {
        let own = self.tool.options().and_then(|own| own.loop_responses.as_ref());
        match own.or(self.tool.api.options.loop_responses.as_ref().filter(|_| !self.tool.effect().writes))? {
            _ if self.is_bare => None,
            LoopResponses::Enabled(enabled) => enabled.then(Paging::default),
            LoopResponses::Stated(stated) => Some(stated.clone()),
        }
    }

    fn pager<'a>(&'a self, stated: &'a Paging) -> Pager<'a> {
        Pager { slots: &self.signature().slots, schemas: &self.tool.api.spec.schemas, stated }
    }

    pub(super) async fn gather(&mut self, first: Arrival, body: Node) -> Pages {
        let paging = self.paging();
        let (loops, stated) = (paging.is_some(), paging.unwrap_or_default());
        let mut bytes = first.response.body.len();
        let list = stated.items.as_deref().map(steps).or_else(|| words::list_path(&body));
        let first = page(first, body, self.prepared.values.clone(), list);
        let mut pages =
            Pages { next: self.pager(&stated).next(&first), pages: vec![first], stated, stopped: None };
        let mut followed = Vec::new();
        while let Some(next) = pages.next.clone().filter(|_| loops) {
            let Paging { max_pages, max_items, max_bytes, .. } = pages.stated;
            let number = pages.pages.len();
            if number >= max_pages.unwrap_or(DEFAULT_PAGES)
                || max_items.is_some_and(|most| pages.count() >= most)
                || bytes >= max_bytes.unwrap_or(DEFAULT_BYTES)
            {
                pages.stopped = Some(format!("Paging stopped at its budget, after page {number}."));
                break;
            }
            let fetched = if followed.contains(&next) {
                Ok(None)
            } else {
                self.follow(&pages.pages[number - 1], &next, &mut bytes).await
            };
            let is_new = |page: &Page| {
                page.items().is_empty() || pages.pages.iter().all(|earlier| earlier.items() != page.items())
            };
            match fetched.map(|page| page.filter(is_new)) {
                Ok(Some(page)) => {
                    pages.next = self.pager(&pages.stated).next(&page);
                    pages
                        .pages
                        .iter_mut()
                        .filter(|earlier| earlier.list.is_none())
                        .for_each(|earlier| earlier.list.clone_from(&page.list));
                    pages.pages.push(page);
                    followed.push(next);
                }
                Ok(None) => {
                    (pages.next, pages.stopped) =
                        (None, Some(format!("Paging stopped after page {number}: the API repeated itself.")))
                }
                Err(reason) => {
                    pages.stopped = Some(format!(
                        "Page {} failed, so this is incomplete: it holds the {number} before. {reason}",
                        number + 1
                    ));
                    break;
                }
            }
        }
        pages
    }

    async fn follow(&mut self, last: &Page, next: &Next, bytes: &mut usize) -> Result<Option<Page>, String> {
        let mut values = last.values.clone();
        for (slot, value) in self.pager(&Paging::default()).changes(last, next) {
            *slot.path().iter().fold(&mut values, |place, key| &mut place[key]) = value;
        }
        let draft = match next {
            Next::Argument(..) => {
                Draft::build(&self.tool, self.signature(), &values, &self.prepared.configured)
                    .map_err(|error| error.to_string())?
            }
            Next::Url(reference) => {
                let url = redirect::destination(&last.url, reference, &self.tool.api)
                    .map_err(|reason| format!("Its link was not followed: {reason}."))?;
                // Another origin must not get to choose what is fetched with our credential.
                if !last.is_home && crate::address::same_origin(&url, &self.prepared.draft.url) {
                    return Err("Its link leads from another origin back to the API.".to_owned());
                }
                let mut draft = Draft { url, ..self.prepared.draft.clone() };
                redirect::as_get(&mut draft);
                draft
            }
        };
        let fetched = self.fetch(draft).await;
        let reason = |response| {
            describe_failure(
                response,
                &self.prepared.secrets,
                200,
                self.host.now(),
                self.tool.api.options.language,
            )
        };
        let arrival = fetched.as_ref().map_err(reason)?;
        let body = match Body::read(&arrival.response) {
            _ if !arrival.response.is_success() || arrival.response.failure.is_some() => {
                return Err(reason(&arrival.response));
            }
            // Slack reports its errors with status 200.
            Body::Json(body) if body.get("ok") != Some(&Node::Bool(false)) => body,
            Body::Empty => Node::Object([].into()),
            _ => return Err(reason(&arrival.response)),
        };
        *bytes += arrival.response.body.len();
        let list = last.list.clone().or_else(|| words::list_path(&body));
        Ok(fetched.ok().map(|arrival| page(arrival, body, values, list)))
    }
}

fn page(
    Arrival { response, url, is_home, .. }: Arrival,
    body: Node,
    values: Value,
    list: Option<Vec<Text>>,
) -> Page {
    let links = response
        .headers
        .iter()
        .filter(|(name, _)| name.eq_ignore_ascii_case("link"))
        .map(|(_, value)| value.as_str());
    let is_about_pages = |links: &String| {
        ["next", "prev", "previous", "first", "last"].iter().any(|relation| link(links, relation).is_some())
    };
    let links = Some(links.collect::<Vec<_>>().join(", ")).filter(is_about_pages);
    let total_header =
        response.header("x-total-count").or(response.header("x-total")).and_then(|total| total.parse().ok());
    Page { body, url, is_home, links, total_header, values, list }
}
