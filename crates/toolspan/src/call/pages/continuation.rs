//! What comes after a page. A list has ended only where that is proved: by the API's own word, by a total that
//! has been reached, or by an empty page. A short page proves nothing, since servers cap what is asked for.

use serde_json::Value;

use super::page::Page;
use super::pager::Pager;
use super::pointer::Pointer;
use super::words;
use crate::options::PagingStyle as Style;

/// How a page is asked for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum PageRequest {
    Url(String),
    /// The same call, with this value for the argument of this name.
    Argument(String, Value),
}

/// The request for the next page, and the style in which the API has named it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct NextPage {
    pub style: Style,
    pub request: PageRequest,
}

#[derive(Clone, Debug)]
pub(super) enum Continuation {
    End,
    /// The API says that there is more. It may not say how to ask for that.
    More(Option<NextPage>),
    /// Only asking for more would tell.
    Unknown(Option<NextPage>),
}

impl Continuation {
    pub fn next_page(&self) -> Option<&NextPage> {
        match self {
            Self::End => None,
            Self::More(next_page) | Self::Unknown(next_page) => next_page.as_ref(),
        }
    }
}

impl Pager<'_> {
    pub fn continuation(&self, page: &Page) -> Continuation {
        let says_more = page.envelope.says_more();
        let lacks_items =
            page.position.is_exact && self.total(page).is_some_and(|total| page.items_to_end() < total);
        let has_more = says_more == Some(true) || lacks_items;
        let pointer = self.pointer(page);
        if let Pointer::To(next_page) = pointer {
            return Continuation::More(Some(next_page));
        }
        if says_more == Some(false) {
            return Continuation::End;
        }
        if page.list.is_none() {
            // The items may be the members of an object.
            let has_unlisted_items = says_more == Some(true) && self.takes_pages();
            return if has_unlisted_items { Continuation::More(None) } else { Continuation::End };
        }
        if matches!(pointer, Pointer::End) && !has_more {
            return Continuation::End;
        }
        if let Some(counter) = self.counter(page) {
            return self.count_on(page, &counter);
        } else if page.all_items().is_empty() && says_more.is_none() {
            return Continuation::End;
        }
        let after_last = self.after_item(page, page.all_items().len(), &["startingafter", "afterid"]);
        if has_more {
            Continuation::More(after_last)
        } else if self.total(page) == Some(page.items_to_end()) {
            Continuation::End
        } else if after_last.is_some() || self.may_have_unseen_cursor(page) {
            Continuation::Unknown(after_last)
        } else {
            Continuation::End
        }
    }

    /// An answer with no cursor that we know of is the last, unless something speaks against that.
    fn may_have_unseen_cursor(&self, page: &Page) -> bool {
        let ends_in_silence = self.slot(words::TOKEN_ARGUMENTS).is_some();
        let is_suspect = page.envelope.hints_at_cursor() || (!ends_in_silence && self.looks_full(page));
        // Shopify's `since_id` leads to the next page, and Twitter's to newer items.
        let takes_id = self.slot(&["sinceid", "maxid"]).is_some();
        page.envelope.has_cursor() || takes_id || (self.takes_pages() && is_suspect)
    }
}
