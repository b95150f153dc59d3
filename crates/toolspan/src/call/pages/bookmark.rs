//! Pages that no argument can ask for: marking one for the model, and getting back to it.

use serde_json::Value;
use url::Url;

use super::continuation::{NextPage, PageRequest};
use super::link::{from_base, relation_in_header};
use super::page::{Changes, Page, Position};
use super::pager::Pager;
use super::{Pages, words};
use crate::call::Call;
use crate::options::{Paging, PagingStyle as Style};
use crate::request::{Bookmark, Cursor, PageMark, name_in};
use crate::tool::QUERY;
use crate::transport::Draft;

impl Call {
    /// The one that this call starts at.
    pub(super) fn page_mark(&self) -> &PageMark {
        &self.prepared.reading.bookmark.page
    }

    /// A page that a cursor has led to is somewhere in its list, and goes on by a link or not at all.
    pub(super) fn place_marked(&self, page: &mut Page) {
        if !self.page_mark().cursor.is_empty() {
            let links = page.envelope.links.as_deref();
            let is_in_header = links.is_some_and(|links| relation_in_header(links, "next").is_some());
            page.reached_by = Some(if is_in_header { Style::Link } else { Style::NextUrl });
            page.position = Position::default();
        }
    }

    /// Goes on from the first page to the marked one. The error says why that was not reached.
    pub(super) async fn pass_pages(&mut self, pages: &mut Pages) -> Result<(), String> {
        for passed in 1..=self.page_mark().links {
            let has_ended =
                || format!("The list ends after page {passed}, before the page that was asked for.");
            let next_page = pages.continuation.next_page().cloned().ok_or_else(has_ended)?;
            let failed = |reason| format!("Page {} failed. {reason}", passed + 1);
            let page = self.fetch_page(pages, &next_page).await.map_err(failed)?.ok_or_else(has_ended)?;
            pages.continuation = self.pager(&pages.stated).continuation(&page);
            pages.pages = vec![page];
        }
        Ok(())
    }

    /// The words for this call again with `changes`, from the start of the page that they ask for.
    pub(super) fn again_with(&self, changes: Changes) -> String {
        self.again_at(changes, &Bookmark::default())
    }

    /// The model's own query stays.
    pub(in crate::call) fn again_at(&self, mut changes: Changes, bookmark: &Bookmark) -> String {
        let reading = &self.prepared.reading;
        if *bookmark != reading.bookmark {
            changes.insert(QUERY.to_owned(), bookmark.around(&reading.expression).into());
        }
        format!("call again with {}", Value::Object(changes))
    }

    /// The words for the call that gets the `next_page` after `pages`, where arguments alone cannot ask for that.
    pub(super) fn call_for_page(
        &self,
        pager: &Pager<'_>,
        pages: &[Page],
        next_page: &NextPage,
    ) -> Option<String> {
        let last = pages.last()?;
        if next_page.link(last).is_some_and(|link| self.leads_nowhere_new(&link, last)) {
            return None;
        }
        self.call_for_link(last, next_page).or_else(|| {
            let PageMark { cursor, links } = self.page_mark().clone();
            let page = PageMark { cursor, links: links + pages.len() };
            let changes = pager.changes(last, &next_page.request);
            let is_reached = self.tool.takes_bookmark()
                && page.links <= PageMark::most_links(&self.tool)
                && self.draft_of(&next_page.request, last, changes.as_ref()).is_ok();
            is_reached.then(|| self.again_at(Changes::new(), &Bookmark { page, place: None }))
        })
    }

    /// The same, but only for a call that goes straight there: this one with a cursor, or another tool.
    pub(super) fn call_for_link(&self, last: &Page, next_page: &NextPage) -> Option<String> {
        let link = next_page.link(last).filter(|link| !self.leads_nowhere_new(link, last))?;
        match self.cursor_in(&link, last).filter(|_| self.tool.takes_bookmark()) {
            Some((changes, cursor, _)) => {
                Some(self.again_at(changes, &Bookmark { page: PageMark { cursor, links: 0 }, place: None }))
            }
            None => self.call_for(link),
        }
    }

    fn leads_nowhere_new(&self, link: &Url, last: &Page) -> bool {
        let asked = self.pairs_without_secrets(&last.url);
        let is_old = |pair: &&str| asked.contains(pair) || self.is_pinned(pair);
        link.path() == last.url.path() && self.pairs_without_secrets(link).iter().all(is_old)
    }

    /// The arguments and the cursor that ask for what `link` does, with their request, if it differs from the call
    /// by no more than those.
    pub(super) fn cursor_in(&self, link: &Url, last: &Page) -> Option<(Changes, Cursor, Draft)> {
        let asked = &self.prepared.draft;
        // A server behind a gateway may link to itself by another name, so only the path must be the same.
        if asked.method != "GET" || ![asked.url.path(), last.url.path()].contains(&link.path()) {
            return None;
        }
        let changes = self.pager(&Paging::default()).arguments_in_link(link);
        let mut draft = self.draft_with(Some(&changes)).ok()?;
        let own: Vec<String> = draft.url.query_pairs().map(|(name, _)| name.into_owned()).collect();
        let written = self.pairs_without_secrets(link);
        let is_own = |pair: &str| own.iter().any(|name| name.eq_ignore_ascii_case(&name_in(pair)));
        let added = written.iter().filter(|pair| !is_own(pair) && !self.is_pinned(pair));
        let is_dropped = |name: &&String| {
            // A link that only counts on cannot hold the other arguments in a cursor.
            let is_lost = self.only_counts(link) && !words::is_position(name);
            let is_written = written.iter().any(|pair| name_in(pair).eq_ignore_ascii_case(name));
            !is_written && !is_lost && Cursor::may_drop(self.signature(), name)
        };
        let cursor = Cursor::new(added.copied(), own.iter().filter(is_dropped).map(String::as_str));
        cursor.apply(&self.tool, self.signature(), &mut draft.url).ok()?;
        (draft.url != last.url).then_some((changes, cursor, draft))
    }
}

impl NextPage {
    /// Its address, if the API itself has named it by one in `page`.
    fn link(&self, page: &Page) -> Option<Url> {
        let PageRequest::Url(reference) = &self.request else { return None };
        page.url.join(from_base(reference, page)).ok().filter(|_| page.stayed_on_origin)
    }
}
