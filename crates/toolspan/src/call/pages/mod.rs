//! Following pages, within a budget.

mod advice;
mod merge;
mod next;
mod page;
mod words;

pub(crate) use next::page_argument;
use next::{Next, Pager};
use page::Page;
use serde_json::Value;
pub(crate) use words::fold;
pub(super) use words::{descend, is_about_paging, steps};

use super::result::Body;
use super::{Arrival, Call, redirect};
use crate::address::same_origin;
use crate::json::{Node, Text};
use crate::options::{LoopResponses, Paging, PagingStyle};
use crate::request::Draft;

const DEFAULT_PAGES: usize = 10;
const DEFAULT_BYTES: usize = 8 << 20;
/// Of a failed page's body, in the note.
const FAILURE_CHARS: usize = 200;

/// The pages of one call, and why there are no more of them.
pub(super) struct Pages {
    pages: Vec<Page>,
    stated: Paging,
    next: Option<(PagingStyle, Next)>,
    stopped: Option<String>,
}

impl Pages {
    /// The keys that lead to the items. An empty first page may have no list.
    pub fn list(&self) -> Option<&[Text]> {
        self.last().list.as_deref()
    }

    fn last(&self) -> &Page {
        &self.pages[self.pages.len() - 1]
    }

    fn count(&self) -> usize {
        self.pages.iter().map(|page| page.items().len()).sum()
    }

    fn is_spent(&self) -> bool {
        let Paging { max_pages, max_items, max_bytes, .. } = self.stated;
        self.pages.len() >= max_pages.unwrap_or(DEFAULT_PAGES)
            || max_items.is_some_and(|most| self.count() >= most)
            || self.pages.iter().map(|page| page.bytes).sum::<usize>() >= max_bytes.unwrap_or(DEFAULT_BYTES)
    }

    fn has_items_of(&self, page: &Page) -> bool {
        !page.items().is_empty() && self.pages.iter().any(|earlier| earlier.items() == page.items())
    }

    pub fn merged(&self) -> Node {
        let most = self.stated.max_items.unwrap_or(usize::MAX);
        match self.list() {
            Some(list) if self.pages.len() > 1 || self.count() > most => {
                merge::merge(&self.pages, list, most)
            }
            _ => self.pages[0].body.clone(),
        }
    }
}

impl Call {
    /// A write is never looped unless the program says so of that very tool: a search by POST, say.
    pub(super) fn paging(&self) -> Option<Paging> {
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
        let first = Page::new(first, body, self.prepared.values.clone(), stated.items.as_deref().map(steps));
        let next = self.pager(&stated).next(&first);
        let mut pages = Pages { pages: vec![first], stated, next: next.clone(), stopped: None };
        // A link in an answer with no list leads to another thing, such as the next chapter.
        if loops && (pages.list().is_some() || matches!(next, Some((_, Next::Argument(..))))) {
            pages.stopped = self.extend(&mut pages).await.err();
        }
        if pages.list().is_none() && pages.pages.len() > 1 {
            pages.pages.truncate(1);
            pages.next = next;
            pages.stopped =
                Some("This is the first page alone, since no list was found to merge.".to_owned());
        }
        pages
    }

    /// Adds pages up to the last. The error says why it stopped short of that.
    async fn extend(&mut self, pages: &mut Pages) -> Result<(), String> {
        let mut followed = Vec::new();
        while let Some((style, next)) = pages.next.clone() {
            let number = pages.pages.len();
            let failed = |reason| {
                format!(
                    "Page {} failed, so this is incomplete: it holds the {number} before. {reason}",
                    number + 1
                )
            };
            let page = match followed.contains(&next) {
                true => None,
                false if pages.is_spent() => {
                    return Err(format!("Paging stopped at its budget, after page {number}."));
                }
                false => Some(self.follow(pages, &next).await.map_err(failed)?),
            };
            let Some(mut page) = page.filter(|page| !pages.has_items_of(page)) else {
                pages.next = None;
                return Err(format!("Paging stopped after page {number}: the API repeated itself."));
            };
            page.reached_by = Some(style);
            pages.next = self.pager(&pages.stated).next(&page);
            pages.pages.push(page);
            followed.push(next);
        }
        Ok(())
    }

    async fn follow(&mut self, pages: &Pages, next: &Next) -> Result<Page, String> {
        let last = pages.last();
        let mut values = last.values.clone();
        for (slot, value) in self.pager(&pages.stated).changes(last, next) {
            *slot.path().iter().fold(&mut values, |place, key| &mut place[key]) = value;
        }
        let fetched = self.fetch(self.draft_of(next, last, &values)?, false).await;
        let arrival = fetched.map_err(|refusal| self.describe(&refusal, FAILURE_CHARS))?;
        let is_whole = arrival.response.is_success() && arrival.response.failure.is_none();
        let body = match Body::read(&arrival.response) {
            // Slack reports its errors with status 200.
            Body::Json(body) if is_whole && body.get("ok") != Some(&Node::Bool(false)) => body,
            Body::Empty if is_whole => Node::Object([].into()),
            _ => return Err(self.describe(&arrival.response, FAILURE_CHARS)),
        };
        let page = Page::new(arrival, body, values, last.list.clone());
        if page.differs_from(last) { Err("It has another shape.".to_owned()) } else { Ok(page) }
    }

    fn draft_of(&self, next: &Next, last: &Page, values: &Value) -> Result<Draft, String> {
        let by_arguments = || {
            Draft::build(
                &self.tool,
                self.signature(),
                values,
                &self.prepared.configured,
                &self.prepared.context,
            )
            .map_err(|error| error.to_string())
        };
        let Next::Url(reference) = next else { return by_arguments() };
        match redirect::destination(&last.url, reference, &self.tool.api) {
            // Another origin must not get to choose what is fetched with our credential.
            Ok(url) if !last.is_home && same_origin(&url, &self.prepared.draft.url) => {
                Err("Its link leads from another origin back to the API.".to_owned())
            }
            Ok(url) => {
                let mut draft = Draft { url, ..self.prepared.draft.clone() };
                redirect::as_get(&mut draft);
                Ok(draft)
            }
            // A server behind a gateway often links to its inner address, with a query that is still good.
            Err(_) if last.is_home && *values != last.values => by_arguments(),
            Err(reason) => Err(format!("Its link was not followed: {reason}.")),
        }
    }
}
