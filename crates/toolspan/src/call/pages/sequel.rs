//! What comes after a page. A list has ended only where that is proved: by the API's own word, by a total that
//! has been reached, or by an empty page. A short page proves nothing, since servers cap what is asked for.

use serde_json::Value;

use super::page::Page;
use super::pager::Pager;
use super::pointer::Pointer;
use super::words;
use crate::options::PagingStyle as Style;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Next {
    Url(String),
    /// The same call, with this value for the argument of this name.
    Argument(String, Value),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Way {
    pub style: Style,
    pub next: Next,
}

#[derive(Clone, Debug)]
pub(super) enum Sequel {
    End,
    /// The API says that there is more. There may be no way to it.
    More(Option<Way>),
    /// Only asking for more would tell.
    Unknown(Option<Way>),
}

impl Sequel {
    pub fn way(&self) -> Option<&Way> {
        match self {
            Self::End => None,
            Self::More(way) | Self::Unknown(way) => way.as_ref(),
        }
    }
}

impl Pager<'_> {
    pub fn sequel(&self, page: &Page) -> Sequel {
        let says_more = page.envelope.says_more();
        let lacks_items =
            page.position.is_exact && self.total(page).is_some_and(|total| page.reach() < total);
        let has_more = says_more == Some(true) || lacks_items;
        match self.pointer(page) {
            Pointer::To(way) => return Sequel::More(Some(way)),
            _ if says_more == Some(false) => return Sequel::End,
            // The items may be the members of an object.
            _ if page.list.is_none() && says_more.is_some() && self.takes_pages() => {
                return Sequel::More(None);
            }
            _ if page.list.is_none() => return Sequel::End,
            Pointer::End if !has_more => return Sequel::End,
            Pointer::End | Pointer::Silent => {}
        }
        if let Some(counter) = self.counter(page) {
            return self.count_on(page, &counter);
        } else if page.all_items().is_empty() && says_more.is_none() {
            return Sequel::End;
        }
        let after_last = self.after_item(page, page.all_items().len(), &["startingafter", "afterid"]);
        if has_more {
            Sequel::More(after_last)
        } else if self.total(page) == Some(page.reach()) {
            Sequel::End
        } else if after_last.is_some() || self.may_have_unseen_cursor(page) {
            Sequel::Unknown(after_last)
        } else {
            Sequel::End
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
